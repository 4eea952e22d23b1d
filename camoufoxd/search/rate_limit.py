"""Spaces out the queries to an engine, and backs off when it shows a captcha or blocks us.

All clients share one IP address, so one of them must not get it blocked for the others.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from math import inf

import trio

# A back-off is called a rest, as in `status`. Blocks are said to last from minutes to an hour.
FIRST_REST_SECONDS = 180
MAX_REST_SECONDS = 3600


class RateLimiter:
    """The queue and the back-off of one engine.

    Rests run on `now`, the wall clock, because trio's clock stops while a laptop sleeps.
    """

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._queue = trio.Lock()
        self._last_asked = -inf
        self._last_wall = -inf
        self._rest_seconds = 0
        self.rest_until = -inf

    @property
    def is_resting(self) -> bool:
        return self._now() < self.rest_until

    @property
    def rest_until_iso(self) -> str:
        return datetime.fromtimestamp(self.rest_until, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def expected_wait(self, gap: float) -> float:
        ahead = self._queue.statistics().tasks_waiting + self._queue.locked()
        return max(0, self._last_asked + gap - trio.current_time()) + ahead * gap

    async def wait_for_turn(self, gap: float, even_if_resting: bool) -> bool:
        """Waits until `gap` after the previous query. False if a rest began meanwhile."""
        async with self._queue:
            if even_if_resting or not self.is_resting:
                await trio.sleep_until(self._last_asked + gap)
            if self.is_resting and not even_if_resting:
                return False
            self._last_asked = trio.current_time()
            return True

    # A query that was already in flight when a wall went up says nothing new about that wall:
    # it neither lengthens the rest nor ends it.

    def record_wall(self, asked_at: float) -> None:
        if asked_at >= self._last_wall:
            self._last_wall = trio.current_time()
            doubled = 2 * self._rest_seconds or FIRST_REST_SECONDS
            self._rest_seconds = min(doubled, MAX_REST_SECONDS)
            self.rest_until = self._now() + self._rest_seconds

    def record_answer(self, asked_at: float) -> None:
        if asked_at >= self._last_wall:
            self._rest_seconds = 0
            self.rest_until = -inf
