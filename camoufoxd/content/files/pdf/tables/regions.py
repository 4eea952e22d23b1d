"""Finds the areas of a page that may be tables: grids of rules, and numbers that line up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from camoufoxd.content.files.pdf.geometry import Rect, Word, bounding_box, phrases_of
from camoufoxd.content.files.pdf.tables.columns import is_number

# Rules that come this near each other meet.
_TOUCH_POINTS = 3.0
_MAX_RULES = 600
# Running text has at least so many words in a line, and a short cell at most so many.
_PROSE_WORDS = 7
_CELL_WORDS = 4
# Lines without numbers: between two rows of one table, and above its first row.
_MAX_LINES_BETWEEN = 3
_MAX_HEADER_LINES = 8


@dataclass(slots=True)
class Rules:
    horizontal: list[Rect]
    vertical: list[Rect]

    def within(self, box: Rect) -> "Rules":
        return Rules(
            [r for r in self.horizontal if box.top < r.y < box.bottom and box.shared_width(r) > 4],
            [r for r in self.vertical if box.left < r.x < box.right and box.shared_height(r) > 4],
        )

    def between(self, above: Rect, below: Rect) -> list[Rect]:
        return [rule for rule in self.horizontal if above.y < rule.y < below.y]


def merged(pieces: Sequence[Rect]) -> Rules:
    """Joins the pieces of each rule, which files draw cell by cell or dash by dash."""
    horizontal = _merged([(r.y, r.left, r.right) for r in pieces if not r.height])
    vertical = _merged([(r.x, r.top, r.bottom) for r in pieces if r.height])
    if len(horizontal) + len(vertical) > _MAX_RULES:
        return Rules([], [])
    return Rules(
        [Rect(a, y, b, y) for y, a, b in horizontal], [Rect(x, a, x, b) for x, a, b in vertical]
    )


def _merged(pieces: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    tracks: list[tuple[float, list[tuple[float, float]]]] = []
    for place, start, end in sorted(pieces):
        if not tracks or place - tracks[-1][0] > _TOUCH_POINTS:
            tracks.append((place, []))
        tracks[-1][1].append((start, end))
    rules: list[tuple[float, float, float]] = []
    for place, spans in tracks:
        for start, end in sorted(spans):
            if rules and rules[-1][0] == place and start - rules[-1][2] <= _TOUCH_POINTS:
                rules[-1] = place, rules[-1][1], max(end, rules[-1][2])
            else:
                rules.append((place, start, end))
    return [rule for rule in rules if rule[2] - rule[1] > 6]


def ruled_grids(rules: Rules) -> Iterator[Rect]:
    """The box of each set of touching rules that has an inner vertical one. Small ones first."""
    groups = [[rule] for rule in rules.horizontal]
    for vertical in rules.vertical:
        touching = [group for group in groups if any(_touch(vertical, rule) for rule in group)]
        groups = [group for group in groups if group not in touching]
        groups.append([vertical, *(rule for group in touching for rule in group)])
    for group in sorted(groups, key=lambda group: bounding_box(group).height):
        box = bounding_box(group)
        inner = any(rule.height and box.left + 8 < rule.x < box.right - 8 for rule in group)
        if inner and any(rule.width for rule in group):
            yield box


def _touch(one: Rect, other: Rect) -> bool:
    return min(one.shared_width(other), one.shared_height(other)) > -_TOUCH_POINTS


def with_open_body(box: Rect, words: Sequence[Word], rules: Rules) -> Rect:
    """Extends a grid downwards, for tables that have vertical rules only in their header."""
    for rule in rules.horizontal:
        if rule.y > box.bottom + _TOUCH_POINTS and _have_same_width(rule, box):
            band = Rect(box.left, box.bottom, box.right, rule.y)
            lines = phrases_of(filter(band.holds, words))
            is_body = sum(map(_has_numbers, lines)) > len(lines) / 2
            is_apart = not lines or lines[0][0].top - box.bottom > 2 * lines[0][0].height
            if is_apart or not is_body or any(is_caption(line[0]) for line in lines):
                break
            box = bounding_box([box, rule])
    return box


def _have_same_width(one: Rect, other: Rect) -> bool:
    return abs(one.left - other.left) + abs(one.right - other.right) < 16


def between_equal_rules(rules: Rules) -> Iterator[Rect]:
    """The areas between horizontal rules of one width, such as a table's top and bottom."""
    wide = [rule for rule in rules.horizontal if rule.width > 100]
    while wide:
        first = max(wide, key=lambda rule: rule.width)
        alike = [r for r in wide if _have_same_width(r, first)]
        wide = [rule for rule in wide if rule not in alike]
        if len(alike) > 1:
            box = bounding_box(alike)
            yield Rect(box.left - 4, box.top, box.right + 4, box.bottom)


