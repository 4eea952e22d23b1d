"""Startpage, which shows Google's results under its own address."""

import re

from camoufoxd.search.engine import BANG, Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, find_all, hit_from, parse_html, text_of
from camoufoxd.search.query import SearchQuery

_ADS = "#gcsa-top, #gcsa-bottom, #sponsored"
_RESULT = ".w-gl .result"
# Anubis, a page whose script does some work and then goes on to the results. A tab waits for that.
_CHALLENGE = re.compile(r'id="anubis_challenge"|/\.within\.website/')


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_ADS)
    hits = [
        hit_from(link, find(result, "p.description"))
        for result in find_all(page, _RESULT)
        if (link := find(result, "a.result-title", "a.result-link")) is not None
    ]
    says_no_results = not hits and "no results for this search" in text_of(find(page, "body"))
    return Parsed(hits, _CHALLENGE.search(body) is not None, says_no_results)


def filtering(question: SearchQuery) -> EngineFilters:
    # It takes these two from its preferences cookie, under names of its own.
    unmet = ("language", "region")
    return EngineFilters({"with_date": question.since and question.since[0]}, unmet)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    command=re.compile(BANG),
    index="Google",
    routes=("ddgs", "tab"),
    domain="startpage.com",
    # Without `qsr`, ddgs would ask for results from the United States.
    url="https://www.startpage.com/sp/search?qsr=all",
    query_parameter="query",
    ready=f"{_RESULT}, .noresults, form[action*=captcha]",
    wall_address=re.compile(r"[^/]+/sp/captcha.*"),
    # Its ads are Google's, and may stand among the results.
    own_link=re.compile(
        r"(?:[\w-]+\.)?startpage\.com/(?:sp|do|av)/.*"
        r"|www\.google\.com/aclk|(?:www\.googleadservices\.com|syndicatedsearch\.goog)/.*"
    ),
)
