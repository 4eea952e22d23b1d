"""A PDF as a draft, page by page."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice

from camoufoxd.content.blocks import Anchor, Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.blocks import heading_block
from camoufoxd.content.files.pdf.layout import lay_out, set_levels
from camoufoxd.content.files.pdf.page import PageContent, read_page
from camoufoxd.content.files.pdf.pdfium import Document, PdfiumError, opened
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large, unreadable
from camoufoxd.notes import files as notes
from camoufoxd.notes.kind import Note

# Pages are laid out in batches, to bound memory and because liteparse slows down on long files.
_BATCH_PAGES = 50
# After this, the remaining pages are read as plain text. That is ten times faster, and better than
# a timeout.
_LAYOUT_SECONDS = 18
_MAX_BOOKMARKS = 5000


def from_pdf(body: bytes) -> Draft:
    draft = Draft(Layout())
    with opened(body) as pdf:
        reader = _PdfReader(pdf)
        bookmarks = _bookmarks(pdf)
        total = len(pdf)
        with suppress(UnicodeError):
            draft.title = " ".join(pdf.get_metadata_value("Title").split())
        blank = []
        size = 0
        for number, blocks in enumerate(reader.pages(), 1):
            size += sum(len(block.text) for block in blocks)
            if size > MAX_FILE_BYTES:
                raise too_large("PDF's text", MAX_FILE_BYTES)
            if not blocks:
                blank.append(number)
            draft.layout.anchors.append(Anchor(f"page={number}", len(draft.layout.blocks)))
            draft.layout.blocks += _with_page_marker(
                number, total, blocks, bookmarks.get(number, {})
            )
    if not any(block.kind == "heading" for block in draft.layout.blocks):
        for block in draft.layout.blocks:
            block.level = min(block.level, 1)
    if len(reader.damaged) == total:
        raise unreadable("a damaged or incomplete PDF")
    if len(blank) == total:
        advice = f"Look at its pages (1 to {total}) with `screenshot` and `page`"
        raise unreadable("a PDF with no text to be seen, probably a scan", advice)
    if blank := [number for number in blank if number not in reader.damaged]:
        draft.notes.append(notes.blank_pages(blank, total))
    draft.notes += reader.notes()
    return draft


class _PdfReader:
    def __init__(self, pdf: Document) -> None:
        self._pdf = pdf
        self.damaged: list[int] = []
        self._scans: list[int] = []
        self._hides_text = False
        self._plain_text_from = 0
        self._headings: dict[Block, int] = {}

    def pages(self) -> Iterator[list[Block]]:
        deadline = time.monotonic() + _LAYOUT_SECONDS
        total = len(self._pdf)
        number = 0
        while number < total and time.monotonic() < deadline:
            contents: list[PageContent] = []
            while number < total and len(contents) < _BATCH_PAGES:
                number += 1
                contents.append(self._content(number))
                if time.monotonic() > deadline:
                    break
            yield from lay_out(contents, self._headings)
        set_levels(self._headings)
        self._plain_text_from = number + 1 if number < total else 0
        yield from map(self._plain_text, range(number + 1, total + 1))

    def notes(self) -> Iterator[Note]:
        if self.damaged:
            yield notes.damaged_pages(self.damaged)
        if self._scans:
            yield notes.recognised_text(self._scans)
        if self._hides_text:
            yield notes.hidden_left_out()
        if self._plain_text_from:
            yield notes.flat_from(self._plain_text_from)

    def _content(self, number: int) -> PageContent:
        try:
            with closing(self._pdf[number - 1]) as page:
                content = read_page(page)
        except PdfiumError:
            self.damaged.append(number)
            return PageContent()
        if content.is_scan:
            self._scans.append(number)
        self._hides_text |= content.hides_text
        return content

    def _plain_text(self, number: int) -> list[Block]:
        try:
            with closing(self._pdf[number - 1]) as page:
                text: str = page.get_textpage().get_text_range()
        except PdfiumError:
            self.damaged.append(number)
            return []
        # PDFium puts U+FFFE for a hyphen at the end of a line, which may be the word's own.
        text = text.replace("\r\n", "\n").replace("\ufffe", "-").strip()
        return [Block("text", text)] if text else []


def _bookmarks(pdf: Document) -> dict[int, dict[str, int]]:
    """The titles in the PDF's own table of contents and their levels, by page number."""
    titles: dict[int, dict[str, int]] = {}
    for mark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            with suppress(UnicodeError):
                titles.setdefault(index + 1, {})[mark.get_title()] = mark.level + 1
    return titles


def _with_page_marker(
    number: int, total: int, blocks: list[Block], bookmarks: dict[str, int]
) -> list[Block]:
    """Puts a marker before a page's blocks, and makes headings of those that a bookmark names.

    Bookmarks that match no block go into the marker's title, for the outline.
    """
    titles = {_letters(title): title for title in bookmarks if _letters(title)}
    for at, block in enumerate(blocks if titles else ()):
        marker = block.indents[0].first.lstrip(" -") if block.indents else ""
        if block.kind in ("text", "heading") and (title := titles.pop(_letters(block.text), "")):
            blocks[at] = heading_block(marker + block.text, bookmarks[title])
    name = " ".join(f"Page {number}: {'; '.join(titles.values())}".split()).removesuffix(":")
    # The lowest level, so that a new page does not end a heading's section.
    mark = Block("line", f"--- Page {number} of {total} ---", level=6, plain=name)
    return [mark, *(blocks or [Block("text", "(This page has no text.)")])]


def _letters(title: str) -> str:
    return "".join(filter(str.isalpha, title)).lower()
