"""Sends the steps of one `act` call to a page."""

from math import inf

import trio
from msgspec.structs import replace

from camoufoxd.browser.interface import Events
from camoufoxd.browser.page import acting
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.settling import read_state
from camoufoxd.browser.page.steps import Step, StepResult, Target
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.site_settings import require_sendable
from camoufoxd.call import Call
from camoufoxd.methods.pages.locked_page import ANSWER_SECONDS, timed_out
from camoufoxd.methods.pages.requests import failures_since
from camoufoxd.methods.pages.secrets import (
    keep_secrets_from_scripts,
    require_fit_for_secret,
    type_secret,
)
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.notes import pages as notes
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
        self._tab = page.guarded_tab.tab
        self._clipboard = clipboard
        self._secrets = secrets
        self._timeout_ms = timeout_ms
        self.step_log = step_log
        # The dialogs, popups and file choosers that the steps caused.
        self.events = Events()
        # The browser's time just before the first step.
        self._began: float | None = None

    async def run(self, step: Step, number: int) -> PageState:
        """Returns the page's state from before the step, which settling compares with."""
        for done in range(step.repeat):
            self.step_log.repeats_done = done
            state, result = await self._run_once(step, number, is_first=number == 1 and not done)
            if done + 1 < step.repeat:
                await self.settle(step, state)
        self.step_log.repeats_done = 0
        self.step_log.results.append(result)
        return state

    async def settle(self, step: Step, state: PageState) -> None:
        """Waits for a step's effect, before another is sent."""
        if not ACTIONS[step.action].expects_no_change:
            await self._page.guarded_tab.settled(self._call, state_before=state)
            await self._page.guarded_tab.location(self._call)

    async def _run_once(
        self, step: Step, number: int, *, is_first: bool
    ) -> tuple[PageState, StepResult]:
        action = ACTIONS[step.action]
        wait = self._seconds_to_wait(step, is_first)
        # With no target to wait for, `timeoutMs` bounds the action itself.
        limit = wait if self._timeout_ms and not action.purpose else inf
        with trio.move_on_after(limit):
            state = await self._prepare(step)
            if step.action == "resize":
                self._page.picture_scale.clear()
            scaled = _in_page_pixels(step, self._page.picture_scale.get(state.document, 1))
            result = await self._send(scaled, number, wait)
            if scaled != step:
                result.notes.append(notes.point_scaled())
            await self._collect_events()
            if action.expects_no_change:
                # With no fingerprint to compare, settling does not wait for the text to change.
                state.fingerprint = None
            return state, result
        raise timed_out(self._timeout_ms or 0)

    async def capture(self, state: PageState) -> RawPage:
        """Waits for the page to settle after the last step, and captures it."""
        for _ in range(_MAX_CAPTURES):
            raw = await self._page.capture(self._call, state)
            if (await self._collect_events()).popup not in ("followed", "closed"):
                break
        await self._clipboard.sync(self._tab)
        self.events.failures = await failures_since(self._page, self._call, self._began or 0)
        results = self.step_log.results
        if recheck := results[-1].recheck:
            # Taken off the list first, since the step does not count as done if this raises.
            results.pop()
            results.append(await recheck())
        return raw

    def _seconds_to_wait(self, step: Step, is_first: bool) -> float:
        left = max(trio.current_effective_deadline() - trio.current_time() - ANSWER_SECONDS, 0)
        if self._timeout_ms:
            return min(self._timeout_ms / 1000, left + 1)
        if (step.action == "scroll" and step.to) or (step.action == "wait_for" and step.text):
            return max(left, self._call.settle_limits.selector_timeout)
        if ACTIONS[step.action].purpose == "wait":
            return self._call.settle_limits.selector_timeout
        return 0 if is_first else _NEXT_STEP_SECONDS

    async def _prepare(self, step: Step) -> PageState:
        action = ACTIONS[step.action]
        if action.navigates and action.uses_text:
            require_sendable(self._call.config, step.text or "")
            await self._page.guarded_tab.check_allowed(self._call, parse(step.text or ""))
        prompt_answer = None if action.uses_text else step.text
        await self._tab.before_action(accept=step.accepts_dialog, text=prompt_answer)
        await self._clipboard.sync(self._tab)
        # A wait is for what the action before it began.
        starts_action = action.purpose != "wait"
        if starts_action:
            self._tab.forget_requests()
        state = await read_state(
            self._tab,
            self._call.settle_limits,
            thorough=True,
            watchText=True,
            startsAction=starts_action,
        )
        self._began = self._began or state.clock
        keep_secrets_from_scripts(self._page, step, state.document)
        return state

    async def _send(self, step: Step, number: int, wait: float) -> StepResult:
        page = self._page
        aimer = Aimer(self._tab, page.baseline.document.refs, page.next_ref, page.successors)
        try:
            ready = await acting.find_elements(
                self._tab, aimer, self._clipboard, self._call.settle_limits, step, wait
            )
            if ready.aim.is_concealed and step.text:
                page.passwords.add(step.text)
            if step.secret:
                secret = self._secrets[step.secret]
                origin = await require_fit_for_secret(ready, secret)
                await trio.sleep(secret.seconds_to_fresh_code())
                await self.step_log.note_sending(number)
                result = await type_secret(page, self._call, ready, secret, origin)
            else:
                await self.step_log.note_sending(number)
                result = await acting.perform(ready)
        finally:
            page.next_ref = aimer.next_ref
        return result

    async def _collect_events(self) -> Events:
        events = await self._tab.take_events()
        self.events += events
        self._page.has_popups |= events.popup == "followed"
        return events


def _in_page_pixels(step: Step, scale: float) -> Step:
    def unscale(target: Target | None) -> Target | None:
        if not (target and target.point):
            return target
        x, y = target.point
        return replace(target, point=(x / scale, y / scale))

    return replace(step, target=unscale(step.target), to=unscale(step.to))
