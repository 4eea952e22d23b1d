"""Pictures as Markdown, for callers who ask for them."""

import re
from collections.abc import Sequence

from camoufoxd.content.blocks import Block, Box
from camoufoxd.content.html.dom import Element, integer
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.normalize.unread import is_large

# `src` is last, because lazy loaders fill it with a blank picture.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-cfx-src", "src")
_PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)\b", re.IGNORECASE)
_BOILERPLATE_TAGS = frozenset({"nav", "aside", "footer", "dialog"})


def image_url(image: Element, urls: Resolver) -> str:
    """Empty for a tracking pixel and for a data: URL."""
    if any(integer(image.get(side), 3) <= 2 for side in ("width", "height")):
        return ""
    sets = (image.get(name, "").split() for name in ("srcset", "data-srcset"))
    given = (*map(image.get, _SOURCES), *(words[0].rstrip(",") for words in sets if words))
    targets = (urls.target(source.strip()) or "" for source in given if source and source.strip())
    return next((target for target in targets if target.startswith("http")), "")


def needs_mark(image: Element) -> bool:
    """Whether it is large enough to hold information, and is not just a link to another page."""
    if not is_large(image):
        return False
    link = next(image.iterancestors("a"), None)
    return link is None or _PICTURE_FILE.search(link.get("href", "")) is not None


def add_adjacent_pictures(blocks: Sequence[Block], chosen: list[int]) -> list[int]:
    """Adds the pictures beside chosen text, which have too few words to be chosen themselves."""
    kept = set(chosen)
    for order in (range(len(blocks)), reversed(range(len(blocks)))):
        is_beside = False
        for index in order:
            block = blocks[index]
            is_picture = block.text.startswith(("![", "[![")) and not _is_boilerplate(block.box)
            is_beside = index in kept or (is_beside and is_picture)
            if is_beside:
                kept.add(index)
    return sorted(kept)


def _is_boilerplate(box: Box | None) -> bool:
    is_in_header = False
    while box and box.tag not in ("main", "article"):
        if box.tag in _BOILERPLATE_TAGS:
            return True
        is_in_header |= box.tag == "header"
        box = box.parent
    return is_in_header and box is None
