"""The search API of Wikipedia, which finds only its own articles."""

from urllib.parse import quote

import msgspec

from camoufox_client.wire import VERSION, Hit
from camoufoxd.search.engine import Engine, EngineFilters, Parsed
from camoufoxd.search.markup import parse_json, text_in
from camoufoxd.search.query import SearchQuery

_EDITIONS = {"nb": "no", "fil": "tl"}


class _Article(msgspec.Struct):
    title: str
    snippet: str = ""


class _Found(msgspec.Struct):
    search: list[_Article]


class _Answer(msgspec.Struct):
    query: _Found | None = None
    error: dict[str, object] | None = None


def parse(body: str) -> Parsed:
    answer = parse_json(body, _Answer)
    if answer and answer.query:
        hits = [
            Hit(each.title, _path(each.title), text_in(each.snippet))
            for each in answer.query.search
        ]
        return Parsed(hits, says_no_results=not hits)
    if answer and answer.error:
        return Parsed(failure="Its API reported an error. Try other words, or try again later.")
    return Parsed()


def _path(title: str) -> str:
    return "/wiki/" + quote(title.replace(" ", "_"), safe="/:(),")


def filtering(question: SearchQuery) -> EngineFilters:
    language = question.language or "en"
    host = f"{_EDITIONS.get(language, language)}.wikipedia.org"
    return EngineFilters(unmet=("since", "region"), host=host)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    index="Wikipedia",
    is_one_site=True,
    routes=("http", "tab"),
    domain="wikipedia.org",
    url="https://en.wikipedia.org/w/api.php?action=query&list=search&format=json&srprop=snippet",
    query_parameter="srsearch",
    # Wikimedia refuses programs that pass for a browser, or do not name themselves.
    headers={"User-Agent": f"camoufoxd/{VERSION} (a search tool run by its user)"},
    seconds_between_queries=1,
    max_query_chars=300,
)
