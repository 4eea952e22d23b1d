"""Finds a table's columns, and assigns each line's words to them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from camoufoxd.content.files.pdf.geometry import Rect, Word, gap_between, merge_words, runs_of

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
    """The x of each boundary between columns: vertical rules, and gaps that run through the
    rows."""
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
    runs: list[list[Word]] = []
    for run in runs_of(line, _SLIGHT_GAP):
        before = runs[-1][-1] if runs else None
        if before and not _starts_cell(before, run[0]):
            runs[-1] += run
        else:
            runs.append(run)
    return [merge_words(run) for run in runs]


def _starts_cell(before: Word, after: Word) -> bool:
    if before.text in _CURRENCIES or after.text in ("%", "*", "**", "***"):
        return False
    widest_space = 0.65 if before.style.is_monospaced else 0.8
    return gap_between(before, after) > widest_space or (
        is_number(before.text) and is_number(after.text)
    )


def _gaps(rows: Sequence[list[Word]]) -> list[float]:
    """The x of the gaps between columns. Rows with the most cells count first, and spans not at
    all."""
    columns: list[list[float]] = []
    counts = [len(row) for row in rows]
    for row in sorted(rows, key=lambda row: -len(row) * min(counts.count(len(row)), 3)):
        for cell in row:
            overlapping = [each for each in columns if each[0] < cell.right and cell.left < each[1]]
            if not overlapping:
                columns.append([cell.left, cell.right])
            elif len(overlapping) == 1:
                overlapping[0][:] = (
                    min(overlapping[0][0], cell.left),
                    max(overlapping[0][1], cell.right),
                )
    # Nearer the left one, since a header over numbers reaches out to the left of them.
    return [before[1] + (after[0] - before[1]) * 0.3 for before, after in pairwise(sorted(columns))]


def fragments_of(
    line: Sequence[Word], edges: Sequence[float], verticals: Sequence[Rect]
) -> list[Fragment]:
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
