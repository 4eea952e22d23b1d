"""Brave Search. Each block says what it is in `data-type`; "web" is an organic result."""

import re

from camoufox_client.wire import Hit
from camoufoxd.search.engine import BANG, Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, find_all, has, parse_html, shown_host, text_of
from camoufoxd.search.query import SearchQuery

_ADS_AND_SITELINKS = "[data-type=ad], #search-ad, .result-cluster, .deep-links"
_RESULT = "[data-type=web]"
# Pages from before `data-type` numbered their results, and set the other blocks apart.
_UNTYPED_RESULT = "#results > .snippet[data-pos]:not([data-type]):not(.standalone)"
_TITLE = (".title", ".snippet-title", "a [title]", "h2, h3")
_SNIPPET = (
    ".generic-snippet .content",
    ".snippet-description",
    ".generic-snippet, .description",
    ".content",
    "p",
)
_NO_RESULTS = "#bad-results-info-banner"
_WALL = 'a[href*="pow-captcha"]:not([href*="q="]), [id^="pow-captcha"]'


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_ADS_AND_SITELINKS)
    hits = [
        Hit(
            text_of(find(result, *_TITLE)),
            link.get("href", ""),
            text_of(find(result, *_SNIPPET)),
            shown_host(text_of(find(result, "cite"))),
        )
        for result in find_all(page, _RESULT) or find_all(page, _UNTYPED_RESULT)
        if (link := find(result, "a[href]")) is not None
    ]
    return Parsed(hits, has(page, _WALL), has(page, _NO_RESULTS))


def filtering(question: SearchQuery) -> EngineFilters:
    # It takes the region from a cookie, and a language only for its menus.
    return EngineFilters({"tf": question.since and f"p{question.since[0]}"}, ("language", "region"))


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    command=re.compile(BANG),
    index="Brave",
    routes=("http", "tab"),
    domain="brave.com",
    url="https://search.brave.com/search",
    ready=f"{_RESULT}, {_NO_RESULTS}, {_WALL}",
    own_link=re.compile(r"search\.brave\.com/(?:search|images|news|videos|ask|a/.*)"),
    opaque_wrapper=re.compile(r"search\.brave\.com/go/.+"),
)
