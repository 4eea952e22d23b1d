"""The `search` method, and `capture`, which records an engine's page for a bug report."""

from contextlib import suppress

from camoufox_client.control import Capture
from camoufox_client.declaring import Params
from camoufox_client.params import SearchParams, ShortText
from camoufox_client.wire import Search
from camoufoxd.call import Call
from camoufoxd.methods.params import invalid_params
from camoufoxd.notes.search import site_is_a_host
from camoufoxd.search.query import has_path, parse_query
from camoufoxd.search.registry import enabled_engines
from camoufoxd.search.searcher import Searcher


class CaptureParams(Params):
    engine: str
    query: ShortText | None = None


async def search(call: Call, params: SearchParams, *, searcher: Searcher) -> Search:
    return await search_within(call, params, searcher, seconds_per_engine=call.timeout)


async def search_within(
    call: Call, params: SearchParams, searcher: Searcher, *, seconds_per_engine: float
) -> Search:
    try:
        query = parse_query(params.query, params.site, params.since, params.language, params.region)
    except ValueError as error:
        raise invalid_params(str(error)) from None
    answer = await searcher.search(
        call,
        query,
        params.n or call.config.search.max_results,
        seconds_per_engine=seconds_per_engine,
        engine=None if params.engine is None else params.engine.strip().lower(),
        fresh=params.fresh,
        resolve=params.resolve,
    )
    answer.query = params.query
    if has_path(params.site or ""):
        answer.notes.append(site_is_a_host())
    return answer


async def capture(call: Call, params: CaptureParams, *, searcher: Searcher) -> Capture:
    if params.query:
        (setting,) = enabled_engines(call.config, params.engine)
        loaded = await searcher.chain.record(
            searcher.web(call), setting, params.query, call.timeout
        )
        return Capture(url=loaded.url or "", body=loaded.body)
    with suppress(KeyError):
        return Capture(body=searcher.chain.last_unparsed[params.engine])
    raise invalid_params("That engine has had no parse_error; --query records a page anew")
