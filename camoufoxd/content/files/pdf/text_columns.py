"""Splits a page into columns of text, in the order of reading."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise

from camoufoxd.content.files.pdf.geometry import Word, bounding_box, lines_of, phrases_of

_MIN_GUTTER_EMS = 0.7
_MIN_COLUMN_EMS = 8
_MIN_LINES = 3
_MAX_DEPTH = 8
_MAX_GUTTERS_TRIED = 6

Line = list[Word]


def in_columns(words: Sequence[Word]) -> list[list[Word]]:
    """The parts of the page in reading order. `words` are in the order of drawing."""
    return _split(words, {word: at for at, word in enumerate(words)}, _MAX_DEPTH)


def _split(words: Sequence[Word], order: Mapping[Word, int], depth: int) -> list[list[Word]]:
    """Splits the words recursively at the longest gutter."""
    if not words:
        return []
    if not depth:
        return [list(words)]
    lines = lines_of(words)
    runs = phrases_of(words, _MIN_GUTTER_EMS)
    margin = min(word.left for word in words)
    starts = Counter(
        round(run.left)
        for line in runs
        for before, run in pairwise([line[0], *line])
        if (_is_prose(run) or _is_prose(before)) and run.left > margin + 70
    )
    gutters = [left - 2 for left, _ in starts.most_common(_MAX_GUTTERS_TRIED)]
    found = [
        (x, start, end)
        for x in sorted(gutters)
        for start, end in reversed(list(_bands(runs, x)))
        if _are_columns(runs[start:end], x)
    ]
    found = found or [
        (x, start, end)
        for x in sorted(gutters)
        for band in _bands(runs, x)
        for start, end in (band, *_paragraphs(runs, *band))
        if _is_sidebar(lines[start:end], runs[start:end], x, order)
    ]
    if not found:
        return [list(words)]
    x, start, end = max(found, key=lambda band: band[2] - band[1])
    left = [word for word in chain(*lines[start:end]) if word.x < x]
    right = [word for word in chain(*lines[start:end]) if word.x >= x]
    parts = (list(chain(*lines[:start])), left, right, list(chain(*lines[end:])))
    return [column for part in parts for column in _split(part, order, depth - 1)]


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


def _paragraphs(lines: Sequence[Line], start: int, end: int) -> Iterator[tuple[int, int]]:
    breaks = [at for at in range(start + 1, end) if _space(lines[at - 1], lines[at]) > 0.8]
    return pairwise([start, *breaks, end])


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
    # One wide space in a justified line, above short lines, is no gutter.
    if len(rights) == 1 and sum(x - run.right < 4 * run.height for run in lefts) < len(lefts) * 0.7:
        return False
    with_numbers = sum(len(line) > 2 and line[-1].text[-1].isdigit() for line in lines)
    return len(full_right) >= len(rights) / 4 and with_numbers < len(lines) / 3


def _is_sidebar(
    lines: Sequence[Line], runs: Sequence[Line], x: float, order: Mapping[Word, int]
) -> bool:
    """Short lines beside running text. Unlike a table's cells, they are all drawn together."""
    is_left = [word.x < x for word in sorted(chain(*lines), key=order.__getitem__)]
    if sum(a != b for a, b in pairwise(is_left)) != 1:
        return False
    beside = [line for line in runs if line[0].x < x < line[-1].x]
    has_prose = sum(len(line) == 2 and any(map(_is_prose, line)) for line in beside)
    with_numbers = sum(line[-1].text[-1].isdigit() for line in beside)
    return has_prose >= _MIN_LINES and with_numbers < len(beside) / 3
