"""Joins the fragments on a table's lines into cells."""

from itertools import pairwise

from camoufoxd.content.files.pdf.tables import rows
from camoufoxd.content.files.pdf.tables.columns import Fragment
from camoufoxd.content.files.pdf.tables.regions import Rules
from camoufoxd.content.files.pdf.tables.rows import Line


def cells_of(lines: list[Line], edges: list[float], rules: Rules, width: float) -> list[list[str]]:
    """The text of each cell. One that spans rows or columns is put in the first of them."""
    header = rows.header_length(lines, rules, width)
    starts = {0, *rows.row_starts(lines, rules, header)}
    if not rules.vertical:
        for above, line in pairwise(lines[:header]):
            _widen_spans(above, line)
    grid: list[dict[int, list[Fragment]]] = []
    # For each column: the row of the cell that its next fragment may still join.
    open_cells: dict[int, int] = {}
    for at, line in enumerate(lines):
        crossed = rows.rules_above(lines, at, rules)
        closed = {
            column
            for column, (left, right) in enumerate(pairwise(edges))
            if at in starts or any(rule.left < (left + right) / 2 < rule.right for rule in crossed)
        }
        if 0 < at < header and not crossed:
            closed |= _under_spans(lines[at - 1], line)
        if closed:
            open_cells |= dict.fromkeys(closed, len(grid))
            grid.append({})
        for fragment in line:
            column = _first_column(fragment, line, edges, rules, is_header=at < header)
            if any(each in grid[open_cells[each]] for each in range(column, fragment.first + 1)):
                is_continued = fragment.first in grid[open_cells[fragment.first]]
                column = fragment.first if is_continued else column
            cell = grid[open_cells[column]].get(column)
            is_later_row = open_cells[column] < len(grid) - 1
            is_own = cell and not rows.continues(cell[-1].words.text, fragment.words.text)
            if is_later_row and at >= header and (is_own or (fragment.is_number and column)):
                open_cells[column] = len(grid) - 1
            grid[open_cells[column]].setdefault(column, []).append(fragment)
    return [[_text(row.get(at, [])) for at in range(len(edges) - 1)] for row in grid if row]


def _text(cell: list[Fragment]) -> str:
    """A hyphen at the end of a line stays: it may be the word's own."""
    text = ""
    for line in (fragment.words.text for fragment in cell):
        is_broken = text.endswith("-") and text[-2:-1].isalpha() and line[:1].isalpha()
        text += line if is_broken or not text else f" {line}"
    return text


def _widen_spans(above: Line, line: Line) -> None:
    """A short header that stands midway between two below it spans both."""
    if len(above) >= len(line):
        return
    for span in above:
        for left, right in pairwise(line):
            gap = right.words.x - left.words.x
            if left.first and abs(span.words.x - left.words.x - gap / 2) < gap / 4:
                span.first, span.last = min(span.first, left.first), max(span.last, right.last)


def _under_spans(above: Line, line: Line) -> set[int]:
    """The columns in which `line` has sub-headers under one spanning header of the line above."""
    columns: set[int] = set()
    for span in above:
        under = [each for each in line if span.first <= each.last and each.first <= span.last]
        if len(under) > 1:
            columns.update(range(under[0].first, under[-1].last + 1))
    return columns


def _first_column(
    fragment: Fragment, line: Line, edges: list[float], rules: Rules, *, is_header: bool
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
    if not is_header:
        return column
    # A header spans the columns of a rule that underlines it alone.
    for rule in rules.horizontal:
        over_rule = [each for each in line if rule.left < each.words.x < rule.right]
        if over_rule == [fragment] and 0 < rule.y - words.y < 1.5 * words.height:
            while column > max(limit, 1) and rule.left < edges[column] - words.height:
                column -= 1
    return column
