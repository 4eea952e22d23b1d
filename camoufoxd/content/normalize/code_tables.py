"""Rewrites source code and diffs that are laid out as a table to `<pre>`."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.editing import anchors_in, new, placeholder, swap
from camoufoxd.content.markdown import code, tables
from camoufoxd.content.markdown.diff_signs import sign_by_name
from camoufoxd.content.normalize.code_lines import (
    CodeLine,
    counts_up,
    is_gutter_cell,
    is_indented,
    is_numbering,
    is_wrapper,
    line_of,
    to_pre,
)

_CODE_NAME = re.compile(r"(?:^|[\s_-])(?:code|diff)(?:[\s_-]|$)")


def join_table(table: Element) -> None:
    rows = {row: [*row.iterchildren("td", "th")] for row in tables.rows_of(table)}
    filled = [cells for cells in rows.values() if cells]
    # A quick exit for most tables: their middle and last rows have no line number.
    if not filled or not any(map(is_gutter_cell, filled[len(filled) // 2][:2] + filled[-1][:1])):
        return
    width = Counter(map(len, filled)).most_common(1)[0][0]
    regular = [cells for cells in filled if len(cells) == width and cells[-1].tag == "td"]
    columns = _code_columns(regular, has_header=filled[0][-1].tag == "th") if regular else []
    if not columns or not tables.is_regular(table):
        return
    holder = new("div")
    holder.extend(table.findall("caption"))
    lines: list[CodeLine] = []
    added: list[CodeLine] = []

    def flush() -> None:
        if lines or added:
            holder.append(to_pre(lines + added, table))
        lines.clear()
        added.clear()

    for row, cells in rows.items():
        is_code = len(cells) == width and cells[-1].tag == "td"
        text_cells = [cell for at, cell in enumerate(cells) if not (is_code and at in columns)]
        text_cells = [cell for cell in text_cells if not is_gutter_cell(cell)]
        row_lines = _lines_in_row(row, cells, columns) if is_code else []
        if len(text_cells) == 1 and (hunk := text_of(text_cells[0]).strip()).startswith("@@"):
            row_lines = [CodeLine(hunk, "", anchors_in(row))]
        elif text_cells:
            # A comment on a line, or who last changed it.
            flush()
            for cell in text_cells:
                cell.tag = "div"
                holder.append(cell)
        # A side-by-side diff becomes a unified one, where added lines follow removed ones.
        if not any(line.sign for line in row_lines) or len(columns) == 1:
            lines += added
            added.clear()
        for line in row_lines:
            if line.sign == "+" and len(columns) > 1:
                added.append(line)
            else:
                lines.append(line)
    flush()
    holder.insert(0, placeholder([name] if (name := table.get("id")) else []))
    swap(table, holder)


def _code_columns(rows: list[list[Element]], *, has_header: bool) -> list[int]:
    """The one column that holds code, or the two of a diff; none if the table holds data."""
    columns = list(zip(*rows, strict=True))
    used = [at for at, cells in enumerate(columns) if any(text_of(c).strip() for c in cells)]
    gutters = [at for at, cells in enumerate(columns) if all(map(is_gutter_cell, cells))]
    gutters = [at for at in gutters if used and at < used[-1]]
    found = [at for at in used if gutters and at > gutters[0] and at not in gutters]
    if not 0 < len(found) <= 2 or any(at - 1 not in gutters for at in found):
        return []
    cells = [cell for at in found for cell in columns[at]]
    if any("\n" in text_of(pre).strip() for cell in cells for pre in cell.iter("pre", "table")):
        return []
    gutter_cells = [cell for at in gutters for cell in columns[at]]
    is_named = any(all(map(code.is_gutter, columns[at])) for at in gutters)
    is_padded = any(cell.get("data-cfx-code") == "padded" for cell in cells)
    if not is_named and (has_header or not (is_padded or all(map(_looks_like_code, cells)))):
        return []
    lines = [
        line for row in rows for line in _lines_in_row(next(row[0].iterancestors()), row, found)
    ]
    is_diff = any(line.sign for line in lines)
    if len(found) == 2:
        return found if is_diff else []
    if is_named:
        return found
    if found != [at for at in used if at not in gutters]:
        return []
    is_preformatted = any(_is_preformatted(cell) for cell in cells)
    is_counted = any(counts_up(columns[at]) for at in gutters) and is_preformatted
    is_code = is_diff or is_counted or is_indented(lines) or any(map(is_numbering, gutter_cells))
    return found if is_code else []


def _is_preformatted(cell: Element) -> bool:
    return any(e.tag == "pre" or e.get("data-cfx-code") == "block" for e in islice(cell.iter(), 3))


def _looks_like_code(cell: Element) -> bool:
    if not text_of(cell).strip():
        return True
    return any(
        element.tag in ("code", "pre", "tt")
        or element.get("data-cfx-code") is not None
        or element.get("data-cfx") == "pre"
        or _CODE_NAME.search(element.get("class", ""))
        for element in islice(cell.iter(), 3 if is_wrapper(cell) else 1)
    )


def _lines_in_row(row: Element, cells: list[Element], columns: list[int]) -> list[CodeLine]:
    if len(columns) == 1:
        gutters = [cell for cell in cells[: columns[0]] if is_gutter_cell(cell)]
        return [line_of(cells[columns[0]], gutters, row)]
    left, right = columns
    old = line_of(cells[left], cells[:left], cells[left])
    current = line_of(cells[right], cells[left + 1 : right], cells[right])
    current.anchors = old.anchors = anchors_in(row)
    if old.text == current.text and not old.sign and not current.sign:
        return [current]
    if not old.sign and not current.sign and not sign_by_name(row):
        return [old, current]
    changed = ((old, "-"), (current, "+"))
    return [replace(line, sign=sign) for line, sign in changed if line.text or line.sign]
