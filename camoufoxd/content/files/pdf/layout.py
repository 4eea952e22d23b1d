"""Turns pages' words into blocks: paragraphs, headings, list items and code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from camoufoxd.content.blocks import Block, Indent
from camoufoxd.content.files.blocks import TableBlock, code_block, table_block
from camoufoxd.content.files.pdf.geometry import Word
from camoufoxd.content.files.pdf.links import with_addresses, without_marks
from camoufoxd.content.files.pdf.page import PdfPage
from camoufoxd.content.files.pdf.paragraphs import BULLET, NUMBER, Line, paragraphs_of
from camoufoxd.content.files.pdf.text.tex_fonts import UNKNOWN

_MAX_HEADING_CHARS = 200
_MAX_CODE_COLUMNS = 200
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
_LETTERS = re.compile(r"[^\W\d_]+")
# After these, a line goes on without a space. So does Chinese or Japanese, on either side.
_JOINS = re.compile(r"\S[-–—/_]$")
_UNSPACED = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
_NUMBERED = re.compile(r"^\d+ | \d+$")
_UNKNOWN_RUN = re.compile(rf"{UNKNOWN}(?: ?{UNKNOWN})+")


@dataclass(slots=True, eq=False)
class Heading(Block):
    font_size: int = 0


class PageLayout:
    """Lays out some pages of one PDF, which show what size its text has and what words it uses."""

    def __init__(self, pages: Sequence[PdfPage]) -> None:
        # The stamp on an unread scan says nothing about the size of the text.
        typical = [page for page in pages if page.is_from_ocr or not page.needs_ocr]
        words = [word for page in typical or pages for column in page.columns for word in column]
        prose = [word for word in words if not word.style.is_monospaced] or words
        sizes = Counter(word.style.size for word in prose)
        self._body_size = max(sizes, key=sizes.__getitem__, default=10)
        self._vocabulary = {
            word.text.strip(".,;:()").lower()
            for before, word in pairwise(words)
            if not before.text.endswith("-")
        }

    def blocks(self, page: PdfPage) -> list[Block]:
        blocks: list[Block] = []
        for column in page.columns:
            more = list(self._column(column))
            if blocks and more and _continues(blocks[-1], more[0]):
                blocks[-1].text = self._joined(blocks[-1].text, more.pop(0).text)
            blocks += more
        # A footer with the page's number may be bold or large.
        if len(blocks) > 3 and blocks[-1].level and _NUMBERED.search(blocks[-1].text):
            blocks[-1] = Block("text", blocks[-1].text)
        if page.sideways:
            blocks.append(Block("text", page.sideways))
        urls = list(page.links)
        return [_with_links(block, urls) for block in blocks] if urls else blocks

    def _column(self, words: Sequence[Word]) -> Iterator[Block]:
        for is_code, paragraphs in groupby(paragraphs_of(words), lambda lines: lines[0].is_code):
            if is_code:
                yield code_block(_code([line for lines in paragraphs for line in lines]))
                continue
            # The left edge of each list that is open, the outermost first.
            lists: list[float] = []
            for lines in paragraphs:
                yield lines[0].block or self._paragraph(lines, lists)

    def _paragraph(self, lines: Sequence[Line], lists: list[float]) -> Block:
        first = lines[0]
        text = first.text
        for above, line in pairwise(lines):
            text = self._joined(text, line.text) if above.is_full else f"{text}\n{line.text}"
        text = _UNKNOWN_RUN.sub(UNKNOWN, text)
        if self._is_heading(lines, text):
            lists.clear()
            title = " ".join(text.split())
            return Heading("heading", title, level=1, plain=title, font_size=round(first.size))
        while lists and lists[-1] > first.left - first.size:
            lists.pop()
        found = BULLET.match(text) or NUMBER.match(text)
        if not found or found.end() == len(text):
            return Block("text", text)
        marker = found[0] if text[0].isdigit() else "- "
        outer = "  " * len(lists)
        lists.append(first.left)
        indent = Indent(outer + marker, outer + " " * len(marker))
        return Block("text", text[found.end() :].lstrip(), indents=(indent,))

    def _is_heading(self, lines: Sequence[Line], text: str) -> bool:
        first = lines[0]
        is_contents_entry = lines[-1].has_tab and text[-1].isdigit()
        if len(lines) > 3 or len(text) > _MAX_HEADING_CHARS or is_contents_entry:
            return False
        if BULLET.match(text) or sum(map(str.isalpha, text)) < max(len(text) / 3, 2):
            return False
        if first.size > 1.3 * self._body_size:
            return True
        if lines[-1].ends_sentence and text[-1] != "?":
            return False
        is_bold = all(line.is_bold for line in lines) and first.size > 0.95 * self._body_size
        is_larger = first.size > 1.15 * self._body_size
        return (is_bold or is_larger) and len(text) < _MAX_HEADING_CHARS / 2

    def _joined(self, text: str, line: str) -> str:
        """A hyphen at the break stays if these pages show that it is the word's own."""
        broken = _BROKEN_WORD.search(text[-40:])
        rest = _LETTERS.match(line)
        if broken and rest and rest[0][0].islower():
            head = broken[1].lower()
            tail = rest[0]
            known = self._vocabulary
            are_words = head in known and tail in known and head + tail not in known
            if not are_words and f"{head}-{tail}" not in known:
                return text[:-1] + line
        is_unspaced = _UNSPACED.match(text[-1]) or _UNSPACED.match(line)
        return text + line if is_unspaced or _JOINS.search(text[-2:]) else f"{text} {line}"


def set_levels(blocks: Iterable[Block]) -> None:
    """Ranks the headings by size. Among many, a size used once (a cover's) gets no level."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    uses = Counter(heading.font_size for heading in headings)
    levels = {size for size in uses if uses[size] > 1 or len(headings) < 10}
    for heading in headings:
        heading.level = min(1 + sum(size > heading.font_size for size in levels), 5)


def _continues(before: Block, after: Block) -> bool:
    are_text = before.kind == after.kind == "text" and not after.indents
    # A few short lines beside the text are no start of it.
    is_running = len(before.text.rpartition("\n")[2]) > 20 and before.text[-1] not in ".:!?"
    return are_text and is_running and after.text[0].islower()


def _with_links(block: Block, urls: Sequence[str]) -> Block:
    if isinstance(block, TableBlock):
        return table_block([[with_addresses(cell, urls) for cell in row] for row in block.rows])
    block.plain = without_marks(block.plain)
    is_text = block.kind == "text"
    block.text = with_addresses(block.text, urls) if is_text else without_marks(block.text)
    return block


def _code(lines: Sequence[Line]) -> str:
    """The lines with their indentation, gaps and empty lines."""
    words = [word for line in lines for word in line.words if word.style.is_monospaced]
    margin = min(line.left for line in lines)
    pitch = max(sum(word.width for word in words) / sum(len(word.text) for word in words), 1)
    texts = []
    for above, line in pairwise([lines[0], *lines]):
        if line.baseline - above.baseline > 1.9 * line.size:
            texts.append("")
        text = ""
        end = margin - pitch
        for word in line.words:
            gap = (word.left - end) / pitch
            if gap > 0.4 and text:
                text += " "
            if gap > 1.5:
                text = text.ljust(min(round((word.left - margin) / pitch), _MAX_CODE_COLUMNS))
            text += word.text
            end = word.right
        texts.append(text)
    return "\n".join(texts)
