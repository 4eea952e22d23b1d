"""Asks engines in order, and starts the next when one fails or is slow. The first results win."""

from collections.abc import Awaitable, Callable, Sequence
from math import inf

import trio

from camoufoxd.search.asking import FATAL, EngineAttempt

# A fallback is a last resort's results, doubtful ones, or an engine's word that there are none.
# A search that has one waits until this age for an engine that may do better.
PATIENCE_SECONDS = 4
# It also waits this long after getting one, since a cold browser holds up all engines alike.
GRACE_SECONDS = 1
# The last resort is asked this long before its answer is needed.
LEAD_SECONDS = 1.5


async def race(
    attempts: Sequence[EngineAttempt], ask: Callable[[EngineAttempt], Awaitable[None]], hedge: float
) -> None:
    """Ends when one has won, all have failed, or the rest are not worth waiting for.

    An engine is slow after `hedge` seconds.
    """
    began = trio.current_time()
    fallback_at = inf
    running: dict[EngineAttempt, float] = {}
    changed = trio.lowlevel.ParkingLot()

    async def run(attempt: EngineAttempt) -> None:
        nonlocal fallback_at
        await ask(attempt)
        del running[attempt]
        if attempt.has_won or attempt.outcome.code in FATAL:
            nursery.cancel_scope.cancel()
        elif attempt.outcome.hits or (attempt.outcome.answered and not attempt.is_last_resort):
            fallback_at = min(fallback_at, trio.current_time())
        changed.unpark_all()

    def start(attempt: EngineAttempt) -> None:
        running[attempt] = trio.current_time()
        attempt.on_change = changed.unpark_all
        nursery.start_soon(run, attempt)

    async def wait_until(moment: Callable[[], float]) -> None:
        while running and trio.current_time() < moment():
            with trio.move_on_at(moment()):
                await changed.park()
        await trio.lowlevel.checkpoint_if_cancelled()

    def next_is_due() -> float:
        if latest not in running or latest.has_failed_a_route:
            return -inf
        # After one failure more are likely, and a wall in a tab is slow to show.
        has_any_failed = any(each.has_failed_a_route or each.has_ended for each in attempts)
        return running[latest] + (hedge / 3 if has_any_failed else hedge)

    def all_are_overdue() -> float:
        # An engine that was queued behind other searches, or started late, is not slow yet.
        return max(
            max(began + PATIENCE_SECONDS + attempt.seconds_queued, started + 1.5 * hedge)
            for attempt, started in running.items()
        )

    async with trio.open_nursery() as nursery:
        for latest in attempts:
            if latest.is_last_resort:
                await wait_until(lambda: all_are_overdue() - LEAD_SECONDS)
            start(latest)
            await wait_until(next_is_due)
        await wait_until(lambda: max(all_are_overdue(), fallback_at + GRACE_SECONDS))
        nursery.cancel_scope.cancel()
