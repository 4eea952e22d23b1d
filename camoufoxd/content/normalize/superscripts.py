"""Writes `^` and `_` before superscripts and subscripts, so that 10<sup>6</sup> is not 106."""

import re

from lxml import etree

from camoufoxd.content.html.dom import Element, text_before, text_of
from camoufoxd.content.html.editing import append_text, xml_safe
from camoufoxd.content.html.tags import BLOCKS

# Marks such as "[3]" and "†". "(n+1)" after a letter would be a product.
_STANDS_APART = re.compile(r"\[.*|\(\d+\)|[*†‡®™©°$£€¥.,]\D*")
_CENTS = re.compile(r"[.,]\d\d\D*")
_CURRENCY = re.compile(r"[$£€¥₹]")
_SUFFIXES = frozenset({"st", "nd", "rd", "th", "TM"})

_shifted_by_style = etree.XPath("descendant::*/@data-cfx-script/..")
_number_links = etree.XPath(
    "descendant::a/@href[starts-with(., '#')]/parent::*"
    "[number() > 0 and not(* or @data-cfx-script or ancestor::pre)]"
)


def mark_scripts(root: Element) -> None:
    # A link within the page is written with no brackets, so a note's number would join a number.
    for link in _number_links(root):
        if text_before(link)[-1:].isdecimal() and not _is_beside_link(link):
            link.set("data-cfx-script", "sup")
    for element in _shifted_by_style(root):
        if element.tag not in BLOCKS and element.find(".//sup") is None:
            _mark(element, element.get("data-cfx-script"))
    # Innermost first, so that an outer one sees that it needs brackets.
    for element in reversed(list(root.iter("sup", "sub"))):
        if element.get("data-cfx-script") is None:
            _mark(element, str(element.tag))


def _is_beside_link(link: Element) -> bool:
    before = link.getprevious()
    return before is not None and before.tag == "a" and not before.tail


def _block_of(element: Element) -> Element:
    return next(element.iterancestors(*BLOCKS), element)


def _mark(element: Element, kind: str) -> None:
    text = text_of(element).strip()
    if not text or _STANDS_APART.fullmatch(text) or (kind == "sup" and text in _SUFFIXES):
        return
    if _CENTS.fullmatch(text) and _CURRENCY.search(text_of(_block_of(element))):
        return
    is_word = text.lstrip("-−+").isalnum()
    sign = "^" if kind == "sup" else "_"
    if is_word and not _following_text(element)[:1].isalnum():
        element.text = sign + xml_safe(element.text or "").lstrip()
    else:
        element.text = f"{sign}({xml_safe(element.text or '')}"
        append_text(element, ")")


def _following_text(element: Element) -> str:
    """The text that comes next on the line, unless it is another script."""
    for each in (element, *element.iterancestors()):
        if each.tag in BLOCKS:
            break
        if each.tail:
            return each.tail
        if (after := each.getnext()) is not None:
            return "" if after.tag in BLOCKS or after.tag in ("sup", "sub") else text_of(after)
    return ""
