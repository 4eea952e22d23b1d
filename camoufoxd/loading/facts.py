"""Records the facts of a load, from which `policy` decides where its page may be kept."""

import hashlib
from collections.abc import Callable

from msgspec import Struct

from camoufoxd.browser.guarded_tab import StrangersView
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.loading.crawl_cookies import CrawlCookies
from camoufoxd.loading.request import PageRequest
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.credentials import settings_for
from camoufoxd.web.masking import MASKED
from camoufoxd.web.sites import site_of
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.urls import endpoint

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Evidence(Struct):
    """What has been seen of a load so far."""

    raw: RawPage
    # The hosts for which the browser held data before the page's scripts ran.
    hosts_with_storage: set[str] = set()
    has_site_database: bool = False
    stranger: StrangersView | None = None
    page: LoadedPage | None = None


class FactFinder:
    def __init__(
        self, sessions: Sessions, crawl_cookies: CrawlCookies, build: Callable[[], str]
    ) -> None:
        """`build` names the installed code."""
        self._sessions = sessions
        self._crawl_cookies = crawl_cookies
        self._build = build

    def facts(self, call: Call, request: PageRequest, seen: Evidence) -> LoadFacts:
        raw = seen.raw
        response = raw.response
        urls = [request.destination.url, response.url or request.destination.url]
        hosts = [source.url for source in raw.sources]
        controls = [seen.stranger.cache_control] if seen.stranger else []
        if response.identified_to is not None:
            controls.append(response.headers.get("cache-control", ""))
        # Scripts may change a rendered page while its source stays the same.
        headers = response.headers if raw.served_by == "http" else {}
        is_masked = seen.page and call.masks.on(*urls, *hosts) and MASKED in seen.page.all_text()
        return LoadFacts(
            sources=raw.sources,
            session=request.session,
            has_secret_address=any(map(may_hold_token, {*urls, *response.hops})),
            is_known_to_site=self._is_known_to(call, hosts),
            may_be_personal=self._may_be_personal(call, seen),
            is_same_for_strangers=bool(seen.stranger and seen.stranger.is_same),
            cache_control=", ".join(controls) if controls else None,
            validators={
                ask: headers[name] for name, ask in _VALIDATORS.items() if headers.get(name)
            },
            is_unrendered=raw.is_unrendered,
            is_file=raw.html is None and not raw.is_unrendered,
            has_masked_secret=bool(is_masked),
            converter=self.converter(call, urls[-1]),
        )

    def hosts_with_storage(self) -> set[str]:
        return {place[0] for place in map(endpoint, self._sessions.shared.storage.origins) if place}

    def converter(self, call: Call, url: str) -> str:
        # Sixteen bits show that the secrets have changed, and are too few to confirm a guess.
        secrets = hashlib.sha256(repr(call.masks.on(url)).encode()).hexdigest()[:4]
        return f"{self._build()}-{secrets}"

    def _may_be_personal(self, call: Call, seen: Evidence) -> bool:
        sent_to = seen.raw.response.identified_to
        if sent_to is None or seen.has_site_database:
            return True
        stored = {each.url for each in seen.raw.sources if each.host in seen.hosts_with_storage}
        identified_to = sent_to | stored
        is_crawls_own = call.is_crawl and self._crawl_cookies.account_for(identified_to)
        return bool(identified_to) and not is_crawls_own

    def _is_known_to(self, call: Call, urls: list[str]) -> bool:
        if any(settings_for(call.config.sites, url) for url in urls):
            return True
        signed_in = self._sessions.shared.signed_in
        return bool(signed_in) and not signed_in.isdisjoint(map(site_of, urls))
