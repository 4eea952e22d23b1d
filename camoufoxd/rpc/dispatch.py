"""What happens around every handler: checking params, turning errors into results, saving."""

import logging
from collections.abc import Mapping
from typing import Any

from camoufox_client.framing import failure
from camoufox_client.wire import CamoufoxError, Error, Result
from camoufoxd.call import Call, Progress
from camoufoxd.methods import params
from camoufoxd.methods.errors import with_code
from camoufoxd.methods.recording import Recording
from camoufoxd.methods.services import Services
from camoufoxd.methods.signing_in.masks import masks_for
from camoufoxd.methods.signing_in.persisting import persist_after_call
from camoufoxd.methods.table import HANDLERS, UNRECORDED
from camoufoxd.rpc.caller import Caller
from camoufoxd.rpc.permissions import pinned_arguments, require_within_limits

log = logging.getLogger(__name__)

# After these errors, the browser's health report may explain the cause.
_DIAGNOSED = ("gateway_error", "timeout", "navigation_failed", "tab_not_found")


class Dispatcher:
    def __init__(self, services: Services, variables: Mapping[str, str]) -> None:
        self._services = services
        self._variables = variables

    def has(self, method: str) -> bool:
        return method in HANDLERS

    def failed(self, method: str, given: Any, error: CamoufoxError) -> Result:
        result = failure(HANDLERS[method].result, given if isinstance(given, dict) else {}, error)
        # Copy the notes, since callers that share a load also share its error's result.
        result.notes = list(result.notes)
        return result

    async def answer(self, method: str, given: Any, caller: Caller, progress: Progress) -> Result:
        """Never raises: a failure is a result too."""
        # Before the call, which may close the page.
        session = caller.session or self._session_of(given)
        if method in UNRECORDED:
            return await self._answer(method, given, session, caller, progress)
        recording = Recording(self._services, method, given, caller.agent, session)
        result = None
        try:
            result = await self._answer(method, given, session, caller, progress)
            return result
        finally:
            recording.finish(result)

    async def _answer(
        self, method: str, given: Any, session: str, caller: Caller, progress: Progress
    ) -> Result:
        try:
            result = await self._run(method, given, session, caller, progress)
        except Exception as error:
            coded = with_code(method, error)
            # Log only the code: addresses, queries and typed text are private.
            log.info("%s failed: %s", method, coded.code)
            result = self.failed(method, given, coded)
            browser = self._services.browsers.current
            if browser and coded.code in _DIAGNOSED and (health := await browser.diagnose()):
                result.error = Error(coded.code, f"{coded.message}\n{health[0]}")
                result.gateway_health = health[1]
        if HANDLERS[method].uses_web or method == "close":
            await persist_after_call(
                self._services.sessions, self._services.browsers, session, result
            )
        if "session" in HANDLERS[method].params.__struct_fields__:
            # Also after a failure, which being signed out may explain.
            result.notes += self._services.sessions.take_losses(session)
        result.notes += caller.differences(self._variables)
        return result

    def _session_of(self, given: Any) -> str:
        """The session that a call works in. Its arguments have not been checked yet."""
        if not isinstance(given, dict):
            return ""
        page = self._services.pages.named_in(given)
        return page.session if page else str(given.get("session") or "")

    async def _run(
        self, method: str, given: Any, session: str, caller: Caller, progress: Progress
    ) -> Result:
        handler = HANDLERS[method]
        if caller.session:
            given = pinned_arguments(caller.session, method, given, self._services.pages)
        asked = params.check(given, handler.params)
        if not handler.uses_web:
            return await handler.run(self._services, asked)
        snapshot = await self._services.configure()
        caller.require_same_safeguards(snapshot, session)
        require_within_limits(snapshot.config, session, method, asked)
        services = self._services
        sites = snapshot.config.sites
        masks = masks_for(given, sites, services.pages, services.sessions, services.secrets)
        call = Call(
            snapshot.for_session(session),
            [caller.client],
            progress,
            masks,
            agent=caller.agent,
            pinned_to=caller.session or "",
        )
        return await handler.run(services, call, asked)
