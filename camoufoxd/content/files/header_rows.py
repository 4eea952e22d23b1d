"""Where the header is in a grid of cells that does not say, such as a sheet or a CSV file."""

import re
from collections.abc import Sequence

_MAX_TITLE_ROWS = 10
_FIGURE = re.compile(r"[-+−($€£]*\d[\d.,' ]*[%)€]?")
_YEAR = re.compile(r"(?:19|20)\d\d")

Rows = Sequence[Sequence[str]]


def is_figure(cell: str) -> bool:
    """A year is not, since it often names a column."""
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def count_title_rows(rows: Rows) -> int:
    """How many rows stand above the header: titles, facts such as a date, and empty ones."""
    top = rows[: 2 * _MAX_TITLE_ROWS]
    filled = [[at for at, cell in enumerate(row) if cell] for row in top]
    width = max(map(len, filled), default=0)
    left = min((columns[0] for columns in filled if columns), default=0)

    def is_title(at: int) -> bool:
        columns = filled[at]
        if len(columns) == width:
            return False
        if len(columns) < 2:
            # The first of two columns often has no name.
            return width > 2 or columns in ([], [left])
        if columns[0] == left and top[at][left].endswith(":"):
            return True
        # What is left may be a header with gaps, so a full row of names must follow.
        names = next(n for n in range(len(top)) if len(filled[n]) == width)
        if any(map(is_figure, top[names])) or _subdivides(top[names], top[at]):
            return False
        return 2 * len(columns) <= width or (len(columns) == 2 and not all(filled[at:names]))

    return next((at for at in range(min(len(top), _MAX_TITLE_ROWS)) if not is_title(at)), 0)


def count_header_rows(rows: Rows) -> int:
    """Of rows that start with the header, if there is one."""
    if not rows or (
        is_figure(rows[0][0] if rows[0] else "") and _has_figures_as(rows[0], rows[-1])
    ):
        return 0
    count = 1
    while count + 1 < len(rows) and _subdivides(rows[count], rows[count - 1]):
        count += 1
    return count


def _has_figures_as(row: Sequence[str], other: Sequence[str]) -> bool:
    return list(map(is_figure, row)) == list(map(is_figure, other))


def _subdivides(row: Sequence[str], above: Sequence[str]) -> bool:
    """Whether the row names the columns under a name that spans several."""
    if any(map(is_figure, row)) or len(row) != len(above):
        return False
    spans = any(
        above[at - 1] and above[at] in ("", above[at - 1]) and row[at - 1] and row[at]
        for at in range(1, len(row))
    )
    first = next(at for at in range(len(row)) if row[at] or above[at])
    return spans and (not above[first] or row[first] in ("", above[first]))
