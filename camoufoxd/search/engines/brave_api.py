"""Brave's Search API, for those who have a key."""

import msgspec

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine, EngineFilters, Parsed
from camoufoxd.search.markup import one_line, parse_json, text_in
from camoufoxd.search.query import SearchQuery

# It refuses the whole query for a value that is not one of these.
_COUNTRIES = """ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl
    pt ru sa se tr tw us za""".split()
_LANGUAGES = """ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms
    nb nl pa pl ro ru sk sl sr sv ta te th tr uk vi""".split()
_OWN_SPELLING = {"ja": "jp", "no": "nb", "pt": "pt-pt", "zh": "zh-hans"}
_VARIETIES = {("pt", "br"): "pt-br", ("zh", "tw"): "zh-hant", ("zh", "hk"): "zh-hant"}


class _Result(msgspec.Struct):
    url: str
    title: str = ""
    description: str | None = None


class _Results(msgspec.Struct):
    results: list[_Result]


class _Error(msgspec.Struct):
    code: str = ""


class _Answer(msgspec.Struct):
    type: str
    # Absent when there are no results.
    web: _Results | None = None
    error: _Error | None = None


def parse(body: str) -> Parsed:
    answer = parse_json(body, _Answer)
    if answer is None:
        return Parsed()
    hits = [
        Hit(one_line(each.title), each.url, text_in(each.description or ""))
        for each in (answer.web.results if answer.web else ())
    ]
    rejects_key = answer.error is not None and answer.error.code == "SUBSCRIPTION_TOKEN_INVALID"
    return Parsed(hits, says_no_results=answer.type == "search", rejects_key=rejects_key)


def filtering(question: SearchQuery) -> EngineFilters:
    asked = question.language or ""
    language = (
        _VARIETIES.get((asked, question.variety or question.region or ""))
        or _OWN_SPELLING.get(asked)
        or (asked if asked in _LANGUAGES else None)
    )
    country = question.region.upper() if question.region in _COUNTRIES else None
    unmet = [name for name, sent in (("language", language), ("region", country)) if not sent]
    freshness = question.since and f"p{question.since[0]}"
    parameters = {"freshness": freshness, "search_lang": language, "country": country}
    return EngineFilters(parameters, tuple(unmet))


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    index="Brave",
    routes=("http",),
    domain="brave.com",
    url="https://api.search.brave.com/res/v1/web/search?count=10&result_filter=web",
    headers={"Accept": "application/json"},
    key_header="X-Subscription-Token",
    seconds_between_queries=1.1,  # The smallest plan allows one a second.
    max_query_chars=400,
    wall_statuses=(402, 429),
    wall_advice="The key's rate or monthly quota is used up: see api-dashboard.search.brave.com.",
    http_error_advice="Check that the key is for the Search plan, and the query has at most 50 "
    "words.",
)
