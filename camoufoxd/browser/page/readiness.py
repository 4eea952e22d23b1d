"""Decides from successive states of one document whether it has finished. No I/O."""

from math import inf
from typing import Literal

from camoufoxd.browser.interface import Activity
from camoufoxd.browser.page.page_state import THIN_CHARS, PageState
from camoufoxd.call import SettleLimits

Verdict = Literal["finished", "short", "unfinished"]

# How long a page with some text waits for what may never end: frames, and other sites' scripts.
_THIRD_PARTY_SECONDS = 1.5
# How long it waits for the load event, at which many scripts begin their work.
_LOAD_EVENT_SECONDS = 0.5
# How long to wait for an action to have any effect, where its requests cannot be seen.
_EFFECT_SECONDS = 0.7
# How long to wait for it where it has set a timer or begun an animation.
_DELAYED_EFFECT_SECONDS = 1.5
# A page is at rest once this many looks, a frame apart, find nothing under way.
_IDLE_LOOKS = 2
_FRAME_SECONDS = 0.02
# The longest pause within a streamed text.
STREAM_GAP_SECONDS = 1.0
# Where timers and sockets cannot be seen, text that has changed this often is being streamed.
_STREAM_CHANGES = 2
# A meta refresh that takes longer is not waited for.
_REFRESH_SECONDS = 10
# An application that still shows only its shell gets this many times the usual budget.
_SHELL_FACTOR = 4
# A script or stylesheet that holds up the page gets this many times the budget.
_STUCK_FACTOR = 1.6
# Each further one gets this long, once the page has been loaded again without the first.
_STUCK_AGAIN_SECONDS = 1.5
# Text that timers have changed this often is a ticker, not a value that came late.
_TICKER_CHANGES = 3


