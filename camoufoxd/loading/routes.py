"""The two ways to load a page anew: in a browser, or by plain HTTP."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.abilities import abilities_of
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import Job
from camoufoxd.loading.converting import convert, may_be_stored, require_content
from camoufoxd.loading.loader import Loader
from camoufoxd.notes import loading as notes
from camoufoxd.state.stored_page import StoredPage
from camoufoxd.web.urls import Destination
from camoufoxd.workers.pool import Workers

_CHALLENGE_SECONDS = 10
# No challenge page has this much text.
_NO_CHALLENGE_CHARS = 1500


class Wanted(Struct, frozen=True):
    destination: Destination
    job: Job
    session: str = ""
    # None leaves it to what has been learned of the site.
    render: bool | None = None
    fresh: bool = False
    wait_for: str | None = None
    scroll: bool = False
    # The caller has the start of this page, so even a poor copy of the same text serves.
    goes_on: bool = False
    # In place of the cache's own limit. Only with it does an older page come from the store.
    max_age_ms: int | None = None
    is_one_of_many: bool = False


class Routes:
    def __init__(self, loader: Loader, workers: Workers) -> None:
        self._loader, self._workers = loader, workers

    async def revalidate(
        self, call: Call, wanted: Wanted, old: StoredPage
    ) -> StoredPage | RawPage | None:
        """The old page if it has not changed, else the new one where the site sent it."""
        with trio.move_on_after(call.timeout / 2), suppress(CamoufoxError):
            raw = await self._loader.unrendered(
                call, wanted.destination, wanted.session, old.validators
            )
            if raw.response.status != 304:
                return raw
            if (raw.response.url or "").partition("#")[0] == old.url.partition("#")[0]:
                return replace(old, sources=raw.sources, may_be_stored=may_be_stored(call, raw))
        return None

    async def load(self, call: Call, wanted: Wanted, raw: RawPage | None = None) -> StoredPage:
        """`raw` is the page by plain HTTP, if it has been fetched already."""
        try:
            return await self._load(call, wanted, raw)
        except CamoufoxError as error:
            rest = self._loader.rests.of(wanted.destination.url)
            if rest and getattr(error.result, "http_status", None) in (429, 503):
                error.message = rest.message if error.code == "http_error" else error.message
            raise

    async def _load(self, call: Call, wanted: Wanted, raw: RawPage | None) -> StoredPage:
        self._workers.warm()
        try:
            if wanted.render is False:
                page = await self._plain(call, wanted, raw)
            else:
                page = await self._rendered(call, wanted)
        except NoBrowser as error:
            page = await self._plain(call, wanted, raw, error.message)
        require_content(page)
        return page

    async def _rendered(self, call: Call, wanted: Wanted) -> StoredPage:
        async def work(tab: GuardedTab) -> StoredPage:
            async def take() -> RawPage:
                raw = await tab.take(call, selector=wanted.wait_for, scroll=wanted.scroll)
                if wanted.session and abilities_of(call.config).allows_plain_http:
                    # Its next read may be a plain one, which needs the cookies that this one got.
                    await tab.tab.catch_up()
                # With this the tab is parked during the conversion, ready for the next read.
                if raw.look and raw.look.prose >= _NO_CHALLENGE_CHARS:
                    tab.release(clean=raw.verdict != "unfinished")
                return raw

            page = await self.past_challenge(call, tab, take, wanted.destination, wanted.job)
            tab.release(clean=page.verdict != "unfinished" and not page.document.challenge)
            return page

        return await self._loader.in_tab(
            call, wanted.destination, work, session=wanted.session, fresh=wanted.fresh
        )

    async def _plain(
        self, call: Call, wanted: Wanted, raw: RawPage | None, reason: str = ""
    ) -> StoredPage:
        with call.time_limit():
            raw = raw or await self._loader.unrendered(call, wanted.destination, wanted.session)
            raw.notes.append(notes.unrendered(reason))
            return await convert(self._workers, call, raw, wanted.destination.url, wanted.job)

    async def past_challenge(
        self,
        call: Call,
        tab: GuardedTab,
        take: Callable[[], Awaitable[RawPage]],
        asked: Destination,
        job: Job,
    ) -> StoredPage:
        """Takes the page again for as long as it is a challenge that may yet pass."""
        now = trio.current_time
        give_up = min(now() + _CHALLENGE_SECONDS, trio.current_effective_deadline() - 2)
        page = await convert(self._workers, call, await take(), asked.url, job)
        if page.document.challenge:
            call.progress("Waiting for a challenge to pass")
        while page.document.challenge and not tab.is_released and now() < give_up:
            await trio.sleep(0.4)
            page = await convert(self._workers, call, await take(), asked.url, job)
        return page
