"""Selects the main content.

A model gives each block a probability. The elements that it mostly keeps are the content's regions,
and what lies inside a region stays unless it is plainly furniture.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import groupby
from operator import and_, mul, or_

from camoufoxd.content.blocks import MARKS, Block, Box, Layout
from camoufoxd.content.main_content import block_kinds
from camoufoxd.content.main_content.duplicates import repeats
from camoufoxd.content.main_content.landmarks import ADS, Furniture, is_byline, plain_main
from camoufoxd.content.main_content.lexicon import has_price
from camoufoxd.content.main_content.model import Model, shipped_model
from camoufoxd.content.main_content.structure import PrefixSums

# A block is kept if its probability is this share of the model's confidence, so a page in doubt
# keeps more. 0.5 would give the best F1, but the later steps add more blocks than they remove.
_THRESHOLD_FACTOR = 0.55
# Below this, what the model chooses is likelier wrong than right.
_MIN_CONFIDENCE = 0.5
# Where that would drop most of a page's prose, prose needs only this share of the threshold.
# So it does in a manual.
_PROSE_DISCOUNT = 0.2
# At least this share of the text outside furniture is kept, while there are blocks this likely.
_MIN_SHARE = 0.55
_CONCEIVABLE = 0.14
# How much of an element the model must keep for it to be a region. It knows little of manuals.
_REGION_SHARE = 0.9
_REGION_SHARE_IN_MANUAL = 0.6
# A page is a manual if this much of its content is code and definitions, or if it has this many
# lists of definitions.
_MANUAL_SHARE = 0.1
_MANUAL_LISTS = 3
# Or if this many of its blocks link names to their definitions.
_MANUAL_LINKS = 5
# Below this probability, a label or a link inside a region is furniture, such as "Share".
_PLAUSIBLE = 0.3
_PLAUSIBLE_IN_MANUAL = 0.1
# Alt text mostly describes decoration, so it must be likelier than other text.
_PLAUSIBLE_PICTURE = 0.6
# Too little would be saved by choosing within a text this short.
_SHORT_CHARS = 1000
# A list of goods has this many cards with prices, and this share of the page's text.
_MIN_CARDS = 4
_MIN_CARDS_SHARE = 0.1
# A smaller gap in the content is more likely a box of related links.
_MIN_SECTIONS = 3
_MIN_SECTION_BLOCKS = 20
_PLAUSIBLE_LINK = 0.08
# How many blocks may lie between a price and the headline, or a byline and its post.
_NEAR = 12
# A table may follow its caption and a line or two.
_MAX_GAP = 3
_LISTS = ("ul", "ol")
_MAX_FACT_CHARS = 60
_DIGITS = re.compile(r"\d+")
_FOOTNOTE_LABEL = re.compile(r"\[\^[^\]\s]+\]")


def select_main_content(layout: Layout, title: str, model: Model | None = None) -> list[int]:
    """The indices of the main content's blocks, ascending."""
    if not layout.blocks:
        return []
    if (main := plain_main(layout)) and block_kinds.is_running_text(
        layout.blocks[main.start : main.end]
    ):
        return list(range(main.start, main.end))
    selection = _Selection(layout, (model or shipped_model()).probabilities(layout, title))
    selection.keep_code_and_data()
    selection.keep_doubtful_prose()
    selection.keep_most_text()
    selection.keep_priced_cards()
    selection.keep_regions()
    selection.keep_headings()
    selection.keep_inner_sections()
    selection.keep_bylines_and_prices()
    selection.keep_footnotes()
    selection.keep_all_if_unsure()
    selection.drop_repeats()
    chosen = [index for index, kept in enumerate(selection.keep) if kept]
    return chosen or list(range(len(layout.blocks)))


