"""Gives a call the use of an open page, within its time limit."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading.converting import convert
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.workers.pool import Workers

WITH_REFS = ConvertOptions(refs=True, has_refs=True)
# Added to an action's `timeoutMs`, for the page to settle and be captured.
ANSWER_SECONDS = 8
# After these errors, the tab may be left on an address that cannot be shown.
_DEAD_ENDS = ("private_network", "host_blocked", "blocked_url", "not_allowed", "navigation_failed")


def timed_out(within_ms: float) -> CamoufoxError:
    return CamoufoxError(
        "timeout",
        f"The page did not answer within {within_ms:.0f} ms (timeoutMs). `view` shows its state.",
    )


@asynccontextmanager
async def locked_page(
    browsers: Browsers, pages: OpenPages, call: Call, page_id: str, timeout_ms: int | None = None
) -> AsyncIterator[OpenPage]:
    """`timeout_ms` is the caller's own limit for its steps, in place of the config's."""
    pages.get(page_id)
    seconds = timeout_ms / 1000 + ANSWER_SECONDS if timeout_ms else None
    try:
        with call.time_limit(seconds) as limit:
            async with browsers.use(call.snapshot), pages.use(page_id) as page:
                page.hidden.update(call.masks.everywhere)
                yield page
    except CamoufoxError as error:
        if limit.cancelled_caught:
            raise timed_out(timeout_ms or call.timeout * 1000) from None
        if error.code in _DEAD_ENDS:
            advice = f"{error.message} If the page is now stranded there, go `back` or use `goto`."
            raise CamoufoxError(error.code, advice, error.result) from None
        raise


async def require_a_page(page: OpenPage) -> None:
    if await page.is_only_a_file():
        raise CamoufoxError(
            "unreadable_content",
            "This id holds a file, with no page to act on or photograph. `view` has its text.",
        )


async def save_capture(workers: Workers, call: Call, page: OpenPage, raw: RawPage) -> None:
    """Converts a capture, and makes it the page's latest."""
    page.save_capture(raw, await convert(workers, call, raw, page.url, WITH_REFS))
