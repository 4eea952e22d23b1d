"""A record for each row of a page's or a file's tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from camoufoxd.content.blocks import Block, Cell, Layout, PageTable
from camoufoxd.content.files.blocks import TableBlock
from camoufoxd.content.files.header_rows import count_header_rows, count_title_rows, is_figure
from camoufoxd.content.files.markdown_tables import MARKDOWN_TABLE, markdown_rows
from camoufoxd.content.html.dom import squeeze
from camoufoxd.content.markdown.fields import CHECKBOXES
from camoufoxd.content.markdown.tables import spread
from camoufoxd.content.records.page_text import is_in_menu
from camoufoxd.content.records.record import Group, Record, Value, shape_of

_MARKDOWN = re.compile(r"\\([^\w\s]|_)|\*\*|\[([^\[\]]*)\]\(https?://[^\s()]*\)")
# What shows the order of the rows, which may differ from page to page.
_SORT_MARK = re.compile(r"\s*(?:[▲▼▴▾△▽↕⇅]|\[icon \d+\])")
_PDF_PAGE = re.compile(r"--- Page (\d+) of")


@dataclass(slots=True)
class Table:
    header: list[list[str]]
    rows: list[list[str]]
    origin: dict[str, str]
    # The first link in each row, where it has one.
    links: dict[int, str] = field(default_factory=dict)
    title_rows: int = 0

    @property
    def width(self) -> int:
        return max(map(len, self.header + self.rows), default=0)


def of_grid(rows: Sequence[list[str]], origin: dict[str, str]) -> Table:
    """For a file's cells, which do not say which of them are the header."""
    titles = count_title_rows(rows)
    filled = [row for row in rows[titles:] if any(row)]
    count = count_header_rows(filled)
    header = [list(row) for row in filled[:count]]
    # A name over several columns stands only in the first of them.
    for row in header[:-1]:
        for at in range(1, len(row)):
            row[at] = row[at] or row[at - 1]
    return Table(header, filled[count:], origin, title_rows=sum(map(any, rows[:titles])))


def in_file(layout: Layout) -> Iterator[Table]:
    origin: dict[str, str] = {}
    for block in layout.blocks:
        if page := block.level and _PDF_PAGE.match(block.text):
            origin = origin | {"@page": page[1]}
        elif block.level:
            origin = origin | {"@heading": block.plain}
        if isinstance(block, TableBlock):
            yield of_grid(block.rows, origin)
        elif block.kind in ("line", "verbatim"):
            for table in MARKDOWN_TABLE.finditer(block.text.replace("\r\n", "\n")):
                yield of_grid([list(map(_plain, row)) for row in markdown_rows(table)], origin)


def _plain(markdown: str) -> str:
    return _MARKDOWN.sub(r"\1\2", markdown).replace("<br>", "\n")


def in_page(layout: Layout) -> Iterator[Table]:
    tables = {table.block: table for table in layout.tables}
    heading = ""
    previous = None
    for block in layout.blocks:
        if block.level or block.box.tag == "caption":
            heading = block.plain
        if block not in tables or is_in_menu(tables[block].element):
            continue
        table = _of_page_table(tables[block], {"@heading": heading} if heading else {})
        # A header that stays in view while the rows scroll is often a table of its own.
        if previous and not previous.rows and not table.header and previous.width == table.width:
            table.header = previous.header
        previous = table
        yield table


def _of_page_table(table: PageTable, origin: dict[str, str]) -> Table:
    rows = table.rows
    titles = next((at for at, row in enumerate(rows) if len(row) > 1), 0)
    if titles:
        origin = {"@heading": _text(rows[titles - 1][0].blocks)}
    rows = rows[titles:]
    grid = _filled(rows)
    count = next((at for at, row in enumerate(rows) if not _is_header(row)), 1)
    count = count or int(table.element.find("thead/tr") is not None and not titles)
    if not count and not any(cell.is_header for row in rows for cell in row):
        count = int(_names_columns(rows[0], grid))
    links: dict[int, str] = {}
    for at, row in enumerate(rows[count:]):
        if urls := [url for cell in row for block in cell.blocks for _, url in block.links]:
            links[at] = urls[0]
    return Table(grid[:count], grid[count:], origin, links)


def _filled(rows: list[list[Cell]]) -> list[list[str]]:
    """Each cell's text in every place that it spans, unless that is the table's whole width."""
    width = sum(cell.columns for cell in rows[0])
    # `spread` gets numbers, since it shortens a long text that it repeats.
    texts = {"": ""}
    numbered = []
    for row in rows:
        cells = []
        for cell in row:
            number = str(len(texts))
            texts[number] = _text(cell.blocks)
            cells.append(Cell(number, cell.columns < width, cell.columns, cell.rows))
        numbered.append(cells)
    return [[texts[number] for number in line] for line in spread(numbered, fills_columns=True)]


def _text(blocks: Sequence[Block]) -> str:
    """Without Markdown, except that struck-out text stays marked."""
    return "\n".join(_plain(block.text) if "~~" in block.text else block.plain for block in blocks)


def _is_header(row: list[Cell]) -> bool:
    """A name beside an empty cell is a row of data."""
    named = [cell for cell in row if cell.text]
    is_marked = len(row) > 1 and all(cell.is_header for cell in named)
    return is_marked and (row[-1].is_header or len(named) > 1)


def _names_columns(first: list[Cell], grid: list[list[str]]) -> bool:
    """For a table that marks no header. Two columns of words are often names and their values."""
    if any(map(is_figure, grid[0])) or not all(grid[0][1:]):
        return False
    if all(cell.text.startswith("**") for cell in first if cell.text):
        return True
    if any(block.links for cell in first for block in cell.blocks):
        return False
    return len(first) > 2 or all(re.match(r"\W*\d", row[-1]) for row in grid[1:] if row)


def grouped(tables: Iterable[Table]) -> list[Group]:
    """A table that goes on over the pages of a PDF is one group."""
    groups: list[Group] = []
    seen: Counter[tuple[str, ...]] = Counter()
    previous = None
    for table in tables:
        names = _column_names(table)
        records = list(_records(table, names))
        if not records:
            continue
        page = table.origin.get("@page")
        goes_on = previous and previous.header == table.header and previous.width == table.width
        if not (previous and goes_on and page != previous.origin.get("@page")):
            groups.append(Group(shape_of("table", (names, seen[names]))))
            seen[names] += 1
        groups[-1].records += records
        previous = table
    return groups


def _column_names(table: Table) -> tuple[str, ...]:
    def name(column: int) -> str:
        cells = (row[column] for row in table.header if column < len(row))
        parts = (squeeze(_SORT_MARK.sub("", cell)) for cell in cells)
        return " / ".join(dict.fromkeys(filter(None, parts)))

    return tuple(map(name, range(table.width)))


def _records(table: Table, names: tuple[str, ...]) -> Iterator[Record]:
    filled = {at for row in table.rows for at, cell in enumerate(row) if cell}
    columns = [n for n, name in enumerate(names) if name or n in filled]
    # A column headed by a checkbox is for selecting rows.
    columns = [n for n in columns if names[n] not in CHECKBOXES]
    for number, row in enumerate(table.rows):
        # A long table may repeat its header.
        if any(row) and row not in table.header:
            cells = row + [""] * (len(names) - len(row))
            fields: list[tuple[str, Value]] = [(names[at], cells[at]) for at in columns]
            link = {"@link": table.links[number]} if number in table.links else {}
            yield Record(table.origin | link, fields)
