"""Finds selected blocks that only repeat other selected blocks."""

import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.main_content.lexicon import has_price, text_words

_MIN_COPY_CHARS = 80
_MAX_COPY_BLOCKS = 40
# Text that comes more often than this is a value that many items have.
_MAX_COPIES = 4
_NEAR = 4
# A picture with fewer words is an icon, whose label matters wherever it is.
_MIN_PICTURE_WORDS = 3


def repeats(layout: Layout, keep: Sequence[bool]) -> Iterator[int]:
    for box in _copies(layout, keep):
        yield from range(box.start, box.end)
    yield from _captioned_pictures(layout.blocks, keep)
    yield from _second_links(layout.blocks, keep)
    # A lazy picture comes again in <noscript>, and a headline again for narrow screens.
    for before, index in pairwise(i for i, kept in enumerate(keep) if kept):
        first, second = layout.blocks[before], layout.blocks[index]
        if first.text == second.text and (first.image_chars or first.level):
            yield index


def _copies(layout: Layout, keep: Sequence[bool]) -> Iterator[Box]:
    """Elements that a page has twice: for narrow screens, or to make a carousel endless."""
    blocks = layout.blocks
    # An API reference repeats the same text for many functions on purpose.
    if any(block.kind == "code" for block in blocks):
        return
    counts = Counter(block.text for block in blocks)
    firsts: dict[tuple[str, ...], Box] = {}
    for box in layout.boxes:
        if box.end - box.start > _MAX_COPY_BLOCKS or not any(keep[box.start : box.end]):
            continue
        inside = blocks[box.start : box.end]
        texts = tuple(block.text for block in inside)
        first = firsts.setdefault(texts, box)
        if (
            first.end <= box.start
            and sum(len(block.plain) for block in inside) >= _MIN_COPY_CHARS
            and min(counts[text] for text in texts) <= _MAX_COPIES
            and not _may_repeat(inside)
            and not (len(inside) == 1 and first.parent is box.parent)
            and not _is_in_cell(box)
            and not _is_in_another_section(blocks, first, box)
            and all(map(operator.ge, keep[first.start : first.end], keep[box.start : box.end]))
        ):
            yield box


def _is_in_another_section(blocks: list[Block], first: Box, copy: Box) -> bool:
    """A manual may say the same paragraph under two headings."""
    is_paragraph = copy.end - copy.start == 1 and copy.tag == "p"
    return is_paragraph and any(block.level for block in blocks[first.end : copy.start])


def _is_in_cell(box: Box | None) -> bool:
    while box and box.tag != "td":
        box = box.parent
    return box is not None


def _may_repeat(blocks: list[Block]) -> bool:
    """Whether it is a list or table that may rightly occur twice, as two plans' features do."""
    is_data = any(block.indents or block.kind == "table" for block in blocks)
    return is_data and not any(block.level for block in blocks) and not blocks[0].links


def _captioned_pictures(blocks: Sequence[Block], keep: Sequence[bool]) -> Iterator[int]:
    """Pictures whose alt text and link only repeat the text beside them, as on a card."""
    for index, block in enumerate(blocks):
        if not keep[index] or not block.is_alt_text:
            continue
        near = range(max(index - _NEAR, 0), min(index + _NEAR + 1, len(blocks)))
        beside = [blocks[i] for i in near if keep[i] and not blocks[i].is_alt_text]
        words = set(filter(str.isalpha, text_words(block.plain)))
        new = words.difference(*(text_words(other.plain) for other in beside))
        targets = {target for other in beside for _, target in other.links}
        is_repeated = len(words) >= _MIN_PICTURE_WORDS and 2 * len(new) <= len(words)
        if is_repeated and all(target in targets for _, target in block.links):
            yield index


def _second_links(blocks: Sequence[Block], keep: Sequence[bool]) -> Iterator[int]:
    """The "Read more" of each card, which leads where the card's title does."""
    counts = Counter(block.plain for block in blocks)
    for index, block in enumerate(blocks):
        is_label = counts[block.plain] > 1 and block.link_chars >= len(block.plain)
        if keep[index] and block.links and is_label and not block.level:
            before = (i for i in range(max(index - 2 * _NEAR, 0), index) if keep[i])
            links = (link for i in before if not blocks[i].is_alt_text for link in blocks[i].links)
            targets = {target for _, target in links}
            if all(target in targets for _, target in block.links) and not has_price(block.plain):
                yield index
