"""The few things that every parser does with HTML or JSON."""

import re
from functools import cache
from typing import TypeVar

import msgspec
from lxml import etree, html
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement

from camoufox_client.wire import Hit

T = TypeVar("T")

_PARSER = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
_BLOCKS = frozenset(("br", "div", "p", "li", "td", "tr", "h1", "h2", "h3", "h4", "section"))
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_SHOWN_HOST = re.compile(r"(?:https?://\s?)?((?:[\w-]+\.)+[^\W\d_][\w-]+)(?:$|[\s/:›])")


def parse_html(body: str, *, without: str = "") -> HtmlElement:
    """The page, less what is never displayed and whatever the selector `without` matches."""
    # The prefix gives an empty body a root too.
    page = html.document_fromstring(b"<html>" + body.encode(errors="replace"), parser=_PARSER)
    for element in find_all(page, without) if without else ():
        element.tag = "template"  # `drop_tree` raises if a control character follows.
    etree.strip_elements(page, "script", "style", "noscript", "template", "svg", with_tail=False)
    return page


def parse_json(body: str, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(body.encode(errors="replace"), type=shape)
    except (msgspec.DecodeError, RecursionError):
        return None


def find_all(root: HtmlElement, selector: str) -> list[HtmlElement]:
    return _compile(selector)(root)


def find(root: HtmlElement, *selectors: str) -> HtmlElement | None:
    """The first match of the first selector that has one."""
    return next((found[0] for each in selectors if (found := find_all(root, each))), None)


def has(root: HtmlElement, selector: str) -> bool:
    return bool(find_all(root, selector))


def text_of(root: HtmlElement | None, *, without: str = "") -> str:
    """The visible text on one line, less that of whatever the selector `without` matches."""
    if root is None:
        return ""
    unwanted = set(find_all(root, without)) if without else set()
    parts = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            parts.append(" ")
        if event == "end":
            parts.append("" if element is root else element.tail or "")
        elif element in unwanted or _is_hidden(element):
            walk.skip_subtree()
        else:
            parts.append(element.text or "")
    return one_line("".join(parts))


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def text_in(fragment: str) -> str:
    """The text of a snippet that an API gives as HTML."""
    return text_of(parse_html(fragment))


def hit_from(link: HtmlElement, snippet: HtmlElement | None) -> Hit:
    """A result whose link is its title."""
    return Hit(text_of(link), link.get("href", ""), text_of(snippet))


def shown_host(breadcrumb: str) -> str | None:
    """The host in a displayed address, such as "https://example.org › docs"."""
    found = _SHOWN_HOST.match(breadcrumb)
    return found[1].lower() if found else None


def _is_hidden(element: HtmlElement) -> bool:
    return "hidden" in element.attrib or bool(_HIDING_STYLE.search(element.get("style", "")))


@cache
def _compile(selector: str) -> CSSSelector:
    return CSSSelector(selector, translator="html")
