"""Selects the main content. A model gives each block a probability, and rules correct it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.main_content.duplicates import captioned_pictures, copies
from camoufoxd.content.main_content.landmarks import (
    ADS,
    BOILERPLATE,
    clutter_words,
    names_author,
    plain_main,
)
from camoufoxd.content.main_content.lexicon import has_price, name_words
from camoufoxd.content.main_content.model import Model, shipped_model
from camoufoxd.content.main_content.structure import MIN_ITEMS

_MIN_KEPT_CHARS = 200
_SHORT_CHARS = 2500
# A short region counts as short only if it is this much of the page. On a crowded page, such as a
# shop's, it is as cluttered as a long one.
_SHORT_SHARE = 0.6
_VERY_SHORT_CHARS = 1000
# Below this probability, being inside <main> or <article> does not save a block.
_PLAUSIBLE = 0.3
# 0.5 would give the best F1 if the probabilities were exact. It is higher because the rules add
# more blocks than they remove.
_THRESHOLD_FACTOR = 0.55

_NEARLY_ALL = 0.97
# Where there is code, the lists of links and one-line entries around it are content too.
_NEARLY_ALL_WITH_CODE = 0.8
_MAX_GAP = 3
_NEAR = 12
_MAX_FACT_CHARS = 60
_CHECKBOXES = ("[x]", "[ ]")

_LISTS = frozenset({"ul", "ol", "dl", "blockquote"})


def select_main_content(layout: Layout, title: str, model: Model | None = None) -> list[int]:
    """The indices of the main content's blocks, ascending."""
    if not layout.blocks:
        return []
    if main := plain_main(layout):
        return list(range(main.start, main.end))
    probabilities = (model or shipped_model()).probabilities(layout, title)
    selection = _Selection(layout, probabilities)
    selection.drop_boilerplate()
    selection.keep_clean_regions()
    selection.keep_whole_series()
    selection.close_gaps()
    selection.keep_whole_lists()
    selection.keep_dominant_data()
    selection.keep_headings()
    selection.keep_summaries()
    selection.keep_authors_and_prices()
    selection.keep_enough()
    selection.drop_duplicates()
    return [index for index, kept in enumerate(selection.keep) if kept] or [
        *range(len(probabilities))
    ]


