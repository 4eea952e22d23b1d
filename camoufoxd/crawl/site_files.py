"""A site's robots.txt, llms.txt and sitemaps, loaded as pages are: guarded, cached and shared."""

from collections.abc import Callable, Hashable, Set
from typing import TYPE_CHECKING, NamedTuple

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.failures import status_of
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.call import Call
from camoufoxd.crawl.patterns import PageFilter
from camoufoxd.crawl.scope import Scope
from camoufoxd.crawl.sitemaps import Sitemap, absolute, parse_sitemap
from camoufoxd.loading.browser_files import file_by_browser
from camoufoxd.loading.plain_client import PlainClient, is_refusal, is_refusing
from camoufoxd.loading.repository import config_key
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.loading.web_client import WebClient
from camoufoxd.notes import gather as notes
from camoufoxd.state.cache import Cache
from camoufoxd.web.response import Response
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import Destination, parse
from camoufoxd.workers.pool import Workers

if TYPE_CHECKING:
    from protego import Protego

AGENT = "camoufoxd"
# RFC 9309 asks that at least this much is read.
_ROBOTS_BYTES = 512_000
_MAX_SITEMAPS = 24
_BATCH_FILES = 4


class _FileKey(NamedTuple):
    url: str
    session: str
    config_key: Hashable


class Robots(NamedTuple):
    rules: "Protego"
    # The status with which the site kept the file from us, so that there are no rules.
    refused_with: int | None

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, AGENT)

    @property
    def delay(self) -> float:
        return self.rules.crawl_delay(AGENT) or 0


class Listing(NamedTuple):
    pages: list[str]
    # It has an llms.txt, by whose convention `/a.md` is a version of `/a`.
    has_twins: bool
    notes: list[str]


class SiteFiles:
    def __init__(
        self,
        cache: Cache,
        loads: SingleFlight[_FileKey, Response],
        web_client: WebClient,
        plain_client: PlainClient,
        workers: Workers,
    ) -> None:
        self._cache = cache
        self.loads = loads
        self._web_client = web_client
        self._plain_client = plain_client
        self._workers = workers

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        self._drop(
            lambda key: key.session == session and (sites is None or site_of(key.url) in sites)
        )

    def erase(self, matches: Callable[[str], bool]) -> None:
        self._drop(lambda key: matches(key.url))

    def _drop(self, matches: Callable[[_FileKey], bool]) -> None:
        self._cache.drop(_FileKey, matches)
        self.loads.disown(matches)

    async def robots(self, call: Call, scope: Scope, session: str) -> Robots:
        response = await self._get(call, f"{scope.origin}/robots.txt", session)
        if _is_unavailable(response):
            raise CamoufoxError(
                "http_error",
                f"The site's robots.txt answered HTTP {response.status}, so it is not known what "
                "may be crawled. Try again later, or name the pages in `urls`.",
            )
        body = response.body[:_ROBOTS_BYTES] if _is_found(response) else b""
        rules = await trio.to_thread.run_sync(_parse_robots, body, abandon_on_cancel=True)
        return Robots(rules, response.status if is_refusing(response.status) else None)

    async def pages(
        self,
        call: Call,
        scope: Scope,
        robots: Robots,
        session: str,
        wanted: PageFilter,
        enough: int,
    ) -> Listing:
        """The pages in llms.txt and the sitemaps."""
        folders = dict.fromkeys([scope.origin + scope.path, scope.origin])
        named = absolute(list(robots.rules.sitemaps), f"{scope.origin}/")
        guessed = [f"{folder}/llms.txt" for folder in folders]
        guessed += [f"{folder}/sitemap.xml" for folder in list(folders)[: 1 if named else 2]]
        guessed = [url for url in guessed if robots.allows(url) and url not in named]
        waiting = guessed + named
        # None for a file that was asked for and not understood.
        read: dict[str, Sitemap | None] = {}
        pages: list[str] = []
        absent: set[str] = set()
        too_large: set[str] = set()

        async def read_file(url: str) -> None:
            try:
                # The session's limits come before any lookup of the name.
                destination = parse(url)
                call.policy.check(destination.host, destination.port)
                await self._web_client.refuse_public_to_private(url, named_by=scope.origin)
                response = await self._get(call, url, session)
                if _is_found(response):
                    read[url] = await self._workers.run(
                        parse_sitemap, response.body, response.url or url, scope, wanted
                    )
                was_answered = not _is_unavailable(response)
            except CamoufoxError as error:
                was_answered = error.code not in ("timeout", "busy")
                if error.code == "too_large":
                    too_large.add(url)
            if was_answered and url in guessed:
                absent.add(url)

        with trio.move_on_after(call.timeout / 3):
            while waiting and len(read) < _MAX_SITEMAPS and len(pages) <= enough:
                batch, waiting = waiting[:_BATCH_FILES], waiting[_BATCH_FILES:]
                read |= dict.fromkeys(batch)
                # One that hangs must not cost the others their turn.
                with trio.move_on_after(call.timeout / 6):
                    async with trio.open_nursery() as nursery:
                        for url in batch:
                            nursery.start_soon(read_file, url)
                for listed in filter(None, map(read.get, batch)):
                    pages += listed.pages
                    waiting += listed.sitemaps
                unread = (url for url in dict.fromkeys(waiting) if url not in read)
                waiting = sorted(unread, key=lambda url: f"{scope.path}/" not in url)
        failed = {url for url, listed in read.items() if listed is None} - absent - too_large
        remarks = [notes.lists_too_large(len(too_large))] if too_large else []
        if unread_count := len(failed) + (len(waiting) if len(pages) <= enough else 0):
            remarks.append(notes.lists_unread(unread_count))
        has_twins = any(
            listed.pages for url, listed in read.items() if listed and url.endswith("/llms.txt")
        )
        return Listing(pages, has_twins, remarks)

    async def _get(self, call: Call, url: str, session: str) -> Response:
        destination = parse(url)
        call.policy.check(destination.host, destination.port)
        key = _FileKey(url, session, config_key(call))
        if entry := self._cache.get(key, Response, call.config.cache.page_ms):
            return entry.value

        async def load(shared: Call) -> Response:
            if not call.config.allows_plain_http:
                return await self._by_browser(shared, destination, session)
            refused = None
            try:
                response = (
                    await self._plain_client.get(shared, url, session, has_fallback=True)
                ).response
                if not is_refusing(response.status):
                    return response
                refused = response
            except CamoufoxError as error:
                if not is_refusal(error):
                    raise
            try:
                return await self._by_browser(shared, destination, session)
            except NoBrowser:
                if refused is None:
                    raise
                return refused

        def store(response: Response) -> None:
            if not _is_unavailable(response):
                self._cache.put(key, response, len(response.body) + 1000)

        return await self.loads.get(key, load, store, call)

    async def _by_browser(self, call: Call, destination: Destination, session: str) -> Response:
        try:
            raw = await file_by_browser(self._web_client, self._workers, call, destination, session)
        except CamoufoxError as error:
            if status := status_of(error):
                return Response(destination.url, status, {}, b"")
            raise
        return raw.response


def _is_found(response: Response) -> bool:
    return (response.status or 200) < 300


def _is_unavailable(response: Response) -> bool:
    return response.status == 429 or (response.status or 200) >= 500


def _parse_robots(body: bytes) -> "Protego":
    from protego import Protego  # Most daemons never crawl.

    return Protego.parse(body.decode("utf-8-sig", errors="replace"))
