"""Makes raw HTML look like a browser's capture, so that the rest need not tell them apart.

A capture has no hidden text, and carries what computed style showed in these attributes:

    data-cfx         block, inline, pre or gutter: how it is laid out. gone: it was hidden.
                     unseen: a field that the page draws its own picture of
    data-cfx-code    monospaced, with its white space kept; "block" if it has a line to itself.
                     padded: monospaced, and indented with no-break spaces
    data-cfx-dot     the colour of a small empty box in a cell or a button
    data-cfx-drawn   text that a style sheet puts before it; "" for a picture
    data-cfx-items   on what is gone: the number of items, if it was a list of text
    data-cfx-label   on what is gone: the words that it held for screen readers
    data-cfx-panel   on a panel with no role: a number, which its tab has as data-cfx-tab
    data-cfx-scope   on what has or refers to an id: the number of its shadow root
    data-cfx-script  sup or sub: raised or lowered by its style
    data-cfx-shape   the same number for icons that are drawn alike
    data-cfx-size    on a picture or drawing: WIDTHxHEIGHT as it is shown
    data-cfx-src     the address of the picture that is shown
    data-cfx-struck  struck out
"""

import re

from lxml import etree

from camoufoxd.content.html.css import Rule, rules_of, simple_rules, styles_of
from camoufoxd.content.html.dom import Element, squeeze, text_of
from camoufoxd.content.html.editing import anchors_in, erase, placeholder, xml_safe
from camoufoxd.content.html.hidden import hidden_elements, keeps_its_place

_FOR_SCREEN_READERS = re.compile(
    r"\b(?:sr|vh)\b|visually|screen-?reader|a11y|off-?screen|assistive|clip\s*:", re.IGNORECASE
)
_TABLE_PARTS = ("table", "thead", "tbody", "tfoot", "tr")
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through")
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)")
# Smaller text that is moved up by a distance.
_RAISED = re.compile(r"vertical-align\s*:\s*(?:0?\.0*)?[1-9]|(?<![\w-])top\s*:\s*-")
_SMALLER = re.compile(r"font-size\s*:\s*(?:[4-8]\d%|0?\.[4-8]\d*em|smaller)")
_DRAWN = re.compile(r"""(?<![\w-])content\s*:\s*(["'])([^"']{1,8})\1""")
_PSEUDO = re.compile(r"::?(?:before|after)$")
_ESCAPE = re.compile(r"\\([0-9a-f]{1,4}) ?")
# Classes that say what they do, as Tailwind's and Bootstrap's. Their sheets are not fetched.
_STRUCK_NAMES = frozenset({"line-through", "text-decoration-line-through"})
_RAISED_NAMES = frozenset({"sup", "superscript", "align-super"})
_LOWERED_NAMES = frozenset({"subscript", "align-sub"})
_styled_by_name = etree.XPath(
    "descendant::*/@class[contains(., 'line-through') or contains(., 'su')]/.."
)


def apply_static_styles(root: Element) -> None:
    if root.get("data-cfx-rendered") is not None:
        return
    for template in root.iterfind(".//template[@shadowrootmode]"):
        template.tag = "span"
    rules = rules_of(root)
    hidden = hidden_elements(root, rules)
    _mark_styles(root, rules)
    outermost = [element for element in hidden if hidden.isdisjoint(element.iterancestors())]
    for element in outermost:
        _remove(element)
    root.set("data-cfx-rendered", "")


def _mark_styles(root: Element, rules: list[Rule]) -> None:
    declarations = simple_rules(rules, _meaningful_declaration)
    drawing = [
        rule._replace(selectors=[_PSEUDO.sub("", each) for each in rule.selectors])
        for rule in rules
        if "content" in rule.body
    ]
    declarations |= simple_rules(
        drawing, lambda body: found[0] if (found := _DRAWN.search(body)) else None
    )
    for element, style in styles_of(root, declarations).items():
        if _STRUCK.search(style):
            element.set("data-cfx-struck", "")
        if shifted := _SHIFTED.search(style):
            element.set("data-cfx-script", shifted[1])
        elif _RAISED.search(style) and _SMALLER.search(style) and "absolute" not in style:
            element.set("data-cfx-script", "sup")
        if drawn := _DRAWN.search(style):
            text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), drawn[2])
            element.set("data-cfx-drawn", xml_safe(text.encode(errors="ignore").decode()))
    for element in _styled_by_name(root):
        names = set(element.get("class").split())
        if names & _STRUCK_NAMES:
            element.set("data-cfx-struck", "")
        if names & (_RAISED_NAMES | _LOWERED_NAMES):
            element.set("data-cfx-script", "sup" if names & _RAISED_NAMES else "sub")


def _meaningful_declaration(body: str) -> str | None:
    found = _STRUCK.search(body) or _SHIFTED.search(body)
    return found[0] if found else None


def _remove(element: Element) -> None:
    parent = element.getparent()
    if element.tag in ("td", "th") and keeps_its_place(element):
        element.text = None
        del element[:]
        return
    if parent is not None and parent.tag in _TABLE_PARTS and not (element.tail or "").strip():
        # Anything left among rows or cells would be counted as one.
        if (names := anchors_in(element)) and (tables := [*element.iterancestors("table")]):
            tables[0].addprevious(placeholder(names))
        parent.remove(element)
        return
    items = _items_of_text(element)
    place = erase(element)
    if items > 1:
        place.set("data-cfx-items", str(items))
    if _FOR_SCREEN_READERS.search(f"{element.get('class')} {element.get('style')}"):
        place.set("data-cfx-label", xml_safe(squeeze(text_of(element))))


def _items_of_text(element: Element) -> int:
    """The length of a list, unless it is a menu or the choices of a control."""
    if element.tag not in ("ul", "ol") or element.get("role"):
        return 0
    is_menu = 2 * len(element.findall("li//a")) > len(element)
    return 0 if is_menu else sum(bool(text_of(item).strip()) for item in element.findall("li"))
