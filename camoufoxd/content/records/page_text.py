"""The text that a page shows, with the element that each part of it is in."""

import re
from bisect import bisect_right

from camoufoxd.content.html.dom import Element, integer, squeeze
from camoufoxd.content.html.tags import BLOCKS, STRUCK, UNSHOWN
from camoufoxd.content.markdown.hints import shown_as_block

_SKIPPED = UNSHOWN | {"head", "select", "textarea", "svg"}
_MENU_ROLES = ("navigation", "menu", "menubar", "tablist", "banner", "contentinfo")
_PARTS = ("article", "section", "main", "li")
_CENTS_NAME = re.compile(r"cents|fraction|decimal|price", re.IGNORECASE)


class PageText:
    """Of a normalised tree. Each block is a line, and struck-out text stands between `~~`."""

    def __init__(self, root: Element) -> None:
        self.spans: dict[Element, tuple[int, int]] = {}
        self._parts = ["\n"]
        self._size = 1
        self._starts = [0]
        self._owners = [root]
        self._visit(root, is_in_struck=False)
        self.text = "".join(self._parts)

    def of(self, element: Element) -> str:
        start, end = self.spans.get(element, (0, 0))
        return self.text[start:end].strip()

    def owner(self, offset: int) -> Element:
        return self._owners[bisect_right(self._starts, offset) - 1]

    def _visit(self, element: Element, is_in_struck: bool) -> None:
        if element.tag in _SKIPPED:
            return
        is_block = element.tag in BLOCKS or element.tag == "br"
        is_block = shown_as_block(element, element.get("data-cfx", ""), is_block)
        gap = "\n" if is_block else " " if element.tag in ("a", "button", "label") else ""
        strikes = is_struck(element) and not is_in_struck
        self._separate(gap)
        start = self._size
        if strikes:
            self._append("~~")
        if element.tag == "input" and element.get("type") in ("submit", "button"):
            self._add(f" {element.get('value', '')} ", element)
        # Style sheets often draw a currency's sign.
        if (drawn := element.get("data-cfx-drawn", "")) in ("$", "€", "£", "¥", "₹"):
            self._add(drawn, element)
        self._add(element.text, element)
        for child in element:
            self._visit(child, is_in_struck or strikes)
            self._add(child.tail, element)
        if strikes:
            self._append("~~")
        self.spans[element] = (start, self._size)
        self._separate(gap)

    def _add(self, text: str | None, owner: Element) -> None:
        if not text:
            return
        if text[0].isspace():
            self._separate(" ")
        if words := squeeze(text):
            if len(words) == 2 and words.isdecimal() and self._are_cents(owner):
                self._replace_gap("^")
            self._starts.append(self._size)
            self._owners.append(owner)
            self._append(words)
            self._separate(" " if text[-1].isspace() else "")

    def _are_cents(self, element: Element) -> bool:
        """Whether its two digits are the cents of the number before, which has no decimal point."""
        before = "".join(self._parts[-2:])
        if not re.search(r"(?<![.,^\d])(?:\d+|\d+[.,]\d{3})\s?$", before):
            return False
        if 0 < font_size(element) < 0.85 * font_size(self._owners[-1]):
            return True
        return bool(_CENTS_NAME.search(element.get("class", ""))) and element.text is not None

    def _separate(self, gap: str) -> None:
        if gap == "\n" or (gap and not self._parts[-1].isspace()):
            self._replace_gap(gap)

    def _replace_gap(self, mark: str) -> None:
        if self._parts[-1].isspace():
            self._parts[-1] = mark
        else:
            self._append(mark)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._size += len(text)


def is_struck(element: Element) -> bool:
    return element.tag in STRUCK or element.get("data-cfx-struck") is not None


def names_of(element: Element) -> str:
    """What the page's author calls it."""
    return " ".join(element.get(name, "") for name in ("class", "id", "itemprop"))


def font_size(element: Element) -> int:
    """In pixels, or 0 where the page was not rendered."""
    return integer(element.get("data-cfx-font"), 0)


def is_in_menu(element: Element) -> bool:
    """Whether it is in a part of the page that leads around the site."""
    for each in (element, *element.iterancestors()):
        if each.tag == "nav" or each.get("role") in _MENU_ROLES or each.get("id") == "footer":
            return True
        # An article or a section may have a header and a footer of its own.
        if each.tag in ("header", "footer") and next(each.iterancestors(*_PARTS), None) is None:
            return each.tag == "footer" or each.find(".//h1") is None
    return False
