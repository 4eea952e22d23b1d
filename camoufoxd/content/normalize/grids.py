"""ARIA grids and tables as `<table>`.

A grid that recycles its rows has them in any order, and one with pinned columns has each row in
several parts. `aria-rowindex` and `aria-colindex` say where everything belongs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from camoufoxd.content.html.dom import Element, integer, squeeze, text_of
from camoufoxd.content.html.editing import new, swap

_GRIDS = ("grid", "treegrid", "table")
_CELLS = {"gridcell": "td", "cell": "td", "columnheader": "th", "rowheader": "th"}
# Gaps are written out, so a few bytes of HTML could otherwise ask for millions of cells.
_GAPS_PER_CELL = 50
# Pinned left, scrolling, and pinned right.
_MAX_PARTS = 3


@dataclass(slots=True)
class _Row:
    index: int
    parts: list[Element] = field(default_factory=list)
    cells: dict[int, Element] = field(default_factory=dict)


def to_table(grid: Element) -> None:
    """Moves the cells into a table. Whatever else the grid holds stays around it."""
    parts = list(_rows_in(grid))
    is_plain = all(part.tag == "tr" and part.get("aria-rowindex") is None for part in parts)
    if not parts or (grid.tag == "table" and is_plain):
        return
    rows = _merge_parts(parts)
    # Columns that no row has are scrolled out of sight or switched off, and not empty.
    columns = sorted({column for row in rows for column in row.cells})
    may_fill_gaps = len(rows) * len(columns) <= _GAPS_PER_CELL * sum(len(row.cells) for row in rows)
    table = new("table")
    first_child = next(e for e in (parts[0], *parts[0].iterancestors()) if e.getparent() is grid)
    first_child.addprevious(table)
    if grid.tag == "table":
        grid.tag = "div"
    for row in rows:
        table.append(_to_tr(row, columns if may_fill_gaps else sorted(row.cells)))


def _rows_in(parent: Element) -> Iterator[Element]:
    for child in parent:
        role = child.get("role")
        if role == "row" or child.tag == "tr" or any(e.get("role") in _CELLS for e in child):
            yield child
            # A tree's rows may stand inside their parent row.
            yield from (
                row for group in child if not _is_cell(group) for row in _nested_rows(group)
            )
        elif role not in _GRIDS:
            yield from _rows_in(child)


def _nested_rows(group: Element) -> Iterator[Element]:
    if group.get("role") == "row":
        yield group
    if group.get("role") in ("row", "rowgroup", "group"):
        yield from (row for child in group for row in _nested_rows(child))


def _is_cell(element: Element) -> bool:
    return element.get("role") in _CELLS or element.tag in ("td", "th")


def _cells_in(parent: Element) -> Iterator[Element]:
    for child in parent:
        if _is_cell(child):
            yield child
        elif child.get("role") not in ("row", *_GRIDS):
            yield from _cells_in(child)


def _merge_parts(parts: list[Element]) -> list[_Row]:
    rows: list[_Row] = []
    by_index: dict[int, _Row] = {}
    index = 0
    for part in parts:
        cells = list(_cells_in(part)) or [e for e in part if e.get("data-cfx") != "gone"]
        if not cells:
            continue
        stated = part.get("aria-rowindex") or cells[0].get("aria-rowindex")
        # A row with no index stays after the one before it.
        index = integer(stated, index)
        row = by_index.get(index) if stated else None
        if row is None or not _continues(row, part, cells):
            row = _Row(index)
            rows.append(row)
            by_index[index] = row
        column = max(row.cells, default=0) + 1 if row.parts else 1
        column = integer(part.get("aria-colindex"), column)
        row.parts.append(part)
        for cell in cells:
            column = integer(cell.get("aria-colindex"), column)
            if column in row.cells and _cell_text(cell) in ("", _cell_text(row.cells[column])):
                swap(cell, new("span"))
            else:
                if column in row.cells and _cell_text(row.cells[column]):
                    column = max(row.cells) + 1
                row.cells[column] = cell
            column += _width(cell)
    return sorted(rows, key=lambda row: row.index)


def _continues(row: _Row, part: Element, cells: list[Element]) -> bool:
    """Whether `part` is another part of `row`, and not a second row with the same index."""
    if cells[0].get("aria-colindex") is None:
        is_apart = all(part.getparent() is not other.getparent() for other in row.parts)
        return (
            is_apart
            and len(row.parts) < _MAX_PARTS
            and _is_column_header(cells[0]) == _is_column_header(next(iter(row.cells.values())))
        )
    taken = ((row.cells.get(integer(cell.get("aria-colindex"), -1)), cell) for cell in cells)
    return all(old is None or _cell_text(old) in ("", _cell_text(cell)) for old, cell in taken)


def _is_column_header(cell: Element) -> bool:
    return cell.get("role") == "columnheader"


def _cell_text(cell: Element) -> str:
    return squeeze(text_of(cell))


def _width(cell: Element) -> int:
    return max(integer(cell.get("aria-colspan") or cell.get("colspan"), 1), 1)


def _to_tr(row: _Row, columns: list[int]) -> Element:
    tr = new("tr")
    if any(part.get("data-cfx-struck") is not None for part in row.parts):
        tr.set("data-cfx-struck", "")
    covered_to = span = 0
    for column in columns:
        cell = row.cells.get(column)
        if cell is None and column < covered_to:
            span += 1
            tr[-1].set("colspan", str(span))
        elif cell is None:
            tr.append(new("td"))
        else:
            covered_to = column + _width(cell)
            span = 1
            swap(cell, new("span"))
            cell.tag = _CELLS.get(cell.get("role", ""), "th" if cell.tag == "th" else "td")
            cell.attrib.pop("colspan", None)
            if cell.get("aria-colindex"):
                cell.attrib.pop("rowspan", None)
            tr.append(cell)
    return tr
