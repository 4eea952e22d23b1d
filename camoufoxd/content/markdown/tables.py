"""Which tables hold data, and how their cells become a Markdown grid."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from camoufoxd.content.blocks import Block, Cell
from camoufoxd.content.html.dom import Element, integer, squeeze, text_of
from camoufoxd.content.markdown.code import inline_code

_LONG_CELL = 1000
_LONG_NAME = 60
_MAX_COLUMN_SPAN = 1000
_GROUP_ORDER = {"thead": -1, "tfoot": 1}
# Spans are written out, so a few bytes of HTML could otherwise ask for millions of cells.
_FILL_PER_CELL = 200
_MAX_REPEAT_CHARS = 200


def rows_of(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "tr":
            yield child
        elif child.tag in ("thead", "tbody", "tfoot"):
            yield from rows_of(child)


def rows_in_order(table: Element) -> Iterator[tuple[Element, int]]:
    """Each row in the order that a browser shows, with the rows left in its group, itself
    included. No cell spans beyond its group."""
    groups = [list(rows) for _, rows in groupby(rows_of(table), key=Element.getparent)]
    groups.sort(key=lambda rows: _GROUP_ORDER.get(str(next(rows[0].iterancestors()).tag), 0))
    for rows in groups:
        yield from zip(rows, range(len(rows), 0, -1), strict=True)


def holds_data(table: Element, *, is_nested: bool = False) -> bool:
    """False for a layout table, and for one whose cells would not survive being put on one line."""
    if table.get("role") in ("presentation", "none") or not is_regular(table):
        return False
    rows = list(rows_of(table))
    if max(map(len, rows), default=0) < 2:
        return False
    has_headers = any(cell.tag == "th" for row in rows for cell in row)
    if any(not has_headers or "\n" in text_of(pre).strip() for pre in table.iter("pre")):
        return False
    has_inner_table = table.find(".//table") is not None
    if is_nested or (has_headers and not has_inner_table):
        return True
    if len(rows) < 2 or next(table.iter("h1", "h2", "h3"), None) is not None:
        return False
    # Tables inside tables are how pages were once laid out, but those have no row of names.
    has_names = has_headers or (len(rows[0]) > 1 and all(map(_is_name, rows[0])))
    if has_inner_table and not has_names:
        return False
    limit = 3 * _LONG_CELL if has_headers else _LONG_CELL
    return all(len(squeeze(text_of(cell))) < limit for row in rows for cell in row)


def _is_name(cell: Element) -> bool:
    return next(cell.iter("table", "a", "img"), None) is None and len(text_of(cell)) < _LONG_NAME


def is_regular(parent: Element) -> bool:
    """Whether all its text stands in cells or the caption, so that a grid would lose none."""
    if (parent.text or "").strip():
        return False
    leaves = ("td", "th") if parent.tag == "tr" else ("caption",)
    for child in parent:
        if (child.tail or "").strip():
            return False
        if child.tag in ("thead", "tbody", "tfoot", "tr") and parent.tag != "tr":
            if not is_regular(child):
                return False
        elif child.tag not in (*leaves, "script", "style") and text_of(child).strip():
            return False
    return True


def cell_of(element: Element, blocks: list[Block], rows_left: int) -> Cell:
    columns = min(max(integer(element.get("colspan"), 1), 1), _MAX_COLUMN_SPAN)
    # A span of 0 reaches to the end of the group.
    rows = min(integer(element.get("rowspan"), 1) or rows_left, rows_left)
    text = "\n".join(
        inline_code(block.plain.strip()) if block.kind == "code" else block.text for block in blocks
    )
    return Cell(escape_cell(text), element.tag == "th", columns, rows, blocks)


def repeated(text: str) -> str:
    """What a spanning cell shows after its first row."""
    return text if len(text) <= _MAX_REPEAT_CHARS else "(as above)"


def escape_cell(text: str) -> str:
    return text.replace("|", "\\|").replace("\n", "<br>")


def as_lines(rows: list[list[str]]) -> str:
    """A table inside a cell, where Markdown allows no grid: a line to a row."""
    # The outer cell escapes them again.
    return "\n".join("; ".join(row) for row in rows).replace("\\|", "|")


def grid(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table of cells that are escaped already. The first row is its header."""
    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *rows[1:]))


def spread(rows: list[list[Cell]], *, fills_columns: bool = False) -> list[list[str]]:
    """Repeats a cell in each row that it spans, and a header in each column, so that every row
    can be read alone. A header that is alone in its row is a title, unless `fills_columns`."""
    budget = 10_000 + _FILL_PER_CELL * sum(map(len, rows))
    # By column: the text of a cell from an earlier row, and the row at which its span ends.
    row_spans: dict[int, tuple[str, int]] = {}
    lines: list[list[str]] = []
    for number, row in enumerate(rows):
        line: list[str] = []
        row_spans = {
            column: span for column, span in row_spans.items() if span[1] > number and budget > 0
        }
        budget -= sum(len(text) + 3 for text, _ in row_spans.values())
        for cell in row:
            while len(line) in row_spans:
                line.append(row_spans[len(line)][0])
            repeat = repeated(cell.text)
            fills = fills_columns or len(row) > 1
            continuation = repeat if cell.is_header and fills else ""
            for column in range(cell.columns if budget > 0 else 1):
                if cell.rows > 1:
                    row_spans[len(line)] = (continuation if column else repeat, number + cell.rows)
                line.append(continuation if column else cell.text)
            budget -= (cell.columns - 1) * (len(continuation) + 3)
        width = max(row_spans, default=-1) + 1
        budget -= max(width - len(line), 0)
        line += [row_spans.get(column, ("", 0))[0] for column in range(len(line), width)]
        lines.append(line)
    return lines
