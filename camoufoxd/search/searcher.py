"""A search from start to end: the engine chain, behind the cache that all clients share."""

from collections.abc import Hashable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError, Hit, Search
from camoufoxd.call import Call
from camoufoxd.content.sanitize import sanitize_hits
from camoufoxd.guard.guard import Guard
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.loading.repository import config_key
from camoufoxd.loading.single_flight import SingleFlight
from camoufoxd.loading.web_client import WebClient
from camoufoxd.notes.loading import from_cache
from camoufoxd.search import registry, results
from camoufoxd.search.chain import EngineChain
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.results import SearchResults
from camoufoxd.search.web import Web
from camoufoxd.state.cache import Cache
from camoufoxd.web.urls import parse
from camoufoxd.workers.pool import Workers

# Bytes of memory that a cached search takes, for each byte of its JSON.
_SIZE_FACTOR = 3
# Results up to this size are cleaned in the daemon, so that they need not wait for a worker.
_MAX_INLINE_BYTES = 16_000


class Searcher:
    def __init__(
        self,
        cache: Cache,
        loads: SingleFlight[Hashable, SearchResults],
        web_client: WebClient,
        workers: Workers,
        guard: Guard,
        folder: Path,
    ) -> None:
        self._cache = cache
        self._web_client = web_client
        self._workers = workers
        self._guard = guard
        self.loads = loads
        self.chain = EngineChain(folder)

    def web(self, call: Call) -> Web:
        return Web(call, self._web_client, self._workers, self._guard)

    async def ask(
        self, call: Call, query: SearchQuery, engine: str | None, seconds_per_engine: float
    ) -> SearchResults:
        """What the engines say now, not yet cleaned."""
        try:
            settings = registry.enabled_engines(call.config, engine)
        except CamoufoxError as error:
            raise CamoufoxError(error.code, error.message, Search(query=query.words)) from None
        self._workers.warm()
        hedge = call.config.search.hedge_ms / 1000
        return await self.chain.search(
            self.web(call), query, settings, timeout=seconds_per_engine, hedge=hedge
        )

    async def search(
        self,
        call: Call,
        query: SearchQuery,
        count: int,
        *,
        seconds_per_engine: float,
        engine: str | None = None,
        fresh: bool = False,
        resolve: bool = False,
    ) -> Search:
        async def load(shared: Call) -> SearchResults:
            return await self.ask(shared, query, engine, seconds_per_engine)

        def save(found: SearchResults) -> None:
            # A last resort's results are not kept, since the next search may reach a real engine.
            if registry.load(found.engine).is_one_site:
                return
            size = len(msgspec.json.encode([found.hits, found.tried]))
            self._cache.put(key, found, _SIZE_FACTOR * size)

        key = (query, engine, call.config.engine_settings, config_key(call), call.pinned_to)
        answer = Search()
        entry = None if fresh else self._cache.get(key, SearchResults, call.config.cache.serp_ms)
        if entry and _is_allowed(entry.value, call):
            self._cache.hits += 1
            answer.from_cache = True
            answer.age_ms = entry.age_ms
            found = replace(entry.value, notes=[*entry.value.notes, from_cache(entry.age_ms)])
        else:
            self._cache.misses += 1
            if fresh:
                self.loads.disown(lambda other: other == key)
            found = await self.loads.get(key, load, save, call)
        blocks_host = call.policy.blocks_host
        found = results.select(found, count, blocks_host)
        if resolve:
            web = self.web(call)
            found = await results.resolve(web, found, timeout=call.timeout, blocks_host=blocks_host)
        answer.engine = found.engine
        answer.engine_verified = found.verified
        answer.tried = found.tried
        answer.page_carried = found.carried
        answer.results, cleaning_notes = await self._sanitized(call, found.hits)
        answer.notes += [*cleaning_notes, *found.notes]
        return answer

    async def _sanitized(self, call: Call, hits: list[Hit]) -> tuple[list[Hit], list[str]]:
        if len(msgspec.json.encode(hits)) <= _MAX_INLINE_BYTES:
            return sanitize_hits(hits, cleaner_for(call))
        with call.time_limit():
            return await self._workers.run(sanitize_hits, hits, cleaner_for(call))


def _is_allowed(found: SearchResults, call: Call) -> bool:
    """Whether the engine that served it may still be asked."""
    engine = registry.load(found.engine)
    if engine.domain is None:
        return True
    url = engine.address(SearchQuery(""), static=call.config.allows_plain_http)
    return not call.policy.blocks_host(parse(url).host)
