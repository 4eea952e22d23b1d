"""Sends the steps of one `act` call to a page."""

from math import inf

import trio

from camoufoxd.browser.interface import Events
from camoufoxd.browser.page import acting
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.settling import look_at
from camoufoxd.browser.page.steps import Step
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.site_settings import require_sendable
from camoufoxd.call import Call
from camoufoxd.methods.pages.secrets import keep_apart, require_fit_for_secret, type_secret
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.methods.pages.using import ANSWER_SECONDS, timed_out
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.secrets import Secret
from camoufoxd.web.urls import parse

# How long a target may take to appear, where an earlier step may be bringing it.
_NEXT_STEP_SECONDS = 2
# A popup that opens or closes while the page settles calls for another capture.
_MAX_CAPTURES = 3


class StepRunner:
    def __init__(
        self,
        call: Call,
        page: OpenPage,
        clipboard: Clipboard,
        secrets: dict[str, Secret],
        step_log: StepLog,
        timeout_ms: int | None,
    ) -> None:
        self._call = call
        self._page = page
        self._tab = page.visit.tab
        self._clipboard = clipboard
        self._secrets = secrets
        self._timeout_ms = timeout_ms
        self.step_log = step_log
        # The dialogs, popups and file choosers that the steps caused.
        self.events = Events()

    async def run(self, step: Step, number: int) -> PageState:
        """Returns the page's state from before the step, which settling compares with."""
        action = ACTIONS[step.action]
        wait = self._seconds_to_wait(step, number)
        # With no target to wait for, `timeoutMs` bounds the action itself.
        limit = wait if self._timeout_ms and not action.purpose else inf
        with trio.move_on_after(limit):
            look = await self._prepare(step)
            await self._send(step, number, wait)
            await self._collect_events()
            if action.is_quiet:
                look.fingerprint = None
            return look
        raise timed_out(self._timeout_ms or 0)

    async def capture(self, look: PageState) -> RawPage:
        """Waits for the page to settle after the last step, and captures it."""
        for _ in range(_MAX_CAPTURES):
            raw = await self._page.take(self._call, look)
            if (await self._collect_events()).popup not in ("followed", "closed"):
                break
        await self._clipboard.sync(self._tab)
        results = self.step_log.results
        if recheck := results[-1].recheck:
            # Taken off the list first, since the step does not count as done if this raises.
            results.pop()
            results.append(await recheck())
        return raw

    def _seconds_to_wait(self, step: Step, number: int) -> float:
        if self._timeout_ms:
            left = trio.current_effective_deadline() - trio.current_time() - ANSWER_SECONDS
            return min(self._timeout_ms / 1000, max(left, 0) + 1)
        if ACTIONS[step.action].purpose == "wait":
            return self._call.rules.selector_timeout
        return _NEXT_STEP_SECONDS if number > 1 else 0

    async def _prepare(self, step: Step) -> PageState:
        action = ACTIONS[step.action]
        if action.navigates and action.uses_text:
            require_sendable(self._call.config, step.text or "")
            await self._page.visit.vet(self._call, parse(step.text or ""))
        prompt_answer = None if action.uses_text else step.text
        await self._tab.expect_action(accept=step.accepts_dialog, text=prompt_answer)
        await self._clipboard.sync(self._tab)
        look = await look_at(self._tab, self._call.rules, thorough=True, watchText=True)
        keep_apart(self._page, step, look.document)
        return look

    async def _send(self, step: Step, number: int, wait: float) -> None:
        page = self._page
        aimer = Aimer(self._tab, page.baseline.document.refs, page.next_ref)
        try:
            ready = await acting.find_elements(self._tab, aimer, self._clipboard, step, wait)
            if step.secret:
                secret = self._secrets[step.secret]
                origin = await require_fit_for_secret(ready, secret)
                await self.step_log.note_sending(number)
                result = await type_secret(page, self._call, ready, secret, origin)
            else:
                await self.step_log.note_sending(number)
                result = await acting.perform(ready)
        finally:
            page.next_ref = aimer.next_ref
        self.step_log.results.append(result)

    async def _collect_events(self) -> Events:
        events = await self._tab.catch_up()
        self.events += events
        self._page.has_popups |= events.popup == "followed"
        return events
