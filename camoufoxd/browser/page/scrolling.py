"""Scrolling a page through, for lists that are virtualized or load more."""

from typing import Literal

import trio

from camoufox_client.wire import Wire
from camoufoxd.browser.interface import Tab
from camoufoxd.browser.page import script
from camoufoxd.browser.page.page_state import Gaps
from camoufoxd.call import Progress
from camoufoxd.notes import gaps as notes

MAX_SECONDS = 20
MAX_CHARS = 2_000_000
# Kept back from the call's deadline, to capture and convert a long page in.
_RESERVED_SECONDS = 5
# Two frames, in which a page draws what a scroll brought into view.
_DRAW_SECONDS = 0.035
# How long a virtualized list gets to fill a blank view, before scrolling goes on without it.
_BLANK_WAIT_SECONDS = 1.5
# How long a list gets to start loading more, once its end is in view.
_END_WAIT_SECONDS = 0.7
# It gets only this many frames if it does nothing. `scrollend` comes a frame or two after `scroll`.
_IDLE_LOOKS = 3


class _Step(Wire):
    """What scroll.js reports."""

    at: Literal["middle", "blank", "end", "done"]
    # The length of the rows recorded so far.
    chars: int
    # The scroll height of the pane that is being scrolled.
    height: int


class _Probe(Wire):
    """What probe.js reports."""

    # The size of the list, before the scroll and a frame after it.
    before: int
    after: int
    is_busy: bool
    # A gateway's hooks follow all that the page does, so `is_busy` covers its requests too.
    is_hooked: bool


async def scroll_through(tab: Tab, progress: Progress) -> str | None:
    """Leaves every row that passed in the page. Returns a note if a limit ended the scrolling."""
    began = trio.current_time()
    deadline = min(began + MAX_SECONDS, trio.current_effective_deadline() - _RESERVED_SECONDS)
    progress("Scrolling")
    step = await script.run(tab, "scroll", _Step, command="next_pass")
    last_change = began
    while step.at != "done" and step.chars < MAX_CHARS and trio.current_time() < deadline:
        await tab.pause(_DRAW_SECONDS)
        idle_seconds = trio.current_time() - last_change
        if tab.activity().due:
            has_changed = True
        elif step.at == "end" and idle_seconds > _END_WAIT_SECONDS:
            step = await script.run(tab, "scroll", _Step, command="next_pass")
            has_changed = True
        else:
            height = step.height
            force = idle_seconds > _BLANK_WAIT_SECONDS
            step = await script.run(tab, "scroll", _Step, command="step", force=force)
            has_changed = step.at == "middle" or step.height != height
        if has_changed:
            last_change = trio.current_time()
    await script.run(tab, "scroll", _Step, command="finish")
    if step.at == "done":
        return None
    if step.chars >= MAX_CHARS:
        return notes.scroll_filled(MAX_CHARS)
    return notes.scroll_timed_out(round(trio.current_time() - began))


async def loads_more(tab: Tab) -> bool:
    """Whether the page's main list grows when its end comes into view."""
    # A pause makes the browser paint, and only then does the page hear of a scroll.
    await tab.pause(0)
    size = (await script.run(tab, "probe", _Probe)).before
    began = trio.current_time()
    idle_looks = 0
    while idle_looks < _IDLE_LOOKS:
        await tab.pause(0.01)
        probe = await script.run(tab, "probe", _Probe)
        if probe.after > size:
            return True
        activity = tab.activity()
        has_requests = activity.due or activity.since_action > activity.prefetches
        is_seen = activity.is_seen or probe.is_hooked
        is_idle = is_seen and not (probe.is_busy or has_requests or activity.sockets)
        idle_looks = idle_looks + 1 if is_idle else 0
        # A request that is still under way may bring the rows.
        limit = _END_WAIT_SECONDS + 1 if activity.due else _END_WAIT_SECONDS
        if trio.current_time() - began >= limit:
            break
    return False


def notes_on(gaps: Gaps, how: notes.Way) -> list[str]:
    """Notes on what the page still holds back."""
    found = []
    if gaps.stated_rows > gaps.rows:
        found.append(notes.rows_missing(gaps.rows, gaps.stated_rows, how))
    elif gaps.recycles and how != "scrolled":
        found.append(notes.rows_recycled(how))
    elif gaps.may_load_more and how == "read":
        found.append(notes.loads_more())
    if gaps.stated_columns > gaps.columns:
        found.append(notes.columns_missing(gaps.columns, gaps.stated_columns, how))
    if gaps.unloaded_tabs:
        found.append(notes.tabs_unloaded(gaps.unloaded_tabs, how))
    if gaps.timers_running:
        found.append(notes.timers_running())
    if gaps.placeholder and how != "open":
        found.append(notes.part_loading())
    return found
