"""Extracts the tables that have rules or aligned cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from camoufoxd.content.files.blocks import table_block
from camoufoxd.content.files.pdf import geometry
from camoufoxd.content.files.pdf.drawing import Drawing
from camoufoxd.content.files.pdf.geometry import Rect, Word, gap_between, lines_of, runs_of
from camoufoxd.content.files.pdf.tables import regions
from camoufoxd.content.files.pdf.tables.cells import cells_of
from camoufoxd.content.files.pdf.tables.columns import edges_of, fragments_of
from camoufoxd.content.files.pdf.tables.regions import Rules
from camoufoxd.content.files.pdf.text_columns import in_columns

_LEADER = re.compile(r"[.…·_]{4,}|…{2,}|-{5,}")
_EQUATION = re.compile(r"^(?:=|<-)| =$|^[<>≤≥⪰⪯≈≡∈]$|[⎛-⎭]")
_AXIS_LABEL = re.compile(r"-?\d[\d,]*(?:\.\d+)?%?")
_MAX_WORDS_IN_A_CELL = 40

Rows = list[list[str]]


class TableFinder:
    """Each method takes words, and returns them with a placeholder for each table among them."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._rules = regions.merged(drawing.rules)
        # Of the tables taken so far.
        self.boxes: list[Rect] = []

    def take_ruled(self, words: list[Word]) -> list[Word]:
        grids = regions.ruled_grids(self._rules)
        boxes = [regions.with_open_body(box, words, self._rules) for box in grids]
        return self._take(words, boxes, is_ruled=True)

    def take_between_rules(self, words: list[Word]) -> list[Word]:
        """Tables with only horizontal rules, before the page's columns can cut through them."""
        words = self._take(words, regions.within_three_rules(words, self._rules), is_ruled=True)
        for area in regions.between_equal_rules(self._rules):
            if len(in_columns([word for word in words if area.holds(word)])) == 1:
                words = self.take_aligned(words, area)
        return words

    def take_aligned(self, words: list[Word], area: Rect | None = None) -> list[Word]:
        inside = _without_leaders([word for word in words if not area or area.holds(word)])
        return self._take(words, regions.aligned(inside, self._rules), is_ruled=False)

    def _take(self, words: list[Word], boxes: Iterable[Rect], *, is_ruled: bool) -> list[Word]:
        placeholders = []
        for box in boxes:
            inside = _without_leaders([word for word in words if box.holds(word)])
            if any(word.block for word in inside) or _is_chart(box, self._drawing):
                continue
            if not is_ruled and _is_listing(inside):
                continue
            if table := _table(inside, box, self._rules, is_ruled):
                place, rows = table
                self.boxes.append(place)
                placeholders.append(geometry.placeholder(place, table_block(rows)))
                words = [word for word in words if not (place.holds(word) and box.holds(word))]
        return words + placeholders


def _is_listing(words: Sequence[Word]) -> bool:
    """Code and a program's output are better kept as they are. Line numbers have another font."""
    counted = [word for word in words if word.style.is_monospaced or not word.text.isdecimal()]
    return sum(word.style.is_monospaced for word in counted) > 0.9 * len(counted)


def _without_leaders(words: Sequence[Word]) -> list[Word]:
    """Removes dot leaders (……), which would join the cells of a row."""
    if not any(".." in word.text or word.text[-1] in "…·_-" or word.text == "." for word in words):
        return list(words)
    kept: list[Word] = []
    for line in lines_of(words):
        dots = [not word.text.strip(".·") for word in line]
        for at, word in enumerate(line):
            dotted = (line[near] for near in (at - 1, at + 1) if dots[near : near + 1] == [True])
            is_in_row = dots[at] and any(-word.shared_width(d) < 1.2 * word.height for d in dotted)
            if is_in_row and not _is_in_ellipsis(line, dots, at):
                continue
            kept += _split_at_leader(word) if _LEADER.search(word.text) else [word]
    return kept


def _is_in_ellipsis(line: Sequence[Word], dots: list[bool], at: int) -> bool:
    """Three dots with text close behind, as in "1, . . . , n"."""
    return any(
        dots[start - 1 : start + 4] == [False, True, True, True, False]
        and gap_between(line[start + 2], line[start + 3]) < 0.6
        for start in range(max(at - 2, 1), at + 1)
    )


