"""Sends the steps of one `act` call to a page."""

from math import inf

import trio

from camoufoxd.browser.interface import Events
from camoufoxd.browser.page import acting
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.settling import read_state
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import Step, StepResult
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.site_settings import require_sendable
from camoufoxd.methods.pages.access import ANSWER_SECONDS, PageAccess, timed_out
from camoufoxd.methods.pages.page_call import PageCall, require_a_page
from camoufoxd.methods.pages.requests import failures_since
from camoufoxd.methods.pages.secrets import (
    keep_secrets_from_scripts,
    require_fit_for_secret,
    type_secret,
)
from camoufoxd.methods.pages.step_log import StepLog
from camoufoxd.notes import pages as notes
from camoufoxd.state.secrets import Secret
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import parse

# How long a target may take to appear, where an earlier step may be bringing it.
_NEXT_STEP_SECONDS = 2
# A popup that opens or closes while the page settles calls for another capture.
_MAX_CAPTURES = 3


class StepRunner:
    def __init__(
        self,
        page_call: PageCall,
        access: PageAccess,
        log: StepLog,
        secrets: dict[str, Secret],
        timeout_ms: int | None,
    ) -> None:
        self._call = page_call.call
        self._page = page_call.page
        self._tab = self._page.guarded_tab.tab
        self._access = access
        self._log = log
        self._secrets = secrets
        self._timeout_ms = timeout_ms
        # The sites that the steps reach, whose cached pages may be out of date afterwards.
        self.sites: set[str] = set()
        # The browser's time just before the first step.
        self._began: float | None = None

    async def run(self) -> RawPage:
        """Does all the steps, and captures the page."""
        page, log = self._page, self._log
        if not ACTIONS[log.steps[0].action].navigates:
            await require_a_page(page)
            await page.guarded_tab.location(self._call)
        self.sites.add(site_of(page.url))
        page.is_outdated = True
        # The agent has moved on, so an answer that it never fetched is not for its next request.
        page.help_request = page.open_request
        session = await self._access.sessions.get(page.session)
        self._clipboard = Clipboard(self._tab, session.clipboard)
        for number, step in enumerate(log.steps, 1):
            state = await self._run_step(step, number)
            if number < len(log.steps):
                await self._settle(step, state)
        return await self._capture(state)

    async def recapture(self) -> RawPage:
        """After a step has failed."""
        raw = await self._page.recapture(self._call)
        self.sites.add(site_of(raw.response.url or ""))
        return raw

    async def _run_step(self, step: Step, number: int) -> PageState:
        """Returns the page's state from before the step, which settling compares with."""
        site = site_of((await self._tab.location()).url or "")
        self.sites.add(site)
        if step.action in ("type", "insert"):
            await self._access.note_sign_in(self._page, {site})
        for done in range(step.repeat):
            self._log.repeats_done = done
            state, result = await self._run_once(step, number, is_first=number == 1 and not done)
            if done + 1 < step.repeat:
                await self._settle(step, state)
        self._log.repeats_done = 0
        self._log.results.append(result)
        return state

    async def _settle(self, step: Step, state: PageState) -> None:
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
            scale = self._page.picture_scale.get(state.document, 1)
            result = await self._send(step, number, wait, scale)
            if scale != 1 and any(each and each.point for each in (step.target, step.to)):
                result.notes.append(notes.point_scaled())
            await self._collect_events()
            if action.expects_no_change:
                # With no fingerprint to compare, settling does not wait for the text to change.
                state.fingerprint = None
            return state, result
        raise timed_out(self._timeout_ms or 0)

    async def _capture(self, state: PageState) -> RawPage:
        """Waits for the page to settle after the last step, and captures it."""
        for _ in range(_MAX_CAPTURES):
            raw = await self._page.capture(self._call, state)
            if (await self._collect_events()).popup not in ("followed", "closed"):
                break
        self.sites.add(site_of(raw.response.url or ""))
        await self._clipboard.sync(self._tab)
        self._log.failures = await failures_since(self._page, self._call, self._began or 0)
        results = self._log.results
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
        if step.action == "goto":
            require_sendable(self._call.config, step.text or "")
            await self._page.guarded_tab.check_allowed(self._call, parse(step.text or ""))
        prompt_answer = None if action.uses("text") else step.text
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

    async def _send(self, step: Step, number: int, wait: float, scale: float) -> StepResult:
        page = self._page
        aimer = Aimer(self._tab, page.baseline.document.refs, page.next_ref, page.successors, scale)
        limits = self._call.settle_limits
        context = StepContext(step, self._tab, aimer, self._clipboard, limits, wait)
        try:
            await acting.find_elements(context)
            if context.aim.is_concealed and step.text:
                page.passwords.add(step.text)
            if not step.secret:
                await self._log.note_sending(number)
                return await acting.perform(context)
            secret = self._secrets[step.secret]
            origin = await require_fit_for_secret(context, secret)
            await trio.sleep(secret.seconds_to_fresh_code())
            await self._log.note_sending(number)
            return await type_secret(page, self._call, context, secret, origin)
        finally:
            page.next_ref = aimer.next_ref

    async def _collect_events(self) -> Events:
        events = await self._tab.take_events()
        self._log.events += events
        self._page.has_popups |= events.popup == "followed"
        return events
