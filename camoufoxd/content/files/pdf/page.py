"""Prepares one page for layout: its visible words, from left to right, in columns."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.blocks import table_block
from camoufoxd.content.files.pdf import visibility
from camoufoxd.content.files.pdf.drawing import Drawing, Viewport, drawing_of
from camoufoxd.content.files.pdf.forms import Field, fields_of, labelled
from camoufoxd.content.files.pdf.geometry import (
    WIDE_GAP,
    Placeholder,
    Rect,
    Style,
    Word,
    gap_between,
    lines_of,
    runs_of,
)
from camoufoxd.content.files.pdf.links import mark_links
from camoufoxd.content.files.pdf.ocr import Ocr
from camoufoxd.content.files.pdf.pdfium import Page
from camoufoxd.content.files.pdf.tables import regions
from camoufoxd.content.files.pdf.tables.extract import (
    Table,
    aligned_tables,
    ruled_tables,
    three_rule_tables,
)
from camoufoxd.content.files.pdf.text import bidi
from camoufoxd.content.files.pdf.text.accents import with_accents
from camoufoxd.content.files.pdf.text.bars import with_bars
from camoufoxd.content.files.pdf.text.superscripts import mark_footnotes, with_scripts
from camoufoxd.content.files.pdf.text.tex_fonts import UNKNOWN
from camoufoxd.content.files.pdf.text.words import TextLayer
from camoufoxd.content.files.pdf.text_columns import in_columns

_MAX_DOTS = 200
_PLACEHOLDER_SIZE = 9


@dataclass(slots=True)
class PageFacts:
    is_damaged: bool = False
    # It is a scan or the like, with no text of its own but perhaps a stamp.
    is_picture: bool = False
    # It is a picture, or has whole words in a font that cannot be decoded.
    needs_ocr: bool = False
    was_ocr_tried: bool = False
    is_from_ocr: bool = False
    # It is a scan that comes with invisible text from someone else's OCR.
    has_ocr_layer: bool = False
    has_unknown_characters: bool = False
    hides_text: bool = False
    # Each address, and its text.
    links: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class PageContent:
    # In the order of reading.
    columns: list[list[Word]] = field(default_factory=list)
    # Text that runs up or down the page.
    sideways: str = ""
    facts: PageFacts = field(default_factory=PageFacts)


def read_page(page: Page, ocr: Ocr | None = None) -> PageContent:
    """With `ocr`, the words in the page's picture are added to those of its text."""
    layer = TextLayer(page)
    viewport = Viewport(page, layer.turns())
    if min(viewport.width, viewport.height) <= 0:
        return PageContent()
    recognised: list[Word] = []
    if ocr and (result := ocr.read(page)):
        viewport, recognised = result
    fields = fields_of(page, viewport)
    drawing = drawing_of(page, viewport)
    found = [word for word in layer.words(viewport, drawing) if word.text.strip()]
    facts = PageFacts(was_ocr_tried=ocr is not None)
    facts.has_ocr_layer = visibility.is_scan_with_text(found, viewport, drawing)
    seen = visibility.visible(found, page, viewport, drawing, is_scan=facts.has_ocr_layer)
    facts.hides_text = any(word.text.isalnum() for word in set(found).difference(seen))
    facts.is_picture = not facts.has_ocr_layer and visibility.is_picture(seen, viewport, drawing)
    seen = _with_recognised(seen, recognised, facts)
    words = with_accents([word for word in seen if word.style.turns == viewport.turns])
    if not bidi.RIGHT_TO_LEFT.search(layer.text):
        words = with_scripts(with_bars(words, drawing.rules))
        mark_footnotes(words)
    rotated = _rotated_lines([word for word in seen if word.style.turns != viewport.turns])
    is_mirrored = False
    if bidi.RIGHT_TO_LEFT.search(layer.text):
        is_mirrored = bidi.is_mostly_right_to_left("".join(word.text for word in words))
        if is_mirrored:
            # Once mirrored, columns, tables and lists run from left to right like any others.
            shapes = (*drawing.rules, *drawing.dots, *drawing.curves)
            for each in (*words, *rotated, *fields, *shapes):
                each.mirror(viewport.width)
        words = bidi.in_reading_order(words, is_mirrored=is_mirrored)
    facts.links = mark_links(page, viewport, [] if is_mirrored else words)
    content = PageContent(facts=facts)
    _arrange(content, words, rotated, fields, drawing)
    return content


