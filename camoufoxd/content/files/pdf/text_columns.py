"""Splits a page into columns of text, in the order of reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from camoufoxd.content.files.pdf.geometry import Word, bounding_box, lines_of, merge_words, runs_of

_MIN_GUTTER_EMS = 0.7
_MIN_COLUMN_EMS = 8
_MIN_LINES = 3
_MAX_GUTTERS_TRIED = 6

Line = list[Word]


def in_columns(words: Sequence[Word], depth: int = 8) -> list[list[Word]]:
    """Splits the words recursively at the longest gutter, and gives the parts in reading order."""
    if not words:
        return []
    if not depth:
        return [list(words)]
    lines = lines_of(words)
    runs = [[merge_words(run) for run in runs_of(line, _MIN_GUTTER_EMS)] for line in lines]
    margin = min(word.left for word in words)
    starts = Counter(
        round(run.left)
        for line in runs
        for run in line
        if _is_prose(run) and run.left > margin + 70
    )
    gutters = [left - 2 for left, _ in starts.most_common(_MAX_GUTTERS_TRIED)]
    found = [
        (x, start, end)
        for x in sorted(gutters)
        for start, end in reversed(list(_bands(runs, x)))
        if _are_columns(runs[start:end], x)
    ]
    if not found:
        return [list(words)]
    x, start, end = max(found, key=lambda band: band[2] - band[1])
    above, band, below = (
        [word for line in part for word in line]
        for part in (lines[:start], lines[start:end], lines[end:])
    )
    left = [word for word in band if word.x < x]
    right = [word for word in band if word.x >= x]
    return [group for part in (above, left, right, below) for group in in_columns(part, depth - 1)]


def _is_prose(run: Word) -> bool:
    letters = sum(map(str.isalpha, run.text))
    return run.width > _MIN_COLUMN_EMS * run.height and letters > len(run.text) * 0.6


def _bands(lines: Sequence[Line], x: float) -> Iterator[tuple[int, int]]:
    """The ranges of lines with no text at `x`, leaving out a page's header and footer."""
    is_free = [not any(run.left < x < run.right for run in line) for line in lines]
    for free, places in groupby(range(len(lines)), is_free.__getitem__):
        start, *rest = places
        if free and len(rest) >= _MIN_LINES - 1:
            end = rest[-1] + 1
            if start == 0 and _space(lines[0], lines[1]) > 1.5:
                start += 1
            if _space(lines[end - 2], lines[end - 1]) > 1.5:
                end -= 1
            yield start, _end_of_text(lines, start, end)


def _end_of_text(lines: Sequence[Line], start: int, end: int) -> int:
    """Stops before a table that lies under both columns and happens to leave the gutter free."""
    last = max((at for at in range(start, end) if any(map(_is_prose, lines[at]))), default=end)
    for at in range(last + 1, end):
        if _space(lines[at - 1], lines[at]) > 0.8 and any(len(each) > 2 for each in lines[at:end]):
            return at
    return end


def _space(above: Line, below: Line) -> float:
    return (below[0].top - above[0].bottom) / max(above[0].height, below[0].height)


def _are_columns(lines: Sequence[Line], x: float) -> bool:
    """Tells columns of text from a table, whose cells seldom fill their width line after line."""
    lefts = [side[-1] for line in lines if (side := [run for run in line if run.x < x])]
    rights = [side[0] for line in lines if (side := [run for run in line if run.x >= x])]
    if not lefts or not rights or bounding_box(lefts).shared_height(bounding_box(rights)) <= 0:
        return False
    full_left = [run for run in lefts if _is_prose(run) and x - run.right < 1.2 * run.width]
    full_right = [run for run in rights if _is_prose(run) and run.left - x < 3 * run.height]
    if len(full_left) < max(_MIN_LINES, len(lefts) / 3) or len(full_right) < min(len(rights), 2):
        return False
    with_numbers = sum(len(line) > 2 and line[-1].text[-1].isdigit() for line in lines)
    return len(full_right) >= len(rights) / 4 and with_numbers < len(lines) / 3
