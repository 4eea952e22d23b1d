"""The part of `doctor --online` that asks each search engine, and says what to do if it fails."""

from camoufox_client.control import Check
from camoufox_client.wire import CamoufoxError, Search
from camoufoxd.call import Call
from camoufoxd.search import registry
from camoufoxd.search.asking import ROUTE_NAMES
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.searcher import Searcher

_QUERY = SearchQuery("python documentation")
_UNREACHABLE = "Check that your firewall or proxy lets this engine through."
_ADVICE = {
    "consent_wall": "It blocks this address or browser. Try again then, or from another network.",
    "empty_results": "This query has results, so it may be misleading programs. Try again later.",
    "navigation_failed": _UNREACHABLE,
    "parse_error": "A newer camoufoxd or ddgs may know the layout.",
    "timeout": _UNREACHABLE,
}


async def engine_answers(searcher: Searcher, name: str, call: Call) -> str:
    engine = registry.load(name)
    try:
        found = await searcher.ask(call, _QUERY, name, call.timeout)
    except CamoufoxError as error:
        # The message's own advice is for a caller who wants results.
        tried = error.result.tried if isinstance(error.result, Search) else []
        parts = [tried[0].message if tried else error.message]
        if not (error.code == "consent_wall" and engine.wall_advice):
            parts.append(_ADVICE.get(error.code, ""))
        raise CamoufoxError(error.code, " ".join(parts).strip()) from None
    assert found.route
    seen = f"Results: {found.carried}, through {ROUTE_NAMES[found.route]}. Index: {engine.index}."
    return " ".join([seen, *found.notes])


def search_verdict(checks: list[Check], call: Call) -> str:
    passed = [each.name for each in checks if each.state == "ok" and each.name in registry.NAMES]
    working = [name for name in passed if not registry.load(name).is_one_site]
    if working:
        return f"Search works from here, through {', '.join(working)}. One engine is enough."
    if call.config.allows_plain_http:
        other_way = "set braveApiKey to a key from api-dashboard.search.brave.com"
    else:
        other_way = "leave the gateway out, since it rules out ddgs and Brave's API"
    return f"No engine searches the web from here. Add a SearXNG to `engines`, or {other_way}."
