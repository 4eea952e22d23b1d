"""Prepares one page for layout: its visible words, from left to right, in columns."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.pdf import visibility
from camoufoxd.content.files.pdf.drawing import Drawing, drawing_of
from camoufoxd.content.files.pdf.forms import Field, fields_of, place_fields
from camoufoxd.content.files.pdf.geometry import WIDE_GAP, Word, gap_between, lines_of, runs_of
from camoufoxd.content.files.pdf.links import mark_links
from camoufoxd.content.files.pdf.ocr import Recognised
from camoufoxd.content.files.pdf.pdfium import Page
from camoufoxd.content.files.pdf.tables.extract import TableFinder
from camoufoxd.content.files.pdf.text import bidi
from camoufoxd.content.files.pdf.text.accents import with_accents
from camoufoxd.content.files.pdf.text.bars import with_bars
from camoufoxd.content.files.pdf.text.superscripts import mark_footnotes, with_scripts
from camoufoxd.content.files.pdf.text.tex_fonts import UNKNOWN
from camoufoxd.content.files.pdf.text.words import TextLayer
from camoufoxd.content.files.pdf.text_columns import in_columns

_MAX_DOTS = 200


@dataclass(slots=True)
class PdfPage:
    # In the order of reading. Layout turns these into `blocks`.
    columns: list[list[Word]] = field(default_factory=list)
    # Text that runs up or down the page.
    sideways: str = ""
    blocks: list[Block] = field(default_factory=list)
    is_damaged: bool = False
    # It is a scan or the like, with no text of its own but perhaps a stamp.
    is_picture: bool = False
    # It is a picture, or has whole words in a font that cannot be decoded.
    needs_ocr: bool = False
    # It needs OCR, which is installed but has not had time for it.
    awaits_ocr: bool = False
    is_from_ocr: bool = False
    # It is a scan that comes with invisible text from someone else's OCR.
    has_ocr_layer: bool = False
    has_unknown_characters: bool = False
    hides_text: bool = False
    # Each address, and its text.
    links: dict[str, str] = field(default_factory=dict)


def read_page(page: Page, from_ocr: Recognised | None = None) -> PdfPage:
    """The words `from_ocr` are added to those of the page's own text."""
    viewport, recognised = from_ocr or (None, [])
    layer = TextLayer(page, viewport)
    viewport = layer.viewport
    result = PdfPage()
    if min(viewport.bounds.width, viewport.bounds.height) <= 0:
        return result
    fields = fields_of(page, viewport)
    drawing = drawing_of(page, viewport)
    found = [word for word in layer.words() if word.text.strip()]
    result.has_ocr_layer = visibility.is_scan_with_text(found, viewport, drawing)
    seen = visibility.visible(found, page, viewport, drawing, is_scan=result.has_ocr_layer)
    result.hides_text = any(word.text.isalnum() for word in set(found).difference(seen))
    result.is_picture = not result.has_ocr_layer and visibility.is_picture(seen, viewport, drawing)
    seen = _with_recognised(seen, recognised, result)
    words = with_accents([word for word in seen if word.style.turns == viewport.turns])
    rotated = _rotated_lines([word for word in seen if word.style.turns != viewport.turns])
    is_mirrored = False
    if bidi.RIGHT_TO_LEFT.search(layer.text):
        is_mirrored = bidi.is_mostly_right_to_left("".join(word.text for word in words))
        if is_mirrored:
            # Once mirrored, columns, tables and lists run from left to right like any others.
            shapes = (*drawing.rules, *drawing.dots, *drawing.curves)
            for each in (*words, *rotated, *fields, *shapes):
                each.mirror(viewport.bounds.width)
        words = bidi.in_reading_order(words, is_mirrored=is_mirrored)
    else:
        words = with_scripts(with_bars(words, drawing.rules))
        mark_footnotes(words)
    result.links = mark_links(page, viewport, [] if is_mirrored else words)
    _arrange(result, words, rotated, fields, drawing)
    return result


def _with_recognised(own: list[Word], recognised: list[Word], page: PdfPage) -> list[Word]:
    """The page's own words, and those from OCR wherever it has none that can be decoded."""
    known = [word for word in own if UNKNOWN not in word.text]
    added = [new for new in recognised if not any(w.holds(new) or new.holds(w) for w in known)]
    # Single unknown characters are symbols, which OCR would not know either.
    page.needs_ocr = page.is_picture or any(UNKNOWN * 4 in word.text for word in own)
    if added:
        page.is_from_ocr = True
        return known + added
    page.has_unknown_characters = len(known) < len(own)
    return own if any(word.text.strip(UNKNOWN) for word in own) else []


def _arrange(
    page: PdfPage, words: list[Word], rotated: list[Word], fields: list[Field], drawing: Drawing
) -> None:
    """Replaces tables and fields with placeholders, and splits the rest into columns.

    Ruled tables go first, since they are the most certain. Only they take in rotated text and the
    values of fields.
    """
    tables = TableFinder(drawing)
    for_cells = [*rotated, *(each.as_word() for each in fields if each.value)]
    words = tables.take_ruled(words + for_cells)
    left_over = set(for_cells).intersection(words)
    page.sideways = " ".join(word.text for word in rotated if word in left_over)
    loose = [each for each in fields if not any(box.holds(each) for box in tables.boxes)]
    words = place_fields(loose, [word for word in words if word not in left_over])
    words = tables.take_between_rules(words + _bullets(words, drawing))
    page.columns = [tables.take_aligned(column) for column in in_columns(words)]
    for column in page.columns:
        _mark_numbered_items(column)


def _rotated_lines(rotated: list[Word]) -> list[Word]:
    """Merges each line of rotated text into one upright word at the line's centre."""
    phrases = []
    for _, grouped in groupby(rotated, lambda w: round(w.x if w.style.turns % 2 else w.y)):
        line = list(grouped)
        x = (line[0].x + line[-1].x) / 2
        y = (line[0].y + line[-1].y) / 2
        half = line[0].style.size / 2
        text = " ".join(word.text for word in line)
        phrases.append(Word(x - half, y - half, x + half, y + half, text, line[0].style))
    return phrases


def _mark_numbered_items(words: list[Word]) -> None:
    """Adds a full stop to the bare numbers of a list, so that they are read as its markers."""
    numbers = {
        (round(first.left), int(first.text)): first
        for first, second, *_ in (line for line in lines_of(words) if len(line) > 1)
        if first.text.isdecimal() and len(first.text) < 3 and not first.style.is_bold
        if gap_between(first, second) > WIDE_GAP and second.text[0].isalpha()
    }
    for (left, number), word in numbers.items():
        if (left, number - 1) in numbers or (left, number + 1) in numbers:
            word.text += "."


def _bullets(words: list[Word], drawing: Drawing) -> list[Word]:
    """Turns dots into bullet characters. In a PDF that a browser printed, bullets are shapes."""
    if not 0 < len(drawing.dots) <= _MAX_DOTS:
        return []
    bullets = []
    for first in (run[0] for line in lines_of(words) for run in runs_of(line)):
        gaps = (
            first.left - dot.right for dot in drawing.dots if first.top < dot.y < first.baseline
        )
        if not first.block and any(0 < gap < 1.5 * first.height for gap in gaps):
            left = first.left - 0.8 * first.height
            bullets.append(replace(first, left=left, right=left + 0.4 * first.height, text="•"))
    return bullets
