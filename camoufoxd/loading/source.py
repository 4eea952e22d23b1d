"""Where a page comes from: the cache or the store if it may be, else one load for all who ask."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import NamedTuple

import trio
from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.abilities import abilities_of
from camoufoxd.call import Call
from camoufoxd.content.jobs import Job
from camoufoxd.loading.remembering import Remembering
from camoufoxd.loading.routes import Routes, Wanted
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.notes import loading as notes
from camoufoxd.notes.kind import Note
from camoufoxd.notes.store import unchanged
from camoufoxd.state.cache import Cache, Entry
from camoufoxd.state.sessions import Sessions
from camoufoxd.state.store.database import Kept
from camoufoxd.state.store.store import Store
from camoufoxd.state.stored_page import StoredPage, anchor_in

_SHORT_PAGE_MS = 30_000
# A disk that hangs must not hold up a read.
_RECALL_SECONDS = 2


class Key(NamedTuple):
    address: str
    route: str
    session: str
    job: Job
    render: bool
    scroll: bool
    # The config under which the stored text was made.
    made_under: Hashable


class Derived(NamedTuple):
    """The key of something else in the cache, which `forget` drops with these pages."""

    addresses: tuple[str, ...]
    session: str
    rest: Hashable


class Got(Struct):
    page: StoredPage
    # True of this load, but not of the stored page.
    notes: list[Note]
    # None unless it is from the cache.
    age_ms: int | None = None


class PageSource:
    def __init__(
        self,
        cache: Cache,
        loads: SingleFlight[Key, Got],
        routes: Routes,
        sessions: Sessions,
        store: Store,
    ) -> None:
        self._cache, self.loads, self._routes, self._sessions = cache, loads, routes, sessions
        self.remembering = Remembering(store, sessions)

    async def get(
        self, call: Call, wanted: Wanted, pace: Callable[[], Awaitable[None]] | None = None
    ) -> Got:
        """`pace` is awaited if the site has to be asked."""
        destination = wanted.destination
        call.policy.check(destination.host, destination.port)
        key = Key(
            destination.url.partition("#")[0], "", wanted.session, replace(wanted.job, refs=False),
            wanted.render is not False, wanted.scroll, made_under(call),
        )  # fmt: skip
        entry = self._entry(call, key, wanted)
        if entry and _may_answer(entry, wanted, call):
            self._cache.hits += 1
            return Got(entry.value, [notes.from_cache(entry.age_ms)], entry.age_ms)
        kept = await self._recall(call, wanted)
        if kept and kept.age_ms < _max_stored_ms(call, wanted):
            self._cache.hits += 1
            return Got(kept.page, [notes.from_cache(kept.age_ms)], kept.age_ms)
        self._cache.misses += 1
        if pace:
            await pace()
        # Another caller may have loaded it meanwhile.
        if (entry := self._entry(call, key, wanted)) and _may_answer(entry, wanted, call):
            return Got(entry.value, [notes.from_cache(entry.age_ms)], entry.age_ms)
        got = await self._load_shared(call, wanted, key, kept.page if kept else None)
        # A shared load may have begun under a looser policy.
        got.page.check(call.policy)
        return Got(got.page, [*got.notes, notes.offsets_moved()]) if wanted.goes_on else got

    def held(self, call: Call, session: str, max_age_ms: int) -> list[Entry[StoredPage]]:
        """The pages of a session that the cache would give now."""
        usual = session, Job(), made_under(call)
        entries = self._cache.select(
            lambda key: isinstance(key, Key) and (key.session, key.job, key.made_under) == usual,
            StoredPage,
        )
        max_age_ms = min(max_age_ms, call.config.cache.page_ms)
        return [e for e in entries if e.age_ms < max_age_ms and e.value.is_allowed(call.policy)]

    def forget(self, matches: Callable[[Key, str], bool]) -> None:
        """Drops pages, stored or loading. `matches` gets the key, and each address involved."""

        def is_stale(key: Hashable, entry: Entry[object]) -> bool:
            if isinstance(key, Derived):
                return any(is_changed(key.session, address) for address in key.addresses)
            if not isinstance(key, Key) or not isinstance(entry.value, StoredPage):
                return False
            return matches(key, key.address) or matches(key, entry.value.url)

        def is_changed(session: str, origin: str) -> bool:
            return matches(Key(origin, "", session, Job(), True, False, None), origin)

        self._cache.drop(is_stale)
        self.remembering.changed(partial(is_changed, ""))
        self.loads.disown(lambda key: matches(key, key.address))

    async def _recall(self, call: Call, wanted: Wanted) -> Kept | None:
        """Only where the stored copy could answer, or be revalidated."""
        if _max_stored_ms(call, wanted) or wanted.max_age_ms == 0 or wanted.render is False:
            with trio.move_on_after(_RECALL_SECONDS):
                return await self.remembering.recall(call, wanted)
        return None

    def _entry(self, call: Call, key: Key, wanted: Wanted) -> Entry[StoredPage] | None:
        fragment, max_age_ms = wanted.destination.fragment, call.config.cache.page_ms
        if wanted.max_age_ms is not None:
            # What is only in memory may be private, and `gather` gives it no longer life.
            longest = max_age_ms if wanted.is_one_of_many else wanted.max_age_ms
            max_age_ms = min(wanted.max_age_ms, longest)
        for route in dict.fromkeys([fragment, ""]):
            entry = self._cache.get(key._replace(route=route), StoredPage, max_age_ms)
            if entry and entry.value.serves(fragment):
                return entry
        return None

    async def _load_shared(
        self, call: Call, wanted: Wanted, key: Key, old: StoredPage | None = None
    ) -> Got:
        fragment = wanted.destination.fragment

        async def load(shared: Call) -> Got:
            with self._sessions.holding(key.session):
                page, told = await self._load(shared, wanted, old)
                news = (await self._sessions.get(key.session)).take_news()
            if fragment and anchor_in(page.document.full, fragment) is None:
                page.route = fragment
            else:
                # Other readers of this page may have other anchors.
                page.url = page.url.removesuffix(f"#{wanted.destination.url.partition('#')[2]}")
            return Got(page, told + news + selector_notes(page, wanted.wait_for, call))

        def store(got: Got) -> None:
            self._cache.put(key._replace(route=got.page.route), got.page, got.page.size())
            self.remembering.keep(call, wanted, got.page)

        own_key = key._replace(route=fragment)
        if wanted.fresh:
            self.loads.disown(lambda other: other in (key, own_key))
            if stale := self._entry(call, key, wanted):
                self._cache.discard(key._replace(route=stale.value.route))
        get = partial(self.loads.get, load=load, store=store, call=call)
        is_shared = not (wanted.wait_for or wanted.job.refs)
        # Whether a fragment names an element shows only once the page has loaded.
        got = await get(own_key if fragment.startswith(("/", "!")) else key, shared=is_shared)
        while not got.page.serves(fragment):
            got = await get(own_key)
        return got

    async def _load(
        self, call: Call, wanted: Wanted, old: StoredPage | None
    ) -> tuple[StoredPage, list[Note]]:
        now = None
        if old and old.validators:
            began = trio.current_time()
            now = await self._routes.revalidate(call, wanted, old)
            call = replace(call, seconds=call.timeout - (trio.current_time() - began))
        if isinstance(now, StoredPage):
            return now, [unchanged()]
        try:
            return await self._routes.load(call, wanted, now), []
        except CamoufoxError as error:
            if getattr(error.result, "http_status", None) in (404, 410):
                self.remembering.is_gone(call, wanted)
            raise


def _max_stored_ms(call: Call, wanted: Wanted) -> int:
    """A reader who goes on from an offset needs the same text, even after a restart."""
    if wanted.max_age_ms is None:
        return call.config.cache.page_ms if wanted.goes_on else 0
    return wanted.max_age_ms


def made_under(call: Call) -> Hashable:
    """The part of the config that decides what a page or a search says."""
    return call.config.untrusted, abilities_of(call.config).vantage, repr(call.config.sites)


def selector_notes(page: StoredPage, wait_for: str | None, call: Call) -> list[Note]:
    if not wait_for or page.selector == "found":
        return []
    if page.selector == "absent":
        return [notes.selector_absent(call.config.read.wait_for_timeout_ms)]
    return [notes.selector_unchecked(is_invalid=bool(page.selector))]


def _may_answer(entry: Entry[StoredPage], wanted: Wanted, call: Call) -> bool:
    if wanted.fresh or wanted.wait_for or wanted.job.refs:
        return False
    page = entry.value
    names_an_age = wanted.max_age_ms is not None
    is_old = page.verdict == "short" and entry.age_ms >= _SHORT_PAGE_MS and not names_an_age
    is_private = page.is_private and (wanted.is_one_of_many or not names_an_age)
    # Such pages are kept only so that a reader can go on where it stopped.
    if not wanted.goes_on and (is_old or page.verdict == "unfinished" or is_private):
        return False
    # It may be only a frame that is refused now, and a load finds out.
    return page.is_allowed(call.policy)
