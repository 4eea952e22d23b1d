"""Columns of running text. liteparse reads across those whose gutter is narrow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from camoufoxd.content.files.pdf.geometry import Word, around, lines_of, phrase, runs_of

# In ems.
_NARROWEST_GUTTER = 0.7
_NARROWEST_COLUMN = 8
_MIN_LINES = 3
_MAX_TRIED = 6

Line = list[Word]


def in_columns(words: Sequence[Word], depth: int = 8) -> list[list[Word]]:
    """The words in groups, in the order of reading, none of which has a gutter in it."""
    lines = lines_of(words)
    runs = [[phrase(run) for run in runs_of(line, _NARROWEST_GUTTER)] for line in lines]
    margin = min((word.left for word in words), default=0)
    starts = Counter(
        round(run.left)
        for line in runs
        for run in line
        if _is_prose(run) and run.left > margin + 70
    )
    found = [
        (end - start, -x, start, end)
        for x, _ in starts.most_common(_MAX_TRIED * bool(depth))
        for start, end in _bands(runs, x - 2)
        if _are_columns(runs[start:end], x - 2)
    ]
    if not found:
        return [list(words)] if words else []
    _, x, start, end = max(found)
    above, band, below = (
        [word for line in part for word in line]
        for part in (lines[:start], lines[start:end], lines[end:])
    )
    left, right = [w for w in band if w.x < -x - 2], [w for w in band if w.x >= -x - 2]
    return [group for part in (above, left, right, below) for group in in_columns(part, depth - 1)]


def _is_prose(run: Word) -> bool:
    letters = sum(map(str.isalpha, run.text))
    return run.width > _NARROWEST_COLUMN * run.height and letters > len(run.text) * 0.6


def _bands(lines: Sequence[Line], x: float) -> Iterator[tuple[int, int]]:
    """The series of lines that leave `x` free, without a page's header or footer."""
    is_free = [not any(run.left < x < run.right for run in line) for line in lines]
    for free, places in groupby(range(len(lines)), is_free.__getitem__):
        start, *rest = places
        if free and len(rest) >= _MIN_LINES - 1:
            end = rest[-1] + 1
            start += not start and _space(lines[0], lines[1]) > 1.5
            end -= _space(lines[end - 2], lines[end - 1]) > 1.5
            yield start, _end_of_text(lines, start, end)


def _end_of_text(lines: Sequence[Line], start: int, end: int) -> int:
    """Before a table that lies under both columns, and happens to leave the gutter free."""
    last = max((at for at in range(start, end) if any(map(_is_prose, lines[at]))), default=end)
    for at in range(last + 1, end):
        if _space(lines[at - 1], lines[at]) > 0.8 and any(len(each) > 2 for each in lines[at:end]):
            return at
    return end


def _space(above: Line, below: Line) -> float:
    return (below[0].top - above[0].bottom) / max(above[0].height, below[0].height)


def _are_columns(lines: Sequence[Line], x: float) -> bool:
    """Rather than a table, whose cells seldom fill their width line after line."""
    lefts = [side[-1] for line in lines if (side := [run for run in line if run.x < x])]
    rights = [side[0] for line in lines if (side := [run for run in line if run.x >= x])]
    if not lefts or not rights or around(lefts).shared_height(around(rights)) <= 0:
        return False
    full_left = [run for run in lefts if _is_prose(run) and x - run.right < 1.2 * run.width]
    full_right = [run for run in rights if _is_prose(run) and run.left - x < 3 * run.height]
    if len(full_left) < max(_MIN_LINES, len(lefts) / 3) or len(full_right) < min(len(rights), 2):
        return False
    with_figures = sum(len(line) > 2 and line[-1].text[-1].isdigit() for line in lines)
    return len(full_right) >= len(rights) / 4 and with_figures < len(lines) / 3
