"""One page, made ready to be laid out: only what is seen, running from left to right."""

from dataclasses import dataclass, field, replace
from itertools import groupby

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.markdown import table_block
from camoufoxd.content.files.pdf import direction, unseen
from camoufoxd.content.files.pdf.drawing import Drawing, Frame, drawing_of
from camoufoxd.content.files.pdf.forms import Field, fields_of, labelled
from camoufoxd.content.files.pdf.geometry import (
    WIDE_GAP,
    Inset,
    Rect,
    Style,
    Word,
    gap_between,
    lines_of,
    runs_of,
)
from camoufoxd.content.files.pdf.gutters import in_columns
from camoufoxd.content.files.pdf.opening import Page
from camoufoxd.content.files.pdf.tables import regions
from camoufoxd.content.files.pdf.tables.finding import Table, aligned_tables, ruled_tables
from camoufoxd.content.files.pdf.words import TextLayer

_MAX_DOTS = 200
_INSET_SIZE = 9


@dataclass(slots=True)
class Sheet:
    width: float = 1
    height: float = 1
    # In the order of reading.
    columns: list[list[Word]] = field(default_factory=list)
    # Those that belong to no table of ours.
    rules: list[Rect] = field(default_factory=list)
    # Text that runs up or down the page.
    sideways: str = ""
    is_scan: bool = False
    hides_text: bool = False


def sheet_of(page: Page) -> Sheet:
    layer = TextLayer(page)
    frame = Frame(page, layer.turns())
    fields = fields_of(page, frame)
    if not (layer.text.strip() or fields) or min(frame.width, frame.height) <= 0:
        return Sheet()
    sheet, drawing = Sheet(frame.width, frame.height), drawing_of(page, frame)
    found = layer.words(frame, drawing)
    sheet.is_scan = unseen.is_scan_with_text(found, frame, drawing)
    seen = unseen.visible(found, page, frame, drawing, is_scan=sheet.is_scan)
    sheet.hides_text = any(word.text.isalnum() for word in set(found).difference(seen))
    words = [word for word in seen if word.style.turns == frame.turns]
    turned = _phrases([word for word in seen if word.style.turns != frame.turns])
    if direction.RIGHT_TO_LEFT.search(layer.text):
        is_mirrored = direction.is_mostly_right_to_left("".join(word.text for word in words))
        # In a mirror, columns, tables and lists all run the way that the rest expects.
        shapes = (*drawing.rules, *drawing.dots, *drawing.curves)
        for each in (*words, *turned, *fields, *shapes) * is_mirrored:
            each.mirror(frame.width)
        words = direction.in_reading_order(words, is_mirrored=is_mirrored)
    _arrange(sheet, words, turned, fields, drawing)
    return sheet


def _arrange(
    sheet: Sheet, words: list[Word], turned: list[Word], fields: list[Field], drawing: Drawing
) -> None:
    """Takes out tables and fields, the surest first, and parts the rest into columns."""
    rules = regions.merged(drawing.rules)
    for_cells = {*turned, *(_value(each) for each in fields if each.value)}
    tables, rest = ruled_tables([*words, *for_cells], drawing, rules)
    left_over = set(rest)
    sheet.sideways = " ".join(word.text for word in turned if word in left_over)
    words = [word for word in rest if word not in for_cells]
    loose = [each for each in fields if not any(table.box.holds(each) for table in tables)]
    for place, text, label in labelled(loose, words):
        words = [word for word in words if word not in label] + [_inset(place, Block("text", text))]
    words += [*map(_table_inset, tables), *_bullets(words, drawing)]
    for area in regions.stacks(rules):
        if len(in_columns([word for word in words if area.holds(word)])) == 1:
            stacked, words = aligned_tables(words, drawing, rules, area)
            tables += stacked
            words += map(_table_inset, stacked)
    for column in in_columns(words):
        aligned, rest = aligned_tables(column, drawing, rules)
        tables += aligned
        _mark_numbered_items(rest)
        sheet.columns.append([*rest, *map(_table_inset, aligned)])
    sheet.rules = [
        rule
        for rule in (*rules.across, *rules.down)
        if all(min(t.box.shared_width(rule), t.box.shared_height(rule)) < -8 for t in tables)
    ]


def _table_inset(table: Table) -> Inset:
    return _inset(table.box, table_block(table.rows))


def _inset(place: Rect, block: Block) -> Inset:
    """One line, as wide as what it stands for, so that it is read with the same column."""
    bottom = place.top + min(place.height, _INSET_SIZE)
    return Inset(place.left, place.top, place.right, bottom, "inset", Style(_INSET_SIZE), 0, block)


def _phrases(turned: list[Word]) -> list[Word]:
    """Each line of them as one word, of an ordinary height, at its middle."""
    phrases = []
    for _, grouped in groupby(turned, lambda w: round(w.x if w.style.turns % 2 else w.y)):
        first, *others = line = list(grouped)
        x, y = (first.x + line[-1].x) / 2, (first.y + line[-1].y) / 2
        half = first.style.size / 2
        text = " ".join(word.text for word in (first, *others))
        phrases.append(Word(x - half, y - half, x + half, y + half, text, first.style))
    return phrases


def _value(of: Field) -> Word:
    """As a word, in case the field is in a table's cell."""
    size = min(of.height, 10)
    right = min(of.right - 1, of.left + 1 + size / 2 * len(of.value))
    return Word(of.left + 1, of.y - size / 2, right, of.y + size / 2, of.value, Style(size))


def _mark_numbered_items(words: list[Word]) -> None:
    """liteparse knows an item's number only by the stop after it."""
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
    """Browsers draw a list's bullets as shapes."""
    if not 0 < len(drawing.dots) <= _MAX_DOTS:
        return []
    bullets = []
    for first in (run[0] for line in lines_of(words) for run in runs_of(line)):
        for dot in drawing.dots:
            if first.top < dot.y < first.base and 0 < first.left - dot.right < 1.5 * first.height:
                left = first.left - 0.8 * first.height
                bullets.append(replace(first, left=left, right=left + 0.4 * first.height, text="•"))
                break
    return bullets