def within_three_rules(words: Sequence[Word], rules: Rules) -> Iterator[Rect]:
    """The box of each header between two equal rules, with its rows down to a third."""
    for area in between_equal_rules(rules):
        heights = sorted(rule.y for rule in rules.horizontal if _have_same_width(rule, area))
        bands = [Rect(area.left, top, area.right, bottom) for top, bottom in pairwise(heights)]
        lines = [phrases_of(filter(band.holds, words)) for band in bands]
        for at, (header, body) in enumerate(pairwise(lines)):
            cells = max(header, key=len, default=[])
            if len(header) > 3 or len(cells) < 2 or not _are_rows(body, cells):
                continue
            # With more rules, this is only a part of a table.
            around = (*lines[max(at - 1, 0) : at], *lines[at + 2 : at + 3])
            if len(body) > 1 and not any(_are_rows(band, cells) for band in around):
                yield bounding_box(bands[at : at + 2])


def _are_rows(lines: Sequence[list[Word]], header: Sequence[Word]) -> bool:
    """Running text between a page's own rules would cross the gap after the first column."""
    start = header[0].right
    end = header[1].left - 0.4 * header[1].height
    crossing = sum(any(cell.left < start and cell.right > end for cell in line) for line in lines)
    return any(len(line) > 1 for line in lines) and crossing <= len(lines) / 5


def aligned(words: Sequence[Word], rules: Rules) -> Iterator[Rect]:
    """The box of each series of lines whose numbers or short cells line up, with its header."""
    lines = phrases_of(words)
    floor = 0  # The first line after the previous table.
    for series in _series(lines):
        body = bounding_box([piece for at in series for piece in lines[at]])
        first = _header_start(lines, series, floor, body, rules)
        last = _end(lines, series[-1], body, rules)
        has_numbers = any(_has_numbers(lines[at]) for at in series)
        is_enough = len(series) > 2 or (has_numbers and (len(series) > 1 or len(lines[first]) > 2))
        if last > first and is_enough:
            floor = last + 1
            yield bounding_box([piece for line in lines[first:floor] for piece in line])


def _series(lines: Sequence[list[Word]]) -> Iterator[list[int]]:
    series: list[int] = []
    for at, line in enumerate(lines):
        if not (_has_numbers(line) or _lines_up(lines, at) or _shares_tab_stops(lines, at)):
            continue
        if series and _ends_table(lines, series, at):
            yield series
            series = []
        series.append(at)
    if series:
        yield series


def _has_numbers(line: Sequence[Word]) -> bool:
    numbers = sum(all(map(is_number, piece.text.split())) for piece in line[1:])
    label_cells = 2 if numbers > 1 else 1
    return numbers > 0 and not any(map(_is_prose, line[label_cells:]))


