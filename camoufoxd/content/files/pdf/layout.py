"""Sheets to blocks in reading order: paragraphs, headings, lists and tables, by liteparse."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from liteparse import LiteParse
from liteparse.types import LayoutBlock

from camoufoxd.content.blocks import Block, Indent
from camoufoxd.content.files.markdown import code_block, heading_block, table_block
from camoufoxd.content.files.pdf.geometry import Inset, Rect, Word, joined, lines_of
from camoufoxd.content.files.pdf.retyping import TOKEN, UNDISGUISE, retyped
from camoufoxd.content.files.pdf.sheet import Sheet
from camoufoxd.content.files.pdf.tables.columns import is_figure
from camoufoxd.content.files.pdf.tables.finding import is_something_else

_INSET = re.compile(rf"\**{TOKEN}(\d+)z*Z\**")
# A search for `snake_case` must find it, and emphasis from a font's name is seldom meant.
_MARKS = re.compile(r"\\([\\*_`#|\[\]<>~+.-])|(?<!\\)(?:\*+|`)")
# Chinese and Japanese have no space there.
_LINE_END = re.compile("(?<=[\u3001-\u30ff\u3400-\u9fff]) (?=[\u3001-\u30ff\u3400-\u9fff])")


def lay_out(sheets: Sequence[Sheet], headings: dict[Block, int]) -> list[list[Block]]:
    """Notes each heading's size in `headings`, since only the whole document tells its level."""
    columns = [column for sheet in sheets for column in sheet.columns]
    sizes = Counter(
        round(word.height, 1)
        for column in columns
        for word in column
        if not isinstance(word, Inset)
    )
    # With OCR on, it would download a model.
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        output_format="json",
        image_mode="off",
        keep_headers_footers=True,
        preserve_very_small_text=True,
        max_pages=len(columns),
    )
    laid = (
        parser.parse(retyped(sheets, max(sizes, key=sizes.__getitem__, default=10))).pages
        if columns
        else []
    )
    found = (page.blocks or [] for page in laid)
    pages = []
    for sheet in sheets:
        blocks: list[Block] = []
        for column in sheet.columns:
            more = list(_column(column, next(found), headings))
            if blocks and more and _runs_on(blocks[-1], more[0]):
                blocks[-1].text = joined([blocks[-1].text, more.pop(0).text])
            blocks += more
        pages.append(blocks + [Block("text", sheet.sideways)] * bool(sheet.sideways))
    return pages


def set_levels(headings: dict[Block, int]) -> None:
    """In a long document a size that is used once, as on a cover, makes no level of its own."""
    uses = Counter(headings.values())
    levels = {size for size in uses if uses[size] > 1 or len(headings) < 10}
    for block, size in headings.items():
        block.level = min(1 + sum(other > size for other in levels), 5)


def _runs_on(before: Block, after: Block) -> bool:
    are_text = before.kind == after.kind == "text" and not after.indents
    return are_text and before.text[-1] not in ".:!?" and after.text[0].islower()


def _column(
    words: Sequence[Word], found: Sequence[LayoutBlock], headings: dict[Block, int]
) -> Iterator[Block]:
    insets = {str(at): w.block for at, w in enumerate(words) if isinstance(w, Inset) and w.block}
    # liteparse counts a list's levels by points of indentation, and so may skip some.
    levels = sorted({each.level or 0 for each in found if each.kind == "list_item"})
    for each, block in ((f, b) for f in found for b in _blocks(f, words, levels)):
        # A token may have been taken for a part of the text beside it.
        before, *rest = _INSET.split(block.text)
        if before.strip():
            block.text = before.strip()
            if block.level:
                block.plain = block.text
                headings[block] = round(max((w.height for w in _within(each, words)), default=0))
            yield block
        for number, after in zip(rest[::2], rest[1::2], strict=True):
            if number in insets:
                yield insets.pop(number)
            if after.strip():
                yield Block("text", after.strip())
    yield from insets.values()


def _blocks(found: LayoutBlock, words: Sequence[Word], levels: list[int]) -> Iterator[Block]:
    text = _plain(found.text or "")
    if found.kind == "heading":
        yield heading_block(text, 1)
    elif found.kind == "list_item":
        marker = f"{_plain(found.marker or '1.')} " if found.ordered else "- "
        outer = "  " * levels.index(found.level or 0)
        yield Block("text", text, indents=(Indent(outer + marker, outer + " " * len(marker)),))
    elif found.kind == "table":
        cells = [found.header or [], *(found.rows or [])]
        yield from _table([[cell.text.translate(UNDISGUISE) for cell in row] for row in cells])
    elif found.lines:
        lines = "\n".join(found.lines).translate(UNDISGUISE)
        if TOKEN in lines:
            yield Block("text", lines)
        else:
            spaced = _spaced(found, words)
            is_whole = len("".join(spaced.split())) == len("".join(lines.split()))
            yield code_block(spaced if is_whole else lines)
    elif text:
        yield Block("text", text)


def _within(found: LayoutBlock, words: Sequence[Word]) -> list[Word]:
    at = found.bbox
    box = at and Rect(at.x - 1, at.y, at.x + at.width + 1, at.y + at.height)
    return [word for word in words if box and box.holds(word) and not isinstance(word, Inset)]


def _spaced(found: LayoutBlock, words: Sequence[Word]) -> str:
    """Its lines with their indentation and gaps, which liteparse drops."""
    if not (inside := _within(found, words)):
        return ""
    margin = min(word.left for word in inside)
    pitch = max(sum(w.width for w in inside) / sum(len(w.text) for w in inside), 1)
    lines = []
    for line in lines_of(inside):
        text, end = "", margin - pitch
        for word in line:
            if word.left - end > pitch / 4:
                text = f"{text} " if text else ""
                text = text.ljust(min(round((word.left - margin) / pitch), 200))
            text, end = text + word.text, word.right
        lines.append(text)
    return "\n".join(lines)


def _plain(text: str) -> str:
    return _LINE_END.sub("", _MARKS.sub(r"\1", text)).translate(UNDISGUISE)


def _table(rows: list[list[str]]) -> Iterator[Block]:
    rows = [row for row in rows if any(row)]
    # The last line of the paragraph above.
    if rows and len(first := list(filter(None, rows[0]))) == 1 and first[0].endswith((".", ":")):
        yield Block("text", first[0])
        rows.pop(0)
    lines = [" ".join(filter(None, row)) for row in rows]
    if TOKEN not in "".join(lines) and _holds_data(rows):
        yield table_block(rows)
    elif lines:
        yield Block("text", joined(lines))


def _holds_data(rows: Sequence[list[str]]) -> bool:
    """liteparse also takes for a table any boxed or justified paragraph, and a chart's labels."""
    filled = [[cell for cell in row if cell] for row in rows]
    if sum(len(row) > 1 for row in filled) < 2 or is_something_else(rows):
        return False
    if sum(map(len, filled)) < 0.4 * len(rows) * max(map(len, rows)):
        return False
    # In running text, many lines start in the middle of a sentence.
    running = sum(row[0][0].islower() and len(" ".join(row).split()) > 7 for row in filled)
    figures = sum(is_figure(cell) for row in filled for cell in row[1:])
    return running < max(len(rows) / 4, 1) or figures > len(rows) / 2