class _Selection:
    def __init__(self, layout: Layout, probabilities: Sequence[float]) -> None:
        self._layout = layout
        self._blocks = layout.blocks
        self._boxes = layout.boxes
        self._sizes = [len(block.plain) for block in self._blocks]
        threshold = _threshold(probabilities, self._sizes)
        self.keep = [probability >= threshold for probability in probabilities]
        # Ignore the names of an element that holds most of the content, such as "with-sidebar".
        kept = self._running_total(self.keep)
        self._clutter: dict[Box | None, frozenset[str]] = {}
        for box in self._boxes:
            clutter = self._clutter.get(box.parent, frozenset())
            if (words := clutter_words(box)) and 2 * _within(kept, box) <= kept[-1]:
                clutter |= words
            self._clutter[box] = clutter
        self._clean = [not self._clutter[block.box] for block in self._blocks]
        self._chances = probabilities
        self._page_chars = sum(self._sizes)

    def _running_total(self, counted: Sequence[bool]) -> list[int]:
        return list(accumulate(map(mul, self._sizes, counted), initial=0))

    def _restore(self, start: int, end: int) -> None:
        """Keeps these blocks, except those inside clutter."""
        for index in range(start, end):
            self.keep[index] |= self._clean[index]

    def _set(self, box: Box, *, keep: bool) -> None:
        self.keep[box.start : box.end] = [keep] * (box.end - box.start)

    def _restore_plausible(self, start: int, end: int) -> None:
        for index in range(start, end):
            self.keep[index] |= self._clean[index] and self._chances[index] >= _PLAUSIBLE

    def _is_short(self, chars: int) -> bool:
        return chars <= _VERY_SHORT_CHARS or (
            _SHORT_SHARE * self._page_chars <= chars <= _SHORT_CHARS
        )

    def drop_boilerplate(self) -> None:
        for index, block in enumerate(self._blocks):
            if not BOILERPLATE.isdisjoint(self._clutter[block.box]):
                self.keep[index] = False
        # Only frames: the ads on a page of classifieds are its content.
        for box in self._boxes:
            if box.tag == "frame" and not ADS.isdisjoint(self._clutter[box]):
                self._set(box, keep=False)

    def keep_clean_regions(self) -> None:
        """Keeps a whole <main>, <article> or frame if it is short, or the model keeps nearly all
        of it."""
        kept = self._running_total(self.keep)
        clean = self._running_total(self._clean)
        code = self._running_total([block.kind == "code" for block in self._blocks])
        for box in self._boxes:
            if box.tag in ("main", "article", "frame"):
                inside = _within(kept, box)
                size = _within(clean, box)
                is_documentation = _within(code, box) and inside >= _NEARLY_ALL_WITH_CODE * size
                is_central = box.tag == "main" or 2 * inside > kept[-1]
                if box.tag == "frame" or (
                    is_central and (is_documentation or self._is_short(size))
                ):
                    self._restore(box.start, box.end)
                elif is_central and (size <= _SHORT_CHARS or inside >= _NEARLY_ALL * size):
                    self._restore_plausible(box.start, box.end)

    def keep_whole_series(self) -> None:
        """In a thread or a listing, keeps a part in every item if it is kept in most of them."""
        shapes: dict[tuple[int, frozenset[str]], int] = {}
        shape_of: dict[Box | None, int] = {}
        for box in self._boxes:
            # Words only: items differ by the numbers in their ids.
            key = (shape_of.get(box.parent, -1), name_words(box.tag, box.names))
            shape_of[box] = shapes.setdefault(key, len(shapes))
        alike: defaultdict[int, list[int]] = defaultdict(list)
        for index, block in enumerate(self._blocks):
            alike[shape_of[block.box]].append(index)
        for indices in alike.values():
            items = {self._blocks[index].box.parent for index in indices if self.keep[index]}
            if len(items) >= MIN_ITEMS and 2 * sum(self.keep[i] for i in indices) > len(indices):
                for index in indices:
                    self._restore(index, index + 1)

    def close_gaps(self) -> None:
        """Keeps code, tables, formulas and short runs of text that lie between kept blocks."""
        last = None
        for index, kept in enumerate(self.keep):
            if kept and last is not None and index - last > 1:
                is_short = index - last <= _MAX_GAP + 1
                parents = (self._blocks[last].box.parent, self._blocks[index].box.parent)
                for between in range(last + 1, index):
                    block = self._blocks[between]
                    is_sibling = block.box.parent in parents or parents[0] is parents[1]
                    is_between_siblings = is_short and is_sibling and _is_plain(block)
                    if _is_technical(block) or (is_between_siblings and block.box.tag == "p"):
                        self._restore(between, between + 1)
                    elif is_between_siblings:
                        self._restore_plausible(between, between + 1)
            last = index if kept else last
        # Code or a table often ends a page.
        for index, block in enumerate(self._blocks):
            if _is_technical(block) and any(self.keep[max(index - 2, 0) : index]):
                self._restore(index, index + 1)

    def keep_whole_lists(self) -> None:
        """Keeps all of a list that is mostly kept, since a reader would not notice missing
        items."""
        kept = self._running_total(self.keep)
        whole = self._running_total(self._clean)
        lists: set[Box | None] = {
            box
            for box in self._boxes
            if box.tag in _LISTS and 2 * _within(kept, box) > _within(whole, box)
        }
        for box in self._boxes:
            # Restore only items that were dropped whole. A kept item has lost just buttons and
            # badges.
            is_nested = box.tag in _LISTS and box.parent and box.parent.parent in lists
            if (box.parent in lists or is_nested) and not _within(kept, box):
                self._restore(box.start, box.end)
        for index, block in enumerate(self._blocks):
            if block.plain.startswith(_CHECKBOXES) and any(self.keep[max(index - 1, 0) : index]):
                self._restore(index, index + 1)

    def keep_dominant_data(self) -> None:
        """Keeps a table or code block that is most of the page, even if it is all links."""
        whole = self._running_total(self._clean)[-1]
        for index, block in enumerate(self._blocks):
            if _is_technical(block) and 2 * self._sizes[index] > whole:
                self._restore(index, index + 1)

    def keep_summaries(self) -> None:
        """Keeps the label of a tab or <details> whose text is kept, such as "Windows"."""
        kept = self._running_total(self.keep)
        for box in self._boxes:
            if box.tag == "summary" and box.parent and _within(kept, box.parent):
                self._set(box, keep=True)

    def keep_headings(self) -> None:
        """Keeps the headings above kept text."""
        above: list[int] = []
        for index, block in enumerate(self._blocks):
            if block.level and self._clean[index]:
                above = [i for i in above if self._blocks[i].level < block.level] + [index]
            elif self.keep[index]:
                for heading in above:
                    self.keep[heading] = True

    def keep_authors_and_prices(self) -> None:
        """These are too short for the model to value, but a post or a product needs them."""
        chosen = self.keep.copy()
        headline = next((i for i, b in enumerate(self._blocks) if b.level == 1 and chosen[i]), None)
        for index, block in enumerate(self._blocks):
            if chosen[index] or len(block.plain) > _MAX_FACT_CHARS:
                continue
            is_price = (
                headline is not None and 0 < index - headline <= _NEAR and has_price(block.plain)
            )
            if is_price or (any(chosen[index : index + _NEAR]) and names_author(block)):
                self._restore(index, index + 1)

    def keep_enough(self) -> None:
        """Keeps everything where little was chosen or the page is short, since little is saved."""
        is_unmarked = not any(box.tag in ("main", "article") for box in self._boxes)
        is_short = self._is_short(self._running_total(self._clean)[-1])
        if is_unmarked and (is_short or self._running_total(self.keep)[-1] < _MIN_KEPT_CHARS):
            self._restore(0, len(self._blocks))

    def drop_duplicates(self) -> None:
        for box in copies(self._layout, self.keep.copy()):
            self._set(box, keep=False)
        for index in captioned_pictures(self._blocks, self.keep):
            self.keep[index] = False


def _within(running_total: list[int], box: Box) -> int:
    return running_total[box.end] - running_total[box.start]


def _threshold(probabilities: Sequence[float], sizes: Sequence[int]) -> float:
    """The probability that a block needs to be kept: about half the mean over the expected content.

    It falls as the model gets less sure, so a page in doubt keeps more.
    """
    expected: float = sum(map(mul, probabilities, sizes))
    weighted = sum(
        probability * probability * size
        for probability, size in zip(probabilities, sizes, strict=True)
    )
    return _THRESHOLD_FACTOR * weighted / (expected + 1e-9)


def _is_technical(block: Block) -> bool:
    return block.kind in ("code", "table", "maths")


def _is_plain(block: Block) -> bool:
    return not block.level and 2 * (block.link_chars + block.control_chars) < len(block.plain)
