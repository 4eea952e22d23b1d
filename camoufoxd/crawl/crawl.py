"""A `gather` job that finds its pages as it goes: those under one path of a site."""

from collections.abc import Callable
from math import inf

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.crawl.frontier import Frontier, may_be_trap
from camoufoxd.crawl.job import GatherJob, JobPage, Load
from camoufoxd.crawl.scope import Scope, canonical_path
from camoufoxd.crawl.site_files import Robots, SiteFiles
from camoufoxd.notes import gather as notes
from camoufoxd.notes.kind import Note
from camoufoxd.web.urls import parse

# Links are followed in the pages' order, so that two crawls cut by `maxPages` read the same pages.
# One slow page holds up the others' links for at most this long.
_ORDER_SECONDS = 3
# Of a host's six places, this leaves two to other agents.
_MAX_LOADS = 4


class Crawl(GatherJob):
    def __init__(self, nursery: trio.Nursery, start: str, max_pages: int) -> None:
        super().__init__(nursery, [start], _MAX_LOADS)
        self._max_pages = max_pages
        self._scope = Scope.around(start)
        self._robots: Robots | None = None
        self._frontier: Frontier | None = None
        self._unprocessed = list(self.items)
        self._seen_pages: set[str] = set()
        self._seen_texts: set[int] = set()
        self._seen_links: set[str] = set()
        self._dropped = self._redirected_away = 0
        self._next_request_at = -inf

    @property
    def pending(self) -> int:
        return super().pending + (1 if self._frontier is None else self._room(len(self._frontier)))

    @property
    def listed(self) -> list[JobPage]:
        return [item for item in self.items if item.is_done and not item.is_dropped]

    def notes(self) -> list[Note]:
        found = list(self.fixed_notes)
        if (frontier := self._frontier) is not None:
            if len(frontier) > self._room(len(frontier)):
                found.append(notes.more_pages(self._max_pages))
            if frontier.forbidden:
                found.append(notes.robots_forbid(frontier.forbidden))
            if frontier.endless:
                found.append(notes.endless(frontier.endless))
        if self.delay:
            found.append(notes.crawl_delay(self.delay))
        if self._redirected_away:
            found.append(notes.redirected_away(self._redirected_away))
        return found

    @property
    def delay(self) -> float:
        """The seconds between requests that robots.txt asks for."""
        return self._robots.delay if self._robots else 0

    async def pace(self) -> None:
        """To be awaited before each request for a page."""
        while (left := self._next_request_at - trio.current_time()) > 0:
            await trio.sleep(left)
        self._next_request_at = trio.current_time() + self.delay

    async def begin(
        self,
        files: SiteFiles,
        call: Call,
        session: str,
        load: Load,
        progress: Callable[[str], None],
    ) -> None:
        """Reads the rules, the first page and the site's lists, unless an earlier call has."""
        if self._frontier is not None:
            return
        first = self.items[0]
        progress("Looking for the site's pages")
        with call.time_limit(call.timeout / 2):
            self._robots = await files.robots(call, self._scope, session)
        is_allowed = self._robots.allows(first.url)
        if is_allowed:
            await self.run(load, progress)
        if first.page and not self._scope.holds(first.page.url):
            self._scope = _scope_after_redirect(self._scope, first.page.url)
        elif first.page and first.page.url.startswith("https:"):
            self._scope = self._scope._replace(origin=self._scope.origin.replace("http:", "https:"))
        if self._scope.origin != Scope.around(first.url).origin:
            with call.time_limit(call.timeout / 3):
                self._robots = await files.robots(call, self._scope, session)
        listed, unread = await files.pages(
            call, self._scope, self._robots, session, self._max_pages
        )
        frontier = Frontier(self._scope, self._robots.allows)
        frontier.mark_seen(first.url)
        if first.page:
            frontier.mark_seen(first.page.url)
        frontier.add_listed(listed)
        if not first.page and not frontier:
            raise _start_error(first)
        self._frontier = frontier
        if not is_allowed:
            frontier.forbidden += 1
            self._drop(first)
        if unread:
            self.fixed_notes.append(notes.lists_unread(unread))
        if self._robots.delay:
            self.max_loads = 1

    def process_loaded(self) -> None:
        if self._frontier is None:
            return
        for item in list(self._unprocessed):
            if item.is_done:
                self._unprocessed.remove(item)
                self._follow_links(item, self._frontier)
            elif _is_awaited(item):
                break

    def discover(self) -> JobPage | None:
        frontier = self._frontier
        if frontier is None or not self._room(1):
            return None
        if frontier.ordinary:
            url = frontier.ordinary.popleft()
        elif frontier.suspect and all(
            may_be_trap(s.url) for s in self._unprocessed if _is_awaited(s)
        ):
            url = frontier.suspect.popleft()
        else:
            return None
        self.items.append(item := JobPage(url))
        self._unprocessed.append(item)
        return item

    def give_up(self, waiting: list[JobPage]) -> None:
        super().give_up(waiting)
        if self._frontier:
            self.fixed_notes.append(notes.too_much_text())
            self._max_pages = 0
            self._frontier = Frontier(self._scope._replace(host=""), bool)

    def _room(self, wanted: int) -> int:
        """How many more pages fit. Only so many dropped ones are free, so that a crawl ends."""
        taken = len(self.items) - min(self._dropped, self._max_pages)
        return max(0, min(wanted, self._max_pages - taken))

    def _follow_links(self, item: JobPage, frontier: Frontier) -> None:
        if not (page := item.page):
            return
        name, text = canonical_path(page.url), hash(page.view.text)
        if not self._scope.holds(page.url):
            self._redirected_away += 1
        elif self._robots and not self._robots.allows(page.url):
            frontier.forbidden += 1
        elif name not in self._seen_pages and not (
            may_be_trap(item.url) and text in self._seen_texts
        ):
            self._seen_pages.add(name)
            self._seen_texts.add(text)
            frontier.mark_seen(page.url)
            # Most links are to a part of a page that other links have named.
            links = dict.fromkeys(_unanchored(link.url) for link in page.document.links)
            frontier.add_linked([link for link in links if link not in self._seen_links], item.url)
            self._seen_links.update(links)
            return
        self._drop(item)

    def _drop(self, item: JobPage) -> None:
        item.is_dropped = True
        item.page = None
        self._dropped += 1


def _is_awaited(item: JobPage) -> bool:
    return item.began is None or trio.current_time() - item.began < _ORDER_SECONDS


def _unanchored(link: str) -> str:
    address, _, fragment = link.partition("#")
    return link if fragment.startswith(("/", "!")) else address


def _scope_after_redirect(scope: Scope, url: str) -> Scope:
    """Where the first page redirects to another host or path, the site is there."""
    new = Scope.around(parse(url).url)
    if new.host == scope.host:
        # A sign-in page or the home page is not what was asked for.
        is_version = new.path.count("/") >= scope.path.count("/") and "?" not in url
        return new._replace(origin=scope.origin) if is_version else scope
    same_path = new._replace(path=scope.path)
    return same_path if same_path.holds(url) else new


def _start_error(first: JobPage) -> CamoufoxError:
    if first.error:
        return first.error.as_exception()
    return CamoufoxError(
        "blocked_url",
        "The site's robots.txt forbids crawling this path. `read` single pages, or use another "
        "source.",
    )
