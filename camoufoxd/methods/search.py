"""The `search` method, and `capture`, which records an engine's page for a bug report."""

from contextlib import suppress

from camoufox_client.control import Capture
from camoufox_client.declaring import Params
from camoufox_client.methods import SearchParams, ShortText
from camoufox_client.wire import Search
from camoufoxd.call import Call
from camoufoxd.methods.params import refusal
from camoufoxd.notes.kind import tell
from camoufoxd.notes.search import site_is_a_host
from camoufoxd.search.query import has_path, parse_query
from camoufoxd.search.searcher import Searcher


class Recording(Params):
    engine: str
    query: ShortText | None = None


async def search(call: Call, asked: SearchParams, *, searcher: Searcher) -> Search:
    return await search_within(call, asked, searcher, seconds_per_engine=call.timeout)


async def search_within(
    call: Call, asked: SearchParams, searcher: Searcher, *, seconds_per_engine: float
) -> Search:
    try:
        query = parse_query(asked.query, asked.site, asked.since, asked.language, asked.region)
    except ValueError as error:
        raise refusal(str(error)) from None
    answer = await searcher.search(
        call,
        query,
        asked.n or call.config.search.max_results,
        seconds_per_engine=seconds_per_engine,
        engine=None if asked.engine is None else asked.engine.strip().lower(),
        fresh=asked.fresh,
        resolve=asked.resolve,
    )
    answer.query = asked.query
    if has_path(asked.site or ""):
        tell(answer, site_is_a_host())
    return answer


async def capture(call: Call, asked: Recording, *, searcher: Searcher) -> Capture:
    if asked.query:
        with call.time_limit():
            engines = call.config.engine_settings
            web = searcher.web(call)
            loaded = await searcher.chain.record(web, asked.engine, asked.query, engines)
        return Capture(url=loaded.url or "", body=loaded.body)
    with suppress(KeyError):
        return Capture(body=searcher.chain.last_unparsed[asked.engine])
    raise refusal("That engine has had no parse_error; --query records a page anew")
