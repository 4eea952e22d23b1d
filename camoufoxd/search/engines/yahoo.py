"""Yahoo, which shows Bing's results. The selectors are those that ddgs keeps up to date."""

import re
from urllib.parse import unquote

from camoufox_client.wire import Hit
from camoufoxd.search.engine import BANG, DDGS_HAS_CHANGED, Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, parse_html, text_of
from camoufoxd.search.query import SearchQuery

_ADS = ".searchCenterTopAds, .searchCenterBottomAds"
_WRAPPER = re.compile(r"(?:https?:)?//r\.search\.yahoo\.com/.*?/RU=([^/]+)")
_PERIODS = {"day": "d", "week": "w", "month": "m"}


def parse(body: str) -> Parsed:
    # Not its parser, which unescapes each URL twice and takes the <T> of Vec<T> for a tag.
    try:
        from ddgs.engines.yahoo import Yahoo

        items = Yahoo.items_xpath
        title, href, snippet = (Yahoo.elements_xpath[name] for name in ("title", "href", "body"))
    except (ImportError, AttributeError, KeyError):
        return Parsed(failure=DDGS_HAS_CHANGED)
    page = parse_html(body, without=_ADS)
    hits = [
        Hit(_one_line(result.xpath(title)), _target(links[0]), _one_line(result.xpath(snippet)))
        for result in page.xpath(items)
        if (links := result.xpath(href))
    ]
    says_no_results = not hits and "We did not find results" in text_of(find(page, "body"))
    return Parsed(hits, says_no_results=says_no_results)


def _one_line(parts: list[str]) -> str:
    return " ".join("".join(parts).split())


def _target(link: str) -> str:
    wrapper = _WRAPPER.match(link)
    return unquote(wrapper[1]) if wrapper else str(link)


def filtering(question: SearchQuery) -> EngineFilters:
    period = _PERIODS.get(question.since or "")
    unmet = ("language", "region") if period else ("since", "language", "region")
    return EngineFilters({"btf": period}, unmet)


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    command=re.compile(BANG),
    index="Bing",
    routes=("ddgs",),
    domain="yahoo.com",
    url="https://search.yahoo.com/search",
    query_parameter="p",
    wall_statuses=(403, 429, 999),
    wall_address=re.compile(r"(?:consent|guce)\.yahoo\.com/.*"),
    own_link=re.compile(r"(?:[\w-]+\.)*search\.yahoo\.com/.*|(?:www\.)?bing\.com/aclick"),
)
