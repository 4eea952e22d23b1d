"""Groups a table's lines into rows, where no rules separate them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from camoufoxd.content.files.pdf.geometry import Rect, Word
from camoufoxd.content.files.pdf.tables.columns import Fragment
from camoufoxd.content.files.pdf.tables.regions import Rules

Line = list[Fragment]

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\W?\w?")
_UNFINISHED = re.compile(r"(?:\b(?:and|or|of|the|for|in|to|with|by|on|from|at)|[,&/]|\w-)$")
_MAX_HEADER_LINES = 9
# Text is seldom wrapped in a column that is narrower.
_NARROW_EMS = 6


def header_length(lines: Sequence[Line], rules: Rules, width: float) -> int:
    """How many lines there are above the first row of data."""
    data = next((at for at, line in enumerate(lines) if _is_data(line)), len(lines))
    ruled = [
        at
        for at in range(1, min(len(lines), _MAX_HEADER_LINES + 1))
        if any(rule.width > 0.9 * width for rule in rules_above(lines, at, rules))
    ]
    is_wordy = sum(map(_has_numbers, lines)) <= len(lines) / 2 and not rules.horizontal
    if data > _MAX_HEADER_LINES or data == len(lines) or is_wordy:
        return ruled[0] if ruled else 1
    if before_data := [at for at in ruled if at <= data and lines[at - 1][-1].first]:
        return before_data[-1] if len(ruled) < 4 else before_data[0]
    # A line in the first column alone heads the rows below it.
    while data > 1 and not lines[data - 1][-1].first:
        data -= 1
    return data


def row_starts(lines: Sequence[Line], rules: Rules, header: int) -> set[int]:
    """The lines below the header that begin a row, though no rule lies above them."""
    ruled = [at for at in range(header + 1, len(lines)) if rules_above(lines, at, rules)]
    bands = list(pairwise([header, *ruled, len(lines)]))
    first_column_end = max((line[0].words.right for line in lines if not line[0].last), default=0)
    starts = {header}
    if len(bands) <= 2:
        starts.update(at for at in range(header + 1, len(lines)) if _cannot_be_wrapped(lines, at))
    for start, end in bands:
        if _has_several_rows(lines[start:end], is_well_ruled=len(bands) > 2):
            has_data = False
            for at in range(start + 1, end):
                has_data |= _has_numbers(lines[at - 1])
                if _begins_row(lines[at - 1], lines[at], has_data, first_column_end):
                    starts.add(at)
                    has_data = False
    return starts


def _cannot_be_wrapped(lines: Sequence[Line], at: int) -> bool:
    """Whether a line has a first cell, and something shows that it does not go on from above.

    A cell wraps only when it is full, and so has several words unless they are very long.
    """
    line = lines[at]
    above = {fragment.first: fragment.words for fragment in lines[at - 1]}
    if line[0].first or line[0].words.top < lines[at - 1][0].words.bottom - 1:
        return False
    if 0 not in above:
        return len(line) > 1
    if len(line) == 1 and len(above) == 1:
        return False
    if _UNFINISHED.search(above[0].text) or line[0].words.text[0] in "(&":
        return False
    first_column = [each[0].words for each in lines if not each[0].last]
    widest = max((cell.width for cell in first_column), default=0)
    if widest < _NARROW_EMS * above[0].height:
        return len(line) > 1 or all(" " not in cell.text for cell in first_column)
    had_room = above[0].width + _first_word_width(line[0].words) < widest
    has_new_cell = any(fragment.first not in above for fragment in line)
    return had_room or (has_new_cell and len(above) > 1)


def continues(before: str, text: str) -> bool:
    return text[0].islower() or text[0] in "(&" or _UNFINISHED.search(before) is not None


def rules_above(lines: Sequence[Line], at: int, rules: Rules) -> list[Rect]:
    """Those between line `at` and the one before."""
    return rules.between(lines[at - 1][0].words, lines[at][0].words) if at else []


def _first_word_width(cell: Word) -> float:
    return cell.width * (len(cell.text.split()[0]) + 1) / len(cell.text)


def _has_numbers(line: Line) -> bool:
    return any(fragment.first and fragment.is_number for fragment in line)


def _is_data(line: Line) -> bool:
    numbers = [fragment.words.text for fragment in line if fragment.first and fragment.is_number]
    are_years = all(map(_YEAR.fullmatch, numbers))
    is_label_indented = line[0].first == 1 and not line[0].is_number and len(line) > 2
    has_label = line[0].first == 0 or is_label_indented
    return has_label and not are_years and len(numbers) >= (len(line) - 1) / 2


def _has_several_rows(band: Sequence[Line], *, is_well_ruled: bool) -> bool:
    # A number in brackets, such as a standard error, belongs to the row above.
    data = [line for line in band if _has_numbers([f for f in line if f.words.text[0] not in "(["])]
    labelled = [row for row in band if not row[0].first and not continues("", row[0].words.text)]
    if not is_well_ruled:
        is_filled = bool(data) or all(len(line) > 1 for line in labelled)
        return len(data) > 1 or len(labelled) > 2 or (is_filled and len(labelled) > 1)
    return len(data) > 2 or (len(data) == 2 and all(line in labelled for line in data))


def _begins_row(above: Line, line: Line, has_data: bool, first_column_end: float) -> bool:
    """`has_data` says that the row so far has its numbers."""
    before = above[0].words
    here = line[0].words
    if has_data and _has_numbers(line):
        # Unless the two lines only interleave, as cells of different heights do.
        is_under = any(a.first == b.first for a in above for b in line)
        return is_under or here.top >= before.bottom or not line[0].first
    if here.top < before.bottom - 0.2 * here.height:
        return False
    if line[0].first:
        is_alone = len(line) == 1 and here.style.is_bold
        return is_alone or here.top - before.bottom > 0.7 * here.height
    if above[0].first or here.top - before.bottom > 0.7 * here.height:
        return above[0].first == 0 or not continues("", here.text)
    if before.text.endswith(":") or before.style.is_bold != here.style.is_bold:
        return True
    if continues(before.text, here.text):
        return False
    # Its first word would not have fitted on the line above, and it hangs under that.
    had_room = before.right + _first_word_width(here) <= first_column_end
    is_wrapped = not had_room and here.left >= before.left - 1
    return has_data or len(above) > 1 or not is_wrapped or len(before.text.split()) < 3
