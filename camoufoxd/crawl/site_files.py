"""A site's robots.txt, llms.txt and sitemaps, loaded as pages are: guarded, cached and shared."""

from collections.abc import Hashable, Set
from typing import TYPE_CHECKING, NamedTuple

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.call import Call
from camoufoxd.crawl.scope import Scope
from camoufoxd.crawl.sitemaps import Sitemap, absolute, parse_sitemap
from camoufoxd.loading.repository import config_key
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.loading.web_client import WebClient
from camoufoxd.state.cache import Cache
from camoufoxd.web.response import Response
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import parse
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

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, AGENT)

    @property
    def delay(self) -> float:
        return self.rules.crawl_delay(AGENT) or 0


class SiteFiles:
    def __init__(
        self,
        cache: Cache,
        loads: SingleFlight[_FileKey, Response],
        web_client: WebClient,
        workers: Workers,
    ) -> None:
        self._cache = cache
        self.loads = loads
        self._web_client = web_client
        self._workers = workers

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        def is_stale(key: Hashable) -> bool:
            if not isinstance(key, _FileKey) or key.session != session:
                return False
            return sites is None or site_of(key.url) in sites

        self._cache.drop(lambda key, entry: is_stale(key))
        self.loads.disown(is_stale)

    async def robots(self, call: Call, scope: Scope, session: str) -> Robots:
        response = await self._get(call, f"{scope.origin}/robots.txt", session)
        if _is_unavailable(response):
            raise CamoufoxError(
                "http_error",
                f"The site's robots.txt answered HTTP {response.status}, so it is not known what "
                "may be crawled. Try again later, or name the pages in `urls`.",
            )
        body = response.body[:_ROBOTS_BYTES] if _is_found(response) else b""
        return await trio.to_thread.run_sync(_parse_robots, body, abandon_on_cancel=True)

    async def pages(
        self, call: Call, scope: Scope, robots: Robots, session: str, enough: int
    ) -> tuple[list[str], int]:
        """The pages in llms.txt and the sitemaps, and how many of those files went unread."""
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

        async def read_file(url: str) -> None:
            try:
                response = await self._get(call, url, session)
                if _is_found(response):
                    read[url] = await self._workers.run(
                        parse_sitemap, response.body, response.url or url, scope
                    )
                was_answered = not _is_unavailable(response)
            except CamoufoxError as error:
                was_answered = error.code not in ("timeout", "busy")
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
        failed = sum(listed is None and url not in absent for url, listed in read.items())
        return pages, failed + (len(waiting) if len(pages) <= enough else 0)

    async def _get(self, call: Call, url: str, session: str) -> Response:
        destination = parse(url)
        call.policy.check(destination.host, destination.port)
        key = _FileKey(url, session, config_key(call))
        if entry := self._cache.get(key, Response, call.config.cache.page_ms):
            return entry.value

        async def load(shared: Call) -> Response:
            if call.config.allows_plain_http:
                return await self._web_client.fetch(shared, url, session=session)
            try:
                return await self._web_client.in_tab(
                    shared, destination, lambda tab: _file_from_tab(tab, shared), session=session
                )
            except CamoufoxError as error:
                if status := getattr(error.result, "http_status", None):
                    return Response(url, status, {}, b"")
                raise

        def store(response: Response) -> None:
            if not _is_unavailable(response):
                self._cache.put(key, response, len(response.body) + 1000)

        return await self.loads.get(key, load, store, call)


async def _file_from_tab(tab: GuardedTab, call: Call) -> Response:
    raw = await tab.capture(call, plain=True)
    if raw.html is not None and _is_found(raw.response):
        raw.response.body = (await tab.shown_file()).body
    return raw.response


def _is_found(response: Response) -> bool:
    return (response.status or 200) < 300


def _is_unavailable(response: Response) -> bool:
    return response.status == 429 or (response.status or 200) >= 500


def _parse_robots(body: bytes) -> Robots:
    from protego import Protego  # Most daemons never crawl.

    return Robots(Protego.parse(body.decode("utf-8-sig", errors="replace")))
