"""What tags, roles and class names say about the parts of a page."""

import re
from collections.abc import Callable
from itertools import accumulate

from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.main_content.lexicon import name_words

# Never content, unless the content is nowhere else.
_BOILERPLATE = frozenset({"<nav>", "<footer>", "<dialog>", "<search>"})
ADS = frozenset({"ad", "ads", "advert", "advertisement"})
_CLUTTER = (
    _BOILERPLATE
    | ADS
    | frozenset(
        """<aside> sponsored promo cookie cookies consent gdpr newsletter share sharing social
    breadcrumb breadcrumbs sidebar nav navbar menu footer toc modal popup""".split()
    )
)
# "ad" as a word, and not as part of a generated name such as "element-3ad9".
_AD = re.compile(r"(?<![^\W_])ad(?![a-z\d])|(?<=[a-z])Ad(?![a-z\d])|\bA[Dd](?![a-z\d])")
# Documentation puts these in <aside> too.
_CALLOUTS = frozenset({"footnote", "footnotes", "note", "admonition", "callout", "warning", "tip"})
# Content on one page and clutter on the next.
_AMBIGUOUS = frozenset({"<form>", "comment", "comments", "card", "cards", "product", "cta"})

_BYLINE = frozenset(
    "author byline username creator poster vote votes upvote score accepted".split()
)
# More words than this outside <main> may be content, such as a manual page's synopsis.
_MAX_OUTSIDE_CHARS = 40


class Furniture:
    """The parts of a page that its markup calls menus, sidebars, banners and the like."""

    def __init__(self, layout: Layout, holds_content: Callable[[Box], bool]) -> None:
        code = list(accumulate((block.kind == "code" for block in layout.blocks), initial=0))
        # For each element, the telling words in its own and its ancestors' names.
        self.names: dict[Box | None, frozenset[str]] = {}
        for box in layout.boxes:
            words = _clutter_words(box)
            if code[box.end] > code[box.start]:
                # An API reference has its examples in a side panel.
                words &= {"<nav>", "<dialog>"}
            inherited = self.names.get(box.parent, frozenset())
            self.names[box] = inherited | words if words and not holds_content(box) else inherited

    def holds(self, block: Block) -> bool:
        return bool(self.names[block.box])

    def is_certain(self, block: Block) -> bool:
        return not _BOILERPLATE.isdisjoint(self.names[block.box])


def is_byline(block: Block) -> bool:
    """Who wrote a post, or how it was received."""
    box = block.box
    words = name_words(box.tag, box.names)
    if box.parent and box.parent.start == box.start:
        words |= name_words(box.parent.tag, box.parent.names)
    is_named = not _BYLINE.isdisjoint(words) or words >= {"user", "name"}
    return is_named and not block.control_chars and not block.image_chars


def plain_main(layout: Layout) -> Box | None:
    """The `<main>` element, if it has the headline and no furniture, and all else is furniture.

    Most documentation is like this, and is kept whole without running the model.
    """
    main = next((box for box in reversed(layout.boxes) if box.tag == "main"), None)
    if main is None:
        return None
    inside = layout.blocks[main.start : main.end]
    for box in layout.boxes:
        if box.start < main.start or box.end > main.end:
            if box.tag in ("frame", "main", "footnote") and not box.start <= main.start < box.end:
                return None
        elif box.end - box.start < len(inside) and _may_be_clutter(box):
            return None
    furniture = Furniture(layout, lambda box: box.start <= main.start and main.end <= box.end)
    outside = (*layout.blocks[: main.start], *layout.blocks[main.end :])
    chars = sum(len(b.plain) - b.link_chars for b in outside if not furniture.holds(b))
    return main if chars <= _MAX_OUTSIDE_CHARS and any(b.level == 1 for b in inside) else None


def _clutter_words(box: Box) -> frozenset[str]:
    words = name_words(box.tag, box.names)
    if "ad" in words and not _AD.search(box.names):
        words -= {"ad"}
    return _CLUTTER & words if _CALLOUTS.isdisjoint(words) else frozenset()


def _may_be_clutter(box: Box) -> bool:
    return bool(_clutter_words(box) or _AMBIGUOUS & name_words(box.tag, box.names))
