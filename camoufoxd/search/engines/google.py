"""Google. Its class names are generated, so this reads ids, tags, roles and data attributes."""

import re
from collections import Counter

from lxml.html import HtmlElement

from camoufox_client.wire import Hit
from camoufoxd.search.engine import Engine, EngineFilters, Parsed
from camoufoxd.search.markup import find, find_all, has, parse_html, shown_host, text_of
from camoufoxd.search.query import SearchQuery

_NOT_ORGANIC = ", ".join(
    (
        "#tads, #tadsb, #bottomads, [data-text-ad], [data-pla]",  # ads
        "[data-initq], [data-q], .related-question-pair, g-accordion-expander",  # People also ask
        "#rhs, g-scrolling-carousel, g-section-with-header",  # panels, news and videos
        "#m-x-content, [data-subtree=aimc]",  # generated overviews
        "#rso table",  # sitelinks
    )
)
# The first that matches is the layout: on today's pages the others are sitelinks and videos.
_TITLES = ("a[href] h3", "#search h3 > a[href]", "#rso a[href] [role=heading]")
_NOT_SNIPPET = "a, h2, [role=button], [role=list], [role=menu]"
_WALL = 'form#captcha-form, form[action^="https://consent.google."]'
_LANGUAGES = {"he": "iw", "nb": "no", "nn": "no", "fil": "tl"}
_DOMAIN = r"google\.(?:com?\.)?[a-z]{2,3}"
_HOST = rf"(?:www\.)?{_DOMAIN}"


def parse(body: str) -> Parsed:
    page = parse_html(body, without=_NOT_ORGANIC)
    titles = next((found for layout in _TITLES if (found := find_all(page, layout))), [])
    titles_under = Counter(ancestor for title in titles for ancestor in title.iterancestors())
    hits = []
    for title in titles:
        link = title if title.tag == "a" else next(title.iterancestors("a"))
        snippet = _snippet(link, titles_under)
        hits.append(Hit(text_of(title), link.get("href", ""), snippet, _site(link)))
    return Parsed(hits, has(page, _WALL), _says_no_results(page))


def _snippet(link: HtmlElement, titles_under: Counter[HtmlElement]) -> str:
    """The first text that follows the title and its address, inside the same result."""
    for part in (link, *link.iterancestors()):
        parent = part.getparent()
        if parent is None or titles_under[parent] > 1 or parent.get("id") in ("rso", "search"):
            break
        blocks = [block for block in part.itersiblings() if not has(block, "cite")]
        # Where the fields of a result are numbered, the description is the first.
        blocks.sort(key=lambda block: "1" not in block.get("data-sncf", "").split(","))
        for block in blocks:
            if text := text_of(block, without=_NOT_SNIPPET).strip(" ·"):
                return text
        if "data-snc" in parent.attrib:
            break
    return ""


def _site(link: HtmlElement) -> str | None:
    """The host, or for forums and videos, where <cite> counts comments, the site's name."""
    beside_title = text_of(link, without="h3, [role=heading], cite")
    return (
        shown_host(text_of(find(link, "cite"))) or shown_host(beside_title) or beside_title or None
    )


def _says_no_results(page: HtmlElement) -> bool:
    # In any language: the place for results is empty, and a message stands above or below it.
    results = find(page, "#search")
    is_empty = results is not None and not text_of(results, without="h1") and not has(page, "cite")
    if is_empty and any(text_of(message) for message in find_all(page, "#topstuff, #botstuff")):
        return True
    return "did not match any documents" in text_of(find(page, "body"))


def filtering(question: SearchQuery) -> EngineFilters:
    since = question.since
    language = question.language
    region = question.region
    if language == "zh":
        language = "zh-TW" if (question.variety or region) in ("tw", "hk", "mo") else "zh-CN"
    language = language and _LANGUAGES.get(language, language)
    return EngineFilters(
        {
            "tbs": since and f"qdr:{since[0]}",
            "hl": language,
            "lr": language and f"lang_{language}",
            "gl": region,
            "cr": region and f"country{region.upper()}",
        }
    )


ENGINE = Engine(
    parse=parse,
    filtering=filtering,
    index="Google",
    routes=("tab",),
    domain="google.*",
    url="https://www.google.com/search",
    # These follow the results, which arrive in pieces.
    ready=f"#botstuff, #main > footer, {_WALL}",
    wall_address=re.compile(rf"consent\.{_DOMAIN}/.*|(?:\w+\.)?{_DOMAIN}/sorry(?:/.*)?"),
    own_link=re.compile(
        rf"{_HOST}/(?:search|aclk|imgres|preferences|setprefs|advanced_search|webhp|pagead/.*)"
        r"|(?:www\.googleadservices\.com|webcache\.googleusercontent\.com|[^/]+\.doubleclick\.net)/.*"
    ),
    opaque_wrapper=re.compile(rf"{_HOST}/(?:goto|url)"),
    clear_wrapper=re.compile(rf"{_HOST}/(?:goto|url|interstitial)"),
    target_parameters=("url", "q"),
)
