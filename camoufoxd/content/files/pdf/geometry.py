"""Rectangles and words on a page, in points from the top left corner of the upright page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from camoufoxd.content.blocks import Block

# Gaps between words, in ems. One over WIDE_GAP separates cells or columns, and one under NO_GAP is
# not a space.
WIDE_GAP = 0.9
NO_GAP = 0.08
# Kerning and slanted letters make the parts of one word overlap by up to this.
_MAX_OVERLAP = 0.4


@dataclass(slots=True, eq=False)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Rect") -> bool:
        """Whether the centre of `other` is inside."""
        return self.top <= other.y <= self.bottom and self.left <= other.x <= self.right

    def shared_width(self, other: "Rect") -> float:
        """The horizontal overlap, or minus the gap between the two."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Rect") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def mirror(self, page_width: float) -> None:
        self.left, self.right = page_width - self.right, page_width - self.left


@dataclass(slots=True, frozen=True)
class Style:
    size: float
    is_bold: bool = False
    is_monospaced: bool = False
    # From 0 for black to 255.
    brightness: float = 0
    is_transparent: bool = False
    # In optional content, which may be switched off.
    is_optional: bool = False
    # Quarter turns, anticlockwise.
    turns: int = 0


@dataclass(slots=True, eq=False)
class Word(Rect):
    """Its height is its font's size. `merge_words` makes one of several words."""

    text: str
    style: Style
    # The address of the text object that draws it.
    source: bytes = b""
    # Set on a placeholder, which keeps the place of a table or a field in the reading order.
    block: Block | None = None

    @property
    def baseline(self) -> float:
        return self.bottom - self.height / 5


def placeholder(place: Rect, block: Block) -> Word:
    """One line as wide as the block that it stands for, so that it falls in the same column."""
    style = Style(size=9)
    bottom = place.top + min(place.height, style.size)
    return Word(place.left, place.top, place.right, bottom, "inset", style, block=block)


def bounding_box(parts: Sequence[Rect]) -> Rect:
    return Rect(
        min(part.left for part in parts),
        min(part.top for part in parts),
        max(part.right for part in parts),
        max(part.bottom for part in parts),
    )


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """From the top down, each from left to right. Superscripts stay in their line."""
    lines: list[list[Word]] = []
    baseline = size = 0.0
    for word in sorted(words, key=lambda word: word.baseline):
        if not lines or word.baseline - baseline > 0.5 * min(max(size, word.height), 2 * size):
            lines.append([])
            size = 0
        if word.height > size * 1.1:
            baseline = word.baseline
            size = word.height
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.left) for line in lines]


def gap_between(before: Word, after: Word) -> float:
    """In ems, less the extra width of a space in a monospaced font."""
    ems = (after.left - before.right) / max(before.height, after.height)
    return ems - 0.3 if before.style.is_monospaced and ems > 0.5 else ems


def runs_of(line: Sequence[Word], gap: float = WIDE_GAP) -> list[list[Word]]:
    """Splits a line wherever words are more than `gap` ems apart."""
    runs = [[line[0]]]
    for before, word in pairwise(line):
        if gap_between(before, word) > gap:
            runs.append([])
        runs[-1].append(word)
    return runs


def merge_words(run: Sequence[Word]) -> Word:
    text = run[0].text
    for before, word in pairwise(run):
        if not -_MAX_OVERLAP < gap_between(before, word) <= NO_GAP:
            text += " "
        text += word.text
    tallest = max(run, key=lambda word: word.height)
    right = max(word.right for word in run)
    return Word(run[0].left, tallest.top, right, tallest.bottom, text, tallest.style)


def phrases_of(words: Iterable[Word], gap: float = WIDE_GAP) -> list[list[Word]]:
    """The lines, with each run of close words merged into one."""
    return [[merge_words(run) for run in runs_of(line, gap)] for line in lines_of(words)]


def letters_of(text: str) -> str:
    """For comparing titles, whatever their numbers, spaces and case."""
    return "".join(filter(str.isalpha, text)).lower()