def _with_recognised(own: list[Word], recognised: list[Word], facts: PageFacts) -> list[Word]:
    """The page's own words, and those from OCR wherever it has none that can be decoded."""
    known = [word for word in own if UNKNOWN not in word.text]
    added = [
        word
        for word in recognised
        if not any(each.holds(word) or word.holds(each) for each in known)
    ]
    # Single unknown characters are symbols, which OCR would not know either.
    facts.needs_ocr = facts.is_picture or any(UNKNOWN * 4 in word.text for word in own)
    if added:
        facts.is_from_ocr = True
        return known + added
    facts.has_unknown_characters = len(known) < len(own)
    return own if any(word.text.strip(UNKNOWN) for word in own) else []


def _arrange(
    content: PageContent,
    words: list[Word],
    rotated: list[Word],
    fields: list[Field],
    drawing: Drawing,
) -> None:
    """Replaces tables and fields with placeholders, and splits the rest into columns.

    Ruled tables go first, since they are the most certain.
    """
    rules = regions.merged(drawing.rules)
    for_cells = {*rotated, *(_value_as_word(each) for each in fields if each.value)}
    tables, rest = ruled_tables([*words, *for_cells], drawing, rules)
    left_over = set(rest)
    content.sideways = " ".join(word.text for word in rotated if word in left_over)
    words = [word for word in rest if word not in for_cells]
    loose = [each for each in fields if not any(table.box.holds(each) for table in tables)]
    for place, text, label in labelled(loose, words):
        words = [word for word in words if word not in label] + [
            _placeholder(place, Block("text", text))
        ]
    words += [*map(_table_placeholder, tables), *_bullets(words, drawing)]
    stacked, words = three_rule_tables(words, drawing, rules)
    words += map(_table_placeholder, stacked)
    for area in regions.between_equal_rules(rules):
        if len(in_columns([word for word in words if area.holds(word)])) == 1:
            stacked, words = aligned_tables(words, drawing, rules, area)
            words += map(_table_placeholder, stacked)
    for column in in_columns(words):
        aligned, rest = aligned_tables(column, drawing, rules)
        _mark_numbered_items(rest)
        content.columns.append([*rest, *map(_table_placeholder, aligned)])


def _table_placeholder(table: Table) -> Placeholder:
    return _placeholder(table.box, table_block(table.rows))


def _placeholder(place: Rect, block: Block) -> Placeholder:
    """One line as wide as the block that it stands for, so that it falls in the same column."""
    bottom = place.top + min(place.height, _PLACEHOLDER_SIZE)
    style = Style(_PLACEHOLDER_SIZE)
    return Placeholder(place.left, place.top, place.right, bottom, "inset", style, block=block)


def _rotated_lines(rotated: list[Word]) -> list[Word]:
    """Merges each line of rotated text into one upright word at the line's centre."""
    phrases = []
    for _, grouped in groupby(rotated, lambda w: round(w.x if w.style.turns % 2 else w.y)):
        first, *others = line = list(grouped)
        x, y = (first.x + line[-1].x) / 2, (first.y + line[-1].y) / 2
        half = first.style.size / 2
        text = " ".join(word.text for word in (first, *others))
        phrases.append(Word(x - half, y - half, x + half, y + half, text, first.style))
    return phrases


def _value_as_word(form_field: Field) -> Word:
    """A field's value as a word, so that it can fill the cell of a table."""
    size = min(form_field.height, 10)
    right = min(form_field.right - 1, form_field.left + 1 + size / 2 * len(form_field.value))
    return Word(
        form_field.left + 1,
        form_field.y - size / 2,
        right,
        form_field.y + size / 2,
        form_field.value,
        Style(size),
    )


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
        for dot in drawing.dots:
            if (
                first.top < dot.y < first.baseline
                and 0 < first.left - dot.right < 1.5 * first.height
            ):
                left = first.left - 0.8 * first.height
                bullets.append(replace(first, left=left, right=left + 0.4 * first.height, text="•"))
                break
    return bullets
