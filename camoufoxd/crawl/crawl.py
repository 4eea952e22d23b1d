"""A `gather` job that finds its pages as it goes: those under one path of a site."""

from collections.abc import Callable
from math import inf

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.crawl.frontier import Frontier, may_be_trap
from camoufoxd.crawl.job import GatherJob, JobPage, Load
from camoufoxd.crawl.patterns import PageFilter
from camoufoxd.crawl.scope import Scope, canonical_path
from camoufoxd.crawl.site_files import Robots, SiteFiles
from camoufoxd.notes import gather as notes
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.urls import is_route, parse

DEFAULT_PAGES = 100
# Links are followed in the pages' order, so that two crawls cut by `maxPages` read the same pages.
# One slow page holds up the others' links for at most this long.
_ORDER_SECONDS = 3
# Of a host's six places, this leaves two to other agents.
_MAX_LOADS = 4
# Pages that are read only to find those that `include` names.
_MAX_DETOURS = 200


class Crawl(GatherJob):
    def __init__(
        self, nursery: trio.Nursery, start: str, asked_pages: int | None, wanted: PageFilter
    ) -> None:
        super().__init__(nursery, [start], _MAX_LOADS, asked_pages)
        # Only a browser sees the links that scripts draw, such as those of a sidebar.
        self.items[0].must_render = True
        self._max_pages = asked_pages or DEFAULT_PAGES
        self._wanted = wanted
        self._scope = Scope.around(start)
        self._robots: Robots | None = None
        self._frontier: Frontier | None = None
        self._unprocessed = list(self.items)
        self._seen_pages: set[str] = set()
        # The first page with each text, by the text's hash.
        self._seen_texts: dict[int, JobPage] = {}
        self._to_render: list[JobPage] = []
        self._takes_detours = False
        self._detours = 0
        self._seen_links: set[str] = set()
        self._dropped = self._redirected_away = 0
        self._next_request_at = -inf

    @property
    def pending(self) -> int:
        return super().pending + (1 if self._frontier is None else self._room(len(self._frontier)))

    @property
    def listed(self) -> list[JobPage]:
        return [item for item in self.items if item.is_done and not item.is_dropped]

    def notes(self) -> list[str]:
        found = list(self.fixed_notes)
        if (frontier := self._frontier) is not None:
            if len(frontier) > self._room(len(frontier)):
                found.append(notes.more_pages(self._max_pages))
            if frontier.forbidden:
                found.append(notes.robots_forbid(frontier.forbidden))
            if unwanted := frontier.excluded + len(frontier.detours):
                found.append(notes.filtered_out(unwanted))
            if frontier.endless:
                found.append(notes.endless(frontier.endless))
        if self._robots and self._robots.refused_with:
            found.append(notes.robots_refused(self._robots.refused_with))
        if self.delay:
            found.append(notes.crawl_delay(self.delay))
        if self._redirected_away:
            found.append(notes.redirected_away(self._redirected_away))
        return found

    @property
    def delay(self) -> float:
        """The seconds between requests that robots.txt asks for."""
        return self._robots.delay if self._robots else 0

    @property
    def is_public(self) -> bool:
        """False until the first page has come, and for a developer's own server."""
        first = self.items[0].page
        return first is not None and not first.facts.is_from_private_host

    def may_answer_again(self, max_age_ms: int, keep_ms: int) -> bool:
        """For a crawl that has finished. A developer's own server changes all the time."""
        if self.finished_at is None or clock.ms_since(self.finished_at) >= min(keep_ms, max_age_ms):
            return False
        return all(
            clock.ms_since(item.loaded_at) < max_age_ms and not item.page.facts.is_from_private_host
            for item in self.items
            if item.page
        )

    def retry_failed(self) -> None:
        """Makes pending again what may load this time. Dead links stay as they are."""
        for item in self.listed:
            if (item.error and not item.is_dead) or (
                item.page and item.page.verdict == "unfinished"
            ):
                self._reopen(item)

    async def pace(self, item: JobPage) -> None:
        """To be awaited before each request for a page. The wait is no part of its load's time."""
        item.began = None
        while (left := self._next_request_at - trio.current_time()) > 0:
            await trio.sleep(left)
        item.began = trio.current_time()
        self._next_request_at = item.began + self.delay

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
        listing = await files.pages(
            call, self._scope, self._robots, session, self._wanted, self._max_pages
        )
        frontier = Frontier(
            self._scope, self._robots.allows, self._wanted, has_twins=listing.has_twins
        )
        frontier.mark_seen(first.url)
        if first.page:
            frontier.mark_seen(first.page.url)
        frontier.add_listed(listing.pages)
        if not first.page and not frontier:
            raise _start_error(first)
        self._frontier = frontier
        if not is_allowed:
            frontier.forbidden += 1
            first.is_dropped = True
            self._dropped += 1
        self.fixed_notes += listing.notes
        self.process_loaded()
        if is_allowed and not frontier and not frontier.detours:
            # A menu may be folded away, and a rendered page has only the links that it shows.
            self._add(JobPage(first.url, is_for_source=True))
            self._detours += 1
        # Neither the first page nor the site's lists name a page that is wanted.
        self._takes_detours = not frontier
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
        while self._to_render:
            # A later call's `run` may have started it already.
            if not (item := self._to_render.pop()).is_done and item not in self._loads:
                return item
        if frontier is None or not self._room(1):
            return None
        if frontier.ordinary:
            url = frontier.ordinary.popleft()
        elif frontier.suspect and all(
            may_be_trap(s.url) for s in self._unprocessed if _is_awaited(s)
        ):
            url = frontier.suspect.popleft()
        elif frontier.detours and self._takes_detours and self._detours < _MAX_DETOURS:
            url = frontier.detours.popleft()
            self._detours += 1
        else:
            return None
        return self._add(JobPage(url))

    def give_up(self, waiting: list[JobPage]) -> None:
        super().give_up(waiting)
        if self._frontier:
            self.fixed_notes.append(notes.too_much_text())
            self._max_pages = 0
            self._frontier = Frontier(self._scope._replace(host=""), bool)

    def _add(self, item: JobPage) -> JobPage:
        self.items.append(item)
        self._unprocessed.append(item)
        return item

    def _room(self, wanted: int) -> int:
        """How many more pages fit. Only so many dropped ones are free, so that a crawl ends."""
        taken = len(self.items) - self._detours - min(self._dropped, self._max_pages)
        return max(0, min(wanted, self._max_pages - taken))

    def _follow_links(self, item: JobPage, frontier: Frontier) -> None:
        if item.is_for_source:
            if item.page:
                frontier.add_linked([link.url for link in item.page.document.links], item.url)
            self._discard(item)
            return
        is_first = item is self.items[0]
        is_detour = not is_first and not self._wanted.accepts(item.url)
        if (page := item.page) is None:
            is_kept = not (item.error and frontier.replace_by_twin(item.url))
        elif not self._scope.holds(page.url):
            self._redirected_away += 1
            is_kept = False
        elif self._robots and not self._robots.allows(page.url):
            frontier.forbidden += 1
            is_kept = False
        elif canonical_path(page.url) in self._seen_pages:
            is_kept = False
        else:
            earlier = self._seen_texts.setdefault(hash(page.view.text), item)
            is_new = earlier is item or not may_be_trap(item.url)
            if is_new and earlier is not item and self._render_both(earlier, item):
                return
            if is_new:
                self._add_links(item, page, frontier)
            is_kept = is_new and self._wanted.accepts(page.url if is_first else item.url)
        if is_detour:
            self._discard(item)
        elif not is_kept:
            self._discard(item)
            self._dropped += 1

    def _add_links(self, item: JobPage, page: LoadedPage, frontier: Frontier) -> None:
        self._seen_pages.add(canonical_path(page.url))
        frontier.mark_seen(page.url)
        # Most links are to a part of a page that other links have named.
        links = dict.fromkeys(_unanchored(link.url) for link in page.document.links)
        frontier.add_linked([link for link in links if link not in self._seen_links], item.url)
        self._seen_links.update(links)
        # A sidebar's links can take more memory than all the text.
        item.page = replace(page, document=replace(page.document, links=[]))
        self.held_bytes -= page.size() - item.page.size()

    def _render_both(self, earlier: JobPage, later: JobPage) -> bool:
        """Two addresses with one unrendered text are likely an application that draws each page."""
        if later.must_render or not (later.page and later.page.facts.is_unrendered):
            return False
        for item in (earlier, later):
            if item.page and item.page.facts.is_unrendered and not item.must_render:
                self._reopen(item)
                item.must_render = True
                self._to_render.append(item)
        return True

    def _reopen(self, item: JobPage) -> None:
        if item.page:
            self._seen_pages.discard(canonical_path(item.page.url))
        item.page = item.error = None
        self._unprocessed.append(item)

    def _discard(self, item: JobPage) -> None:
        if item.page:
            self.held_bytes -= item.page.size()
        item.is_dropped = True
        item.page = None


def _is_awaited(item: JobPage) -> bool:
    return item.began is None or trio.current_time() - item.began < _ORDER_SECONDS


def _unanchored(link: str) -> str:
    address, _, fragment = link.partition("#")
    return link if is_route(fragment) else address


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
