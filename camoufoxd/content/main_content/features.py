"""The numbers that the model sees. Changing one means fitting the model again.

A block's row is its own features followed by those of its group, the nearest element that
also holds other blocks. The blocks of a group share that second part.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.main_content.lexicon import DECAY, Lexicons, name_words, text_words, weigh
from camoufoxd.content.main_content.structure import PrefixSums, Row, Structure

# Each block's own row, and each group's.
Rows = tuple[list[Row], dict[Box, Row]]

_LANDMARKS = ("main", "article", "nav", "header", "footer", "aside", "form", "li", "figure")
_BITS = {tag: 1 << bit for bit, tag in enumerate(_LANDMARKS)}
_KINDS = {"text": 0, "maths": 0, "heading": 1, "table": 2, "code": 3}
_PROSE_CHARS = 80
_SENTENCE_ENDS = tuple('.!?。！？।"”')


class _NameScores(NamedTuple):
    """The weights of the words in an element's class and id, together with its ancestors'."""

    total: float = 0.0
    lowest: float = 0.0
    # The sum over the element and the wrappers that hold nothing else.
    wrappers: float = 0.0
    # A sum in which each ancestor counts less than the one inside it.
    decayed: float = 0.0
    # A bit for each landmark around it.
    landmarks: int = 0


class Features:
    def __init__(self, layout: Layout, title: str, lexicons: Lexicons) -> None:
        self._layout = layout
        self._lexicons = lexicons
        blocks = self._blocks = layout.blocks
        self._title = set(filter(str.isalpha, text_words(title)))
        self._page = page = Box("", "", None, 0, len(blocks))
        self.sizes = [_size(block) for block in blocks]
        self._link_shares = [min(b.link_chars / max(len(b.plain), 1), 1.0) for b in blocks]
        pairs = list(zip(self.sizes, self._link_shares, strict=True))
        self._size = PrefixSums(self.sizes)
        self._links = PrefixSums(size * linked for size, linked in pairs)
        self._prose = PrefixSums(
            size * (1 - linked) if size > _PROSE_CHARS else 0 for size, linked in pairs
        )

        # Wrappers with the same blocks count as one: `_larger` leads to the next larger element.
        self._larger: dict[Box, Box] = {page: page}
        self._name_scores = {page: _NameScores()}
        for box in layout.boxes:
            parent = box.parent if box.parent in self._larger else page
            assert parent is not None
            wraps = parent.end - parent.start == box.end - box.start
            self._larger[box] = self._larger[parent] if wraps else parent
            words = name_words(box.tag, box.names)
            weight = weigh(words, lexicons.names)
            outer = self._name_scores[parent]
            self._name_scores[box] = _NameScores(
                total=outer.total + weight,
                lowest=min(outer.lowest, weight),
                wrappers=weight + outer.wrappers if wraps else weight,
                decayed=weigh(words, lexicons.near_names) + DECAY * outer.decayed,
                landmarks=outer.landmarks | _BITS.get(box.tag, 0),
            )
        self.groups = [
            block.box if block.box.end - block.box.start > 1 else self._larger[block.box]
            for block in blocks
        ]

    def first(self) -> Rows:
        """The features of the first pass, which come from the page alone."""
        blocks = self._blocks
        sizes = self.sizes
        prose = self._prose
        openings = [text_words(block.plain) for block in blocks]
        word_scores = [weigh(w, self._lexicons.words) / (len(w) + 1) ** 0.5 for w in openings]
        title_overlap = [
            len(self._title.intersection(w)) / (len(self._title) + 1) for w in openings
        ]
        self._word_scores = PrefixSums(map(mul, word_scores, sizes))
        headline = max(range(len(blocks)), key=lambda i: (blocks[i].level == 1) + title_overlap[i])
        repeats = Counter(block.plain for block in blocks)
        all_prose = prose.total + 1
        named = [self._name_scores[block.box] for block in blocks]
        # What the page's outer wrappers are called says nothing about one block or another.
        ranked = sorted((n.total, size) for n, size in zip(named, sizes, strict=True))
        below = list(accumulate(size for _, size in ranked))
        typical_score = ranked[bisect_left(below, below[-1] * 0.8)][0]
        topical = PrefixSums(map(mul, title_overlap, sizes))
        structure = Structure(self._layout, headline, self._size, topical)
        unlinked = structure.unlinked.before
        heading = later_headings = 0
        # The level of each heading that is still open, and its weight with those above it.
        headings = [(0, 0.0)]
        rows: list[Row] = []
        for i, block in enumerate(blocks):
            plain = block.plain
            length = len(block.plain) + 1
            if block.level:
                heading = i
                if i > headline:
                    later_headings += 1
                headings = [above for above in headings if above[0] < block.level]
                weight = weigh(openings[i], self._lexicons.headings) / (len(openings[i]) + 1) ** 0.5
                if block.level == 1:
                    weight = 0
                headings.append((block.level, weight + DECAY * headings[-1][1]))
            row = (
                sizes[i],
                self._link_shares[i],
                block.control_chars / length,
                block.image_chars / length,
                _KINDS[block.kind],
                block.level,
                block.box.tag == "p",
                plain.endswith(_SENTENCE_ENDS),
                repeats[plain],
                word_scores[i],
                word_scores[heading],
                title_overlap[i],
                named[i].total,
                named[i].lowest,
                named[i].wrappers,
                i - headline,
                (prose.before[i] - prose.before[headline]) / all_prose,
                prose.before[i] / all_prose,
                i / len(blocks),
                sizes[i] / all_prose,
                prose.between(i - 3, i),
                prose.between(i + 1, i + 4),
                named[i].total - typical_score,
                named[i].decayed,
                headings[-1][1],
                headings[-1][0],
                i - heading,
                self._link_shares[heading],
                title_overlap[heading],
                later_headings,
                unlinked[i] - unlinked[headline],
            )
            rows.append(row)
        self._headline = headline
        return rows, {
            g: (*self._group(g), *structure.of(g), title_overlap[headline])
            for g in set(self.groups)
        }

    def _group(self, group: Box) -> Row:
        parent = self._larger[group]
        marks = self._name_scores[group].landmarks
        return (
            *self._box_features(group),
            *self._box_features(parent),
            *self._box_features(self._larger[parent]),
            *[marks & bit for bit in _BITS.values()],
            self._prose.total,
            self._links.total / self._size.total,
        )

    def _box_features(self, box: Box) -> Row:
        size = self._size.within(box)
        count = box.end - box.start
        return (
            count,
            size / count,
            self._links.within(box) / size,
            self._prose.within(box) / (self._prose.total + 1),
            self._word_scores.within(box) / size,
            self._name_scores[box].wrappers,
            box.start <= self._headline < box.end,
        )

    def second(self, first: Rows, probabilities: Sequence[float], wanted: Sequence[int]) -> Rows:
        """The features of the second pass, for the `wanted` blocks.

        They add the first pass's probabilities for the blocks around each one.
        """
        blocks = self._blocks
        sizes = self.sizes
        content = PrefixSums(map(mul, probabilities, sizes))
        counted = PrefixSums(probabilities)
        expected = content.total + 1
        # The one element that would score best if it were kept whole.
        fits = {b: content.within(b) / (self._size.within(b) + expected) for b in self._larger}
        best = max(fits, key=fits.__getitem__)

        # Blocks of one style, such as the titles of a listing, and blocks under one heading.
        styles = [
            (b.box.tag, b.box.names, g.names) for b, g in zip(blocks, self.groups, strict=True)
        ]
        alike = _means(styles, probabilities, sizes)
        under = _means(list(accumulate(block.level > 0 for block in blocks)), probabilities, sizes)
        padded = [0.0, *probabilities, 0.0]
        rows: list[Row] = [
            (
                probabilities[i],
                padded[i],
                padded[i + 2],
                content.between(i - 5, i) / (self._size.between(i - 5, i) + 1),
                content.between(i + 1, i + 6) / (self._size.between(i + 1, i + 6) + 1),
                content.before[i] / expected,
                best.start <= i < best.end,
                *alike[i],
                *under[i],
                *first[0][i],
            )
            for i in wanted
        ]

        def shape(box: Box) -> Row:
            inside = content.within(box)
            mean = counted.within(box) / (box.end - box.start)
            return inside / self._size.within(box), inside / expected, mean

        # What sort of page it is: an article's content is long blocks with few links.
        linked = sum(
            c * n * share
            for c, n, share in zip(probabilities, sizes, self._link_shares, strict=True)
        )
        page = (
            expected,
            expected / self._size.total,
            expected / (counted.total + 1),
            linked / expected,
            fits[best],
            max(probabilities),
        )
        above = self._larger
        return rows, {
            g: (*shape(g), *shape(above[g]), *shape(above[above[g]]), *page, *first[1][g])
            for g in {self.groups[i] for i in wanted}
        }


def _means(
    keys: Sequence[object], probabilities: Sequence[float], sizes: Sequence[int]
) -> list[Row]:
    """For each block, the mean probability and the size of all blocks with its key."""
    content: defaultdict[object, float] = defaultdict(float)
    size: defaultdict[object, int] = defaultdict(int)
    for key, probability, chars in zip(keys, probabilities, sizes, strict=True):
        content[key] += probability * chars
        size[key] += chars
    means = {key: (content[key] / chars, chars) for key, chars in size.items()}
    return [means[key] for key in keys]


def _size(block: Block) -> int:
    """Halfway between characters and bytes, since a CJK character says more than a letter."""
    return (len(block.plain) + len(block.plain.encode())) // 2 + 1
