"""What a page draws besides text: rules, filled areas, dots and pictures."""

from collections.abc import Callable, Sequence
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from camoufoxd.content.files.pdf.geometry import Rect
from camoufoxd.content.files.pdf.pdfium import Matrix, Page, raw

# A page with more is a map or a plot, in which no table would be found.
_MAX_PATHS = 8000
_MAX_SEGMENTS = 2000
_MAX_RULE_THICKNESS = 3.2
_MAX_DOT_SIZE = 7


class Viewport:
    """Maps PDF coordinates to ours: from the top left, with text of this many `turns` upright."""

    def __init__(self, page: Page, turns: int) -> None:
        left, bottom, right, top = page.get_bbox()
        self.turns = turns
        self.matrix = (
            Matrix(1, 0, 0, -1, -left, top),
            Matrix(0, 1, 1, 0, -bottom, -left),
            Matrix(-1, 0, 0, 1, right, -bottom),
            Matrix(0, -1, -1, 0, top, right),
        )[turns]
        self.point: Callable[[float, float], tuple[float, float]] = self.matrix.on_point
        self.bounds = self.rect(left, bottom, right, top)

    def rect(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        return _rect_between(self.point(x0, y0), self.point(x1, y1))


@dataclass(slots=True, eq=False)
class Fill(Rect):
    brightness: float
    # Its place in the order of painting.
    layer: int


@dataclass(slots=True)
class Drawing:
    # Horizontal and vertical lines, as rectangles with no height or no width.
    rules: list[Rect] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    dots: list[Rect] = field(default_factory=list)
    # Curves and slanting lines, which a chart has and a table has not.
    curves: list[Rect] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    # Each text object's place in the order of painting, by its address.
    layers: dict[bytes, int] = field(default_factory=dict)
    paths: int = 0


def drawing_of(page: Page, viewport: Viewport) -> Drawing:
    drawing = Drawing()
    for at in range(raw.FPDFPage_CountObjects(page.raw)):
        _add(drawing, raw.FPDFPage_GetObject(page.raw, at), viewport.matrix)
    return drawing


def brightness_of(colour: Sequence[c_uint]) -> float:
    return 0.3 * colour[0].value + 0.59 * colour[1].value + 0.11 * colour[2].value


def _add(drawing: Drawing, part: Any, outer: Matrix) -> None:
    kind = raw.FPDFPageObj_GetType(part)
    if kind == raw.FPDF_PAGEOBJ_TEXT:
        drawing.layers[bytes(part)] = drawing.paths
    elif kind == raw.FPDF_PAGEOBJ_FORM:
        matrix = _matrix_of(part, outer)
        for at in range(raw.FPDFFormObj_CountObjects(part)):
            _add(drawing, raw.FPDFFormObj_GetObject(part, at), matrix)
    elif kind == raw.FPDF_PAGEOBJ_IMAGE:
        box = Rect(*_matrix_of(part, outer).on_rect(0, 0, 1, 1))
        # dvips draws its rules as pictures of one pixel.
        if min(box.width, box.height) < 1.5:
            drawing.rules.append(_centre_line(box))
        else:
            drawing.pictures.append(box)
    elif kind == raw.FPDF_PAGEOBJ_PATH and drawing.paths < _MAX_PATHS:
        drawing.paths += 1
        _add_path(drawing, part, _matrix_of(part, outer))


def _add_path(drawing: Drawing, path: Any, matrix: Matrix) -> None:
    is_filled = c_int()
    is_stroked = c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    for points in _subpaths(path, matrix):
        xs, ys = zip(*points, strict=True)
        box = Rect(min(xs), min(ys), max(xs), max(ys))
        sides = [_rect_between(*ends) for ends in pairwise(points)]
        short, long = sorted((box.width, box.height))
        if short > 1.8 and long < min(_MAX_DOT_SIZE, short * 1.3):
            drawing.dots.append(box)
        elif short <= _MAX_RULE_THICKNESS:
            drawing.rules.append(_centre_line(box))
        elif any(min(side.width, side.height) > 4 for side in sides):
            drawing.curves.append(box)
        elif is_stroked.value:
            straight = [s for s in sides if min(s.width, s.height) < 0.6 and s.width + s.height > 2]
            drawing.rules += [_centre_line(side) for side in straight]
        if is_filled.value and short > _MAX_RULE_THICKNESS:
            colour = [c_uint(), c_uint(), c_uint(), c_uint()]
            raw.FPDFPageObj_GetFillColor(path, *colour)
            drawing.fills.append(Fill(*box.edges, brightness_of(colour), drawing.paths))


def _subpaths(path: Any, matrix: Matrix) -> list[list[tuple[float, float]]]:
    x, y = c_float(), c_float()
    subpaths: list[list[tuple[float, float]]] = []
    for at in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            subpaths.append([])
        subpaths[-1].append(matrix.on_point(x.value, y.value))
    return [points for points in subpaths if len(points) > 1]


def _matrix_of(part: Any, outer: Matrix) -> Matrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(part, own)
    return Matrix.from_raw(own).multiply(outer)


def _rect_between(one: tuple[float, float], other: tuple[float, float]) -> Rect:
    (x0, y0), (x1, y1) = one, other
    return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _centre_line(box: Rect) -> Rect:
    if box.width >= box.height:
        return Rect(box.left, box.y, box.right, box.y)
    return Rect(box.x, box.top, box.x, box.bottom)
