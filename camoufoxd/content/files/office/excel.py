"""An Excel workbook as a table for each sheet.

openpyxl's streaming parser reads the rows. `load_workbook` is not used: in read-only mode it tells
neither hidden rows nor merged cells, and it refuses a workbook for one odd font or page setting.
anydoc and calamine hold a sheet as a full rectangle, and refuse one cell in the far corner.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from lxml import etree
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from camoufoxd.content.blocks import Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.blocks import heading_block, table_block
from camoufoxd.content.files.header_rows import count_title_rows
from camoufoxd.content.files.office.cell_formats import CellFormats, Number
from camoufoxd.content.files.office.package import Package, attribute, local_name, reporting_damage
from camoufoxd.content.files.office.powerpoint import prepare_shapes
from camoufoxd.content.files.office.superscripts import mark_scripts
from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.content.markdown.tables import repeated
from camoufoxd.notes import files as notes

WORKBOOK = "xl/workbook.xml"
_TRUE = ("1", "true")
_MAX_COLUMNS = 16_384
# A longer run of empty rows or columns is shortened to one.
_MAX_EMPTY_RUN = 5
_NUMBERS_AT_ONCE = 20_000
_OTHER_NAMESPACES = re.compile(
    rb"http://(?:purl.oclc.org/ooxml/spreadsheetml/main|schemas.microsoft.com/office/excel/2006/2)"
)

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
        name = parts.get(attribute(sheet, "id"), "")
        rows = reader.rows(package.parts.pop(name, b""))
        blocks = [*_titles_and_table(rows), *_text_boxes(package, name)]
        if blocks and len(shown) > 1:
            draft.layout.blocks.append(heading_block(sheet.get("name", ""), 2))
        draft.layout.blocks += blocks
    if reader.uncomputed:
        draft.notes.append(notes.formulas_uncomputed(reader.uncomputed))
    if reader.has_skipped_cells:
        draft.notes.append(notes.empty_cells_skipped())
    return draft


def _titles_and_table(rows: list[list[str]]) -> list[Block]:
    if not rows:
        return []
    header = count_title_rows(rows)
    titles = [Block("text", " ".join(filter(None, row))) for row in rows[:header] if any(row)]
    return [*titles, table_block(rows[header:])]


def _text_boxes(package: Package, sheet: str) -> Iterator[Block]:
    drawings = (name for name in package.related(sheet).values() if "drawings/drawing" in name)
    for name in drawings:
        drawing = package.tree(name)
        prepare_shapes(drawing, package)
        for paragraph in drawing.iterfind(".//{*}txBody/{*}p"):
            texts = (each.text or " " for each in paragraph.iter("{*}t", "{*}br"))
            # A fallback is a copy, or a notice, for older programs.
            is_fallback = next(paragraph.iterancestors("{*}Fallback"), None) is not None
            if not is_fallback and (text := squeeze("".join(texts))):
                yield Block("text", text)


class _RowParser(WorkSheetParser):  # type: ignore[misc]
    uncomputed = 0

    def parse_cell(self, element: Element) -> Any:
        if element.get("t") == "inlineStr" and len(element):
            # openpyxl's own reading of these is slow, and loses superscripts.
            element.set("t", "str")
            if local_name(element[-1]) == "is":
                return super().parse_cell(element) | {"value": _rich_text(element[-1])}
        try:
            cell = super().parse_cell(element)
        except (ValueError, IndexError):
            # One value such as "NaN" must not make the whole workbook unreadable.
            value = None if element.get("t") == "s" else element.findtext("{*}v")
            return {"column": self.col_counter, "value": value, "data_type": "s", "style_id": 0}
        if cell["value"] is None and cell["data_type"] != "str":
            self.uncomputed += element.find("{*}f") is not None
        return cell


class _SheetReader:
    def __init__(self, package: Package, book: Element) -> None:
        self._package = package
        self._formats = CellFormats(package, book)
        strings = next((name for name in package.parts if "sharedstrings.xml" in name.lower()), "")
        with reporting_damage():
            self._strings = list(map(_rich_text, _stream(package.parts.pop(strings, b""), "si")))
        # Cells whose numbers are still to be formatted: the row, the column, the style and value.
        self._numbers: list[tuple[Row, int, Number]] = []
        self._chars = 0
        # Formulas with no stored value. Libraries often leave the computing to Excel.
        self.uncomputed = 0
        self.has_skipped_cells = False

    def rows(self, xml: bytes) -> list[list[str]]:
        rows: dict[int, Row] = {}
        hidden_columns: set[int] = set()
        merged = []
        parser = _RowParser(None, self._strings, data_only=True)
        # openpyxl knows only the usual namespace, and not that of Strict Open XML.
        xml = _OTHER_NAMESPACES.sub(SHEET_MAIN_NS.encode(), xml)
        with reporting_damage():
            for element in _stream(xml, "col", "row", "mergeCell"):
                name = local_name(element)
                is_hidden = element.get("hidden") in _TRUE
                self._package.hides_text |= is_hidden
                if name == "mergeCell":
                    merged.append(element.get("ref", "A1"))
                elif name == "row":
                    number, cells = parser.parse_row(element)
                    parser.row_dimensions.clear()
                    if not is_hidden and (row := self._row(cells, hidden_columns)):
                        rows[number] = row
                elif is_hidden:
                    last = min(int(element.get("max", 0)), _MAX_COLUMNS)
                    hidden_columns.update(range(max(int(element.get("min", 1)), 1), last + 1))
            self._format_numbers()
            _fill_merged(rows, merged)
        self.uncomputed += parser.uncomputed
        return self._as_grid(rows)

    def _row(self, cells: list[dict[str, Any]], hidden_columns: set[int]) -> Row:
        row: Row = {}
        for cell in cells:
            column, style, value = cell["column"], cell["style_id"], cell["value"]
            if value in (None, "") or column in hidden_columns:
                continue
            if self._formats.hides(style):
                self._package.hides_text = True
            elif cell["data_type"] == "n":
                self._numbers.append((row, column, (style or 0, value)))
                row[column] = ""
            else:
                row[column] = str(value).upper() if isinstance(value, bool) else str(value)
        if len(self._numbers) > _NUMBERS_AT_ONCE:
            self._format_numbers()
        return row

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
    return squeeze(unescape(text))


def _fill_merged(rows: dict[int, Row], ranges: Iterable[str]) -> None:
    numbers = sorted(rows)
    for cells in ranges:
        column, first, _, last = range_boundaries(cells)
        if text := rows.get(first, {}).get(column):
            for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
                rows[number][column] = repeated(text)