class Readiness:
    def __init__(
        self, limits: SettleLimits, now: float, state_before: PageState | None = None
    ) -> None:
        """`state_before` is the state just before an action, whose effect is to be waited for."""
        self._limits = limits
        self._state_before = state_before
        self._began = now
        self._last: PageState | None = None
        self._text_changed_at = now
        self._text_changes = 0
        # How many looks in a row have found the same text, and nothing under way.
        self._idle_looks = 0
        self._last_shell_at = -inf
        # When the text, digits included, changed while timers were pending.
        self._ticks: list[float] = []

    def verdict(self, state: PageState, activity: Activity, now: float) -> Verdict | None:
        """None while the page deserves more time."""
        self._record(state, activity, now)
        if self._is_finished(state, activity, now):
            return "finished"
        if self._is_only_short(state, activity, now):
            return "finished" if state.has_fields else "short"
        if self._has_time_left(state, activity, now):
            return None
        return self.final(state, activity, now)

    def final(self, state: PageState, activity: Activity, now: float) -> Verdict:
        """The verdict on a page whose time is up."""
        is_thin = state.chars < THIN_CHARS
        is_blank = not state.chars and not (state.frames and state.complete)
        if not (state.parsed and state.styled) or state.busy or is_blank:
            return "unfinished"
        if state.timers.never_run and not self._follows_action(state):
            return "unfinished"
        has_requests = activity.data or activity.scripts or activity.sockets
        expects_more = state.waiting or (is_thin and has_requests) or not self._is_steady(now)
        if expects_more and state.prose < self._limits.min_chars:
            return "unfinished"
        return "short" if is_thin and not state.frames else "finished"

    def is_stalled(self, state: PageState, now: float, *, was_before: bool) -> bool:
        """Whether a script or stylesheet has held up the page for too long."""
        limit = _STUCK_AGAIN_SECONDS if was_before else max(self._limits.budget * _STUCK_FACTOR, 1)
        return not (state.parsed and state.styled) and now - self._began >= limit

    def is_empty(self, state: PageState, activity: Activity, verdict: Verdict | None) -> bool:
        """Whether it has come to rest with next to no content, or with a placeholder for it."""
        is_working = activity.due or activity.scripts or state.timers.due or not state.complete
        if is_working and verdict is None:
            return False
        return state.waiting or (self._is_teaser(state) and not state.has_fields)

    def seconds_to_rest(self, state: PageState) -> float:
        """When the next look may find it finished, where that is known."""
        if 0 < self._idle_looks < _IDLE_LOOKS:
            return _FRAME_SECONDS
        return state.timers.due_in_ms / 1000 or inf

    def may_await_painting(self, state: PageState) -> bool:
        """Painting is costly, and a page that has its text seldom gets more by it."""
        if self._state_before or state.timers.need_frame or state.frames:
            return True
        has_text = state.prose >= self._limits.min_chars and not (state.waiting or state.busy)
        return state.parsed and state.styled and not has_text

    def are_timers_running(self, state: PageState, now: float) -> bool:
        """Whether timers are still changing the text, or the browser cannot rule that out."""
        if self._follows_action(state):
            return False
        is_ticker = len(self._ticks) >= _TICKER_CHANGES and self._has_just_ticked(now)
        return state.timers.are_unknown or (is_ticker and state.timers.pending > 0)

    def _record(self, state: PageState, activity: Activity, now: float) -> None:
        last = self._last or state
        self._last = state
        if not last.parsed and (state.parsed or state.size != last.size):
            # The budget is for rendering, so it starts when the HTML has stopped arriving.
            self._began = now
        if state.fingerprint != last.fingerprint:
            self._text_changed_at = now
            self._text_changes += 1
            self._idle_looks = 0
        self._idle_looks = self._idle_looks + 1 if _is_idle(state, activity) else 0
        if last.text_hash is not None and state.text_hash != last.text_hash:
            self._ticks.append(now)

    def _has_time_left(self, state: PageState, activity: Activity, now: float) -> bool:
        budget = self._limits.budget
        waited = now - self._began
        if waited < budget:
            return True
        if budget and _is_redirecting(state) and waited < (state.leaves_in or 0) + 1:
            return True
        if not (state.parsed and state.styled) and waited < budget * _STUCK_FACTOR:
            return True
        if not state.parsed and (not state.chars or waited < 1):
            return True
        if self._is_starting_up(state, activity):
            self._last_shell_at = now
        # What comes late still needs its time to be drawn.
        return waited < budget * _SHELL_FACTOR and now - self._last_shell_at < budget

    def _is_finished(self, state: PageState, activity: Activity, now: float) -> bool:
        if not (state.parsed and state.styled) or _is_redirecting(state):
            return False
        follows_action = self._follows_action(state)
        if not state.scripted and not follows_action:
            return True
        is_full = state.prose >= self._limits.min_chars
        is_idle = self._idle_looks >= _IDLE_LOOKS and not activity.sockets
        # A spinner beside the text is left turning if nothing is under way that could stop it.
        is_left_turning = is_full and is_idle and not (state.timers.pending or follows_action)
        if state.busy or activity.due or (state.waiting and not is_left_turning):
            return False
        waited = now - self._began
        is_early = waited < _THIRD_PARTY_SECONDS
        if state.frames and not state.complete and is_early:
            return False
        if follows_action:
            return self._has_action_ended(state, activity, now)
        if self._awaits_timers(state, now) or (not state.complete and waited < _LOAD_EVENT_SECONDS):
            return False
        if is_full:
            return True
        # A router may go on to the page that it is prefetching.
        may_grow = activity.prefetches or (activity.data and self._is_teaser(state))
        if is_early and (activity.scripts or may_grow):
            return False
        return state.chars >= THIN_CHARS and (is_idle or self._is_steady(now))

    def _has_action_ended(self, state: PageState, activity: Activity, now: float) -> bool:
        is_loading = activity.data or activity.scripts or activity.messages.due
        if is_loading or self._is_streaming(state, activity, now):
            return False
        if self._idle_looks >= _IDLE_LOOKS:
            return True
        if not self._is_steady(now):
            return False
        # Timers are not waited for after a change: a "Saved" message is often removed by one.
        if self._state_before and state.fingerprint != self._state_before.fingerprint:
            return True
        waited = now - self._began
        if activity.messages.sent:
            # The first reply may only be a receipt.
            return waited >= _DELAYED_EFFECT_SECONDS
        if not activity.is_seen:
            return waited >= _EFFECT_SECONDS
        is_coming = state.timers.never_run or state.effects.animations
        return not is_coming or waited >= _DELAYED_EFFECT_SECONDS

    def _is_streaming(self, state: PageState, activity: Activity, now: float) -> bool:
        """Whether the text has changed of late, and what may have changed it is still running."""
        if activity.is_seen:
            has_source = bool(state.timers.repeating or activity.streams)
        else:
            has_source = bool(activity.streams) or self._text_changes >= _STREAM_CHANGES
        if activity.streams and not self._text_changes:
            return now - self._began < _DELAYED_EFFECT_SECONDS
        is_recent = self._text_changes > 0 and now - self._text_changed_at < STREAM_GAP_SECONDS
        return has_source and is_recent

    def unfinished_work(
        self, state: PageState, activity: Activity, now: float
    ) -> Literal["text", "request"] | None:
        """What keeps the page from having come to rest after an action."""
        if not self._follows_action(state) or self._idle_looks >= _IDLE_LOOKS:
            return None
        if self._text_changes and not self._is_steady(now):
            return "text"
        if self._is_streaming(state, activity, now):
            return "text"
        # Servers seldom reply to what is only typed.
        expects_change = self._state_before and self._state_before.fingerprint is not None
        if activity.data or (activity.messages.unanswered and expects_change):
            return "request"
        return None

    def _is_only_short(self, state: PageState, activity: Activity, now: float) -> bool:
        """Whether it has little text, and nothing under way that could bring more."""
        is_at_rest = state.complete and self._is_steady(now) and state.leaves_in is None
        if self._follows_action(state) or not is_at_rest:
            return False
        if state.busy or state.waiting or not state.chars:
            return False
        if (
            activity.due
            or activity.scripts
            or activity.prefetches
            or self._awaits_timers(state, now)
        ):
            return False
        is_idle = not (activity.data or activity.sockets or state.timers.pending)
        return state.has_fields or (activity.is_seen and is_idle)

    def _is_starting_up(self, state: PageState, activity: Activity) -> bool:
        """Whether it is an application's empty shell, with its content on the way."""
        if state.chars >= THIN_CHARS or state.has_fields or self._state_before:
            return False
        if not activity.is_seen:
            return state.waiting
        # An application's server may be silent for seconds as it starts.
        awaits_server = state.busy and activity.has_asked
        return bool(activity.scripts or activity.data or activity.sockets or awaits_server)

    def _awaits_timers(self, state: PageState, now: float) -> bool:
        timers = state.timers
        if timers.due or (timers.animating and self._has_just_ticked(now)):
            return True
        return timers.due_third_party > 0 and now - self._began < _THIRD_PARTY_SECONDS

    def _is_teaser(self, state: PageState) -> bool:
        return state.chars < self._limits.min_chars / 3

    def _follows_action(self, state: PageState) -> bool:
        return self._state_before is not None and self._state_before.document == state.document

    def _is_steady(self, now: float) -> bool:
        return now - self._text_changed_at >= self._limits.poll

    def _has_just_ticked(self, now: float) -> bool:
        return bool(self._ticks) and now - self._ticks[-1] < self._limits.poll


def _is_redirecting(state: PageState) -> bool:
    return state.leaves_in is not None and state.leaves_in <= _REFRESH_SECONDS


def _is_idle(state: PageState, activity: Activity) -> bool:
    """Whether it is known that no timer, request or animation of an action is under way."""
    timers = state.timers.due or state.timers.since_action
    requests = activity.due or activity.since_action or activity.streams
    return activity.is_seen and not (timers or requests or state.effects.animations)
