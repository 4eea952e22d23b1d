"""Waits for a bot check that may pass by itself."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.state.loaded_page import LoadedPage

Converted = TypeVar("Converted", bound=LoadedPage | None)

_SECONDS = 10
_POLL_SECONDS = 0.4


async def past_challenge(
    call: Call,
    capture: Callable[[], Awaitable[RawPage]],
    convert: Callable[[RawPage], Awaitable[Converted]],
) -> tuple[RawPage, Converted]:
    """Captures the page until it is no bot check. `convert` may give None if it cannot be one."""
    raw = await capture()
    give_up_at = min(trio.current_time() + _SECONDS, trio.current_effective_deadline() - 2)
    page = await convert(raw)
    if _is_challenge(page):
        call.progress("Waiting for a challenge to pass")
    while _is_challenge(page) and trio.current_time() < give_up_at:
        await trio.sleep(_POLL_SECONDS)
        raw = await capture()
        page = await convert(raw)
    return raw, page


def _is_challenge(page: LoadedPage | None) -> bool:
    return page is not None and page.document.challenge
