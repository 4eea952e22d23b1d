"""Turns pages' words into paragraphs, headings, lists and tables, with liteparse."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from liteparse import LiteParse
from liteparse.types import LayoutBlock

from camoufoxd.content.blocks import Block, Indent
from camoufoxd.content.files.blocks import code_block, heading_block, table_block
from camoufoxd.content.files.pdf.geometry import Placeholder, Rect, Word, join_lines, lines_of
from camoufoxd.content.files.pdf.page import PageContent
from camoufoxd.content.files.pdf.synthetic import RESTORE_CHARACTERS, TOKEN, synthetic_pdf
from camoufoxd.content.files.pdf.tables.columns import is_number
from camoufoxd.content.files.pdf.tables.extract import is_not_a_table

_PLACEHOLDER = re.compile(rf"\**{TOKEN}(\d+)z*Z\**")
# liteparse's escapes are removed so that `find` matches `snake_case`, and its emphasis because it
# is only guessed from font names.
_MARKDOWN_MARKS = re.compile(r"\\([\\*_`#|\[\]<>~+.-])|(?<!\\)(?:\*+|`)")
# The space that liteparse puts between two lines, where Chinese and Japanese have none.
_CJK_LINE_BREAK = re.compile("(?<=[\u3001-\u30ff\u3400-\u9fff]) (?=[\u3001-\u30ff\u3400-\u9fff])")


def lay_out(contents: Sequence[PageContent], headings: dict[Block, int]) -> list[list[Block]]:
    """Each page's blocks. Adds the headings' font sizes to `headings`, for `set_levels`."""
    columns = [column for content in contents for column in content.columns]
    sizes = Counter(
        round(word.height, 1)
        for column in columns
        for word in column
        if not isinstance(word, Placeholder)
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
    body_size = max(sizes, key=sizes.__getitem__, default=10)
    parsed = parser.parse(synthetic_pdf(contents, body_size)).pages if columns else []
    found = (page.blocks or [] for page in parsed)
    pages = []
    for content in contents:
        blocks: list[Block] = []
        for column in content.columns:
            more = list(_column(column, next(found), headings))
            if blocks and more and _continues(blocks[-1], more[0]):
                blocks[-1].text = join_lines([blocks[-1].text, more.pop(0).text])
            blocks += more
        if content.sideways:
            blocks.append(Block("text", content.sideways))
        pages.append(blocks)
    return pages


def set_levels(headings: dict[Block, int]) -> None:
    """Ranks the headings by size. Among many headings, a size used once (a cover's) gets no
    level."""
    uses = Counter(headings.values())
    levels = {size for size in uses if uses[size] > 1 or len(headings) < 10}
    for block, size in headings.items():
        block.level = min(1 + sum(other > size for other in levels), 5)


def _continues(before: Block, after: Block) -> bool:
    are_text = before.kind == after.kind == "text" and not after.indents
    return are_text and before.text[-1] not in ".:!?" and after.text[0].islower()


def _column(
    words: Sequence[Word], found: Sequence[LayoutBlock], headings: dict[Block, int]
) -> Iterator[Block]:
    placeholders = {
        str(at): w.block for at, w in enumerate(words) if isinstance(w, Placeholder) and w.block
    }
    # liteparse counts a list's levels by points of indentation, and so may skip some.
    levels = sorted({each.level or 0 for each in found if each.kind == "list_item"})
    for each, block in ((f, b) for f in found for b in _blocks(f, words, levels)):
        # A token may have been taken for a part of the text beside it.
        before, *rest = _PLACEHOLDER.split(block.text)
        if before.strip():
            block.text = before.strip()
            if block.level:
                block.plain = block.text
                headings[block] = round(
                    max((w.height for w in _words_within(each, words)), default=0)
                )
            yield block
        for number, after in zip(rest[::2], rest[1::2], strict=True):
            if number in placeholders:
                yield placeholders.pop(number)
            if after.strip():
                yield Block("text", after.strip())
    yield from placeholders.values()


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
        yield from _table(
            [[cell.text.translate(RESTORE_CHARACTERS) for cell in row] for row in cells]
        )
    elif found.lines:
        lines = "\n".join(found.lines).translate(RESTORE_CHARACTERS)
        if TOKEN in lines:
            yield Block("text", lines)
        else:
            spaced = _code_with_spacing(found, words)
            is_whole = len("".join(spaced.split())) == len("".join(lines.split()))
            yield code_block(spaced if is_whole else lines)
    elif text:
        yield Block("text", text)


def _words_within(found: LayoutBlock, words: Sequence[Word]) -> list[Word]:
    at = found.bbox
    box = at and Rect(at.x - 1, at.y, at.x + at.width + 1, at.y + at.height)
    return [word for word in words if box and box.holds(word) and not isinstance(word, Placeholder)]


def _code_with_spacing(found: LayoutBlock, words: Sequence[Word]) -> str:
    """Rebuilds a code block's indentation and gaps, which liteparse drops."""
    if not (inside := _words_within(found, words)):
        return ""
    margin = min(word.left for word in inside)
    pitch = max(sum(w.width for w in inside) / sum(len(w.text) for w in inside), 1)
    lines = []
    for line in lines_of(inside):
        text = ""
        end = margin - pitch
        for word in line:
            if word.left - end > pitch / 4:
                text = f"{text} " if text else ""
                text = text.ljust(min(round((word.left - margin) / pitch), 200))
            text += word.text
            end = word.right
        lines.append(text)
    return "\n".join(lines)


def _plain(text: str) -> str:
    return _CJK_LINE_BREAK.sub("", _MARKDOWN_MARKS.sub(r"\1", text)).translate(RESTORE_CHARACTERS)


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
        yield Block("text", join_lines(lines))


def _holds_data(rows: Sequence[list[str]]) -> bool:
    """Rejects what liteparse mistakes for a table: boxed or justified text, and a chart's
    labels."""
    filled = [[cell for cell in row if cell] for row in rows]
    if sum(len(row) > 1 for row in filled) < 2 or is_not_a_table(rows):
        return False
    if sum(map(len, filled)) < 0.4 * len(rows) * max(map(len, rows)):
        return False
    # In running text, many lines start in the middle of a sentence.
    running = sum(row[0][0].islower() and len(" ".join(row).split()) > 7 for row in filled)
    numbers = sum(is_number(cell) for row in filled for cell in row[1:])
    return running < max(len(rows) / 4, 1) or numbers > len(rows) / 2