def _split_at_leader(word: Word) -> Iterator[Word]:
    before, *_, after = _LEADER.sub("\0\0", word.text).split("\0")
    letter = min(word.height / 2, word.width / (len(before + after) + 2))
    if before:
        yield replace(word, text=before, right=word.left + len(before) * letter)
    if after:
        yield replace(word, text=after, left=word.right - len(after) * letter)


def _is_chart(box: Rect, drawing: Drawing) -> bool:
    return any(
        box.holds(c) and c.width * c.height > 400 and c.width < box.width for c in drawing.curves
    )


def _table(words: list[Word], box: Rect, rules: Rules, is_ruled: bool) -> tuple[Rect, Rows] | None:
    """The table's own box and its cells, if these words are one."""
    lines = lines_of(words)
    inner = Rect(box.left + 4, box.top, box.right - 4, box.bottom)
    rules = rules.within(inner)
    # A table's border may also enclose its caption and notes.
    is_grid = is_ruled and bool(rules.vertical)
    while is_grid and lines and _is_caption_or_note(lines[-1], rules):
        lines.pop()
    while is_grid and lines and _is_caption_or_note(lines[0], rules, is_above=True):
        lines.pop(0)
    if len(lines) < 2 or not (edges := edges_of(lines, rules.vertical, box)):
        return None
    place = geometry.bounding_box([word for line in lines for word in line])
    fragments = [fragments_of(line, edges, rules.vertical) for line in lines]
    rows = cells_of(fragments, [box.left, *edges, box.right], rules, place.width)
    if not _is_plausible(rows, is_ruled, len(rules.horizontal)):
        return None
    used = [at for at in range(len(edges) + 1) if any(row[at] for row in rows)]
    return place, [[row[at] for at in used] for row in rows]


def _is_caption_or_note(line: Sequence[Word], rules: Rules, *, is_above: bool = False) -> bool:
    if any(rule.top < line[0].y < rule.bottom for rule in rules.vertical):
        return False
    runs = runs_of(line)
    is_long = len(runs) <= 2 and len(runs[-1]) >= 7
    return (
        is_long
        or regions.is_caption(geometry.merge_words(line))
        or (len(runs) == 1 and not is_above)
    )


def _is_not_a_table(rows: Rows) -> bool:
    """Recognises equations, a chart's notes, and an axis that counts down to 0 in even steps."""
    equations = sum(any(_EQUATION.search(cell) for cell in row) for row in rows)
    if equations > len(rows) / 3:
        return True
    if len(rows) < 4 and any(cell.startswith("Source:") for row in rows[1:] for cell in row):
        return True
    labels = [row[0] for row in rows if _AXIS_LABEL.fullmatch(row[0])]
    axis = [float(label.rstrip("%").replace(",", "")) for label in labels]
    return any(
        step > 1 and axis[at - 2 : at + 2] == [3 * step, 2 * step, step, 0]
        for at, step in enumerate(axis)
    )


def _is_plausible(rows: Rows, is_ruled: bool, horizontal_rules: int) -> bool:
    filled = [[cell for cell in row if cell] for row in rows]
    cells = [cell for row in filled for cell in row]
    columns = sum(map(any, zip(*rows, strict=True)))
    if sum(len(row) > 1 for row in filled) < 2 or len(cells) < 0.3 * len(rows) * columns:
        return False
    if _is_not_a_table(rows):
        return False
    if is_ruled:
        # A chart's grid has many more lines than there is text between them.
        is_chart_grid = horizontal_rules > 3 * len(rows) + 3
        words = sum(len(cell.split()) for cell in cells)
        return not is_chart_grid and words < _MAX_WORDS_IN_A_CELL * len(cells)
    # A column of running text beside the table, or a list of footnotes.
    is_prose = [len(row[0].split()) >= 7 for row in rows]
    return (
        len(rows) + columns >= 5
        and not (sum(is_prose) > len(rows) / 2 and columns < 4)
        and not any(len(cell.split()) > _MAX_WORDS_IN_A_CELL for cell in cells)
    )
