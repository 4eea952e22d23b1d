"""Serialises a tree for `format: "html"`, without scripts, styles or our own attributes."""

from lxml import etree

from camoufoxd.content.html.dom import Element
from camoufoxd.content.html.tags import UNSHOWN

_DROPPED = "dropped"
# These keep their attributes, but lose their content, which is a fallback that is not shown.
_EMPTIED = ("audio", "video", "iframe", "canvas", "object")
_UNSEEN = UNSHOWN - {"title", *_EMPTIED}
_DROPPED_ATTRIBUTE_PREFIXES = ("data-cfx", "on", "style", "srcdoc")


def markup_of(part: Element) -> str:
    """Changes the tree, which must have been through `apply_static_styles`."""
    for element in list(part.iter()):
        if _is_unseen(element) and element is not part:
            element.tag = _DROPPED
            continue
        if element.tag in _EMPTIED or element.get("data-cfx") == "unseen":
            element.text = None
            del element[:]
            element.attrib.pop("value", None)
        if element.get("type", "").lower() == "password":
            element.set("value", "•" * len(element.get("value", "")))
        for name, value in element.items():
            if name.startswith(_DROPPED_ATTRIBUTE_PREFIXES) or value.startswith("data:"):
                _drop_attribute(element, name)
    etree.strip_elements(part, _DROPPED, with_tail=False)
    return etree.tostring(part, method="html", encoding="unicode", with_tail=False)


def _is_unseen(element: Element) -> bool:
    kind = element.get("type", "").lower()
    if element.tag == "script":
        return not kind.startswith("math/")
    is_hidden_field = element.tag == "input" and kind == "hidden"
    return element.tag in _UNSEEN or element.get("data-cfx") == "gone" or is_hidden_field


def _drop_attribute(element: Element, name: str) -> None:
    # The parser takes names that the rest of lxml refuses.
    if name.isprintable() and not name.startswith("{"):
        del element.attrib[name]
