"""Loads a page anew, in a browser or by plain HTTP, and records the facts of that load."""

import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading import policy
from camoufoxd.loading.converting import convert, require_content, selector_notes
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.loading.web_client import WebClient
from camoufoxd.notes import loading as notes
from camoufoxd.notes.store import unchanged
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage, anchor_in
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.credentials import settings_for
from camoufoxd.web.sites import sites_of
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.urls import endpoint
from camoufoxd.workers.pool import Workers

# How long a bot check gets to pass by itself, and how often the page is looked at meanwhile.
_CHALLENGE_SECONDS = 10
_CHALLENGE_POLL_SECONDS = 0.4
# No bot check has this much text.
_MAX_CHALLENGE_CHARS = 1500
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class PageLoader:
    def __init__(
        self, web_client: WebClient, workers: Workers, sessions: Sessions, build: Callable[[], str]
    ) -> None:
        """`build` names the installed code."""
        self._web_client = web_client
        self._workers = workers
        self._sessions = sessions
        self._build = build

    async def prepare(self, call: Call, request: PageRequest, limit: trio.CancelScope) -> None:
        """Does the part of a load that must not count against `limit`."""
        if request.render is not False:
            with suppress(NoBrowser):
                await self._web_client.prepare_browser(call, request.destination, limit)

    async def load(
        self, call: Call, request: PageRequest, old_copy: LoadedPage | None
    ) -> PageResult:
        """The site is asked whether `old_copy` still holds, where that can be trusted."""
        self._workers.warm()
        with self._sessions.holding(request.session):
            try:
                result = await self._load(call, request, old_copy)
                require_content(result.page)
            except CamoufoxError as error:
                self._web_client.backoff.explain(error, request.address)
                raise
            result.notes += (await self._sessions.get(request.session)).take_news()
        _set_route(result.page, request)
        result.notes += selector_notes(result.page, request.wait_for, call)
        return result

    async def _load(
        self, call: Call, request: PageRequest, old_copy: LoadedPage | None
    ) -> PageResult:
        if request.render is False:
            return await self._fetch(call, request, old_copy)
        try:
            return PageResult(await self._render(call, request), [])
        except NoBrowser as error:
            return await self._fetch(call, request, None, why_unrendered=error.message)

    async def _render(self, call: Call, request: PageRequest) -> LoadedPage:
        async def read_tab(tab: GuardedTab) -> tuple[RawPage, LoadFacts, LoadedPage | None]:
            async def capture() -> RawPage:
                return await tab.capture(
                    call,
                    selector=request.wait_for,
                    scroll=request.scroll,
                    for_records=request.options.records,
                )

            raw, page = await capture(), None
            # Only a short page needs its tab while it is converted, as it may be a bot check.
            if not raw.state or raw.state.prose < _MAX_CHALLENGE_CHARS:
                raw, page = await self.past_challenge(call, raw, capture, url, request.options)
            if raw.verdict == "unfinished" or (page and page.document.challenge):
                tab.is_reusable = False
            if request.session and call.config.allows_plain_http:
                # The session's next read may be a plain one, which needs this one's cookies.
                await tab.tab.take_events()
            return raw, await self._facts_in_tab(call, request, raw, tab, stored_hosts), page

        url = request.destination.url
        stored_hosts = self._hosts_with_storage()
        raw, facts, page = await self._web_client.in_tab(
            call, request.destination, read_tab, session=request.session, fresh=request.fresh
        )
        if page is None:
            page = await convert(self._workers, call, raw, url, request.options)
        return _with_facts(page, facts)

    async def past_challenge(
        self,
        call: Call,
        raw: RawPage,
        capture: Callable[[], Awaitable[RawPage]],
        url: str,
        options: ConvertOptions,
    ) -> tuple[RawPage, LoadedPage]:
        """Converts the page, and captures it again while it is a bot check that may yet pass."""
        give_up_at = min(
            trio.current_time() + _CHALLENGE_SECONDS, trio.current_effective_deadline() - 2
        )
        page = await convert(self._workers, call, raw, url, options)
        if page.document.challenge:
            call.progress("Waiting for a challenge to pass")
        while page.document.challenge and trio.current_time() < give_up_at:
            await trio.sleep(_CHALLENGE_POLL_SECONDS)
            raw = await capture()
            page = await convert(self._workers, call, raw, url, options)
        return raw, page

    async def _fetch(
        self, call: Call, request: PageRequest, old: LoadedPage | None, why_unrendered: str = ""
    ) -> PageResult:
        destination = request.destination
        raw = None
        # "Not modified" is true of the source. Our text of it may still be out of date.
        if old and old.facts.validators and old.facts.converter == self._converter(call, old.url):
            raw = await self._web_client.unrendered(
                call, destination, request.session, old.facts.validators
            )
            address = (raw.response.url or "").partition("#")[0]
            if raw.response.status == 304 and address == old.url.partition("#")[0]:
                facts = await self._facts(call, request, raw, set())
                facts = replace(facts, validators=old.facts.validators)
                return PageResult(replace(old, facts=facts), [unchanged()])
        if raw is None or raw.response.status == 304:
            raw = await self._web_client.unrendered(call, destination, request.session)
        raw.notes.append(notes.unrendered(why_unrendered))
        page = await convert(self._workers, call, raw, destination.url, request.options)
        return PageResult(_with_facts(page, await self._facts(call, request, raw, set())), [])

    async def _facts_in_tab(
        self,
        call: Call,
        request: PageRequest,
        raw: RawPage,
        tab: GuardedTab,
        stored_hosts: set[str],
    ) -> LoadFacts:
        """Adds what only the tab can tell, where that decides whether the page is stored."""
        facts = await self._facts(call, request, raw, stored_hosts)
        if not call.config.store.enabled or not policy.uses_disk(request):
            return facts
        if policy.privacy_of(facts) == "public" and await tab.tab.has_site_database():
            facts = replace(facts, may_be_personal=True)
        can_compare = raw.state and not _has_foreign_frame(raw)
        if policy.privacy_of(facts) == "unproven" and request.may_ask_twice and can_compare:
            seen = await tab.ask_as_stranger()
            control = f"{facts.cache_control or ''}, {seen.cache_control}"
            facts = replace(facts, is_same_for_strangers=seen.is_same, cache_control=control)
        return facts

    async def _facts(
        self, call: Call, request: PageRequest, raw: RawPage, stored_hosts: set[str]
    ) -> LoadFacts:
        response = raw.response
        urls = [request.destination.url, response.url or request.destination.url]
        is_unrendered = raw.served_by == "http"
        if response.identified_to is None:
            may_be_personal = True
            cache_control = None
        else:
            identified_to = {*response.identified_to}
            identified_to |= {source.url for source in raw.sources if source.host in stored_hosts}
            is_crawls_own = call.is_crawl and self._web_client.crawl_cookies.account_for(
                identified_to
            )
            may_be_personal = bool(identified_to) and not is_crawls_own
            cache_control = response.headers.get("cache-control", "")
        headers = response.headers if is_unrendered else {}
        return LoadFacts(
            sources=raw.sources,
            session=request.session,
            has_secret_address=any(map(may_hold_token, [*urls, *response.hops])),
            is_known_to_site=await self._is_known_to(call, [each.url for each in raw.sources]),
            may_be_personal=may_be_personal,
            cache_control=cache_control,
            validators={
                ask: headers[name] for name, ask in _VALIDATORS.items() if headers.get(name)
            },
            is_unrendered=is_unrendered,
            converter=self._converter(call, urls[-1]),
        )

    async def _is_known_to(self, call: Call, urls: list[str]) -> bool:
        if any(settings_for(call.config.sites, url) for url in urls):
            return True
        signed_in = self._sessions.shared.signed_in
        return bool(signed_in) and not signed_in.isdisjoint(await sites_of(urls))

    def _hosts_with_storage(self) -> set[str]:
        return {place[0] for place in map(endpoint, self._sessions.shared.storage.origins) if place}

    def _converter(self, call: Call, url: str) -> str:
        # Sixteen bits show that the secrets have changed, and are too few to confirm a guess.
        secrets = hashlib.sha256(repr(call.masks.on(url)).encode()).hexdigest()[:4]
        return f"{self._build()}-{secrets}"


def _has_foreign_frame(raw: RawPage) -> bool:
    """Whether some text is from a frame of another origin, which the page's scripts cannot see."""
    own = set(map(endpoint, [raw.response.url or "", *raw.response.hops]))
    return any((source.host, source.port) not in own for source in raw.sources)


def _with_facts(page: LoadedPage, facts: LoadFacts) -> LoadedPage:
    return replace(page, facts=replace(facts, has_masked_secret=page.facts.has_masked_secret))


def _set_route(page: LoadedPage, request: PageRequest) -> None:
    fragment = request.destination.fragment
    if fragment and anchor_in(page.document.full, fragment) is None:
        page.route = fragment
    else:
        # Other readers of this page may ask for other anchors.
        page.url = page.url.removesuffix(request.destination.url.removeprefix(request.address))
