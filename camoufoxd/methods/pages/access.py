"""Gives a call the use of an open page, within its time limit."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from camoufox_client.params import Slice
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.methods.caches import Caches
from camoufoxd.methods.pages.page_call import PageCall
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.state.sessions import Sessions
from camoufoxd.workers.pool import Workers

# Added to an action's `timeoutMs`, for the page to settle and be captured.
ANSWER_SECONDS = 8
_POLL_SECONDS = 0.05
# After these errors, the tab may be left on an address that cannot be shown.
_DEAD_ENDS = ("private_network", "host_blocked", "blocked_url", "not_allowed", "navigation_failed")


def timed_out(within_ms: float) -> CamoufoxError:
    return CamoufoxError(
        "timeout",
        f"The page did not answer within {within_ms:.0f} ms (timeoutMs). `view` shows its state.",
    )


@dataclass
class PageAccess:
    pages: OpenPages
    browsers: Browsers
    sessions: Sessions
    caches: Caches
    workers: Workers
    is_closing: trio.Event

    @asynccontextmanager
    async def lock(
        self, call: Call, page_id: str, size: Slice | None = None, timeout_ms: int | None = None
    ) -> AsyncIterator[PageCall]:
        """`timeout_ms` is the caller's own limit for its steps, in place of the config's."""
        self.pages.get(page_id)
        seconds = timeout_ms / 1000 + ANSWER_SECONDS if timeout_ms else None
        try:
            with call.time_limit(seconds) as limit:
                async with self.browsers.use(call.snapshot), self.pages.use(page_id) as page:
                    page.hidden.update(call.masks.everywhere)
                    yield PageCall(call, page, self.workers, size or Slice())
        except CamoufoxError as error:
            if limit.cancelled_caught:
                raise timed_out(timeout_ms or call.timeout * 1000) from None
            if error.code in _DEAD_ENDS:
                advice = "If the page is now stranded there, go `back` or use `goto`."
                raise CamoufoxError(error.code, f"{error.message} {advice}", error.result) from None
            raise

    async def wait_for_person(self, page: OpenPage, is_done: Callable[[], object]) -> None:
        """Raises if the page closes. An upgrade waits for this call, so that ends it too."""
        while not is_done():
            await trio.sleep(_POLL_SECONDS)
            self.pages.get(page.id)
            if self.is_closing.is_set():
                raise CamoufoxError(
                    "tab_not_found", "The daemon is being upgraded. Open the page again."
                )

    async def note_sign_in(self, page: OpenPage, sites: set[str]) -> None:
        """What was typed on those sites may have been a password."""
        session = await self.sessions.get(page.session)
        session.signed_in |= sites
        # A gateway still has the shared session's cookies when the daemon has restarted.
        if not page.session and self.browsers.current and self.browsers.current.keeps_sessions:
            await self.sessions.files.add(session)
