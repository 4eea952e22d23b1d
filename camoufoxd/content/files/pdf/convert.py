"""A PDF as a draft, page by page. Of a long one, the pages that were asked for."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import parse_qs

from camoufoxd.content.blocks import Anchor, Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.blocks import heading_block
from camoufoxd.content.files.pdf.geometry import letters_of
from camoufoxd.content.files.pdf.layout import set_levels
from camoufoxd.content.files.pdf.page import PdfPage
from camoufoxd.content.files.pdf.pdfium import Document, opened
from camoufoxd.content.files.pdf.reader import PdfReader
from camoufoxd.content.files.pdf.tables.continued import repeat_headers
from camoufoxd.content.limits import MAX_LINKS, unreadable
from camoufoxd.notes import files as notes

# The rest of the call's time is for cleaning the text and answering from it.
_SHARE_OF_TIME = 0.7
# A worker ends itself after five minutes.
_MAX_SECONDS = 200
_SEARCH_RESULT_PAGES = 60
_MAX_BOOKMARKS = 5000


def from_pdf(body: bytes, fragment: str, deadline: float) -> Draft:
    """`fragment` may have `page=7` or `search=words`. `deadline` is on the monotonic clock."""
    began = time.monotonic()
    seconds = min((deadline - began) * _SHARE_OF_TIME, _MAX_SECONDS)
    asked = {name: values[0] for name, values in parse_qs(fragment).items()}
    draft = Draft(Layout())
    with opened(body) as pdf:
        total = len(pdf)
        bookmarks = _bookmarks(pdf)
        with suppress(UnicodeError):
            draft.title = " ".join(pdf.get_metadata_value("Title").split())
        reader = PdfReader(pdf, began + seconds)
        first = 1
        if "search" in asked and total > _SEARCH_RESULT_PAGES:
            search_ends = began + 0.8 * seconds
            best, searched = reader.best_matches(asked["search"], _SEARCH_RESULT_PAGES, search_ends)
            reader.read(best)
            draft.notes.append(notes.matching_pages_only(len(reader.pages), searched, total))
        else:
            with suppress(ValueError):
                first = min(max(int(asked.get("page", 1)), 1), total)
            first = _read_from(reader, first, total, began + seconds)
            if len(reader.pages) < total:
                draft.notes.append(notes.some_pages_only(first, max(reader.pages), total))
    _require_text(reader, total)
    set_levels(block for page in reader.pages.values() for block in page.blocks)
    repeat_headers({number: page.blocks for number, page in reader.pages.items()})
    for number, page in sorted(reader.pages.items()):
        # A fragment that names no anchor is loaded as a page of its own. So a page that is still
        # unread has none, and nor has the page at which a later part of the PDF starts.
        if not page.awaits_ocr and (number != first or first == 1):
            draft.layout.anchors.append(Anchor(f"page={number}", len(draft.layout.blocks)))
        blocks = _with_marker(number, total, page, bookmarks.get(number, {}))
        if draft.layout.blocks and number - 1 not in reader.pages:
            # After a gap, the earlier headings no longer apply.
            blocks[0].level = 1
        draft.layout.blocks += blocks
        for url, text in islice(page.links.items(), MAX_LINKS - len(draft.links)):
            draft.links.setdefault(url, text)
    if not any(block.kind == "heading" for block in draft.layout.blocks):
        for block in draft.layout.blocks:
            block.level = min(block.level, 1)
    draft.notes += _notes(reader, total)
    return draft


def _read_from(reader: PdfReader, first: int, total: int, deadline: float) -> int:
    """Reads from page `first` on, and the pages before it if there is time for all of them.

    Gives the page at which the text starts.
    """
    began = time.monotonic()
    reader.read(range(first, total + 1))
    earlier = range(1, first)
    seconds_per_page = (time.monotonic() - began) / (total - len(earlier))
    if earlier and time.monotonic() + seconds_per_page * len(earlier) < deadline:
        reader.read(earlier)
    if sum(not page.awaits_ocr for page in reader.pages.values()) == total:
        return 1
    for number in earlier:
        reader.pages.pop(number, None)
    return first


def _require_text(reader: PdfReader, total: int) -> None:
    pages = reader.pages.values()
    if len(pages) < total or any(page.blocks or page.awaits_ocr for page in pages):
        return
    if all(page.is_damaged for page in pages):
        raise unreadable("a damaged or incomplete PDF")
    what = "a PDF with no text to be seen, probably a scan"
    if any(page.has_unknown_characters for page in pages):
        what = "a PDF whose fonts have no Unicode map, so its text cannot be decoded"
    if any(page.needs_ocr for page in pages):
        what += f". {notes.why_no_ocr(reader.ocr_languages)}"
    raise unreadable(what, f"Look at its pages (1 to {total}) with `screenshot` and `page`")


def _notes(reader: PdfReader, total: int) -> Iterator[str]:
    pages = sorted(reader.pages.items())
    if waiting := [number for number, page in pages if page.awaits_ocr]:
        yield notes.no_time_for_ocr(waiting)

    def pages_where(is_so: Callable[[PdfPage], bool]) -> list[int]:
        return [number for number, page in pages if is_so(page) and not page.awaits_ocr]

    if pictures := pages_where(lambda page: page.is_picture and not page.is_from_ocr):
        yield notes.pictures_unread(pictures, reader.ocr_languages)
    if unknown := pages_where(lambda page: page.has_unknown_characters):
        yield notes.unknown_characters(unknown, has_ocr=bool(reader.ocr_languages))
    if blank := pages_where(lambda page: not (page.blocks or page.is_damaged or page.needs_ocr)):
        yield notes.blank_pages(blank, total)
    if damaged := pages_where(lambda page: page.is_damaged):
        yield notes.damaged_pages(damaged)
    if from_ocr := pages_where(lambda page: page.is_from_ocr):
        yield notes.read_by_ocr(from_ocr)
    if layered := pages_where(lambda page: page.has_ocr_layer):
        yield notes.recognised_text(layered)
    if pages_where(lambda page: page.hides_text):
        yield notes.hidden_left_out()


def _bookmarks(pdf: Document) -> dict[int, dict[str, int]]:
    """The titles in the PDF's own table of contents and their levels, by page number."""
    titles: dict[int, dict[str, int]] = {}
    for mark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            with suppress(UnicodeError):
                titles.setdefault(index + 1, {})[mark.get_title()] = mark.level + 1
    return titles


