"""Extracts the tables that have rules or aligned cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from camoufoxd.content.files.pdf.drawing import Drawing
from camoufoxd.content.files.pdf.geometry import (
    Placeholder,
    Rect,
    Word,
    bounding_box,
    gap_between,
    join_lines,
    lines_of,
    merge_words,
    runs_of,
)
from camoufoxd.content.files.pdf.tables import regions
from camoufoxd.content.files.pdf.tables.columns import Fragment, edges_of, fragments_of
from camoufoxd.content.files.pdf.tables.regions import Rules
from camoufoxd.content.files.pdf.tables.rows import continues, header_length, row_starts

_LEADER = re.compile(r"[.…·_]{4,}|…{2,}|-{5,}")
_EQUATION = re.compile(r"^(?:=|<-)| =$|^[<>≤≥⪰⪯≈≡∈]$|[⎛-⎭]")
_AXIS_LABEL = re.compile(r"-?\d[\d,]*(?:\.\d+)?%?")
_MAX_WORDS_IN_A_CELL = 40


@dataclass(slots=True)
class Table:
    box: Rect
    rows: list[list[str]]


# The tables, and the words that are in none of them.
Found = tuple[list[Table], list[Word]]


def ruled_tables(words: Sequence[Word], drawing: Drawing, rules: Rules) -> Found:
    boxes = (regions.with_open_body(box, words, rules) for box in regions.ruled_grids(rules))
    return _extract(words, drawing, rules, boxes, is_ruled=True)


def aligned_tables(
    words: Sequence[Word], drawing: Drawing, rules: Rules, area: Rect | None = None
) -> Found:
    inside = _without_leaders([word for word in words if not area or area.holds(word)])
    return _extract(words, drawing, rules, regions.aligned(inside, rules), is_ruled=False)


def three_rule_tables(words: Sequence[Word], drawing: Drawing, rules: Rules) -> Found:
    """Tables of longer text, which only the rules around their header and under them give away."""
    return _extract(words, drawing, rules, regions.within_three_rules(words, rules), is_ruled=True)


def _extract(
    words: Sequence[Word], drawing: Drawing, rules: Rules, boxes: Iterable[Rect], *, is_ruled: bool
) -> Found:
    tables = []
    rest = list(words)
    for box in boxes:
        inside = _without_leaders([word for word in rest if box.holds(word)])
        if any(isinstance(word, Placeholder) for word in inside) or _is_chart(box, drawing):
            continue
        if not is_ruled and _is_listing(inside):
            continue
        if table := _table(inside, box, rules, is_ruled):
            tables.append(table)
            rest = [word for word in rest if not (table.box.holds(word) and box.holds(word))]
    return tables, rest


def _is_listing(words: Sequence[Word]) -> bool:
    """Code and a program's output are better kept as they are. Line numbers have another font."""
    counted = [word for word in words if word.style.is_monospaced or not word.text.isdecimal()]
    return sum(word.style.is_monospaced for word in counted) > 0.9 * len(counted)


def _without_leaders(words: Sequence[Word]) -> list[Word]:
    """Removes dot leaders (……), which would join the cells of a row."""
    if not any(".." in word.text or word.text[-1] in "…·_-" or word.text == "." for word in words):
        return list(words)
    kept: list[Word] = []
    for line in lines_of(words):
        dots = [not word.text.strip(".·") for word in line]
        for at, word in enumerate(line):
            dotted = (line[near] for near in (at - 1, at + 1) if dots[near : near + 1] == [True])
            is_in_row = dots[at] and any(-word.shared_width(d) < 1.2 * word.height for d in dotted)
            if is_in_row and not _is_in_ellipsis(line, dots, at):
                continue
            kept += _split_at_leader(word) if _LEADER.search(word.text) else [word]
    return kept


def _is_in_ellipsis(line: Sequence[Word], dots: list[bool], at: int) -> bool:
    """Three dots with text close behind, as in "1, . . . , n"."""
    return any(
        dots[start - 1 : start + 4] == [False, True, True, True, False]
        and gap_between(line[start + 2], line[start + 3]) < 0.6
        for start in range(max(at - 2, 1), at + 1)
    )


