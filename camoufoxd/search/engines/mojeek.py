"""Mojeek: a plain list of results, with direct links."""

import re
from datetime import date, timedelta

from camoufoxd.search.engine import Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, find_all, has, hit_from, parse_html, text_of
from camoufoxd.search.query import DAYS, SearchQuery

_ADS = ".results-ads, .ad, .ads"
_RESULT = ".results-standard > li"
_WALL = 'altcha-widget, form[action*="captcha"]'


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_ADS)
    hits = [
        hit_from(link, find(result, "p.s"))
        for result in find_all(page, _RESULT)
        if (link := find(result, "h2 a[href]", "a.title", "a.ob")) is not None
    ]
    says_no_results = not hits and "No pages found" in text_of(find(page, "body"))
    # Some gateways do not report the status. A results page's title always names Mojeek.
    walled = has(page, _WALL) or text_of(find(page, "title")) in ("Captcha", "403 - Forbidden")
    return Parsed(hits, walled, says_no_results)


def filtering(question: SearchQuery) -> EngineFilters:
    since = question.since and f"{date.today() - timedelta(DAYS[question.since]):%Y%m%d}"
    # As URL parameters, `lb` and `arc` get the query refused.
    cookies = {"language": f"lb={question.language}", "region": f"arc={question.region}"}
    wanted = {name: cookie for name, cookie in cookies.items() if name in question.filters}
    return EngineFilters({"since": since}, cookies=wanted)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    index="Mojeek",
    routes=("http", "tab"),
    domain="mojeek.com",
    url="https://www.mojeek.com/search",
    ready=f".results-standard, .serp-results .results, {_WALL}",
    seconds_between_queries=4,  # It is reported to allow about 15 a minute.
    own_link=re.compile(r"(?:www\.)?mojeek\.com/search"),
)
