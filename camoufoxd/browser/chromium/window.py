"""A Chromium of its own with one visible window, in which a person uses a session."""

from collections.abc import Callable
from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.confinement import Unconfined, require_confined
from camoufoxd.browser.chromium.contexts import Contexts
from camoufoxd.browser.chromium.devtools import BROWSER, DevToolsError, Params
from camoufoxd.browser.chromium.process import Options, Process, launched
from camoufoxd.browser.interface import SessionData
from camoufoxd.guard.guard import Guard

_START_SECONDS = 30
_SAVE_SECONDS = 0.5


class Window:
    """No media is blocked and no dialog is answered, but all traffic goes through the guard."""

    def __init__(self, session: SessionData, url: str, on_open: Callable[[], None]) -> None:
        self._session = session
        self._url = url
        self._on_open = on_open
        self._tabs: dict[str, str] = {}
        self._has_opened = False
        self._refusal: Unconfined | None = None

    async def show(self, executable: str, options: Options, guard: Guard, end: trio.Event) -> None:
        """Returns when the person has closed it, or `end` is set."""
        async with launched(executable, options, guard.port) as process:
            # The person may go wherever the policy allows.
            guard.tabs_on_allowed_hosts.add(self)
            try:
                await self._serve(process, guard, end)
            finally:
                guard.tabs_on_allowed_hosts.discard(self)

    async def _serve(self, process: Process, guard: Guard, end: trio.Event) -> None:
        async with trio.open_nursery() as nursery:
            nursery.cancel_scope.relative_deadline = _START_SECONDS
            nursery.start_soon(process.listen_to_stderr)
            nursery.start_soon(self._run_window, process, guard, nursery, end)
            await process.devtools.run()
            await trio.sleep(0.2)  # Lets its error output arrive.
            nursery.cancel_scope.cancel()
        if not self._has_opened:
            raise self._refusal or process.why_it_failed()

    async def _run_window(
        self, process: Process, guard: Guard, nursery: trio.Nursery, end: trio.Event
    ) -> None:
        self._devtools = devtools = process.devtools
        self._contexts = Contexts(devtools, nursery, lambda _: trio.lowlevel.checkpoint())
        with suppress(DevToolsError, CamoufoxError):
            try:
                await require_confined(devtools, guard, process.executable)
            except Unconfined as error:
                self._refusal = error
                nursery.cancel_scope.cancel()
                return
            devtools.listeners[BROWSER] = self._on_event
            await devtools.call(
                BROWSER,
                "Target.setAutoAttach",
                autoAttach=True,
                waitForDebuggerOnStart=True,
                flatten=True,
                filter=[{"type": "page"}],
            )
            made = await devtools.call(
                BROWSER,
                "Target.createTarget",
                url="about:blank",
                newWindow=True,
                browserContextId=await self._contexts.get(self._session),
            )
            tab = self._tabs[made["targetId"]]
            # A page in another process starts with only the settings confirmed by then.
            await devtools.call(tab, "DOMStorage.enable")
            nursery.start_soon(self._navigate, tab)
            nursery.cancel_scope.deadline = float("inf")
            self._has_opened = True
            self._on_open()
            while self._tabs and not end.is_set():
                with trio.move_on_after(_SAVE_SECONDS):
                    await end.wait()
                await self._contexts.save_often(self._session)
            await self._contexts.save(self._session)
            nursery.cancel_scope.cancel()

    async def _navigate(self, tab: str) -> None:
        with suppress(DevToolsError, CamoufoxError):
            await self._devtools.call(tab, "Page.navigate", url=self._url)
            # Otherwise Back would lead to the blank page.
            await self._devtools.call(tab, "Runtime.evaluate", expression="0")
            await self._devtools.call(tab, "Page.resetNavigationHistory")

    def _on_event(self, session: str, name: str, params: Params) -> None:
        post = self._devtools.post
        if name == "Fetch.requestPaused":
            post(session, "Fetch.continueRequest", requestId=params["requestId"])
        elif name == "Target.detachedFromTarget":
            self._devtools.abandon(self._tabs.pop(params["targetId"], "none"))
        elif name == "Target.attachedToTarget":
            info = params["targetInfo"]
            tab = params["sessionId"]
            self._tabs[info["targetId"]] = tab
            self._devtools.listeners[tab] = self._on_event
            # So that an origin gets its localStorage before its first page.
            post(tab, "Fetch.enable", patterns=[{"resourceType": "Document"}])
            self._contexts.watch(info, tab)
            post(tab, "Runtime.runIfWaitingForDebugger")
