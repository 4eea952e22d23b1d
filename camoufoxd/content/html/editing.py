"""Changes to a tree that are safe with any text that a page may hold."""

import re

from lxml import etree

from camoufoxd.content.html.dom import Element

# lxml's parser accepts these characters, but setting a text that has one raises.
_CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Their replacement, which the cleaner then removes and counts in the same way.
_ZERO_WIDTH_SPACE = "\u200b"


def xml_safe(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(_ZERO_WIDTH_SPACE, text)


def new(tag: str, text: str = "", **attributes: str) -> Element:
    element = etree.Element(tag, {name: xml_safe(value) for name, value in attributes.items()})
    element.text = xml_safe(text) or None
    return element


def swap(old: Element, replacement: Element) -> None:
    """Replaces `old` in the tree. The text after it stays where it was."""
    if (parent := old.getparent()) is not None:
        replacement.tail = old.tail and xml_safe(old.tail)
        old.tail = None
        parent.replace(old, replacement)


def prepend(parent: Element, child: Element) -> None:
    child.tail = parent.text and xml_safe(parent.text)
    parent.text = None
    parent.insert(0, child)


def append_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = xml_safe(element[-1].tail or "") + text
    else:
        element.text = xml_safe(element.text or "") + text


def anchors_in(element: Element) -> list[str]:
    """The ids and names by which a URL's fragment can point at an element, or into it."""
    names = (n for e in element.iter() for n in (e.get("id"), e.tag == "a" and e.get("name")))
    return [name for name in names if name]


def placeholder(names: list[str]) -> Element:
    """An empty element to stand for a removed one, so that these anchors still resolve."""
    place = etree.Element("span", {"data-cfx": "gone"})
    place.extend(etree.Element("span", {"data-cfx": "gone", "id": xml_safe(n)}) for n in names)
    return place


def erase(element: Element) -> Element:
    place = placeholder(anchors_in(element))
    swap(element, place)
    return place
