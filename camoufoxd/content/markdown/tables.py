"""Which tables hold data, and how their cells become a Markdown grid."""

from collections.abc import Iterator
from dataclasses import dataclass

from camoufoxd.content.html.dom import Element, integer, squeeze, text_of

_LONG_CELL = 1000
# Spans are written out, so a few bytes of HTML could otherwise ask for millions of cells.
_FILL_PER_CELL = 200
_MAX_REPEAT_CHARS = 200


@dataclass(slots=True)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


def rows_of(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "tr":
            yield child
        elif child.tag in ("thead", "tbody", "tfoot"):
            yield from rows_of(child)


def holds_data(table: Element) -> bool:
    """False for a layout table, and for one whose cells would not survive being put on one line."""
    if table.get("role") in ("presentation", "none") or not is_regular(table):
        return False
    rows = list(rows_of(table))
    if max(map(len, rows), default=0) < 2 or table.find(".//table") is not None:
        return False
    has_headers = any(cell.tag == "th" for row in rows for cell in row)
    if any(not has_headers or "\n" in text_of(pre).strip() for pre in table.iter("pre")):
        return False
    if has_headers:
        return True
    if len(rows) < 2 or next(table.iter("h1", "h2", "h3"), None) is not None:
        return False
    return all(len(squeeze(text_of(cell))) < _LONG_CELL for row in rows for cell in row)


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


def cell_of(element: Element, text: str) -> Cell:
    columns, rows = _span(element.get("colspan")), _span(element.get("rowspan"))
    return Cell(escape_cell(text), element.tag == "th", columns, rows)


def escape_cell(text: str) -> str:
    return text.replace("|", "\\|").replace("\n", "<br>")


def _span(value: str | None) -> int:
    return min(max(integer(value, 1), 1), 1000)


def grid(rows: list[list[Cell]]) -> str:
    """A Markdown table, whose header is the first row.

    A cell is repeated in each row that it spans, and a header in each column, so that every
    row can be read alone.
    """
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
            repeat = cell.text if len(cell.text) <= _MAX_REPEAT_CHARS else "(as above)"
            continuation = repeat if cell.is_header and len(row) > 1 else ""
            for column in range(cell.columns if budget > 0 else 1):
                if cell.rows > 1:
                    row_spans[len(line)] = (continuation if column else repeat, number + cell.rows)
                line.append(continuation if column else cell.text)
            budget -= (cell.columns - 1) * (len(continuation) + 3)
        width = max(row_spans, default=-1) + 1
        budget -= max(width - len(line), 0)
        line += [row_spans.get(column, ("", 0))[0] for column in range(len(line), width)]
        lines.append(line)
    width = max(map(len, lines))
    lines[0] += [""] * (width - len(lines[0]))
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
