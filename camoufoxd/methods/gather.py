"""The `gather` method: many pages, and the passages of them that answer a question."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial

import trio
from msgspec.structs import replace

from camoufox_client.params import GatherParams, SearchParams
from camoufox_client.wire import CamoufoxError, Gathered
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.crawl.asking import Answer, Question, answer
from camoufoxd.crawl.confirming import Ask, confirmed_answer
from camoufoxd.crawl.crawl import DEFAULT_PAGES, Crawl
from camoufoxd.crawl.job import GatherJob, JobPage
from camoufoxd.crawl.kept_jobs import JobKey, KeptJobs
from camoufoxd.crawl.patterns import PageFilter
from camoufoxd.crawl.scope import Scope
from camoufoxd.crawl.site_files import SiteFiles
from camoufoxd.loading.crawl_cookies import CrawlCookies
from camoufoxd.loading.repository import PageRepository, config_key
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.source import PageSource
from camoufoxd.methods.gather_listing import listing_of, listing_of_item, page_notes
from camoufoxd.methods.params import invalid_params, require_render_option
from camoufoxd.methods.search import search_within
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes import gather as notes
from camoufoxd.search.searcher import Searcher
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.store.reader import StoreKey
from camoufoxd.state.store.store import Store
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers

_QUERY_PAGES = 5
_DEFAULT_CHARS = 6000
# The part of the time that loading may take. The rest is for ranking.
_LOADING_SHARE = 0.9
# Less, where the pages of the best passages are still to be rendered.
_SHARE_BEFORE_RENDERING = 0.6
# Converting is most of the cost of a page that is not rendered, so many get a second worker.
_MANY_PAGES = 50


@dataclass
class Gatherer:
    nursery: trio.Nursery
    source: PageSource
    repository: PageRepository
    site_files: SiteFiles
    searcher: Searcher
    kept_jobs: KeptJobs
    crawl_cookies: CrawlCookies
    sessions: Sessions
    browsers: Browsers
    workers: Workers
    ranker: Ranker

    async def from_the_store(self, call: Call, params: GatherParams, result: Gathered) -> None:
        began = trio.current_time()
        deadline = began + call.timeout * _LOADING_SHARE
        wanted = PageFilter.of(params.include, params.exclude)
        max_age_ms = call.config.store.keep_ms
        if params.max_age_ms is not None:
            max_age_ms = min(max_age_ms, params.max_age_ms)
        own = []
        if params.session:
            own = self.repository.all_in_memory(call, params.session, max_age_ms)
        # Of two copies of a page, the rendered one comes last, and so counts.
        own.sort(key=lambda entry: not entry.value.facts.is_unrendered)
        pages = {each.value.url: each.value for each in own if wanted.accepts(each.value.url)}

        async def ask(given: list[LoadedPage], accepts: Callable[[StoreKey], bool]) -> Answer:
            def is_wanted(key: StoreKey) -> bool:
                is_outdated = not key.is_rendered and key.address not in unrendered
                return not is_outdated and accepts(key) and wanted.accepts(key.address)

            return await self._ask(call, params, given, max_age_ms, is_wanted, began)

        unrendered = await self.repository.last_unrendered(call, max_age_ms)
        unrendered |= {url for url, page in pages.items() if page.facts.is_unrendered}
        rendered, found = await self._answer(call, params, result, pages, ask, deadline)
        copies = [(each.page, each.age_ms) for each in found.from_store.values()]
        copies += [(entry.value, entry.age_ms) for entry in own]
        known = {page.url: listing_of(page, age_ms) for page, age_ms in copies}
        known |= {each.page.url: listing_of_item(call, each) for each in rendered if each.page}
        result.pages = [known[url] for url in dict.fromkeys(each.url for each in found.passages)]
        result.pages += [listing_of_item(call, each) for each in rendered if not each.page]
        if count := sum(map(wanted.accepts, unrendered)):
            result.notes.append(notes.searched_unrendered(count))

    async def from_the_web(self, call: Call, params: GatherParams, result: Gathered) -> None:
        session = params.session or ""
        began = trio.current_time()
        has_question = bool(params.find or params.query)
        if has_question:
            self.ranker.start(call, call.config.ranking.model)
        renders_last = has_question and params.site and params.render is None
        share = _SHARE_BEFORE_RENDERING if renders_last else _LOADING_SHARE
        site = params.site and parse(params.site).url
        wanted = PageFilter.of(
            params.include, params.exclude, Scope.around(site).path if site else ""
        )
        choice = tuple(params.urls or ()), site, params.query, wanted, params.render, params.records
        key = JobKey(session, (choice, params.max_age_ms, config_key(call), call.policy))
        job = self._kept_job(call, params, key) or await self._new_job(call, params, wanted, result)
        try:
            with trio.move_on_at(began + call.timeout * share), self.sessions.holding(session):
                await self._run(call, params, job)
        except trio.Cancelled:
            job.stop()
            # An MCP host that gave up on the call may well make it again.
            self.kept_jobs.put(key, job)
            raise
        job.process_loaded()
        result.pending = job.pending
        if job.pending:
            result.notes.append(notes.pending(job.pending))
        elif job.finished_at is None:
            job.finished_at = clock.now()
        if job.pending or isinstance(job, Crawl):
            self.kept_jobs.put(key, job)
        result.notes += job.notes()
        items = {item.url: item for item in job.listed}
        result.pages = [listing_of_item(call, item) for item in job.listed]
        pages = {url: item.page for url, item in items.items() if item.page}
        if not items and not job.pending and wanted != PageFilter():
            result.notes.append(notes.none_included())
        if incomplete := sum(page.verdict == "unfinished" for page in pages.values()):
            result.notes.append(notes.incomplete(incomplete))

        async def ask(given: list[LoadedPage], accepts: Callable[[StoreKey], bool]) -> Answer:
            distinct = list({page.url: page for page in given}.values())
            return await self._ask(call, params, distinct, None, accepts, began)

        if pages and has_question:
            deadline = began + call.timeout * _LOADING_SHARE
            places = {item.url: place for place, item in enumerate(job.listed)}
            rendered, _ = await self._answer(call, params, result, pages, ask, deadline)
            for each in rendered:
                result.pages[places[each.url]] = listing_of_item(call, each)
        else:
            await self.repository.flush()
        if count := sum(page.facts.is_unrendered for page in pages.values()):
            result.notes.append(notes.searched_unrendered(count))

    async def _answer(
        self,
        call: Call,
        params: GatherParams,
        result: Gathered,
        pages: dict[str, LoadedPage],
        ask: Ask,
        deadline: float,
    ) -> tuple[list[JobPage], Answer]:
        """Adds the passages to `result`. Returns the pages that were to be rendered for them."""
        # A stored page is public, so rendering it can no more sign in than a crawl can.
        background = _in_background(call, is_crawl=not (params.urls or params.query))

        async def load(item: JobPage) -> PageResult:
            return await self.source.get(background, _request(call, params, item.url))

        async def render(urls: list[str]) -> list[JobPage]:
            browser = await self.browsers.peek(call.snapshot)
            job = GatherJob(self.nursery, urls, browser.max_loads_per_client)
            with trio.move_on_at(deadline):
                await job.run(load, lambda _: call.progress("Rendering the best pages"))
            # Their loads may go on, and the answer is of this moment.
            return list(map(copy, job.items))

        rendered: list[JobPage] = []
        if params.render is False:
            found = await ask(list(pages.values()), lambda key: True)
        else:
            found, rendered = await confirmed_answer(pages, ask, render, deadline)
        result.passages = found.passages
        result.pending += sum(not item.is_done for item in rendered)
        result.notes += found.notes
        return rendered, found

    def _kept_job(self, call: Call, params: GatherParams, key: JobKey) -> GatherJob | None:
        job = self.kept_jobs.take(key)
        if job is None:
            return None
        # A follow-up question need not repeat that it wants more pages than usual.
        is_follow_up = (
            params.site and not params.max_pages and (job.asked_pages or 0) >= DEFAULT_PAGES
        )
        if job.asked_pages != params.max_pages and not is_follow_up:
            return None
        if isinstance(job, Crawl) and job.finished_at is not None:
            if not job.may_answer_again(_max_age_ms(call, params), call.config.cache.page_ms):
                return None
            job.retry_failed()
        for item in job.listed:
            if item.page:
                # Someone may have read it anew, or rendered it.
                newer = self.repository.lookup_in_memory(call, _request(call, params, item.url))
                if newer and newer.page.view is not item.page.view:
                    item.take(newer)
                item.from_cache = True
        return job

    async def _new_job(
        self, call: Call, params: GatherParams, wanted: PageFilter, result: Gathered
    ) -> GatherJob:
        if params.site:
            start = parse(params.site).url
            # A start with a query may be a sign-in link.
            if not params.session and "?" in start:
                self.crawl_cookies.forget([start])
            elif not params.session:
                self.crawl_cookies.begin_crawl(self.sessions.shared, start)
            return Crawl(self.nursery, start, params.max_pages, wanted)

        urls = list(params.urls or ())
        if params.query:
            query = SearchParams(params.query, n=params.max_pages or _QUERY_PAGES)
            try:
                found = await search_within(
                    call, query, self.searcher, seconds_per_engine=call.timeout * 2 / 3
                )
            except CamoufoxError as error:
                advice = f"The search failed, and `search` has the details. {error.message}"
                raise CamoufoxError(error.code, advice) from None
            urls = [hit.url for hit in found.results]
            if not found.from_cache:
                result.notes += found.notes
        given = len(urls)
        urls = list(filter(wanted.accepts, urls))
        browser = await self.browsers.peek(call.snapshot)
        job = GatherJob(self.nursery, urls, browser.max_loads_per_client, params.max_pages)
        if len(urls) < given:
            job.fixed_notes.append(notes.filtered_out(given - len(urls)))
        if len(job.items) < len(urls):
            job.fixed_notes.append(notes.more_pages(len(job.items)))
        return job

    async def _run(self, call: Call, params: GatherParams, job: GatherJob) -> None:
        crawl = job if isinstance(job, Crawl) else None
        background = _in_background(call, is_crawl=bool(crawl))
        dead_links = self.kept_jobs.dead_links

        async def load(item: JobPage) -> PageResult:
            request = _request(call, params, item.url)
            if crawl is None:
                return await self.source.get(background, request)
            if item.is_for_source:
                request = replace(request, render=False)
            # A site that asks for a delay is asked once for each page, and so by the browser.
            may_skip = params.render is None and not crawl.delay
            is_for_index = may_skip and not item.must_render and not item.is_for_source
            request = replace(request, is_for_index=is_for_index, may_ask_twice=not crawl.delay)

            async def before_request() -> None:
                dead_links.check(call, request)
                await crawl.pace(item)

            try:
                return await self.source.get(background, request, before_request)
            except CamoufoxError as error:
                if crawl.is_public:
                    dead_links.record(call, request, error)
                raise

        if crawl:
            await crawl.begin(
                self.site_files, background, params.session or "", load, call.progress
            )
        if job.pending >= _MANY_PAGES:
            self.workers.warm(2)
        await job.run(load, call.progress)

    async def _ask(
        self,
        call: Call,
        params: GatherParams,
        pages: list[LoadedPage],
        max_age_ms: int | None,
        accepts: Callable[[StoreKey], bool],
        began: float,
    ) -> Answer:
        chars = min(params.max_chars or _DEFAULT_CHARS, call.config.read.max_chars_ceiling)
        question = Question(
            params.find or params.query or "", chars, params.max_bytes, pages, max_age_ms, accepts
        )
        choose = await self.ranker.for_thread(call, began)
        found = await self.repository.search(partial(answer, call, question, choose))
        if (params.max_chars or 0) > chars:
            found.notes.append(notes.capped(chars))
        return found


async def gather(call: Call, params: GatherParams, *, gatherer: Gatherer, store: Store) -> Gathered:
    _check(params, call)
    result = Gathered()
    if params.urls or params.query or params.site:
        await gatherer.from_the_web(call, params, result)
    else:
        await gatherer.from_the_store(call, params, result)
    result.notes += page_notes(result)
    store.take_news()
    result.notes += store.trouble
    return result


def _check(params: GatherParams, call: Call) -> None:
    for name in ("query", "site", "find"):
        if (value := getattr(params, name)) is not None and not value.strip():
            raise invalid_params(f"{name} is empty")
    sources = sum(map(bool, (params.urls, params.query, params.site)))
    if sources:
        require_render_option(call, params.render)
    if sources > 1:
        raise invalid_params("gather takes only one of urls, query and site")
    if not sources and params.urls is not None:
        raise invalid_params("urls is empty")
    if not sources and not params.find:
        raise invalid_params(
            "gather needs urls, query or site, or find to search what has been read"
        )


def _max_age_ms(call: Call, params: GatherParams) -> int:
    return call.config.store.fresh_ms if params.max_age_ms is None else params.max_age_ms


def _request(call: Call, params: GatherParams, url: str) -> PageRequest:
    """For the copy that `read` gives. Even with `render`, a file needs no browser."""
    return PageRequest(
        parse(url),
        ConvertOptions(records=params.records),
        session=params.session or "",
        render=False if params.render is False else None,
        max_age_ms=_max_age_ms(call, params),
        is_gathered=True,
        may_ask_twice=True,
    )


def _in_background(call: Call, *, is_crawl: bool) -> Call:
    """A client of its own, so that the caller's reads do not queue behind it.

    All crawls are one client, so that together they never fill a host or the tabs.
    """
    client = "crawls" if is_crawl else f"{call.clients[0]} gathering"
    return replace(call, clients=[client], progress=lambda message: None, is_crawl=is_crawl)
