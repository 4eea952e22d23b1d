"""Waits for a page to finish, by looking at it again and again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import Activity, NavigatedAway, Tab
from camoufoxd.browser.page import script
from camoufoxd.browser.page.page_state import THIN_CHARS, PageState
from camoufoxd.browser.page.readiness import STREAM_GAP_SECONDS, Readiness, Verdict
from camoufoxd.call import Progress, SettleLimits
from camoufoxd.content.limits import MAX_HTML_BYTES, too_large
from camoufoxd.web.response import Response

# Laying out more than this takes longer than a call may.
_MAX_ELEMENTS = 400_000
_MAX_ROWS = 30_000
# Kept back from the call's deadline, to capture and convert in.
_RESERVE_SECONDS = 1.0
_OPEN_STREAM_SECONDS = 3
_ACTIVITY_POLL_SECONDS = 0.005
# A shorter wait is not worth filling with other work.
_BRIEF_SECONDS = 0.05


class Settled(Struct):
    state: PageState
    verdict: Verdict
    seconds: float
    # How many scripts and stylesheets were given up on.
    given_up: int = 0
    # The parser waits for one of those, and the browser cannot make it go on.
    is_stalled: bool = False


async def read_state(tab: Tab, limits: SettleLimits, **options: object) -> PageState:
    while True:
        with suppress(NavigatedAway):
            state = await script.run(
                tab,
                "look",
                PageState,
                enough=limits.min_chars,
                maxElements=_MAX_ELEMENTS,
                maxRows=_MAX_ROWS,
                **options,
            )
            # An error page tells its cause only once it has loaded.
            if state.parsed or not state.error:
                return state
        await tab.pause(0.02)


async def settle(
    tab: Tab,
    limits: SettleLimits,
    progress: Progress,
    arrived: Callable[[], Awaitable[int | None]],
    *,
    selector: str | None = None,
    selector_suffices: bool = False,
    stops_at_error: bool = False,
    state_before: PageState | None = None,
    meanwhile: Callable[[PageState], Awaitable[None]] | None = None,
) -> Settled | Response:
    """Waits for the page. `arrived` is called for each new document, and gives its status.

    `stops_at_error` is for callers that have no use for a page with an error status. `meanwhile`
    is called once, when the page has its text but has not finished.
    """
    began = trio.current_time()
    deadline = trio.current_effective_deadline() - _RESERVE_SECONDS
    readiness = Readiness(limits, began, state_before)
    document = status = None
    interval = 0.025
    given_up = 0
    reported: set[str] = set()
    while True:
        # What arrives during the look may not have been drawn yet.
        was_due = tab.activity().due
        is_late = trio.current_time() - began > min(limits.budget, 1)
        state = await read_state(
            tab,
            limits,
            selector=selector,
            thorough=is_late,
            watchText=state_before is not None,
            awaitsFrame=state_before is not None and tab.activity().is_seen,
            awaitsQuickTimers=state_before is None,
        )
        if file := await tab.take_file():
            return file
        _require_readable(tab, state)
        if state.document != document:
            status = await arrived() or state.status
            document = state.document
            readiness = Readiness(limits, trio.current_time(), state_before)
        now = trio.current_time()
        waited = now - began
        is_error_page = _is_error_page(state, status) and stops_at_error
        is_found = selector_suffices and state.selector == "found" and state.parsed
        if not state.is_html or is_error_page or is_found:
            return Settled(state, "finished", waited)

        if state.can_request:
            tab.watch_requests(state.document)
        activity = _activity(tab, state)
        activity.due += was_due
        verdict = readiness.verdict(state, activity, now)
        if readiness.is_stalled(state, now, was_before=bool(given_up)) and not state_before:
            if stuck := await tab.reload_without_stuck_resources(1 if given_up else limits.budget):
                given_up += stuck
                continue
            if not activity.is_seen and not state.parsed and state.has_arrived:
                return Settled(state, "unfinished", waited, is_stalled=True)
        if readiness.is_empty(state, activity, verdict) and await tab.reload_without_blocking():
            continue
        if verdict is None and now >= deadline and state.chars:
            verdict = readiness.final(state, activity, now)
        awaits_selector = state.selector == "absent" and waited < limits.selector_timeout
        if verdict and (not awaits_selector or now >= deadline):
            state.unfinished_work = readiness.unfinished_work(state, activity, now)
            if state.gaps:
                state.gaps.timers_running = readiness.are_timers_running(state, now)
            return Settled(state, "unfinished" if given_up else verdict, waited, given_up)

        rests_in = readiness.seconds_to_rest(state)
        if meanwhile and state.chars >= THIN_CHARS and (activity.due or rests_in > _BRIEF_SECONDS):
            await meanwhile(state)
            meanwhile = None
            continue

        message = "Waiting for the selector" if awaits_selector else "Still rendering"
        if message not in reported and (awaits_selector or waited > 0.2):
            reported.add(message)
            progress(message)
        paints = awaits_selector or readiness.may_await_painting(state)
        if activity.due and activity.is_seen and state.parsed and not state_before:
            # No look can find the page finished before those requests have ended.
            with trio.move_on_after(limits.poll):
                while tab.activity().due:
                    await tab.pause(_ACTIVITY_POLL_SECONDS, paints=paints)
        else:
            await tab.pause(min(interval, limits.poll, rests_in), paints=paints)
        interval = min(interval * 1.5, 0.1 if waited < 1 else limits.poll)


def _is_error_page(state: PageState, status: int | None) -> bool:
    """An error page will not render into anything better, so it is not waited for.

    Static hosts, though, serve an application's empty shell with a 404 for each of its routes.
    """
    is_shell = state.scripted and (state.chars < THIN_CHARS or state.is_drawn_by_script)
    if status == 404 and (is_shell or not state.styled):
        return False
    return state.parsed and (status or 0) >= 400


async def wait_until_quiet(tab: Tab, limits: SettleLimits) -> None:
    """Returns once, for a while, the text has held still and no data has been awaited."""
    quiet_since = trio.current_time()
    last = None
    while True:
        state = await read_state(tab, limits, thorough=True, watchText=True)
        activity = _activity(tab, state)
        is_loading = not state.parsed or state.busy or activity.data or activity.scripts
        if is_loading or state.fingerprint != last:
            quiet_since = trio.current_time()
        # A stream that is still open may only be pausing, and a socket's reply may be late.
        may_go_on = activity.streams or activity.messages.unanswered
        seconds = _OPEN_STREAM_SECONDS if may_go_on else STREAM_GAP_SECONDS
        if trio.current_time() - quiet_since >= seconds:
            return
        last = state.fingerprint
        await tab.pause(0.1)


def _activity(tab: Tab, state: PageState) -> Activity:
    """What the browser knows of requests, and what the page does."""
    activity = tab.activity()
    activity.data += state.effects.requests
    activity.streams += state.effects.streams
    activity.messages = state.effects.messages or activity.messages
    return activity


def _require_readable(tab: Tab, state: PageState) -> None:
    if state.error:
        raise tab.failure(state)
    if state.is_html and max(state.bytes, state.size) > MAX_HTML_BYTES:
        raise too_large("page", MAX_HTML_BYTES)
    if state.is_vast:
        raise CamoufoxError(
            "too_large",
            f"The page has over {_MAX_ROWS:,} table rows or {_MAX_ELEMENTS:,} elements, too "
            "many to render. Try `render: false`, `download` it, or find a paginated version.",
        )
