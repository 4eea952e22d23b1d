"""What stands on a page, in points from its top left corner as it is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from camoufoxd.content.blocks import Block

# Between words, in ems: a wider gap parts two cells or columns, a narrower one is no space.
WIDE_GAP = 0.9
_NO_GAP = 0.08


@dataclass(slots=True, eq=False)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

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
        """Its centre, that is."""
        return self.top <= other.y <= self.bottom and self.left <= other.x <= self.right

    def shared_width(self, other: "Rect") -> float:
        """Below zero by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Rect") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def mirror(self, page_width: float) -> Self:
        self.left, self.right = page_width - self.right, page_width - self.left
        return self


@dataclass(slots=True, frozen=True)
class Style:
    size: float
    is_bold: bool = False
    is_fixed: bool = False
    # From 0 for black to 255.
    shade: float = 0
    # Drawn with no ink.
    is_clear: bool = False
    # In optional content, which may be switched off.
    is_layered: bool = False
    # Quarter turns, anticlockwise.
    turns: int = 0


@dataclass(slots=True, eq=False)
class Word(Rect):
    """One em high, so its height is its font's size. A phrase is a word too."""

    text: str
    style: Style
    # Its place in the order of painting.
    layer: int = 0

    @property
    def base(self) -> float:
        return self.bottom - self.height / 5


@dataclass(slots=True, eq=False)
class Inset(Word):
    """Stands for a table or a form's field, which is finished but for its place in the order."""

    block: Block | None = None


@dataclass(slots=True, eq=False)
class Patch(Rect):
    """A filled area."""

    shade: float
    layer: int


def around(parts: Sequence[Rect]) -> Rect:
    return Rect(
        min(part.left for part in parts),
        min(part.top for part in parts),
        max(part.right for part in parts),
        max(part.bottom for part in parts),
    )


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """From the top down, each from left to right. Superscripts stay in their line."""
    lines: list[list[Word]] = []
    base = size = 0.0
    for word in sorted(words, key=lambda word: word.base):
        if not lines or word.base - base > 0.5 * min(max(size, word.height), 2 * size):
            lines.append([])
            size = 0
        if word.height > size * 1.1:
            base, size = word.base, word.height
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.left) for line in lines]


def gap_between(before: Word, after: Word) -> float:
    """In ems, beyond what a fixed-width font adds to every space."""
    ems = (after.left - before.right) / max(before.height, after.height)
    return ems - 0.3 if before.style.is_fixed and ems > 0.5 else ems


def runs_of(line: Sequence[Word], gap: float = WIDE_GAP) -> list[list[Word]]:
    runs = [[line[0]]]
    for before, word in pairwise(line):
        if gap_between(before, word) > gap:
            runs.append([])
        runs[-1].append(word)
    return runs


def phrase(run: Sequence[Word]) -> Word:
    text = run[0].text + "".join(
        " " * (abs(gap_between(before, word)) > _NO_GAP) + word.text
        for before, word in pairwise(run)
    )
    tallest = max(run, key=lambda word: word.height)
    right = max(word.right for word in run)
    return Word(run[0].left, tallest.top, right, tallest.bottom, text, tallest.style)


def joined(lines: Iterable[str]) -> str:
    """Lines as running text. A hyphen at the end of one stays: it may be the word's own."""
    text = ""
    for line in lines:
        is_broken = text.endswith("-") and text[-2:-1].isalpha() and line[:1].isalpha()
        text += line if is_broken or not text else f" {line}"
    return text
