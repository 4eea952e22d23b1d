"""Features of an element's position: relative to the headline, and in a series such as cards."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from camoufoxd.content.blocks import Box, Layout
from camoufoxd.content.main_content.lexicon import has_price, name_words

Row = tuple[float, ...]

MIN_ITEMS = 3
# Only the start of an item's class names is compared. The rest gives its state or its tags.
_KIND_CHARS = 25


class PrefixSums:
    """The total of a per-block figure over any run of blocks, in constant time."""

    def __init__(self, values: Iterable[float]) -> None:
        self.before = list(accumulate(values, initial=0.0))
        self.total = self.before[-1]

    def within(self, box: Box) -> float:
        return self.before[box.end] - self.before[box.start]

    def between(self, start: int, end: int) -> float:
        return self.before[min(end, len(self.before) - 1)] - self.before[max(start, 0)]


class Structure:
    def __init__(
        self, layout: Layout, headline: int, size: PrefixSums, topical: PrefixSums
    ) -> None:
        """`topical` is each block's size, times the share of the title's words that it has."""
        blocks = layout.blocks
        self._headline = headline
        self._size = size
        self._topical = topical
        self.unlinked = PrefixSums(max(len(block.plain) - block.link_chars, 0) for block in blocks)
        self._prices = PrefixSums(has_price(block.plain) for block in blocks)
        self._page = (
            self._prices.total / len(blocks),
            self._prices.between(headline, headline + 15),
            sum(block.level > 0 for block in blocks),
        )
        whole = Box("", "", None, 0, len(blocks))
        items = self._items(layout.boxes)
        # The nearest element that also holds the headline, that element's child on the way here,
        # and the longest series that this is in.
        self._outermost: tuple[Box, Box, Row] = (whole, whole, (0, 0, 0, 0))
        self._places: dict[Box | None, tuple[Box, Box, Row]] = {}
        for box in layout.boxes:
            fork, branch, series = self._places.get(box.parent, self._outermost)
            if box.start <= headline < box.end:
                fork = branch = box
            elif branch is fork:
                branch = box
            self._places[box] = fork, branch, max(series, items.get(box, ()))

    def _items(self, boxes: list[Box]) -> dict[Box, Row]:
        """Cards, posts and the like: siblings of one kind that hold several blocks each."""
        alike: defaultdict[object, list[Box]] = defaultdict(list)
        for box in boxes:
            if box.end - box.start > 1:
                alike[box.parent, name_words(box.tag, box.names[:_KIND_CHARS])].append(box)
        rows: dict[Box, Row] = {}
        for items in alike.values():
            if len(items) >= MIN_ITEMS:
                start, end = items[0].start, items[-1].end
                share = self._size.between(start, end) / self._size.total
                prices = self._prices.between(start, end) / len(items)
                rows |= {box: (len(items), share, prices, self._size.within(box)) for box in items}
        return rows

    def of(self, box: Box) -> Row:
        fork, branch, series = self._places.get(box, self._outermost)
        unlinked = self.unlinked
        whole = self.unlinked.total + 1
        return (
            unlinked.within(fork) / whole,
            unlinked.within(branch) / whole,
            (unlinked.before[branch.start] - unlinked.before[self._headline]) / whole,
            self._topical.within(branch) / self._size.within(branch),
            *series,
            *self._page,
        )
