"""Joins code that is laid out with one element for each line, as editors do, into one `<pre>`."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from lxml import etree

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.editing import new, swap
from camoufoxd.content.html.tags import BLOCKS
from camoufoxd.content.normalize.code_lines import (
    counts_up,
    is_gutter_cell,
    is_indented,
    is_numbering,
    is_wrapper,
    line_of,
    to_pre,
)
from camoufoxd.content.normalize.code_tables import join_table

_EDITOR_LINE = re.compile(r"(?:^|\s)(?:(?:code|cm|view|CodeMirror|token)-line|ace_line)(?:\s|$)")
# How many wrappers may stand between a row and its code.
_WRAPPERS = 3

_preformatted = etree.XPath(
    "descendant::*/@data-cfx[. = 'pre']/.. | descendant::*/@data-cfx-code/.."
)


def join_lines(root: Element, classed: list[tuple[str, Element]]) -> None:
    """`classed` holds (class, element) for the elements that may be lines of an editor."""
    for table in list(root.iter("table")):
        join_table(table)
    by_name = (element for names, element in classed if _EDITOR_LINE.search(names))
    candidates = [*_preformatted(root), *root.iter("pre"), *by_name]
    rows = {row: cell for cell in candidates if (row := _row_of(cell)) is not None}
    for parent in dict.fromkeys(row.getparent() for row in rows):
        if parent is not None and parent.tag != "tr":
            _drop_numbers_between(parent, rows)
            _add_unmarked(parent, rows)
            for is_row, run in groupby(list(parent), rows.__contains__):
                if is_row:
                    _join_rows([(row, rows[row]) for row in run])


def _drop_numbers_between(parent: Element, rows: dict[Element, Element]) -> None:
    """In a CSS grid, line numbers and lines alternate, with no row element around each pair."""
    numbers, lines = parent[::2], parent[1::2]
    if len(numbers) == len(lines) and all(map(rows.__contains__, lines)) and counts_up(numbers):
        for number in numbers:
            parent.remove(number)


def _add_unmarked(parent: Element, rows: dict[Element, Element]) -> None:
    """Where no-break spaces indent code, a capture marks only indented lines. Adds the others."""
    known = next((e for e in parent if e.get("data-cfx-code") == "padded"), None)
    if known is None:
        return
    for line in parent:
        if line.tag == known.tag and line.get("class") == known.get("class"):
            rows.setdefault(line, line)


def _row_of(cell: Element) -> Element | None:
    """The block that holds this line of code, and nothing else but its number and sign."""
    text = text_of(cell).strip()
    if "\n" in text or next(cell.iterancestors("pre"), None) is not None:
        return None
    row = cell
    for parent in islice(cell.iterancestors(), _WRAPPERS):
        others = [child for child in islice(parent, 6) if child is not row]
        is_alone = len(others) < 5 and is_wrapper(parent)
        if not is_alone or not all(_is_gutter_of(other, row) for other in others):
            break
        row = parent
    is_block = row.tag in BLOCKS or "block" in (row.get("data-cfx"), row.get("data-cfx-code"))
    return row if is_block and row.tag not in ("dt", "dd", "body", "summary") else None


def _is_gutter_of(other: Element, row: Element) -> bool:
    """A blank line of code also looks like a gutter, but has the tag and class of the others."""
    is_alike = other.tag == row.tag and other.get("class") == row.get("class")
    return not is_alike and is_gutter_cell(other)


def _join_rows(rows: list[tuple[Element, Element]]) -> None:
    if len(rows) < 2 or any((row.tail or "").strip() for row, _ in rows[:-1]):
        return
    lines = [line_of(cell, [*_gutters(row, cell)], row) for row, cell in rows]
    is_named = all(_EDITOR_LINE.search(cell.get("class", "")) for _, cell in rows)
    is_numbered = all(any(map(is_numbering, _gutters(row, cell))) for row, cell in rows)
    is_diff = any(line.sign for line in lines)
    if any(cell.tag == "pre" for _, cell in rows):
        # Without such a hint, several <pre> in a row are separate snippets.
        is_code = is_named or is_numbered or sum(bool(line.sign) for line in lines) > 1
    elif is_named or is_numbered or is_indented(lines):
        is_code = True
    else:
        # Not a list of names in <code>, nor one of error codes with their numbers.
        numbers = [m for row, cell in rows for m in _gutters(row, cell) if text_of(m).strip()]
        is_monospaced = all(cell.get("data-cfx-code") == "block" for _, cell in rows)
        is_code = is_monospaced and (is_diff or not numbers or counts_up(numbers))
    if is_code and any(line.text.strip() for line in lines):
        swap(rows[0][0], to_pre(lines, rows[0][0]))
        for row, _ in rows[1:]:
            swap(row, new("span"))


def _gutters(row: Element, cell: Element) -> Iterator[Element]:
    while cell is not row and (parent := cell.getparent()) is not None:
        yield from cell.itersiblings(preceding=True)
        cell = parent
