"""DuckDuckGo, in its three forms: the scripted site, the static one, and "lite"."""

import re

from lxml.html import HtmlElement

from camoufox_client.wire import Hit
from camoufoxd.search.engine import BANG, Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, find_all, has, hit_from, parse_html, text_of
from camoufoxd.search.query import SearchQuery

_ADS = "[data-layout=ad], [data-testid=ad], #ads, .result--ad, .result-sponsored"
_RESULT = "article[data-testid=result], [data-layout=organic] article, .result"
_TITLE = ("a[data-testid=result-title-a]", "a.result__a", "article h2 a[href]")
_LITE_TITLE = "td a.result-link"
_NO_RESULTS = ".result--no-result, .no-results, .no-results__message, [data-testid=no-results]"
_WALL = '[class*="anomaly-modal"], form#challenge-form'
_NO_RESULTS_TEXT = re.compile(r"No (?:more )?results(?: found|\.)")
# The choices in its menu, as country-language. The first to match is the default.
_REGIONS = tuple(
    """us-en de-de es-es fr-fr it-it nl-nl br-pt cn-zh ar-es at-de au-en be-nl be-fr bg-bg ca-en
    ca-fr ch-de ch-fr cl-es co-es cz-cs dk-da ee-et es-ca fi-fi gb-en gr-el hk-zh hr-hr hu-hu
    id-en ie-en il-en in-en is-is jp-ja kr-ko lt-lt lv-lv mx-es my-en no-no no-nb nz-en pe-es
    ph-en pk-en pl-pl pt-pt ro-ro ru-ru sa-ar se-sv sg-en si-sl sk-sk th-en tr-tr tw-zh ua-uk
    us-es vn-en za-en""".split()
)
_OWN_SPELLING = {
    "gb-en": "uk-en",
    "hk-zh": "hk-tzh",
    "jp-ja": "jp-jp",
    "kr-ko": "kr-kr",
    "no-nb": "no-no",
    "sa-ar": "xa-ar",
    "si-sl": "sl-sl",
    "tw-zh": "tw-tzh",
}


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_ADS)
    hits = [
        Hit(text_of(link), link.get("href", ""), _snippet(result))
        for result in find_all(page, _RESULT)
        if (link := find(result, *_TITLE)) is not None and not has(result, _NO_RESULTS)
    ] or [hit_from(link, _lite_snippet(link)) for link in find_all(page, _LITE_TITLE)]
    # The scripted site's message has no marker of its own.
    has_message = not hits and _NO_RESULTS_TEXT.search(text_of(find(page, "body"))) is not None
    return Parsed(hits, has(page, _WALL), has_message or has(page, _NO_RESULTS))


def _snippet(result: HtmlElement) -> str:
    snippet = find(result, "[data-result=snippet]", ".result__snippet")
    # Only CSS separates the date from the text after it, so make that a block.
    for text in find_all(result, "[data-result=snippet] span > span + span"):
        text.tag = "div"
    return text_of(snippet)


def _lite_snippet(link: HtmlElement) -> HtmlElement | None:
    row = next(link.iterancestors("tr"), link).getnext()
    return None if row is None else find(row, ".result-snippet")


def filtering(question: SearchQuery) -> EngineFilters:
    """DuckDuckGo has no filter for language, only regions that each favour one."""
    country = question.region or question.variety
    in_country = [each for each in _REGIONS if each[:2] == country]
    in_language = [each for each in _REGIONS if each[3:] == question.language]
    both = [each for each in in_country if each in in_language]
    chosen = next(iter(both or (question.region and in_country) or in_language), None)
    unmet = () if both else ("language",) if in_country else ("language", "region")
    region = chosen and _OWN_SPELLING.get(chosen, chosen)
    return EngineFilters({"kl": region, "df": question.since and question.since[0]}, unmet)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    # A backslash goes straight to the first result.
    command=re.compile(rf"{BANG}|\\\S*"),
    index="Bing",
    routes=("ddgs", "tab"),
    domain="duckduckgo.com",
    url="https://duckduckgo.com/",
    static_url="https://html.duckduckgo.com/html/",
    ready=f"[data-layout=organic] h2, #links .result__a, {_LITE_TITLE}, {_NO_RESULTS}, {_WALL}",
    max_query_chars=499,
    wall_statuses=(202, 403, 418, 429),
    wall_address=re.compile(r"[^/]+/static-pages/418\.html"),
    # Ads go through y.js, also from inside a wrapper.
    own_link=re.compile(r"(?:\w+\.)?duckduckgo\.com/(?:y\.js|l/?|html/?|lite/?)"),
    clear_wrapper=re.compile(r"(?:\w+\.)?duckduckgo\.com/l/?"),
    target_parameters=("uddg",),
)
