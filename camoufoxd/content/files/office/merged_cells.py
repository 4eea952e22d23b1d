"""Repeats a cell in each row that it spans, so that every row of a table can be read alone."""

from copy import deepcopy

from lxml import etree

from camoufoxd.content.files.office.package import append_nested, attribute, drop, local_name
from camoufoxd.content.html.dom import Element, integer, squeeze
from camoufoxd.content.markdown.tables import repeated


def fill_word_table(table: Element) -> None:
    above: dict[int, str] = {}
    for row in table.iterfind("{*}tr"):
        column = integer(attribute(row.find("{*}trPr/{*}gridBefore"), "val"), 0)
        for cell in row.iterfind("{*}tc"):
            merge = cell.find("{*}tcPr/{*}vMerge")
            if merge is not None:
                if attribute(merge, "val") == "restart":
                    above[column] = _text_of(cell)
                elif not _text_of(cell):
                    append_nested(cell, "p", "r", "t").text = above.get(column)
                    for empty in cell.findall("{*}p")[:-1]:
                        drop(empty)
                drop(merge)
            column += integer(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val"), 1)


def fill_slide_table(table: Element) -> None:
    above: dict[int, str] = {}
    for row in table.iterfind("{*}tr"):
        for column, cell in enumerate(row.iterfind("{*}tc")):
            cell.attrib.pop("rowSpan", "")
            if cell.attrib.pop("vMerge", "") not in ("1", "true"):
                above[column] = _text_of(cell)
            else:
                del cell[:]
                append_nested(cell, "txBody", "p", "r", "t").text = above.get(column)


def fill_open_document_table(table: Element) -> None:
    # By column: a cell from above, and how many more rows it spans.
    spanning: dict[int, tuple[Element, int]] = {}
    for row in table.iter("{*}table-row"):
        if next(row.iterancestors("{*}table")) is not table:
            continue
        column = 0
        for cell in list(row):
            columns = integer(attribute(cell, "number-columns-repeated"), 1)
            namespace = f"{{{etree.QName(row).namespace}}}"
            if local_name(cell) == "covered-table-cell":
                covered = range(column, column + columns)
                if starts := [each for each in spanning if each in covered]:
                    row[row.index(cell) : row.index(cell) + 1] = _uncovered(cell, covered, spanning)
                    for start in starts:
                        origin, rows = spanning.pop(start)
                        if rows > 1:
                            spanning[start] = origin, rows - 1
            elif (rows := integer(cell.attrib.pop(f"{namespace}number-rows-spanned", ""), 1)) > 1:
                spanning[column] = cell, rows - 1
            column += columns


def _uncovered(
    cell: Element, covered: range, spanning: dict[int, tuple[Element, int]]
) -> list[Element]:
    """One element for each column that a covered cell stands for, with copies of those above."""
    cell.attrib.clear()
    cells = []
    for column in covered[:1000]:
        copy = deepcopy(spanning[column][0] if column in spanning else cell)
        text = "".join(copy.itertext())
        if repeated(text) != text:
            paragraph = next(copy.iter("{*}p"), copy)
            paragraph.clear()
            paragraph.text = repeated(text)
            copy[:] = [paragraph] if paragraph is not copy else []
        cells.append(copy)
    return cells


def _text_of(cell: Element) -> str:
    paragraphs = ("".join(t.text or "" for t in each.iter("{*}t")) for each in cell.iter("{*}p"))
    return repeated(squeeze(" ".join(paragraphs)))
