"""The pages that are kept, in memory and on disk. Nothing else reads or changes them."""

import hashlib
import time
from collections.abc import Callable, Hashable, Iterator, Set
from typing import NamedTuple, TypeVar

import trio
from msgspec.structs import replace

from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading import policy
from camoufoxd.loading.request import PageRequest, PageResult
from camoufoxd.notes.loading import from_cache
from camoufoxd.state.cache import Cache, Entry
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store.reader import Listed, Reader, Record, StoreKey
from camoufoxd.state.store.store import Store
from camoufoxd.web.credentials import settings_for
from camoufoxd.web.masking import MASKED
from camoufoxd.web.sites import site_of

T = TypeVar("T")

# A disk that hangs must not hold up a read.
_DISK_SECONDS = 2
_COMPARISON_BYTES = 32 * 2**20


class PageKey(NamedTuple):
    address: str
    # See `LoadedPage.route`.
    route: str
    session: str
    options: ConvertOptions
    is_rendered: bool
    scroll: bool
    config_key: Hashable


class Comparison(NamedTuple):
    """The two copies of a read with `changes`."""

    before: Record | None
    after: Record


class PageRepository:
    def __init__(self, cache: Cache, store: Store) -> None:
        self._cache = cache
        self._store = store
        # These do not expire, so that a page that may not go to disk can be compared a day later.
        self._comparisons = Cache(_COMPARISON_BYTES)

    async def lookup(self, call: Call, request: PageRequest) -> PageResult | None:
        """A copy that may answer the request: from memory, or else from disk."""
        result = self.lookup_in_memory(call, request) or await self._lookup_on_disk(call, request)
        if result:
            self._cache.hits += 1
        else:
            self._cache.misses += 1
        return result

    async def _lookup_on_disk(self, call: Call, request: PageRequest) -> PageResult | None:
        max_age_ms = policy.max_age_ms(request, "disk", call.config)
        record = await self._from_disk(call, request) if max_age_ms else None
        if record is None or record.age_ms >= max_age_ms:
            return None
        if not policy.may_answer(request, record.page, record.age_ms):
            return None
        return PageResult(record.page, [from_cache(record.age_ms)], record.age_ms)

    def lookup_in_memory(self, call: Call, request: PageRequest) -> PageResult | None:
        if not (max_age_ms := policy.max_age_ms(request, "memory", call.config)):
            return None
        for key in _memory_keys(call, request):
            entry = self._cache.get(key, LoadedPage, max_age_ms)
            # It may be only a frame that the guard now refuses, and a new load finds that out.
            if entry and entry.value.is_allowed(call.policy):
                age_ms = entry.age_ms
                if policy.may_answer(request, entry.value, age_ms):
                    return PageResult(entry.value, [from_cache(age_ms)], age_ms)
        return None

    async def copy_to_revalidate(self, call: Call, request: PageRequest) -> LoadedPage | None:
        """The stored copy of any age, for a plain read. Scripts may change a rendered page."""
        if not request.accepts_unrendered or request.fresh or not policy.uses_disk(request):
            return None
        record = await self._from_disk(call, replace(request, render=False))
        return record.page if record else None

    async def latest_copy(self, call: Call, request: PageRequest) -> Record | None:
        """The newest finished copy of any age, even one that may no longer answer a read."""
        copies = list(self.last_comparison(call, request) or ())
        for key in _memory_keys(call, request):
            if entry := self._cache.get(key, LoadedPage, call.config.store.keep_ms):
                copies.append(Record(entry.value, time.time() - entry.age_ms / 1000))
        if policy.uses_disk(request):
            copies.append(await self._from_disk(call, request, even_if_invalidated=True))
        usable = (
            each
            for each in copies
            if each and each.page.verdict != "unfinished" and may_show(call, each.page)
        )
        return max(usable, key=lambda each: each.loaded_at, default=None)

    def last_comparison(self, call: Call, request: PageRequest) -> Comparison | None:
        key = page_key(call, request, request.destination.fragment)
        entry = self._comparisons.get(key, Comparison, call.config.store.keep_ms)
        if entry and all(may_show(call, each.page) for each in entry.value if each):
            return entry.value
        return None

    def save_comparison(self, call: Call, request: PageRequest, comparison: Comparison) -> None:
        size = sum(each.page.size() for each in comparison if each)
        self._comparisons.put(
            page_key(call, request, request.destination.fragment), comparison, size
        )

    def drop_comparisons(self, matches: Callable[[PageKey], bool]) -> None:
        self._comparisons.drop(PageKey, matches)

    def all_in_memory(self, call: Call, session: str, max_age_ms: int) -> list[Entry[LoadedPage]]:
        """The pages of a session that a default read would be given now."""
        wanted = session, ConvertOptions(), config_key(call)
        max_age_ms = min(max_age_ms, call.config.cache.page_ms)
        return [
            entry
            for key, entry in self._cache.items(PageKey, LoadedPage)
            if (key.session, key.options, key.config_key) == wanted
            and entry.age_ms < max_age_ms
            and entry.value.is_allowed(call.policy)
        ]

    async def search(self, query: Callable[[Reader | None], T]) -> T:
        """Runs `query` on the pages on disk, in a thread."""
        return await self._store.search(query)

    async def listing(self) -> list[Listed]:
        """The pages on disk."""
        return await self._store.search(lambda reader: reader.listing() if reader else [])

    async def last_unrendered(self, call: Call, max_age_ms: int) -> set[str]:
        """The addresses whose newest copy on disk is unrendered, and that young."""
        config = stored_config_key(call)
        since = time.time() - max_age_ms / 1000
        listed = [] if call.is_pinned else await self.listing()
        newest = {
            each.key.address: each.key
            for each in sorted(listed, key=lambda each: each.loaded_at)
            if each.key.config_key == config and each.loaded_at > since
        }
        return {address for address, key in newest.items() if not key.is_rendered}

    async def flush(self) -> None:
        """Returns once the pages saved so far are on disk."""
        await self._store.flush()

    def save(self, call: Call, request: PageRequest, page: LoadedPage) -> None:
        in_memory = page_key(call, request, page.route)
        if request.is_for_index and page.facts.is_unrendered:
            # Under this key, it never answers a default read.
            in_memory = in_memory._replace(is_rendered=False)
        self._cache.put(in_memory, page, page.size())
        key = _store_key(call, request, page.route)
        if policy.may_store(request, page):
            key = key._replace(is_rendered=key.is_rendered and not page.facts.is_unrendered)
            self._store.put(key, Record(page, time.time()))
        elif policy.uses_disk(request) and policy.privacy_of(page.facts) == "marked private":
            self._delete_from_disk(key)

    def discard_from_memory(self, call: Call, request: PageRequest) -> None:
        for route in _routes(request):
            self._cache.discard(page_key(call, request, route))

    def remove_gone(self, call: Call, request: PageRequest) -> None:
        """For a page that its site says no longer exists."""
        if policy.uses_disk(request):
            self._delete_from_disk(_store_key(call, request, ""))

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        """That session's copies from those sites, or from all, no longer answer a read.

        Those on disk are still public pages, so they stay searchable.
        """
        for key, entry in self._cache.items(PageKey, LoadedPage):
            urls = key.address, entry.value.url
            if key.session == session and (sites is None or sites & set(map(site_of, urls))):
                self._cache.discard(key)
        if sites is None:
            self.drop_comparisons(lambda key: key.session == session)
        if sites and not session:
            self._store.invalidate(sites)

    async def erase(self, matches: Callable[[str], bool]) -> int | None:
        """Removes every copy from or through those addresses. Returns what `Store.purge` does."""
        for key, entry in self._cache.items(PageKey, LoadedPage):
            if matches(key.address) or matches(entry.value.url):
                self._cache.discard(key)
        for key, compared in self._comparisons.items(PageKey, Comparison):
            if matches(key.address) or matches(compared.value.after.page.url):
                self._comparisons.discard(key)
        return await self._store.purge(lambda key, page: matches(key.address) or matches(page.url))

    async def purge_showing(self, secrets_at: Callable[[str], tuple[str, ...]]) -> int | None:
        """Removes from disk the pages that show one of the secrets given for their address."""
        return await self._store.purge(lambda _, page: page.shows_any(secrets_at(page.url)))

    async def purge_masked(self) -> None:
        """Version 0.1 stored pages with a secret masked, even where it was an ordinary word."""
        await self._store.purge(lambda _, page: MASKED in page.document.full.text)

    async def _from_disk(
        self, call: Call, request: PageRequest, *, even_if_invalidated: bool = False
    ) -> Record | None:
        def sites_of(record: Record) -> set[str]:
            if even_if_invalidated:
                return set()
            return {site_of(request.address), site_of(record.page.url)}

        # With the user's headers, the site may give another page than it gave a stranger.
        if not self._store.is_on or settings_for(call.config.sites, request.address):
            return None
        with trio.move_on_after(_DISK_SECONDS):
            for route, is_rendered in _variants(request):
                key = _store_key(call, request, route)._replace(is_rendered=is_rendered)
                record = await self._store.get(key, sites_of)
                if record is None or not record.page.serves(request.destination.fragment):
                    continue
                # Version 0.1 kept some unrendered pages under the key of rendered ones.
                if request.accepts_unrendered or not record.page.facts.is_unrendered:
                    return record if may_show(call, record.page) else None
        return None

    def _delete_from_disk(self, key: StoreKey) -> None:
        for is_rendered in (True, False):
            self._store.delete(key._replace(is_rendered=is_rendered))


