"""The `gather` method: many pages, and the passages of them that answer a question."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial

import trio
from msgspec.structs import replace

from camoufox_client.methods import GatherParams, SearchParams
from camoufox_client.wire import CamoufoxError, Error, Gathered, GatheredPage
from camoufoxd.browser.switch import Browsers
from camoufoxd.call import Call
from camoufoxd.crawl.asking import Answer, Question, answer
from camoufoxd.crawl.crawl import Crawl
from camoufoxd.crawl.job import GatherJob, JobPage
from camoufoxd.crawl.site_files import SiteFiles
from camoufoxd.crawl.unfinished import JobKey, UnfinishedJobs
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.loading.crawl_cookies import CrawlCookies
from camoufoxd.loading.repository import PageRepository, config_key
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.source import PageSource
from camoufoxd.methods.params import invalid_params
from camoufoxd.methods.search import search_within
from camoufoxd.notes import gather as notes
from camoufoxd.notes.kind import Note, add_notes
from camoufoxd.search.searcher import Searcher
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.store.store import Store
from camoufoxd.web.urls import MAX_URL_CHARS, parse

_SITE_PAGES = 100
_QUERY_PAGES = 5
_DEFAULT_CHARS = 6000
# The part of the time that loading may take. The rest is for ranking.
_LOADING_SHARE = 0.9
_MAX_PAGE_NOTES = 12
_LOGIN = re.compile(r"^(\s*(?:\w+://)?)[^/?#]*@")


@dataclass
class Gatherer:
    nursery: trio.Nursery
    source: PageSource
    repository: PageRepository
    site_files: SiteFiles
    searcher: Searcher
    unfinished_jobs: UnfinishedJobs
    crawl_cookies: CrawlCookies
    sessions: Sessions
    browsers: Browsers

    async def from_the_store(self, call: Call, params: GatherParams, result: Gathered) -> None:
        max_age_ms = call.config.store.keep_ms
        if params.max_age_ms is not None:
            max_age_ms = min(max_age_ms, params.max_age_ms)
        own = (
            self.repository.all_in_memory(call, params.session, max_age_ms)
            if params.session
            else []
        )
        found = await self._ask(call, params, [entry.value for entry in own], max_age_ms)
        known = {
            each.page.url: _listing(each.page, each.age_ms) for each in found.from_store.values()
        }
        known |= {entry.value.url: _listing(entry.value, entry.age_ms) for entry in own}
        result.pages = [known[url] for url in dict.fromkeys(each.url for each in found.passages)]
        result.passages = found.passages
        add_notes(result, *found.notes)

    async def from_the_web(self, call: Call, params: GatherParams, result: Gathered) -> None:
        session = params.session or ""
        deadline = trio.current_time() + call.timeout * _LOADING_SHARE
        sources = tuple(params.urls or ()), params.site and parse(params.site).url, params.query
        key = JobKey(
            session, (sources, params.max_pages, params.max_age_ms, config_key(call), call.policy)
        )
        job = self.unfinished_jobs.take(key) or await self._new_job(call, params, result)
        for item in job.items:
            item.from_cache = bool(item.page)
        try:
            with trio.move_on_at(deadline), self.sessions.holding(session):
                await self._run(call, params, job)
        except trio.Cancelled:
            job.stop()
            # An MCP host that gave up on the call may well make it again.
            self.unfinished_jobs.put(key, job)
            raise
        job.process_loaded()
        result.pages = [_listing_of_item(call, item) for item in job.listed]
        result.pending = job.pending
        if job.pending:
            self.unfinished_jobs.put(key, job)
            add_notes(result, notes.pending(job.pending))
        add_notes(result, *job.notes())
        pages = list({item.page.url: item.page for item in job.listed if item.page}.values())
        if incomplete := sum(map(_may_lack_content, pages)):
            add_notes(result, notes.incomplete(incomplete))
        if pages and (params.find or params.query):
            found = await self._ask(call, params, pages, None)
            result.passages = found.passages
            add_notes(result, *found.notes)
        else:
            await self.repository.flush()

    async def _new_job(self, call: Call, params: GatherParams, result: Gathered) -> GatherJob:
        if params.site:
            start = parse(params.site).url
            # A start with a query may be a sign-in link.
            if not params.session and "?" in start:
                self.crawl_cookies.forget([start])
            elif not params.session:
                await self.crawl_cookies.begin_crawl(self.sessions.shared, start)
            return Crawl(self.nursery, start, params.max_pages or _SITE_PAGES)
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
        browser = await self.browsers.peek(call.snapshot)
        job = GatherJob(self.nursery, urls[: params.max_pages], browser.max_loads_per_client)
        if len(job.items) < len(urls):
            job.fixed_notes.append(notes.more_pages(len(job.items)))
        return job

    async def _run(self, call: Call, params: GatherParams, job: GatherJob) -> None:
        session = params.session or ""
        crawl = job if isinstance(job, Crawl) else None
        max_age_ms = call.config.store.fresh_ms if params.max_age_ms is None else params.max_age_ms
        # A client of its own, so that the caller's reads do not queue behind it. All crawls are one
        # client, so that together they never fill a host or the tabs.
        client = "crawls" if crawl else f"{call.clients[0]} gathering"
        background = replace(
            call, clients=[client], progress=lambda message: None, is_crawl=bool(crawl)
        )

        async def load(url: str) -> PageResult:
            request = PageRequest(
                parse(url),
                session=session,
                max_age_ms=max_age_ms,
                is_gathered=True,
                may_ask_twice=not (crawl and crawl.delay),
            )
            return await self.source.get(background, request, crawl.pace if crawl else None)

        if crawl:
            await crawl.begin(self.site_files, background, session, load, call.progress)
        await job.run(load, call.progress)

    async def _ask(
        self,
        call: Call,
        params: GatherParams,
        pages: list[LoadedPage],
        max_age_ms: int | None,
    ) -> Answer:
        chars = min(params.max_chars or _DEFAULT_CHARS, call.config.read.max_chars_ceiling)
        question = Question(
            params.find or params.query or "", chars, params.max_bytes, pages, max_age_ms
        )
        found = await self.repository.search(partial(answer, call, question))
        if (params.max_chars or 0) > chars:
            found.notes.append(notes.capped(chars))
        return found


async def gather(call: Call, params: GatherParams, *, gatherer: Gatherer, store: Store) -> Gathered:
    _check(params)
    result = Gathered()
    if params.urls or params.query or params.site:
        await gatherer.from_the_web(call, params, result)
    else:
        await gatherer.from_the_store(call, params, result)
    add_notes(result, *_page_notes(result))
    store.take_news()
    add_notes(result, *store.trouble)
    return result


def _check(params: GatherParams) -> None:
    for name in ("query", "site", "find"):
        if (value := getattr(params, name)) is not None and not value.strip():
            raise invalid_params(f"{name} is empty")
    sources = sum(map(bool, (params.urls, params.query, params.site)))
    if sources > 1:
        raise invalid_params("gather takes only one of urls, query and site")
    if not sources and params.urls is not None:
        raise invalid_params("urls is empty")
    if not sources and not params.find:
        raise invalid_params(
            "gather needs urls, query or site, or find to search what has been read"
        )


def _page_notes(result: Gathered) -> list[Note]:
    """The notes of the pages whose passages are shown or, with no passages, of all pages."""
    by_url = {page.url: page.notes for page in result.pages}
    if result.passages:
        places = defaultdict(list)
        for place, passage in enumerate(result.passages, 1):
            for note in by_url[passage.url]:
                places[note].append(place)
        found = [notes.about_passages(numbers, note) for note, numbers in places.items()]
    else:
        counts = Counter(note for page_notes in by_url.values() for note in page_notes)
        found = [notes.about_pages(count, note) for note, count in counts.most_common()]
    if len(found) > _MAX_PAGE_NOTES:
        found[_MAX_PAGE_NOTES:] = [notes.more_page_notes(len(found) - _MAX_PAGE_NOTES)]
    return found


def _listing_of_item(call: Call, item: JobPage) -> GatheredPage:
    if not item.page:
        error = item.error or Error("pending", "Not read yet. Make the same call again.")
        return GatheredPage(_cleaned_url(call, item.url), error=error)
    listing = _listing(item.page, clock.ms_since(item.loaded_at) if item.from_cache else None)
    if (params := parse(item.url).url) != listing.url:
        listing.asked = _cleaned_url(call, params)
    return listing


def _listing(page: LoadedPage, age_ms: int | None) -> GatheredPage:
    return GatheredPage(
        url=page.url,
        title=page.document.title,
        total_chars=len(page.view.text),
        from_cache=age_ms is not None,
        age_ms=age_ms or 0,
        notes=[str(note) for note in (*page.notes, *page.document.full.notes)],
    )


def _cleaned_url(call: Call, url: str) -> str:
    """A site may have chosen it, and a caller may have put a password in it."""
    return cleaner_for(call).clean(_LOGIN.sub(r"\1", url[:MAX_URL_CHARS]), code=True)


def _may_lack_content(page: LoadedPage) -> bool:
    return page.verdict == "unfinished" or page.facts.is_unrendered
