"""Decodes HTML and parses it with lxml, working around the cases in which libxml2 loses text."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

Element = etree._Element

# `parse` returns no tree deeper than the sum of these two, so code that walks one may recurse.
_OUTER_LEVELS = 100
_INNER_LEVELS = 50
_too_deep = etree.XPath(f"boolean({'/*' * (_OUTER_LEVELS + _INNER_LEVELS + 1)})")

# libxml2 ignores all that follows these; browsers carry on.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# libxml2 ends a heading or <pre> at such a child, unless something stands between them.
_CUT_SHORT = re.compile(
    r"<(?:h[1-6]|pre)\b[^<>]*>(?=\s*<(?:p|table|ul)[\s>])"
    r"|<h[1-6]\b[^<>]*>(?=(?:[^<]++|<(?!/?h[1-6]|p[\s>]))*+<p(?:[^<]++|<(?!/?h[1-6]))*+</h)",
    re.IGNORECASE,
)
# Journals write MathML with a prefix, as in <mml:mfrac>.
_MATHS_PREFIX = re.compile(r"<(\w+:)math\b")
_RAW_TEXT = frozenset({"script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext"})


def decode_html(body: bytes, content_type: str) -> str:
    """Decode as a browser does: by BOM, header, meta tag, and failing those by the bytes."""
    return html_to_unicode(content_type, body)[1]


def parse(html: str) -> Element:
    """The `<html>` element, without comments, and at most 150 levels deep."""
    if ":math" in html and (found := _MATHS_PREFIX.search(html)):
        html = html.replace(f"<{found[1]}", "<").replace(f"</{found[1]}", "</")
    source = _CUT_SHORT.sub(r"\g<0><span>", _EARLY_END.sub("", html)).encode(errors="ignore")
    root = _build(source)
    if _too_deep(root):
        # libxml2 stops building at 2,048 levels, but goes on reporting tags to a target.
        target: Any = _Flattener()  # The stubs demand methods that lxml leaves optional.
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
        root = _build(etree.fromstring(source, parser).encode())
    return root


def _build(source: bytes) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root: Element | None = etree.fromstring(source, parser)
    return etree.Element("html") if root is None else root


class _Flattener:
    """A parser target that rewrites HTML, closing the middle levels of very deep nesting early.

    Cutting the innermost levels, as browsers do, would break the tables, code and
    sentences that stand there.
    """

    def __init__(self) -> None:
        self._out: list[str] = []
        # For each open element: its tag, the place of its start tag, the levels inside it.
        self._open: list[tuple[str, int, int]] = []

    def start(self, tag: str, attrib: Mapping[str, str]) -> None:
        self._open.append((tag, len(self._out), 0))
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in attrib.items())
        self._out.append(f"<{tag}{attributes}>")

    def end(self, tag: str) -> None:
        _, place, inside = self._open.pop()
        if len(self._open) >= _OUTER_LEVELS and inside >= _INNER_LEVELS:
            self._out[place] += f"</{tag}>"
            self._out.append(f"<{tag}></{tag}>")
        else:
            self._out.append(f"</{tag}>")
        if self._open:
            parent, place, deepest = self._open[-1]
            self._open[-1] = (parent, place, max(deepest, inside + 1))

    def data(self, text: str) -> None:
        raw = self._open and self._open[-1][0] in _RAW_TEXT
        self._out.append(text if raw else escape(text, quote=False))

    def close(self) -> str:
        return "".join(self._out)


def text_of(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_before(element: Element) -> str:
    """The last piece of text before the element within its parent."""
    for sibling in element.itersiblings(preceding=True):
        if text := sibling.tail or text_of(sibling):
            return text
    parent = element.getparent()
    return "" if parent is None else parent.text or ""


def squeeze(text: str) -> str:
    return " ".join(text.split())


def integer(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default


def title_of(root: Element) -> str:
    # Icons have titles too, and an inlined frame's comes after the page's own.
    titles = (
        title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None
    )
    return squeeze(next(map(text_of, titles), ""))
