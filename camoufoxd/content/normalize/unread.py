"""Marks the places of what a page shows or holds, but the text cannot: pictures, hidden lists."""

import re

from lxml import etree

from camoufoxd.content.html.dom import Element, integer, text_of
from camoufoxd.content.html.editing import new, prepend

DRAWING = "[chart or drawing]"
MARK = re.compile(r"\[(?:picture|chart or drawing|hidden list: \d+ items)\]")
# In CSS pixels. Thumbnails, logos and banners are smaller one way or the other.
_MIN_WIDTH = 300
_MIN_HEIGHT = 150
_MIN_AREA = 80_000

_hidden_lists = etree.XPath("descendant::span/@data-cfx-items/..")


def is_large(picture: Element) -> bool:
    given = (picture.get("width"), picture.get("height"))
    drawn = picture.get("data-cfx-size", "").partition("x")[::2]
    width, height = (integer(side, 0) for side in (drawn if drawn[0] else given))
    return width >= _MIN_WIDTH and height >= _MIN_HEIGHT and width * height >= _MIN_AREA


def mark_unread(root: Element) -> None:
    """Run it after icons have their names. `<img>` is marked as it is rendered."""
    for drawing in root.iter("canvas", "svg"):
        if not is_large(drawing) or text_of(drawing).strip() or drawing.find("img") is not None:
            continue
        is_ornament = drawing.tag == "svg" and drawing.get("aria-hidden") == "true"
        if not is_ornament and next(drawing.iterancestors("a"), None) is None:
            prepend(drawing, new("img", alt=DRAWING))
    for place in _hidden_lists(root):
        count = integer(place.get("data-cfx-items"), 0)
        place.append(new("p", f"[hidden list: {count} items]"))
