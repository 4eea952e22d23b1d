"""DuckDuckGo, in its three forms: the scripted site, the static one, and "lite"."""

import re

from lxml.html import HtmlElement

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine, Parsed
from camoufoxd.search.markup import find, find_all, has, hit_from, parse_html, text_of

_ADS = "[data-layout=ad], [data-testid=ad], #ads, .result--ad, .result-sponsored"
_RESULT = "article[data-testid=result], [data-layout=organic] article, .result"
_TITLE = ("a[data-testid=result-title-a]", "a.result__a", "article h2 a[href]")
_LITE_TITLE = "td a.result-link"
_NO_RESULTS = ".result--no-result, .no-results, .no-results__message, [data-testid=no-results]"
_WALL = '[class*="anomaly-modal"], form#challenge-form'
_NO_RESULTS_TEXT = re.compile(r"No (?:more )?results(?: found|\.)")


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_ADS)
    hits = [
        Hit(text_of(link), link.get("href", ""), _snippet(result))
        for result in find_all(page, _RESULT)
        if (link := find(result, *_TITLE)) is not None and not has(result, _NO_RESULTS)
    ] or [hit_from(link, _lite_snippet(link)) for link in find_all(page, _LITE_TITLE)]
    # The scripted site's message has no marker of its own.
    says_so = not hits and _NO_RESULTS_TEXT.search(text_of(find(page, "body"))) is not None
    return Parsed(hits, has(page, _WALL), says_so or has(page, _NO_RESULTS))


def _snippet(result: HtmlElement) -> str:
    snippet = find(result, "[data-result=snippet]", ".result__snippet")
    # Only a style sheet parts the date from the text that follows it.
    for text in find_all(result, "[data-result=snippet] span > span + span"):
        text.tag = "div"
    return text_of(snippet)


def _lite_snippet(link: HtmlElement) -> HtmlElement | None:
    row = next(link.iterancestors("tr"), link).getnext()
    return None if row is None else find(row, ".result-snippet")


ENGINE = Engine(
    parse=parse,
    domain="duckduckgo.com",
    url="https://duckduckgo.com/?q=",
    static_url="https://html.duckduckgo.com/html/?q=",
    ready=f"[data-layout=organic] h2, #links .result__a, {_LITE_TITLE}, {_NO_RESULTS}, {_WALL}",
    max_query_chars=499,
    wall_address=re.compile(r"[^/]+/static-pages/418\.html"),
    # Ads go through y.js, also from inside a wrapper.
    own_link=re.compile(r"(?:\w+\.)?duckduckgo\.com/(?:y\.js|l/?|html/?|lite/?)"),
    clear_wrapper=re.compile(r"(?:\w+\.)?duckduckgo\.com/l/?"),
    target_parameters=("uddg",),
)
