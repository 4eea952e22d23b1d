"""The `search` method: the engine chain, behind the cache that all clients share."""

from collections.abc import Hashable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from camoufox_client.control import Capture
from camoufox_client.declaring import Params
from camoufox_client.methods import SearchParams, ShortText
from camoufox_client.wire import Hit, Search
from camoufoxd.browser.abilities import abilities_of
from camoufoxd.call import Call
from camoufoxd.content.sanitize import sanitize_hits
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.loading.repository import config_key
from camoufoxd.methods.params import refusal
from camoufoxd.methods.services import Services
from camoufoxd.notes.kind import Note, tell
from camoufoxd.notes.loading import from_cache
from camoufoxd.notes.search import site_is_a_host
from camoufoxd.search import registry, results
from camoufoxd.search.live_web import LiveWeb
from camoufoxd.search.query import SearchQuery, has_path, parse_query
from camoufoxd.search.results import SearchResults
from camoufoxd.web.urls import parse

# Bytes of memory that a cached search takes, for each byte of its JSON.
_SIZE_FACTOR = 3
# Results up to this size are cleaned in the daemon, so that they need not wait for a worker.
_MAX_INLINE_BYTES = 16_000


class Recording(Params):
    engine: str
    query: ShortText | None = None


async def search(services: Services, call: Call, asked: SearchParams) -> Search:
    config = call.config
    try:
        question = parse_query(asked.query, asked.site, asked.since, asked.language, asked.region)
    except ValueError as error:
        raise refusal(str(error)) from None
    engine = None if asked.engine is None else asked.engine.strip().lower()
    key = (question, engine, config.engine_settings, config_key(call))
    answer = Search(query=asked.query)
    entry = None if asked.fresh else services.cache.get(key, SearchResults, config.cache.serp_ms)
    if entry and _is_allowed(entry.value, call):
        services.cache.hits += 1
        answer.from_cache = True
        answer.age_ms = entry.age_ms
        found = replace(entry.value, notes=[*entry.value.notes, from_cache(entry.age_ms)])
    else:
        services.cache.misses += 1
        found = await _ask(services, call, key, question, engine, fresh=asked.fresh)
    blocks_host = call.policy.blocks_host
    found = results.select(found, asked.n or config.search.max_results, blocks_host)
    if asked.resolve:
        web = _web(services, call)
        found = await results.resolve(web, found, timeout=config.timeout, blocks_host=blocks_host)
    answer.engine = found.engine
    answer.engine_verified = found.verified
    answer.tried = found.tried
    answer.page_carried = found.carried
    answer.results, cleaning_notes = await _sanitized(services, call, found.hits)
    tell(answer, *cleaning_notes, *found.notes)
    if has_path(asked.site or ""):
        tell(answer, site_is_a_host())
    return answer


async def _sanitized(
    services: Services, call: Call, hits: list[Hit]
) -> tuple[list[Hit], list[Note]]:
    if len(msgspec.json.encode(hits)) <= _MAX_INLINE_BYTES:
        return sanitize_hits(hits, cleaner_for(call))
    with call.time_limit():
        return await services.workers.run(sanitize_hits, hits, cleaner_for(call))


async def capture(services: Services, call: Call, asked: Recording) -> Capture:
    if asked.query:
        with call.time_limit():
            engines = call.config.engine_settings
            loaded = await services.chain.record(
                _web(services, call), asked.engine, asked.query, engines
            )
        return Capture(url=loaded.url or "", body=loaded.body)
    with suppress(KeyError):
        return Capture(body=services.chain.last_unparsed[asked.engine])
    raise refusal("That engine has had no parse_error; --query records a page anew")


async def _ask(
    services: Services,
    call: Call,
    key: Hashable,
    question: SearchQuery,
    engine: str | None,
    *,
    fresh: bool,
) -> SearchResults:
    async def load(shared: Call) -> SearchResults:
        services.workers.warm()
        return await services.chain.search(
            _web(services, shared),
            question,
            engines=call.config.engine_settings,
            engine=engine,
            timeout=shared.timeout,
        )

    def store(found: SearchResults) -> None:
        size = len(msgspec.json.encode([found.hits, found.tried]))
        services.cache.put(key, found, _SIZE_FACTOR * size)

    if fresh:
        services.searches.disown(lambda other: other == key)
    return await services.searches.get(key, load, store, call)


def _is_allowed(found: SearchResults, call: Call) -> bool:
    """Whether the engine that served it may still be asked."""
    engine = registry.load(found.engine)
    if engine.domain is None:
        return True
    url = engine.address(SearchQuery(""), static=abilities_of(call.config).allows_plain_http)
    return not call.policy.blocks_host(parse(url).host)


def _web(services: Services, call: Call) -> LiveWeb:
    return LiveWeb(call, services.loader, services.workers)
