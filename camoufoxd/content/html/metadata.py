"""Finds a page's publication date and author in its meta tags, JSON-LD and microdata."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from camoufoxd.content.dates import iso_date
from camoufoxd.content.html import json_ld
from camoufoxd.content.html.dom import Element, squeeze, text_of

# Names of meta tags, best first. Dates of modification are left out on purpose.
_DATE_NAMES = tuple(
    """article:published_time og:article:published_time og:published_time datepublished
    citation_publication_date citation_date dcterms.issued dc.date.issued parsely-pub-date
    sailthru.date pubdate publishdate publish-date publish_date published_time dcterms.created
    dcterms.date dc.date date""".split()
)
_AUTHOR_NAMES = tuple(
    """citation_author author article:author dcterms.creator dc.creator parsely-author
    sailthru.author""".split()
)
# These describe something on the page, or the whole site.
_NOT_THE_PAGE = frozenset({"Comment", "Answer", "WebSite", "ImageObject", "Organization", "Person"})
_MAX_NAME_CHARS = 100

_marked = etree.XPath(
    "descendant::*/@itemprop[contains(., 'datePublished') or contains(., 'author')]/.."
)


def published_and_author(root: Element) -> tuple[str | None, str | None]:
    metas: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        name = (
            meta.get("property")
            or meta.get("name")
            or (_describes_page(meta) and meta.get("itemprop"))
        )
        if name and not _is_framed(meta):
            metas.setdefault(name.strip().lower(), []).append(meta.get("content", ""))
    nodes = json_ld.with_main_entities(json_ld.read(root)[0])
    marked = [e for e in _marked(root) if _describes_page(e) and not _is_framed(e)]
    works = _main_works(nodes)

    def dates() -> Iterator[object]:
        yield from (work.get("datePublished") for work in works)
        yield from (date for name in _DATE_NAMES for date in _if_unanimous(metas.get(name, [])))
        yield from _if_unanimous(
            [_value(e) for e in marked if "datePublished" in e.get("itemprop")]
        )
        yield from _if_unanimous(_times(root))

    def authors() -> Iterator[list[str]]:
        by_id = {str(node["@id"]): node for node in nodes if "@id" in node}
        yield from (_people(work.get("author"), by_id) for work in works)
        yield from (metas.get(name, []) for name in _AUTHOR_NAMES)
        yield _if_unanimous([_name(e) for e in marked if "author" in e.get("itemprop").split()])
        yield _if_unanimous(
            [text_of(link) for link in root.iter("a") if link.get("rel") == "author"]
        )

    published = next(filter(None, (iso_date(d) for d in dates() if isinstance(d, str))), None)
    return published, next(filter(None, map(_joined, authors())), None)


def _main_works(nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The JSON-LD nodes that describe the page's content, followed by those for the page itself.

    Articles of more than two dates are a list's items, so none of them describes the page.
    """
    dated = [n for n in nodes if ("datePublished" in n or "author" in n)]
    dated = [n for n in dated if str(n.get("@type")) not in _NOT_THE_PAGE]
    pages = [n for n in dated if str(n.get("@type")).endswith("Page")]
    works = [n for n in dated if not str(n.get("@type")).endswith("Page")]
    days = {str(work["datePublished"])[:10] for work in works if "datePublished" in work}
    is_beside_product = any(n.get("@type") == "Product" for n in nodes)
    works = [n for n in works if not (is_beside_product and n.get("@type") == "Review")]
    return (works if len(days) <= 2 else []) + pages


def _people(given: object, by_id: dict[str, dict[str, Any]]) -> list[str]:
    names = [
        each.get("name") or by_id.get(str(each.get("@id")), {}).get("name")
        if isinstance(each, dict)
        else each
        for each in json_ld.listed(given)
    ]
    return [name for name in names if isinstance(name, str) and not name.isdecimal()]


def _describes_page(element: Element) -> bool:
    """False for microdata inside a comment, a review or an answer."""
    scopes = [e for e in element.iterancestors() if e.get("itemscope") is not None]
    kinds = " ".join(scope.get("itemtype", "") for scope in scopes)
    return not any(kind in kinds for kind in ("/Comment", "/Review", "/Answer"))


def _is_framed(element: Element) -> bool:
    return any(e.get("data-cfx-frame") is not None for e in element.iterancestors("div"))


def _value(element: Element) -> str:
    return element.get("content") or element.get("datetime") or text_of(element)


def _name(author: Element) -> str:
    inner = author.find(".//*[@itemprop='name']")
    return _value(author if inner is None else inner)


def _times(root: Element) -> list[str]:
    times = [time for time in root.iter("time") if not _is_framed(time)]
    named = [t for t in times if t.get("pubdate") is not None or "publish" in t.get("class", "")]
    if not named and len(articles := list(root.iter("article"))) == 1:
        heads = articles[0].iter("header")
        named = [t for h in heads for t in h.iter("time") if "updat" not in t.get("class", "")]
    return list(map(_value, named))


def _if_unanimous(values: list[str]) -> list[str]:
    """The value, if all agree. Values that differ belong to a list's items, not to the page."""
    distinct = {squeeze(value) for value in values} - {""}
    return list(distinct) if len(distinct) == 1 else []


def _joined(names: list[str]) -> str:
    kept = dict.fromkeys(
        name
        for name in (squeeze(each.encode(errors="ignore").decode()) for each in names)
        if 0 < len(name) <= _MAX_NAME_CHARS and not name.startswith(("http:", "https:", "/"))
    )
    return ("; " if any("," in name for name in kept) else ", ").join(kept)
