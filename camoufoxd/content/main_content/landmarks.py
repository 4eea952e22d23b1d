"""What tags, roles and class names say about the parts of a page."""

import re

from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.main_content.lexicon import name_words

# Never content, unless the content is nowhere else.
BOILERPLATE = frozenset({"<nav>", "<footer>", "<dialog>", "<search>"})
ADS = frozenset({"ad", "ads", "advert", "advertisement"})
_CLUTTER = (
    BOILERPLATE
    | ADS
    | frozenset(
        """<aside> sponsored promo cookie cookies consent gdpr newsletter share sharing social
    related breadcrumb breadcrumbs sidebar nav navbar menu footer toc modal popup""".split()
    )
)
# "ad" as a word, and not as part of a generated name such as "element-3ad9".
_AD = re.compile(r"(?<![^\W_])ad(?![a-z\d])|(?<=[a-z])Ad(?![a-z\d])|\bA[Dd](?![a-z\d])")
# Documentation puts these in <aside> too.
_CALLOUTS = frozenset({"footnote", "footnotes", "note", "admonition", "callout", "warning", "tip"})
# Content on one page and clutter on the next.
_AMBIGUOUS = frozenset({"<form>", "comment", "comments", "card", "cards", "product", "cta"})

_AUTHOR = frozenset({"author", "byline", "username", "creator", "poster"})

_PROSE_CHARS = 80
_PROSE_OUTSIDE_SHARE = 0.1
# About the length of a footer.
_PROSE_OUTSIDE_CHARS = 300


def clutter_words(box: Box) -> frozenset[str]:
    words = name_words(box.tag, box.names)
    if "ad" in words and not _AD.search(box.names):
        words -= {"ad"}
    return _CLUTTER & words if _CALLOUTS.isdisjoint(words) else frozenset()


def names_author(block: Block) -> bool:
    box = block.box
    words = name_words(box.tag, box.names)
    if box.parent and box.parent.start == box.start:
        words |= name_words(box.parent.tag, box.parent.names)
    is_named = not _AUTHOR.isdisjoint(words) or words >= {"user", "name"}
    return is_named and not block.control_chars and not block.image_chars


def plain_main(layout: Layout) -> Box | None:
    """The `<main>` element, if it has the headline and nearly all the prose, and no clutter.

    Most documentation is like this, and is kept whole without running the model.
    """
    mains = [box for box in layout.boxes if box.tag == "main"]
    if not mains:
        return None
    main = mains[-1]
    inside = layout.blocks[main.start : main.end]
    prose = _prose(layout.blocks)
    if prose - _prose(inside) > _PROSE_OUTSIDE_SHARE * prose + _PROSE_OUTSIDE_CHARS:
        return None
    for box in layout.boxes:
        if box.start < main.start or box.end > main.end:
            if box.tag in ("frame", "main") and not (box.start <= main.start < box.end):
                return None
        elif box.end - box.start < len(inside) and _may_be_clutter(box):
            return None
    return main if any(block.level == 1 for block in inside) else None


def _may_be_clutter(box: Box) -> bool:
    return bool(clutter_words(box) or _AMBIGUOUS & name_words(box.tag, box.names))


def _prose(blocks: list[Block]) -> int:
    sizes = (len(block.plain) - block.link_chars for block in blocks)
    return sum(size for size in sizes if size > _PROSE_CHARS)