def may_show(call: Call, page: LoadedPage) -> bool:
    """For a page from disk, which was stored under the guard and the secrets of that time."""
    return page.is_allowed(call.policy) and not page.shows_any(call.masks.on(page.url))


def page_key(call: Call, request: PageRequest, route: str) -> PageKey:
    return PageKey(
        address=request.address,
        route=route,
        session=request.session,
        options=replace(request.options, refs=False),
        is_rendered=request.render is not False,
        scroll=request.scroll,
        config_key=config_key(call),
    )


def config_key(call: Call) -> Hashable:
    """The settings that decide what a page or a search says."""
    return call.config.untrusted, call.config.vantage, repr(call.config.sites), call.policy.sites


def stored_config_key(call: Call) -> str:
    """A digest of the settings that decide what a public page says."""
    settings = f"{call.config.untrusted.redact} {call.config.vantage}"
    return hashlib.sha256(settings.encode()).hexdigest()[:16]


def _store_key(call: Call, request: PageRequest, route: str) -> StoreKey:
    address = f"{request.address}#{route}" if route else request.address
    return StoreKey(address, stored_config_key(call), is_rendered=request.render is not False)


def _memory_keys(call: Call, request: PageRequest) -> Iterator[PageKey]:
    for route, is_rendered in _variants(request):
        yield page_key(call, request, route)._replace(is_rendered=is_rendered)


def _variants(request: PageRequest) -> list[tuple[str, bool]]:
    """The `route` and `is_rendered` of each copy that may answer, the best first."""
    kinds = [True, False] if request.is_for_index else [request.render is not False]
    return [(route, is_rendered) for is_rendered in kinds for route in _routes(request)]


def _routes(request: PageRequest) -> list[str]:
    """A fragment is a route of its own, or else names an element of the page that has none."""
    fragment = request.destination.fragment
    return [fragment, ""] if fragment else [""]
