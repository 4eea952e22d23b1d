"""A page's characters from PDFium, with those of fonts that have no Unicode map decoded."""

import math
import re
from collections import defaultdict
from ctypes import c_double, c_int, create_string_buffer
from typing import Any

from camoufoxd.content.files.pdf.pdfium import Matrix, raw
from camoufoxd.content.files.pdf.text.tex_fonts import UNKNOWN, Match, Shape, recognise

# A Type 3 font may have a scale of its own, and then states a size below this.
MIN_REAL_SIZE = 3
# With fewer glyphs, a match is believed only of a font that may be TeX's.
_MIN_GLYPHS = 10
_TEX_NAME = re.compile(
    rb"(?:^|\+)(?:cm|lm|ec|tc|sf|[tp]x|eu)|ex\d*$|math|^[tf]\w?\d", re.IGNORECASE
)


def characters_of(text_page: Any) -> tuple[str, dict[bytes, Match]]:
    """One character for each of PDFium's indices, and by address the fonts that were recognised."""
    handle = text_page.raw
    indices = range(text_page.count_chars())
    text: str = text_page.get_text_range(errors="replace") if indices else ""
    unmapped = [at for at in indices if raw.FPDFText_HasUnicodeMapError(handle, at)]
    if len(text) == len(indices) and not unmapped:
        return text, {}
    # PDFium's own text leaves out control codes, which shifts the indices.
    characters = [chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in indices]
    # Code 0 is never reported as unmapped, though it is TeX's minus sign.
    unmapped += [at for at in indices if characters[at] == "\0"]
    by_font = defaultdict(list)
    for at in unmapped:
        by_font[font_address(raw.FPDFText_GetTextObject(handle, at))].append(at)
    fonts = {}
    for address, places in by_font.items():
        match = _recognise_font(text_page, {ord(characters[at]): at for at in places})
        if match:
            fonts[address] = match
        decoded = match.characters if match else {}
        for at in places:
            characters[at] = decoded.get(ord(characters[at])) or _undecoded(text_page, at)
    return "".join(characters), fonts


def font_address(text_object: Any) -> bytes:
    return bytes(raw.FPDFTextObj_GetFont(text_object))


def font_name(text_page: Any, at: int) -> bytes:
    name = create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page.raw, at, name, len(name), c_int())
    return name.value


def _undecoded(text_page: Any, at: int) -> str:
    _, bottom, _, top = text_page.get_charbox(at)
    has_ink = top - bottom > 0.15
    return UNKNOWN if has_ink else " "


def _recognise_font(text_page: Any, samples: dict[int, int]) -> Match | None:
    """`samples` has the index of one character for each code."""
    name = font_name(text_page, next(iter(samples.values())))
    if name and not _TEX_NAME.search(name) and len(samples) < _MIN_GLYPHS:
        return None
    shapes = {}
    is_size_real = True
    for code, at in samples.items():
        shape, size = _shape(text_page, at)
        is_size_real &= size >= MIN_REAL_SIZE
        if shape.top - shape.bottom > 0.015:
            shapes[code] = shape
    return recognise(shapes, 1 if is_size_real else None) if shapes else None


def _shape(text_page: Any, at: int) -> tuple[Shape, float]:
    """A glyph's upright shape in ems of its stated size, and that size in points."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, at, matrix)
    size = abs(raw.FPDFText_GetFontSize(text_page, at)) * math.hypot(matrix.c, matrix.d) or 1
    x = c_double()
    y = c_double()
    raw.FPDFText_GetCharOrigin(text_page, at, x, y)
    angle = math.atan2(matrix.b, matrix.a)
    upright = Matrix().translate(-x.value, -y.value).rotate(angle, rad=True)
    _, bottom, right, top = upright.on_rect(*text_page.get_charbox(at))
    return Shape(right / size, top / size, bottom / size), size
