"""Asks engines in order, and starts the next when one fails or is slow. The first results win."""

from collections.abc import Awaitable, Callable, Sequence
from math import inf

import trio

from camoufoxd.search.asking import FATAL, Inquiry

# A fallback is a last resort's results, doubtful ones, or an engine's word that there are none.
# A search that has one waits until this age for an engine that may do better.
PATIENCE_SECONDS = 4
# It also waits this long after getting one, since a cold browser holds up all engines alike.
GRACE_SECONDS = 1
# The last resort is asked this long before its answer is needed.
LEAD_SECONDS = 1.5


async def race(
    inquiries: Sequence[Inquiry], ask: Callable[[Inquiry], Awaitable[None]], hedge: float
) -> None:
    """Ends when one has won, all have failed, or the rest are not worth waiting for.

    An engine is slow after `hedge` seconds.
    """
    began = trio.current_time()
    fallback_at = inf
    running: dict[Inquiry, float] = {}
    changed = trio.lowlevel.ParkingLot()

    async def run(inquiry: Inquiry) -> None:
        nonlocal fallback_at
        await ask(inquiry)
        del running[inquiry]
        if inquiry.has_won or inquiry.outcome.code in FATAL:
            nursery.cancel_scope.cancel()
        elif inquiry.outcome.hits or (inquiry.outcome.answered and not inquiry.is_last_resort):
            fallback_at = min(fallback_at, trio.current_time())
        changed.unpark_all()

    def start(inquiry: Inquiry) -> None:
        running[inquiry] = trio.current_time()
        inquiry.on_change = changed.unpark_all
        nursery.start_soon(run, inquiry)

    async def wait_until(moment: Callable[[], float]) -> None:
        while running and trio.current_time() < moment():
            with trio.move_on_at(moment()):
                await changed.park()
        await trio.lowlevel.checkpoint_if_cancelled()

    def next_is_due() -> float:
        if latest not in running or latest.has_failed_a_route:
            return -inf
        # After one failure more are likely, and a wall in a tab is slow to show.
        has_any_failed = any(each.has_failed_a_route or each.has_ended for each in inquiries)
        return running[latest] + (hedge / 3 if has_any_failed else hedge)

    def all_are_overdue() -> float:
        # An engine that was queued behind other searches, or started late, is not slow yet.
        return max(
            max(began + PATIENCE_SECONDS + inquiry.seconds_queued, started + 1.5 * hedge)
            for inquiry, started in running.items()
        )

    async with trio.open_nursery() as nursery:
        for latest in inquiries:
            if latest.is_last_resort:
                await wait_until(lambda: all_are_overdue() - LEAD_SECONDS)
            start(latest)
            await wait_until(next_is_due)
        await wait_until(lambda: max(all_are_overdue(), fallback_at + GRACE_SECONDS))
        nursery.cancel_scope.cancel()