def _split_at_leader(word: Word) -> Iterator[Word]:
    before, *_, after = _LEADER.sub("\0\0", word.text).split("\0")
    letter = min(word.height / 2, word.width / (len(before + after) + 2))
    if before:
        yield replace(word, text=before, right=word.left + len(before) * letter)
    if after:
        yield replace(word, text=after, left=word.right - len(after) * letter)


def _is_chart(box: Rect, drawing: Drawing) -> bool:
    return any(
        box.holds(c) and c.width * c.height > 400 and c.width < box.width for c in drawing.curves
    )


def _table(words: Sequence[Word], box: Rect, rules: Rules, is_ruled: bool) -> Table | None:
    lines = lines_of(words)
    inner = Rect(box.left + 4, box.top, box.right - 4, box.bottom)
    rules = rules.within(inner)
    # A table's border may also enclose its caption and notes.
    is_grid = is_ruled and bool(rules.vertical)
    while is_grid and lines and _is_caption_or_note(lines[-1], rules):
        lines.pop()
    while is_grid and lines and _is_caption_or_note(lines[0], rules, is_above=True):
        lines.pop(0)
    if len(lines) < 2 or not (edges := edges_of(lines, rules.vertical, box)):
        return None
    place = bounding_box([word for line in lines for word in line])
    fragments = [fragments_of(line, edges, rules.vertical) for line in lines]
    rows = _rows(fragments, [box.left, *edges, box.right], rules, place.width)
    if not _is_plausible(rows, is_ruled, len(rules.horizontal)):
        return None
    used = [at for at in range(len(edges) + 1) if any(row[at] for row in rows)]
    return Table(place, [[row[at] for at in used] for row in rows])


def _is_caption_or_note(line: Sequence[Word], rules: Rules, *, is_above: bool = False) -> bool:
    if any(rule.top < line[0].y < rule.bottom for rule in rules.vertical):
        return False
    runs = runs_of(line)
    is_long = len(runs) <= 2 and len(runs[-1]) >= 7
    return is_long or regions.is_caption(merge_words(line)) or (len(runs) == 1 and not is_above)


def _rows(
    lines: Sequence[list[Fragment]], edges: Sequence[float], rules: Rules, width: float
) -> list[list[str]]:
    """The text of each cell. One that spans rows or columns is put in the first of them."""
    header = header_length(lines, rules.horizontal, width)
    starts = row_starts(lines, rules.horizontal, header)
    for above, line in pairwise(lines[:header] if not rules.vertical else ()):
        _widen_spans(above, line)
    grid: list[dict[int, list[Fragment]]] = []
    # For each column: the row of the cell that its next fragment may still join.
    open_cells: dict[int, int] = {}
    for at, line in enumerate(lines):
        above = lines[at - 1] if at else []
        crossed = [
            r for r in rules.horizontal if above and above[0].words.y < r.y < line[0].words.y
        ]
        closed = {
            column
            for column, (left, right) in enumerate(pairwise(edges))
            if at in starts or any(rule.left < (left + right) / 2 < rule.right for rule in crossed)
        }
        if at < header and not crossed:
            closed |= _under_spans(above, line)
        if closed or not at:
            grid.append({})
        for column in range(len(edges) - 1):
            if column in closed or not at:
                open_cells[column] = len(grid) - 1
        for fragment in line:
            column = _first_column(fragment, line, edges, rules, is_header=at < header)
            if any(each in grid[open_cells[each]] for each in range(column, fragment.first + 1)):
                is_continued = fragment.first in grid[open_cells[fragment.first]]
                column = fragment.first if is_continued else column
            cell = grid[open_cells[column]].get(column)
            is_later_row = open_cells[column] < len(grid) - 1
            is_own = cell and not continues(cell[-1].words.text, fragment.words.text)
            if is_later_row and at >= header and (is_own or (fragment.is_number and column)):
                open_cells[column] = len(grid) - 1
            grid[open_cells[column]].setdefault(column, []).append(fragment)
    return [
        [
            join_lines(fragment.words.text for fragment in row.get(at, ()))
            for at in range(len(edges) - 1)
        ]
        for row in grid
        if row
    ]