class _Selection:
    def __init__(self, layout: Layout, probabilities: Sequence[float]) -> None:
        self._layout = layout
        self._blocks = blocks = layout.blocks
        self._probabilities = probabilities
        self._sizes = [len(block.plain) for block in blocks]
        self._confidence = _confidence(probabilities, self._sizes)
        self._threshold = _THRESHOLD_FACTOR * self._confidence
        self.keep = [probability >= self._threshold for probability in probabilities]
        kept = self._chars(self.keep)
        # Ignore the names of an element that holds most of the content, such as "with-sidebar".
        self._furniture = Furniture(layout, lambda box: 2 * kept.within(box) > kept.total)
        self._is_text = [not self._furniture.holds(block) for block in blocks]
        self._is_prose = list(map(block_kinds.is_prose, blocks))
        for index, block in enumerate(blocks):
            is_decoration = block.is_alt_text and probabilities[index] < _PLAUSIBLE_PICTURE
            if is_decoration or self._furniture.is_certain(block):
                self.keep[index] = False
        self._is_manual = False

    def _chars(self, counted: Iterable[bool]) -> PrefixSums:
        pairs = zip(self._sizes, counted, strict=True)
        return PrefixSums(size if is_counted else 0 for size, is_counted in pairs)

    def _restore(self, indices: Iterable[int]) -> None:
        """Keeps these blocks, except furniture, decoration and buttons."""
        for index in indices:
            block = self._blocks[index]
            is_button = block_kinds.is_button(block) and self._probabilities[index] < _PLAUSIBLE
            if self._is_text[index] and (self._is_manual or not (block.is_alt_text or is_button)):
                self.keep[index] = True

    def keep_doubtful_prose(self) -> None:
        prose = [i for i, is_prose in enumerate(self._is_prose) if is_prose and self._is_text[i]]
        kept_chars = sum(self._sizes[index] for index in prose if self.keep[index])
        if self._is_manual or 2 * kept_chars < sum(self._sizes[index] for index in prose):
            lowered = _PROSE_DISCOUNT * self._threshold
            self._restore(index for index in prose if self._probabilities[index] >= lowered)

    def keep_most_text(self) -> None:
        """A model that drops most of a page's text has likely chosen the wrong part of it."""
        text = [
            index
            for index, block in enumerate(self._blocks)
            if self.keep[index] or (self._is_text[index] and not block.is_alt_text)
        ]
        missing = _MIN_SHARE * sum(self._sizes[i] for i in text)
        missing -= self._chars(self.keep).total
        for index in sorted(text, key=self._probabilities.__getitem__, reverse=True):
            if missing <= 0 or self._probabilities[index] < _CONCEIVABLE:
                break
            if not self.keep[index]:
                self.keep[index] = True
                missing -= self._sizes[index]

    def keep_code_and_data(self) -> None:
        """Code, formulas and definitions are content wherever they are. So is a frame, and a table
        that is most of the page, even if it is all links."""
        page_chars = self._chars(self._is_text).total
        is_technical = [block.kind in ("code", "maths") for block in self._blocks]
        definition_lists = 0
        for box in self._layout.boxes:
            if box.tag == "dl" and block_kinds.explains_terms(self._blocks[box.start : box.end]):
                definition_lists += any(self.keep[box.start : box.end])
                is_technical[box.start : box.end] = [True] * (box.end - box.start)
        for index, block in enumerate(self._blocks):
            is_dominant = block.kind == "table" and 2 * self._sizes[index] > page_chars
            if is_technical[index] or is_dominant:
                self._restore([index])
        self._keep_frames()
        # Prose with inline code tells a manual too.
        for index, block in enumerate(self._blocks):
            is_technical[index] |= "`" in block.text
        technical_chars = self._chars(map(and_, is_technical, self.keep)).total
        self._is_manual = technical_chars > _MANUAL_SHARE * self._chars(self.keep).total
        self._is_manual |= definition_lists >= _MANUAL_LISTS
        self._is_manual |= sum(map(block_kinds.links_to_definition, self._blocks)) >= _MANUAL_LINKS

    def _keep_frames(self) -> None:
        for box in self._layout.boxes:
            if box.tag == "frame":
                # Only frames: the ads on a page of classifieds are its content.
                is_ad = not ADS.isdisjoint(self._furniture.names[box])
                for index in range(box.start, box.end):
                    self.keep[index] = not is_ad and (self.keep[index] or self._is_text[index])

    def keep_priced_cards(self) -> None:
        """Keeps the names and prices in a list of goods, which the model takes for links."""
        is_price = [has_price(block.plain) for block in self._blocks]
        text = self._chars(self._is_text)
        for cards in _series(self._layout.boxes):
            priced = sum(any(is_price[card.start : card.end]) for card in cards)
            chars = sum(text.within(card) for card in cards)
            are_goods = priced >= _MIN_CARDS and 2 * priced > len(cards)
            if not are_goods or chars < _MIN_CARDS_SHARE * text.total:
                continue
            for card in cards:
                indices = range(card.start, card.end)
                words = [i for i in indices if self._is_text[i] and not self._blocks[i].is_alt_text]
                # Its name is its first words or, after badges and buttons, its longest link.
                self._restore(words[:1])
                self._restore(nlargest(1, words, key=lambda i: self._blocks[i].link_chars))
                self._restore(index for index in indices if self._blocks[index].level)
                for index in indices:
                    # Also in the card's footer, or on its button.
                    self.keep[index] |= is_price[index]

    def keep_regions(self) -> None:
        kept = self._chars(self.keep)
        whole = self._chars(map(or_, self._is_text, self.keep))
        share = _REGION_SHARE_IN_MANUAL if self._is_manual else _REGION_SHARE
        has_landmark = any(box.tag in ("main", "article") for box in self._layout.boxes)
        landmarks = ("main", "article") if has_landmark else ("html",)
        for box in self._layout.boxes:
            is_central = box.tag in landmarks and 2 * kept.within(box) >= kept.total
            if is_central and whole.within(box) <= _SHORT_CHARS:
                self._restore(range(box.start, box.end))
        end = 0
        for box in self._layout.boxes:
            # A list with holes would pass for the whole list.
            is_list = box.tag in _LISTS
            is_region = box.start >= end and kept.within(box) >= share * whole.within(box)
            if kept.within(box) and (is_list or is_region):
                end = max(end, box.end)
                self._fill(box)

    def _fill(self, region: Box) -> None:
        indices = range(region.start, region.end)
        last = max(index for index in indices if self.keep[index])
        for index in indices:
            if not self.keep[index] and self._belongs(index, region, is_trailing=index > last):
                self._restore([index])

    def _belongs(self, index: int, region: Box, *, is_trailing: bool) -> bool:
        block = self._blocks[index]
        probability = self._probabilities[index]
        is_data = block.kind == "table" or block.plain.startswith(("[x]", "[ ]"))
        if is_data and any(self.keep[max(index - _MAX_GAP, 0) : index]):
            return True
        if region.tag in _LISTS and _is_lost_item(block, self.keep):
            return True
        # Trailing prose is often comments, an offer or a note on the author.
        if self._is_prose[index] and not is_trailing:
            return True
        if self._is_manual:
            return probability >= _PLAUSIBLE_IN_MANUAL
        return not is_trailing and probability >= _PLAUSIBLE and not block_kinds.is_link(block)

    def keep_headings(self) -> None:
        """Keeps the headings above kept text, and the label of a tab or <details>."""
        above: list[int] = []
        for index, block in enumerate(self._blocks):
            if block.level and self._is_text[index]:
                above = [i for i in above if self._blocks[i].level < block.level] + [index]
            elif self.keep[index]:
                self._restore(above)
        for box in self._layout.boxes:
            if box.tag == "summary" and box.parent and any(self.keep[box.start : box.parent.end]):
                self.keep[box.start : box.end] = [True] * (box.end - box.start)

    def keep_inner_sections(self) -> None:
        """Keeps sections of links between the headline and the prose, as on a category's page."""
        start = self._headline(default=len(self._blocks))
        end = max((i for i, kept in enumerate(self.keep) if kept and self._is_prose[i]), default=0)
        # The model may have kept their headings.
        for has_text, run in groupby(range(start, end), key=self._is_kept_text):
            text = [
                i for i in run if self._is_text[i] and self._probabilities[i] >= _PLAUSIBLE_LINK
            ]
            headings = sum(self._blocks[index].level > 0 for index in text)
            if not has_text and headings >= _MIN_SECTIONS and len(text) >= _MIN_SECTION_BLOCKS:
                self._restore(text)

    def _is_kept_text(self, index: int) -> bool:
        return self.keep[index] and not self._blocks[index].level

    def _headline(self, *, default: int) -> int:
        kept = (i for i, block in enumerate(self._blocks) if block.level == 1 and self.keep[i])
        return next(kept, default)

    def keep_bylines_and_prices(self) -> None:
        """These are too short for the model to value, but a post or a product needs them."""
        chosen = self.keep.copy()
        headline = self._headline(default=-_NEAR)
        for index, block in enumerate(self._blocks):
            if chosen[index] or len(block.plain) > _MAX_FACT_CHARS:
                continue
            is_beside = any(chosen[max(index - 1, 0) : index + 2]) or 0 < index - headline < _NEAR
            if is_beside and has_price(block.plain):
                self._restore([index])
            elif any(chosen[max(index - 1, 0) : index + _NEAR]) and is_byline(block):
                self.keep[index] = not self._furniture.is_certain(block)

    def keep_footnotes(self) -> None:
        """Keeps the notes that kept text refers to, even in a margin or a footer."""
        footnotes = [box for box in self._layout.boxes if box.tag == "footnote"]
        if not footnotes:
            return
        texts = (block.text for block, kept in zip(self._blocks, self.keep, strict=True) if kept)
        labels = set(_FOOTNOTE_LABEL.findall(" ".join(texts)))
        for box in footnotes:
            if not labels.isdisjoint(_FOOTNOTE_LABEL.findall(self._blocks[box.start].text)):
                self.keep[box.start : box.end] = [True] * (box.end - box.start)

    def keep_all_if_unsure(self) -> None:
        """A model that doubts even its own choice is no reason to drop any text but furniture."""
        if self._confidence >= _MIN_CONFIDENCE:
            return
        kept = self._chars(self.keep)
        mains = (box for box in self._layout.boxes if box.tag == "main")
        main = next((box for box in mains if 2 * kept.within(box) > kept.total), None)
        first_copies: dict[str, int] = {}
        for index in range(main.start, main.end) if main else range(len(self._blocks)):
            first_copies.setdefault(self._blocks[index].plain, index)
        self._restore(index for text, index in first_copies.items() if not text.startswith(MARKS))

    def drop_repeats(self) -> None:
        # A manual repeats the same text for many functions on purpose.
        if not self._is_manual:
            for index in list(repeats(self._layout, self.keep)):
                self.keep[index] = False


def _confidence(probabilities: Sequence[float], sizes: Sequence[int]) -> float:
    """The mean probability of the text that the model expects to be content."""
    expected: float = sum(map(mul, probabilities, sizes))
    weighted = sum(
        probability * probability * size
        for probability, size in zip(probabilities, sizes, strict=True)
    )
    return weighted / (expected + 1e-9)


def _series(boxes: list[Box]) -> Iterator[list[Box]]:
    """Siblings of one kind that hold several blocks each."""
    alike: defaultdict[object, list[Box]] = defaultdict(list)
    for box in boxes:
        if box.end - box.start > 1:
            # The first name may be an id, whose numbers differ from one to the next.
            kind = _DIGITS.sub("", box.names.partition(" ")[0])
            alike[box.parent, box.tag, kind].append(box)
    return (items for items in alike.values() if len(items) >= _MIN_CARDS)


def _is_lost_item(block: Block, keep: list[bool]) -> bool:
    """A reader would not notice a missing item. One that is partly kept has lost only badges."""
    item = block.box if block.box.tag == "li" else block.box.parent
    if item is None or item.tag != "li":
        return False
    return block.box is item or not any(keep[item.start : item.end])
