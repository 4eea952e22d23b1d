"""Finds a table's columns, and assigns each line's words to them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from camoufoxd.content.files.pdf.geometry import Rect, Word, bounding_box, gap_between, merge_words

_NUMBER = re.compile(
    r"[-–−+±<>≤≥~(\[$€£¥*]*\.?\d[\d.,:/–-]*[%)\]*†‡]*[a-z]?[,;]?(?:\[?\^\S+)?"
    r"|[-–—−:*†‡#%$€£xX✓✗.…]{1,3}|\(?(?:[nN][./]?[aA]\.?|[A-Z]|[†‡*#])\)|[nN][./]?[aA]\.?"
)
_CURRENCIES = ("$", "€", "£", "¥", "($")
# In ems: more than a space, so the words may be two cells.
_SLIGHT_GAP = 0.45


@dataclass(slots=True, eq=False)
class Fragment:
    """The part of a cell that is on one line. It spans the columns `first` to `last`."""

    words: Word
    first: int
    last: int

    @property
    def is_number(self) -> bool:
        return is_number(self.words.text.split()[0]) and len(self.words.text.split()) <= 3


def is_number(text: str) -> bool:
    """A number, or a sign that stands for one."""
    return _NUMBER.fullmatch(text) is not None


def edges_of(lines: Sequence[list[Word]], verticals: Sequence[Rect], box: Rect) -> list[float]:
    """The x of each boundary between columns: vertical rules, and gaps through the rows."""
    ruled = sorted({rule.x for rule in verticals})
    edges = list(ruled)
    for left, right in pairwise([box.left - 1, *ruled, box.right + 1]):
        within = [[word for word in line if left <= word.x < right] for line in lines]
        rows = [_cells(line) for line in within if line]
        with_numbers = [row for row in rows if any(map(_is_numeric, row[1:]))]
        if not ruled:
            split = [row for row in rows if len(row) > 1]
            edges += _gaps(with_numbers if len(with_numbers) > len(split) / 2 else split)
        elif len(with_numbers) >= max(3, len(rows) / 2):
            edges += _gaps(with_numbers)
    return sorted(edges)


def _is_numeric(cell: Word) -> bool:
    return is_number(cell.text.split()[0])


def _cells(line: Sequence[Word]) -> list[Word]:
    runs = [[line[0]]]
    for before, word in pairwise(line):
        if _starts_cell(before, word):
            runs.append([])
        runs[-1].append(word)
    return [merge_words(run) for run in runs]


def _starts_cell(before: Word, after: Word) -> bool:
    if before.text in _CURRENCIES or after.text in ("%", "*", "**", "***"):
        return False
    if is_number(before.text) and is_number(after.text):
        return gap_between(before, after) > _SLIGHT_GAP
    return gap_between(before, after) > (0.65 if before.style.is_monospaced else 0.8)


def _gaps(rows: Sequence[list[Word]]) -> list[float]:
    """The x of the gaps between columns. Full rows count first, and spanning cells not at all."""
    columns: list[Rect] = []
    counts = [len(row) for row in rows]
    for row in sorted(rows, key=lambda row: -len(row) * min(counts.count(len(row)), 3)):
        for cell in row:
            overlapping = [column for column in columns if column.shared_width(cell) > 0]
            if len(overlapping) < 2:
                columns = [column for column in columns if column not in overlapping]
                columns.append(bounding_box([cell, *overlapping]))
    columns.sort(key=lambda column: column.left)
    # Nearer the left one, since a header over numbers reaches out to the left of them.
    return [a.right + (b.left - a.right) * 0.3 for a, b in pairwise(columns)]


def fragments_of(line: list[Word], edges: list[float], verticals: list[Rect]) -> list[Fragment]:
    rule_xs = [rule.x for rule in verticals if rule.top - 2 < line[0].y < rule.bottom + 2]
    runs = [[line[0]]]
    for before, word in pairwise(line):
        is_other_column = bisect_right(edges, before.x) != bisect_right(edges, word.x)
        is_apart = gap_between(before, word) > _SLIGHT_GAP and before.text not in _CURRENCIES
        are_numbers = before.text[-1].isdigit() and is_number(before.text) and is_number(word.text)
        is_ruled_off = any(before.x < rule_x < word.x for rule_x in rule_xs)
        if is_ruled_off or (is_other_column and (is_apart or are_numbers)):
            runs.append([])
        runs[-1].append(word)
    fragments = []
    for words in map(merge_words, runs):
        # A little overhang does not make it span.
        slack = min(words.width / 2, max(words.width / 4, words.height))
        first, last = (bisect_right(edges, x) for x in (words.left + slack, words.right - slack))
        if words.left < edges[0] - 2 * words.height:
            first = 0
        fragments.append(Fragment(words, first, max(first, last)))
    return fragments
