"""An Excel workbook as a table for each sheet.

The sheets are read row by row here, since no library reads them all in bounded memory. anydoc and
calamine hold a sheet as a full rectangle, and refuse one cell in the far corner. openpyxl's
read-only mode tells neither hidden rows nor merged cells, finds no cells in Strict Open XML, and
refuses a workbook for one odd font or fill.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO

from lxml import etree

from camoufoxd.content.blocks import Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.blocks import heading_block, table_block
from camoufoxd.content.files.header_rows import count_title_rows
from camoufoxd.content.files.office.cell_formats import CellFormats
from camoufoxd.content.files.office.package import Package, attribute, local_name, reporting_damage
from camoufoxd.content.files.office.superscripts import mark_scripts
from camoufoxd.content.html.dom import Element
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.content.markdown.tables import repeated
from camoufoxd.notes import files as notes

WORKBOOK = "xl/workbook.xml"
_TRUE = ("1", "true")
_MAX_COLUMNS = 16_384
# A longer run of empty rows or columns is shortened to one.
_MAX_EMPTY_RUN = 5
_NUMBERS_AT_ONCE = 20_000
_ESCAPED = re.compile(r"_x([0-9A-C][0-9A-F]{3})_")

# The text of each cell that has any, by column.
Row = dict[int, str]


def from_workbook(package: Package) -> Draft:
    book = package.tree(WORKBOOK)
    parts = package.related(WORKBOOK)
    reader = _SheetReader(package, book)
    listed = book.findall("{*}sheets/{*}sheet")
    shown = [sheet for sheet in listed if sheet.get("state", "visible") == "visible"]
    package.hides_text |= len(shown) < len(listed)
    draft = Draft(Layout())
    for sheet in shown:
        if rows := reader.rows(package.parts.pop(parts.get(attribute(sheet, "id"), ""), b"")):
            if len(shown) > 1:
                draft.layout.blocks.append(heading_block(sheet.get("name", ""), 2))
            draft.layout.blocks += _titles_and_table(rows)
    if reader.uncomputed:
        draft.notes.append(notes.formulas_uncomputed(reader.uncomputed))
    if reader.has_skipped_cells:
        draft.notes.append(notes.empty_cells_skipped())
    return draft


def _titles_and_table(rows: list[list[str]]) -> list[Block]:
    header = count_title_rows(rows)
    titles = [Block("text", " ".join(filter(None, row))) for row in rows[:header] if any(row)]
    return [*titles, table_block(rows[header:])]


class _SheetReader:
    def __init__(self, package: Package, book: Element) -> None:
        self._package = package
        self._formats = CellFormats(package, book)
        strings = next((name for name in package.parts if "sharedstrings.xml" in name.lower()), "")
        with reporting_damage():
            self._strings = list(map(_rich_text, _stream(package.parts.pop(strings, b""), "si")))
        # Cells whose numbers are still to be formatted: the row, the column, the style and value.
        self._numbers: list[tuple[Row, int, tuple[str, str]]] = []
        self._chars = 0
        # Formulas with no stored value. Libraries often leave the computing to Excel.
        self.uncomputed = 0
        self.has_skipped_cells = False

    def rows(self, xml: bytes) -> list[list[str]]:
        rows: dict[int, Row] = {}
        hidden_columns: set[int] = set()
        merged = []
        number = 0
        with reporting_damage():
            for element in _stream(xml, "col", "row", "mergeCell"):
                name = local_name(element)
                is_hidden = element.get("hidden") in _TRUE
                self._package.hides_text |= is_hidden
                if name == "mergeCell":
                    merged.append(element.get("ref", ""))
                elif name == "row":
                    number = int(element.get("r") or number + 1)
                    if not is_hidden and (row := self._row(element, hidden_columns)):
                        rows[number] = row
                elif is_hidden:
                    last = min(int(element.get("max", 0)), _MAX_COLUMNS)
                    hidden_columns.update(range(max(int(element.get("min", 1)), 1), last + 1))
            self._format_numbers()
            _fill_merged(rows, merged)
        return self._as_grid(rows)

    def _row(self, element: Element, hidden_columns: set[int]) -> Row:
        row: Row = {}
        column = 0
        for cell in element:
            place = cell.get("r")
            column = _column_number(place.rstrip("0123456789")) if place else column + 1
            if len(cell) and column not in hidden_columns:
                self._add_cell(cell, row, column)
        if len(self._numbers) > _NUMBERS_AT_ONCE:
            self._format_numbers()
        return row

    def _add_cell(self, cell: Element, row: Row, column: int) -> None:
        kind = cell.get("t", "n")
        style = cell.get("s", "0")
        value = ""
        has_formula = False
        for child in cell:
            tag = str(child.tag)
            if tag.endswith("}v"):
                value = child.text or ""
            elif tag.endswith("}is"):
                value = _rich_text(child)
            has_formula |= tag.endswith("}f")
        if not value:
            self.uncomputed += has_formula and kind != "str"
            return
        if kind == "n":
            self._numbers.append((row, column, (style, value)))
        elif self._formats.hides_text(style):
            self._package.hides_text = True
            return
        elif kind == "s":
            value = "".join(self._strings[int(value) : int(value) + 1])
        elif kind == "b":
            value = "TRUE" if value in _TRUE else "FALSE"
        if value:
            row[column] = value

    def _format_numbers(self) -> None:
        shown = self._formats.shown({number for _, _, number in self._numbers})
        for row, column, number in self._numbers:
            row[column] = shown[number]
        self._numbers.clear()

    def _as_grid(self, rows: dict[int, Row]) -> list[list[str]]:
        """Empties `rows`, so that a large sheet is not in memory twice."""
        numbers = self._without_long_gaps(rows)
        columns = self._without_long_gaps({column for row in rows.values() for column in row})
        self._chars += len(numbers) * len(columns) * len(" | ")
        self._chars += sum(len(text) for row in rows.values() for text in row.values())
        if self._chars > MAX_FILE_BYTES:
            raise too_large("document's text", MAX_FILE_BYTES)
        taken = (rows.pop(number, {}) for number in numbers)
        return [[row.get(column, "") for column in columns] for row in taken]

    def _without_long_gaps(self, used: Iterable[int]) -> list[int]:
        kept: list[int] = []
        for number in sorted(used):
            gap = range(kept[-1] + 1, number) if kept else range(0)
            if len(gap) > _MAX_EMPTY_RUN:
                self.has_skipped_cells = True
                gap = gap[:1]
            kept += [*gap, number]
        return kept


def _stream(xml: bytes, *names: str) -> Iterator[Element]:
    """Each element of these names, which is freed once the next is asked for."""
    if not xml:
        return
    tags = [f"{{*}}{name}" for name in names]
    for _, element in etree.iterparse(BytesIO(xml), tag=tags, resolve_entities=False):
        yield element
        element.clear()
        if (parent := element.getparent()) is not None and element.getprevious() is not None:
            del parent[0]


def _rich_text(string: Element) -> str:
    """Leaves out the phonetic guide that Japanese text may have."""
    if len(string) == 1 and not len(string[0]):
        text = string[0].text or ""
    else:
        runs = string.findall("{*}r")
        mark_scripts(runs, lambda run: attribute(run.find("{*}rPr/{*}vertAlign"), "val"))
        text = "".join(each.findtext("{*}t", "") for each in (string, *runs))
    return " ".join(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), text).split())


@cache
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _fill_merged(rows: dict[int, Row], ranges: Iterable[str]) -> None:
    numbers = sorted(rows)
    for cells in ranges:
        if found := re.fullmatch(r"([A-Z]+)(\d+):[A-Z]+(\d+)", cells):
            column = _column_number(found[1])
            first = int(found[2])
            last = int(found[3])
            if text := rows.get(first, {}).get(column):
                for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
                    rows[number][column] = repeated(text)
