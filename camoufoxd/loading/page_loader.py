"""Loads a page anew, in a browser or by a plain request."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab, StrangersView
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.loading import policy
from camoufoxd.loading.challenges import past_challenge
from camoufoxd.loading.converting import convert, convert_early, require_content, selector_notes
from camoufoxd.loading.facts import Evidence, FactFinder
from camoufoxd.loading.plain_client import NeedsBrowser, PlainClient, is_refusal
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.web_client import WebClient
from camoufoxd.notes import loading as notes
from camoufoxd.notes.store import unchanged
from camoufoxd.state.loaded_page import LoadedPage, anchor_in
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.response import is_error
from camoufoxd.web.urls import endpoint
from camoufoxd.workers.pool import Workers

# No bot check has this much text.
_MAX_CHALLENGE_CHARS = 1500
# A second request, without cookies, may take this share of the time that is left.
_STRANGER_SHARE = 0.5


class PageLoader:
    def __init__(
        self,
        web_client: WebClient,
        plain_client: PlainClient,
        workers: Workers,
        sessions: Sessions,
        build: Callable[[], str],
    ) -> None:
        """`build` names the installed code."""
        self._web_client = web_client
        self._plain_client = plain_client
        self._workers = workers
        self._sessions = sessions
        self._finder = FactFinder(sessions, web_client.crawl_cookies, build)

    async def prepare(self, call: Call, request: PageRequest, limit: trio.CancelScope) -> Call:
        """Does the part of a load that must not count against `limit`."""
        if request.render is not False:
            with suppress(NoBrowser):
                return await self._web_client.prepare_browser(call, request.destination, limit)
        return call

    async def load(
        self, call: Call, request: PageRequest, old_copy: LoadedPage | None, *, is_attempt: bool
    ) -> PageResult:
        """The site is asked whether `old_copy` still holds, where that can be trusted.

        An attempt is a plain request that raises `NeedsBrowser` unless its answer will do.
        """
        self._workers.warm()
        with self._sessions.holding(request.session):
            try:
                result = await self._load(call, request, old_copy, is_attempt)
                require_content(result.page)
            except CamoufoxError as error:
                if is_attempt and (is_refusal(error) or error.code == "busy"):
                    raise NeedsBrowser from None
                self._web_client.backoff.explain(error, request.address)
                raise
            result.notes += (await self._sessions.get(request.session)).take_news()
        _set_route(result.page, request)
        result.notes += selector_notes(result.page, request.wait_for, call)
        return result

    async def _load(
        self, call: Call, request: PageRequest, old_copy: LoadedPage | None, is_attempt: bool
    ) -> PageResult:
        if is_attempt:
            result = await self._fetch(call, request, old_copy, is_attempt=True)
            if _needs_rendering(request, result.page):
                raise NeedsBrowser
            return result
        if request.render is False:
            return await self._fetch(call, request, old_copy)
        try:
            return PageResult(await self._render(call, request), [])
        except NoBrowser as error:
            return await self._fetch(call, request, None, why_unrendered=error.message)

    async def _render(self, call: Call, request: PageRequest) -> LoadedPage:
        async def convert_if_short(raw: RawPage) -> LoadedPage | None:
            """Only a short page needs its tab while it is converted, as it may be a bot check."""
            if raw.state and raw.state.prose >= _MAX_CHALLENGE_CHARS:
                return None
            return await convert(self._workers, call, raw, url, request.options)

        async def read_tab(tab: GuardedTab) -> Evidence:
            async def capture() -> RawPage:
                return await tab.capture(
                    call,
                    selector=request.wait_for,
                    scroll=request.scroll,
                    for_records=request.options.records,
                    # Beside other loads, the processor has better things to do.
                    on_preview=convert_preview if self._web_client.tabs.held == 1 else None,
                )

            raw, page = await past_challenge(call, capture, convert_if_short)
            if raw.verdict == "unfinished" or (page and page.document.challenge):
                tab.is_reusable = False
            if call.is_crawl and call.config.allows_plain_http:
                # The crawl's next request may be a plain one, which needs this one's cookies.
                await tab.tab.take_events()
            seen = Evidence(raw, stored_hosts, page=page)
            await self._look_in_tab(call, request, seen, tab)
            return seen

        url = request.destination.url
        convert_preview = partial(convert_early, self._workers, call, url, request.options)
        stored_hosts = self._finder.hosts_with_storage()
        seen = await self._web_client.in_tab(
            call, request.destination, read_tab, session=request.session, fresh=request.fresh
        )
        return await self._page_of(call, request, seen)

    async def _fetch(
        self,
        call: Call,
        request: PageRequest,
        old: LoadedPage | None,
        why_unrendered: str = "",
        *,
        is_attempt: bool = False,
    ) -> PageResult:
        async def get(headers: dict[str, str] | None = None) -> RawPage:
            return await self._plain_client.get(
                call,
                request.destination.url,
                request.session,
                headers,
                has_fallback=is_attempt,
                wants_file=is_attempt and not request.is_for_index,
            )

        raw = None
        # "Not modified" is true of the source. Our text of it may still be out of date.
        is_current = old and old.facts.converter == self._finder.converter(call, old.url)
        if old and is_current and old.facts.validators:
            raw = await get(old.facts.validators)
            address = (raw.response.url or "").partition("#")[0]
            if raw.response.status == 304 and address == old.url.partition("#")[0]:
                raw.is_unrendered = old.facts.is_unrendered
                facts = self._finder.facts(call, request, Evidence(raw))
                facts = replace(facts, validators=old.facts.validators)
                return PageResult(replace(old, facts=facts), [unchanged()])
        if raw is None or raw.response.status == 304:
            raw = await get()
        if raw.is_unrendered:
            raw.notes.append(notes.unrendered(why_unrendered))
        return PageResult(await self._page_of(call, request, Evidence(raw), is_attempt), [])

    async def _page_of(
        self, call: Call, request: PageRequest, seen: Evidence, is_attempt: bool = False
    ) -> LoadedPage:
        raw = seen.raw
        url = request.destination.url
        page = seen.page = seen.page or await convert(
            self._workers, call, raw, url, request.options
        )
        page.facts = self._finder.facts(call, request, seen)
        if is_error(page.status) or (is_attempt and _needs_rendering(request, page)):
            return page
        if raw.html is None and policy.may_ask_as_stranger(call.config, request, page.facts):
            seen.stranger = await self._ask_as_stranger(call, request, raw, page)
            page.facts = self._finder.facts(call, request, seen)
        return page

    async def _look_in_tab(
        self, call: Call, request: PageRequest, seen: Evidence, tab: GuardedTab
    ) -> None:
        """Adds what only the tab can tell, where that decides whether the page is stored."""
        if not call.config.store.enabled or not policy.uses_disk(request) or seen.raw.html is None:
            return
        facts = self._finder.facts(call, request, seen)
        if policy.privacy_of(facts) == "public" and await tab.tab.has_site_database():
            seen.has_site_database = True
            facts = self._finder.facts(call, request, seen)
        if policy.may_ask_as_stranger(call.config, request, facts) and not _has_foreign_frame(
            seen.raw
        ):
            seen.stranger = await tab.ask_as_stranger()

    async def _ask_as_stranger(
        self, call: Call, request: PageRequest, raw: RawPage, page: LoadedPage
    ) -> StrangersView | None:
        """For a file or an unrendered page: whether a request without cookies gets the same."""
        url = raw.response.url or request.destination.url
        seconds = (trio.current_effective_deadline() - trio.current_time()) * _STRANGER_SHARE
        with trio.move_on_after(max(seconds, 0)), suppress(CamoufoxError):
            other = await self._plain_client.get(call, url, None)
            is_same = other.response.body == raw.response.body
            if not is_same and other.is_unrendered:
                # Many pages have a token that differs at each request, and is no part of the text.
                theirs = await convert(self._workers, call, other, url, request.options)
                is_same = theirs.all_text() == page.all_text()
            return StrangersView(is_same, other.response.headers.get("cache-control", ""))
        return None


def _needs_rendering(request: PageRequest, page: LoadedPage) -> bool:
    """An error page may be an application too, which draws its content despite a 404."""
    is_enough = request.is_for_index or is_error(page.status)
    return page.facts.is_unrendered and (page.document.is_shell or not is_enough)


def _has_foreign_frame(raw: RawPage) -> bool:
    """Whether some text is from a frame of another origin, which the page's scripts cannot see."""
    own = set(map(endpoint, [raw.response.url or "", *raw.response.hops]))
    return any((source.host, source.port) not in own for source in raw.sources)


def _set_route(page: LoadedPage, request: PageRequest) -> None:
    fragment = request.destination.fragment
    if fragment and anchor_in(page.document.full, fragment) is None:
        page.route = fragment
    else:
        # Other readers of this page may ask for other anchors.
        page.url = page.url.removesuffix(request.destination.url.removeprefix(request.address))
