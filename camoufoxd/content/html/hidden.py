"""Finds the elements that raw HTML hides, as far as its markup tells.

Only clear cases count, since a wrong guess removes text from every view.
"""

import re

from lxml import etree

from camoufoxd.content.html.colours import same_colour_as_background
from camoufoxd.content.html.css import Rule, rules_of, simple_rules, styles_of
from camoufoxd.content.html.dom import Element, squeeze, text_of
from camoufoxd.content.html.tags import UNSHOWN

_HIDES = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|right|top|text-indent|margin-left)\s*:\s*-(?:\d{4,}|999)"
    r"|clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]+[01](?:px)?[\s,])"
)
_ZERO = r"\s*:\s*0(?:\.0+)?(?:[a-z]+|%)?\s*(?:[;!]|$)"
_NO_FONT = re.compile(rf"(?<![\w-])font-size{_ZERO}")
_ZERO_FONT = "font-size:0"
_NO_SIZE = re.compile(rf"(?<![\w-])(?:max-)?(?:height|width){_ZERO}")
_CLIPS = re.compile(r"overflow(?:-[xy])?\s*:\s*(?:hidden|clip)")
_SHOWS = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!none|\s)|visibility\s*:\s*visible)")
_NAME = re.compile(r"[.#][\w-]+")
_EXPANDABLE = re.compile(
    r"tab-?(?:pane|content|item)|tab(?:s|bed)?[-_]+(?:panel|block)|accordion|collaps|faq", re.I
)
_READ_MORE = re.compile(r"(read|show|see|view) (more|all|full|(\w+ )?details)\b.{0,20}", re.I)
# React streams a page's parts in hidden elements with these ids, and a script moves them in.
_STREAMED = re.compile(r"S:[0-9a-f]+")
# Marko does the same: this call moves in the element whose id is its name and number.
_MOVES_IN = re.compile(r"\$(af\w*)\((\d+)\)")
_MIN_PAGE_CHARS = 1000

_own_texts = etree.XPath("text()")
_controlled = etree.XPath(
    "descendant::*/@aria-controls | descendant::*/@data-bs-target | descendant::*/@data-tab",
    smart_strings=False,
)


def hidden_elements(root: Element, rules: list[Rule] | None = None) -> set[Element]:
    rules = rules_of(root) if rules is None else rules
    styles = styles_of(root, _hiding_rules(rules))
    hidden = {element for element, style in styles.items() if _is_hidden(element, style)}
    controlled = {name.lstrip("#") for names in _controlled(root) for name in names.split()}
    calls = (call for each in root.iter("script") for call in _MOVES_IN.findall(each.text or ""))
    controlled.update(map("".join, calls))
    hidden = {element for element in hidden if not _is_reachable(element, controlled)}
    return (hidden - _awaiting_script(root, hidden)) | same_colour_as_background(
        root, rules, styles
    )


def keeps_its_place(element: Element) -> bool:
    """Whether a hidden element is only made invisible, as far as its own style tells."""
    style = element.get("style", "").lower()
    return "visibility" in style and "display" not in style


def _awaiting_script(root: Element, hidden: set[Element]) -> set[Element]:
    """Wrappers that hide the page itself until a script has run.

    They hold its headline, or on a page with none, all the text of its `<main>`.
    """
    covers = [hidden.intersection(headline.iterancestors()) for headline in root.iter("h1")]
    if not covers and (main := root.find(".//main")) is not None:
        shown = (text_of(e) for e in main if e not in hidden and e.tag not in UNSHOWN)
        if not any(map(str.strip, (*shown, *_own_texts(main)))):
            covers = [hidden.intersection(main)]
    if not covers or not all(covers):
        return set()
    large = {cover for cover in covers[0] if len(squeeze(text_of(cover))) >= _MIN_PAGE_CHARS}
    if len(large) < 2:
        return large
    # A class that hides one wrapper of the page after another covers each of its sections too.
    names = set.intersection(*map(_classes, large))
    return large | {element for element in hidden if names and names <= _classes(element)}


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _is_hidden(element: Element, style: str) -> bool:
    if _SHOWS.search(style) and not _HIDES.search(element.get("style", "").lower()):
        # An inline `display` overrides the attribute and the sheet, but not a place off screen.
        style = style.replace("display", "")
    elif element.get("hidden", "until-found") != "until-found":
        return True
    if element.tag == "dialog" and element.get("open") is None:
        return True
    cause = _hiding_declaration(style)
    if cause == _ZERO_FONT:
        # Layouts zero a container's font to close the gaps between children, which set their own.
        return len(element) == 0 or bool((element.text or "").strip())
    return cause is not None


def _hiding_declaration(style: str) -> str | None:
    """One short declaration that hides as `style` does. It is searched again for each element."""
    if found := _HIDES.search(style):
        return "display:none" if found[0].startswith("display") else "visibility:hidden"
    if _NO_SIZE.search(style) and _CLIPS.search(style) and "padding" not in style:
        return "visibility:hidden"
    return _ZERO_FONT if _NO_FONT.search(style) else None


def _is_reachable(element: Element, controlled: set[str]) -> bool:
    """Whether a person can expand it, or it is the source of something shown, such as a formula."""
    if element.tag in ("html", "body", "main") or element.get("role") == "tabpanel":
        return True
    name = element.get("id", "")
    if name in controlled or _STREAMED.fullmatch(name):
        return True
    if _EXPANDABLE.search(element.get("class", "")) or _has_toggle(element):
        return True
    if len(element) == 1 and element[0].tag == "math":
        return True
    return _holds_code(element) and _has_code_sibling(element)


def _has_toggle(element: Element) -> bool:
    """Whether it is the panel under a collapsed button or beside "Read more", and is no menu."""
    if next(element.iterancestors("nav", "header", "aside", "dialog"), None) is not None:
        return False
    parent = element.getparent()
    whole = parent if parent is not None and len(parent) == 1 else element
    before = whole.getprevious()
    if not element.get("role") and (_is_read_more(before) or _is_read_more(whole.getnext())):
        return True
    if before is None:
        return False
    toggles = (before, *before) if len(before) == 1 else (before,)
    return any(e.get("aria-expanded") == "false" and not e.get("aria-haspopup") for e in toggles)


def _is_read_more(element: Element | None) -> bool:
    if element is None or element.tag not in ("a", "button"):
        return False
    stays_here = element.get("href", "#").startswith(("#", "javascript:"))
    return stays_here and _READ_MORE.fullmatch(squeeze(text_of(element))) is not None


def _holds_code(element: Element) -> bool:
    return next(element.iter("pre"), None) is not None


def _has_code_sibling(element: Element) -> bool:
    """Code blocks side by side, of which only one is shown, are the panels of a set of tabs."""
    neighbours = (element.getprevious(), element.getnext())
    return any(n is not None and n.tag == element.tag and _holds_code(n) for n in neighbours)


def _hiding_rules(rules: list[Rule]) -> dict[str, str]:
    """Unconditional rules for one class or id, unless another rule can show it again."""
    hiding = simple_rules(rules, _hiding_declaration)
    shown = {
        name
        for rule in (rules if hiding else ())
        if _SHOWS.search(rule.body) and not _hiding_declaration(rule.body)
        for selector in rule.selectors
        for name in _NAME.findall(selector.rpartition(" ")[2])
    }
    return {name: cause for name, cause in hiding.items() if shown.isdisjoint(_NAME.findall(name))}