def _with_marker(number: int, total: int, page: PdfPage, bookmarks: dict[str, int]) -> list[Block]:
    """Puts a marker before a page's blocks, and makes headings of those that a bookmark names.

    Bookmarks that match no block go into the marker's title, for the outline.
    """
    blocks = page.blocks
    titles = {letters_of(title): title for title in bookmarks if letters_of(title)}
    for at, block in enumerate(blocks):
        marker = block.indents[0].first.lstrip(" -") if block.indents else ""
        if block.kind in ("text", "heading") and (title := titles.pop(letters_of(block.text), "")):
            blocks[at] = heading_block(marker + block.text, bookmarks[title])
    name = " ".join(f"Page {number}: {'; '.join(titles.values())}".split()).removesuffix(":")
    # The lowest level, so that a new page does not end a heading's section.
    mark = Block("line", f"--- Page {number} of {total} ---", level=6, plain=name)
    if page.is_from_ocr:
        return [mark, Block("text", "(Read by OCR.)"), *blocks]
    if page.needs_ocr:
        what = "is mostly a picture" if page.is_picture else "has text in an unknown encoding"
        return [mark, Block("text", f"(This page {what}, which was not read.)"), *blocks]
    return [mark, *(blocks or [Block("text", "(This page has no text.)")])]
