"""Keeps the title of a box, such as "Note", out of the page's outline."""

import re

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.editing import new, swap

_CALLOUT = re.compile(
    r"(?:^|\s)(?:note|tip|warning|caution|important|admonition|callout)(?:\s|$)", re.IGNORECASE
)
_MAX_TITLE_WORDS = 2


def demote_titles(root: Element) -> None:
    """As a heading, the "Note" of a box would also cover the text that follows the box."""
    for heading in list(root.iter("h3", "h4", "h5", "h6")):
        box = heading.getparent()
        if (
            box is not None
            and box.tag in ("div", "aside")
            and box[0] is heading
            and _CALLOUT.search(box.get("class", ""))
            and len(text_of(heading).split()) <= _MAX_TITLE_WORDS
        ):
            swap(heading, paragraph := new("p"))
            heading.tag = "strong"
            paragraph.append(heading)