def _lines_up(lines: Sequence[list[Word]], at: int) -> bool:
    """Whether line `at` is a few short cells that align with those of a nearby line."""

    def is_cells(line: Sequence[Word]) -> bool:
        is_apart = all(b.left - a.right > 1.5 * a.height for a, b in pairwise(line))
        is_short = all(len(piece.text.split()) <= _CELL_WORDS for piece in line)
        return len(line) > 1 and is_apart and is_short and any(map(str.isalpha, line[0].text))

    def meet(a: Word, b: Word) -> bool:
        return min(abs(a.left - b.left), abs(a.right - b.right), abs(a.x - b.x)) < 1

    line = lines[at]
    return is_cells(line) and any(
        all(any(meet(a, b) for b in max(near, line, key=len)) for a in min(line, near, key=len))
        for near in lines[max(at - 5, 0) : at + 3]
        if near is not line and (is_cells(near) or _has_numbers(near))
    )


def _shares_tab_stops(lines: Sequence[list[Word]], at: int) -> bool:
    """Whether line `at` and a nearby one are rows of three columns or more, aligned on the left."""
    line = lines[at]
    if len(line) < 2 or _is_prose(line[0]):
        return False
    for near in lines[max(at - 6, 0) : at + 6]:
        fewer, more = sorted((line, near), key=len)
        if near is line or len(fewer) < 2 or len(more) < 3 or _is_prose(near[0]):
            continue
        if all(any(abs(a.left - b.left) < 1 for b in more) for a in fewer):
            return True
    return False


def _is_prose(piece: Word) -> bool:
    return sum(not is_number(word) for word in piece.text.split()) >= _PROSE_WORDS


def _ends_table(lines: Sequence[list[Word]], series: Sequence[int], at: int) -> bool:
    """Whether what lies before line `at` ends the table: space, running text, or a new header."""
    last = series[-1]
    numbers_start = max(lines[last][1].left, lines[at][1].left)
    if at - last - 1 > _MAX_LINES_BETWEEN:
        return True
    for before, line in zip(lines[last:at], lines[last + 1 : at + 1], strict=True):
        if line[0].top - before[0].bottom > 2.6 * line[0].height:
            return True
        is_across = line[0].left < lines[last][0].right and line[0].right > numbers_start
        if line is not lines[at] and is_across and (_is_prose(line[0]) or is_caption(line[0])):
            return True
    return False


def is_caption(piece: Word) -> bool:
    first = piece.text.split()[0].rstrip(":.s").lower()
    return first in ("table", "figure", "exhibit", "source", "note", "chart")


def _header_start(
    lines: Sequence[list[Word]], series: Sequence[int], floor: int, body: Rect, rules: Rules
) -> int:
    first_column_end = median(lines[at][0].right for at in series)
    numbers_start = median(lines[at][1].left for at in series)
    first = series[0]
    for at in range(first - 1, max(floor, first - _MAX_HEADER_LINES) - 1, -1):
        line = lines[at]
        below = lines[at + 1][0]
        if below.top - line[0].bottom > 2 * below.height or is_caption(line[0]):
            break
        has_code_signs = any(sign in piece.text for piece in line for sign in "={}>")
        if line[0].style.is_monospaced and has_code_signs:
            break
        if line[0].left < first_column_end and line[0].right > numbers_start + below.height:
            break
        crossed = rules.between(line[0], below)
        is_ruled_off = any(rule.shared_width(body) > 0.9 * body.width for rule in crossed)
        has_header = any(len(each) > 1 for each in lines[first : series[0]])
        if len(line) == 1 and (_is_prose(line[0]) or (is_ruled_off and has_header)):
            break
        # A line in the first column alone belongs only if something above it does.
        if len(line) > 1 or line[0].left > first_column_end:
            first = at
    return first


def _end(lines: Sequence[list[Word]], last: int, body: Rect, rules: Rules) -> int:
    """The table's last line. Its last row may wrap onto lines that have no numbers."""
    for at in range(last + 1, min(last + 1 + _MAX_LINES_BETWEEN, len(lines))):
        line = lines[at]
        above = lines[at - 1][0]
        is_ruled_off = any(rule.shared_width(body) > 4 for rule in rules.between(above, line[0]))
        is_near = line[0].top - above.bottom < 0.6 * above.height
        continues = line[0].text[0].islower() and line[0].right < lines[last][1].left
        if is_ruled_off or not is_near or not (continues or len(line) > 2):
            return at - 1
    return last
