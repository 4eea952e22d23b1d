"""What attributes say about an element beyond its tag, including those that a capture adds."""

import re

from camoufoxd.content.html.dom import Element, integer, squeeze, text_of
from camoufoxd.content.html.tags import HEADINGS, PREFORMATTED
from camoufoxd.content.markdown.fields import FIELDS

_PERMALINK_SIGNS = frozenset("¶#§🔗⚓∞")
_PERMALINK_NAME = re.compile(r"anchor|permalink|hash|header-?link", re.IGNORECASE)
_BLANKS = " \t\n\xa0\u200b\ufe0e\ufe0f"
_MAX_HEADING_CHARS = 600
_PERMALINK_WORDS = re.compile(
    r"permalink.*|(?:direct |copy )?link to (?:this|heading|section).*|anchor link.*|link icon",
    re.IGNORECASE,
)
_NAME_ATTRIBUTES = frozenset({"class", "id", "role", "itemprop", "aria-label", "data-testid"})
_ROLES: dict[str | None, str] = {
    "main": "main",
    "article": "article",
    "navigation": "nav",
    "contentinfo": "footer",
    "banner": "header",
    "complementary": "aside",
    "dialog": "dialog",
    "alertdialog": "dialog",
    "search": "search",
    "frame": "frame",
}


def role_and_names(tag: str, attributes: dict[str, str]) -> tuple[str, str]:
    """The `tag` and `names` of an element's `Box`."""
    role = "frame" if "data-cfx-frame" in attributes else attributes.get("role")
    names = " ".join([value for key, value in attributes.items() if key in _NAME_ATTRIBUTES])
    if "data-cfx-footnote" in attributes:
        return "footnote", names
    return _ROLES.get(role, tag), names


def heading_level(tag: str, attributes: dict[str, str]) -> int:
    level = HEADINGS.get(tag, 0)
    if attributes.get("role") == "heading":
        return min(max(integer(attributes.get("aria-level"), level or 2), 1), 6)
    return level


def shown_as_block(element: Element, display: str, by_default: bool) -> bool:
    if element.tag in FIELDS:
        return False
    if display == "pre":
        return by_default or "\n" in text_of(element).strip()
    # An item, cell or heading keeps its part in the structure, however it is laid out.
    if display == "inline":
        return by_default and element.tag not in ("div", "p")
    return by_default or display == "block"


def is_code(element: Element, tag: str, attributes: dict[str, str]) -> bool:
    if tag in PREFORMATTED:
        return True
    if attributes.get("data-cfx-code") == "block" and "\n" in text_of(element).strip():
        return next(element.iter("p", "table", *HEADINGS), None) is None
    if attributes.get("data-cfx") == "pre":
        # One line that merely must not wrap is not code.
        return tag == "code" or "\n" in text_of(element).strip() or _has_lines(element)
    return False


def _has_lines(element: Element) -> bool:
    return len(element) > 1 and (element[0].tag in ("div", "br") or element[1].tag == "br")


def is_permalink(link: Element, href: str, in_heading: bool) -> bool:
    if "#" not in href or not (in_heading or href.startswith("#")):
        return False
    text = text_of(link).strip(_BLANKS)
    if text in _PERMALINK_SIGNS or (text == "link" and link.find("i") is not None):
        return link.find("code") is None
    return in_heading and _PERMALINK_WORDS.fullmatch(text) is not None


def is_permalink_sign(element: Element) -> bool:
    """Whether this part of a heading is a button, such as ¶, that copies a link to it."""
    is_named = element.tag == "button" or _PERMALINK_NAME.search(element.get("class", ""))
    return bool(is_named) and text_of(element).strip(_BLANKS) in _PERMALINK_SIGNS


def is_one_heading(heading: Element) -> bool:
    """False where a missing end tag has left the rest of a page inside it."""
    return len(heading) == 0 or len(squeeze(text_of(heading))) <= _MAX_HEADING_CHARS