def _widen_spans(above: Sequence[Fragment], line: Sequence[Fragment]) -> None:
    """A short header that stands midway between two below it spans both."""
    for span in above if len(above) < len(line) else ():
        for left, right in pairwise(line):
            gap = right.words.x - left.words.x
            if left.first and abs(span.words.x - left.words.x - gap / 2) < gap / 4:
                span.first, span.last = min(span.first, left.first), max(span.last, right.last)


def _under_spans(above: Sequence[Fragment], line: Sequence[Fragment]) -> set[int]:
    """The columns in which `line` has sub-headers under one spanning header of the line above."""
    columns: set[int] = set()
    for span in above:
        under = [
            fragment
            for fragment in line
            if span.first <= fragment.last and fragment.first <= span.last
        ]
        if len(under) > 1:
            columns.update(range(under[0].first, under[-1].last + 1))
    return columns


def _first_column(
    fragment: Fragment,
    line: Sequence[Fragment],
    edges: Sequence[float],
    rules: Rules,
    *,
    is_header: bool,
) -> int:
    """The column in which a fragment's cell starts. Centred text begins later than its cell."""
    words = fragment.words
    column = fragment.first
    if fragment.is_number and not is_header:
        return column
    limit = max((other.last + 1 for other in line if other.words.x < words.x), default=0)
    rule_xs = [rule.x for rule in rules.vertical if rule.top < words.y < rule.bottom]
    ruled = {rule.x for rule in rules.vertical}
    while column > limit and edges[column] in ruled and edges[column] not in rule_xs:
        if not is_header and not rule_xs and len(line) > 1:
            break
        column -= 1
    for rule in rules.horizontal if is_header else ():
        is_underline = (
            0 < rule.y - words.y < 1.5 * words.height and rule.left < words.x < rule.right
        )
        is_own = not any(
            other is not fragment and rule.left < other.words.x < rule.right for other in line
        )
        while (
            is_underline
            and is_own
            and column > max(limit, 1)
            and rule.left < edges[column] - words.height
        ):
            column -= 1
    return column


def _is_not_a_table(rows: Sequence[list[str]]) -> bool:
    """Recognises equations, a chart's notes, and an axis that counts down to 0 in even steps."""
    equations = sum(any(_EQUATION.search(cell) for cell in row) for row in rows)
    if equations > len(rows) / 3:
        return True
    if len(rows) < 4 and any(cell.startswith("Source:") for row in rows[1:] for cell in row):
        return True
    axis = [
        float(row[0].rstrip("%").replace(",", "")) for row in rows if _AXIS_LABEL.fullmatch(row[0])
    ]
    ticks = (axis[at - 3 : at] for at in range(3, len(axis)) if axis[at] == 0)
    return any(
        last > 1 and (first, second) == (3 * last, 2 * last) for first, second, last in ticks
    )


def _is_plausible(rows: Sequence[list[str]], is_ruled: bool, horizontal_rules: int) -> bool:
    filled = [[cell for cell in row if cell] for row in rows]
    cells = [cell for row in filled for cell in row]
    columns = sum(map(any, zip(*rows, strict=True)))
    if sum(len(row) > 1 for row in filled) < 2 or len(cells) < 0.3 * len(rows) * columns:
        return False
    if _is_not_a_table(rows):
        return False
    if is_ruled:
        # A chart's grid has many more lines than there is text between them.
        is_chart_grid = horizontal_rules > 3 * len(rows) + 3
        words = sum(len(cell.split()) for cell in cells)
        return not is_chart_grid and words < _MAX_WORDS_IN_A_CELL * len(cells)
    # A column of running text beside the table, or a list of footnotes.
    is_prose = [len(row[0].split()) >= 7 for row in rows]
    return (
        len(rows) + columns >= 5
        and not (sum(is_prose) > len(rows) / 2 and columns < 4)
        and not any(len(cell.split()) > _MAX_WORDS_IN_A_CELL for cell in cells)
    )
