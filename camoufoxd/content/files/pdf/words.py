"""A page's words, from PDFium, each with its place and style."""

import math
import re
from collections import Counter
from ctypes import c_double, c_int, c_uint, c_ulong, create_string_buffer
from itertools import pairwise
from typing import Any

from camoufoxd.content.files.pdf.bidi import RIGHT_TO_LEFT, words_by_position
from camoufoxd.content.files.pdf.drawing import Drawing, Viewport, brightness_of
from camoufoxd.content.files.pdf.geometry import Rect, Style, Word
from camoufoxd.content.files.pdf.pdfium import Page, raw

# PDFium has U+FFFE or U+0002 for a hyphen at the end of a line, and no break after it.
_HYPHENS = "\ufffe\x02"
_WORD = re.compile(rf"(?:[^\s\0{_HYPHENS}]|[\x1c-\x1f])+[{_HYPHENS}]?")
_LETTER = re.compile(r"[^\r\n\0]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi?\b|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(
    rb"courier|mono(?!type)|monl|consol|menlo|cmtt|sftt|typewriter", re.IGNORECASE
)
_INVISIBLE_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_SAMPLES = 25
# Symbol fonts have their bullets in the private use area.
_REPLACEMENTS = str.maketrans(
    dict.fromkeys(_HYPHENS, "-")
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076\uf06e\uf0a8", "•")
    # TeX's fonts have these ligatures among the control codes.
    | dict(zip("ﬀﬁﬂﬃﬄ\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True))
)


class TextLayer:
    """Asks PDFium about words and not letters where it can, since each ctypes call is slow."""

    def __init__(self, page: Page) -> None:
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        count = self._text_page.count_chars()
        self.text: str = self._text_page.get_text_range(errors="replace") if count else ""
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(self._handle, at) for at in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self._styles: dict[bytes, Style] = {}
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x, self._y = c_double(), c_double()
        self._name = create_string_buffer(128)

    def turns(self) -> int:
        """The rotation of most of the text, in quarter turns."""
        starts = [found.start() for found in re.finditer(r"\S", self.text)]
        sampled = starts[:: len(starts) // _SAMPLES + 1]
        counts = Counter(self._style(at)[0].turns for at in sampled)
        return counts.most_common(1)[0][0] if counts else 0

    def words(self, viewport: Viewport, drawing: Drawing) -> list[Word]:
        if RIGHT_TO_LEFT.search(self.text):
            # Files store such text in any order, so only the letters' places can be trusted.
            spans = [
                found.span()
                for found in _LETTER.finditer(self.text)
                if not raw.FPDFText_IsGenerated(self._handle, found.start())
            ]
            letters = [word for span in spans for word in self._words(*span, viewport, drawing)]
            upright = [each for each in letters if each.style.turns == viewport.turns]
            return words_by_position(upright) + [
                word
                for found in _WORD.finditer(self.text)
                if self._style(found.start())[0].turns != viewport.turns
                for word in self._words(*found.span(), viewport, drawing)
            ]
        spans = [found.span() for found in _WORD.finditer(self.text)]
        words = [word for span in spans for word in self._words(*span, viewport, drawing)]
        for before, word in pairwise(words):
            # So that 10 to the 6th, or 10 with a footnote, does not read as 106.
            if word.style.size < 0.85 * before.style.size and _is_raised(word, before):
                word.text = f"^{word.text}"
        return words

    def _words(self, start: int, end: int, viewport: Viewport, drawing: Drawing) -> list[Word]:
        """The characters as one word, or as several if they differ in style or lie apart."""
        style, source = self._style(start)
        box = self._char_box(start, viewport)
        is_upright = style.turns == viewport.turns
        if end - start > 1:
            last = self._char_box(end - 1, viewport)
            last_style, _ = self._style(end - 1)
            is_apart = last.right < box.left or abs(last.y - box.y) > style.size
            is_apart |= last.right - box.left > (end - start) * style.size * 1.5
            if last_style != style or (is_upright and is_apart):
                return self._halves(start, end, viewport, drawing)
            box.left, box.right = min(box.left, last.left), max(box.right, last.right)
            box.top, box.bottom = min(box.top, last.top), max(box.bottom, last.bottom)
        if is_upright:
            raw.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
            baseline = viewport.point(self._x.value, self._y.value)[1]
            box.top, box.bottom = baseline - 0.8 * style.size, baseline + 0.2 * style.size
        text = self.text[start:end]
        if not (text.isascii() and text.isprintable()):
            # Where PDFium counts in UTF-16, this joins the pairs.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = text.translate(_REPLACEMENTS)
        layer = drawing.layers.get(source, 0)
        return [
            Word(box.left, box.top, box.right, max(box.bottom, box.top + 0.01), text, style, layer)
        ]

    def _halves(self, start: int, end: int, viewport: Viewport, drawing: Drawing) -> list[Word]:
        middle = (start + end) // 2
        first = self._words(start, middle, viewport, drawing)
        second = self._words(middle, end, viewport, drawing)
        a, b = first[-1], second[0]
        if a.style == b.style and abs(a.y - b.y) < 1 and abs(b.left - a.right) < a.height / 2:
            a.right = b.right
            a.text += second.pop(0).text
        return first + second

    def _char_box(self, at: int, viewport: Viewport) -> Rect:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, at, box)
        return viewport.rect(box.left, box.bottom, box.right, box.top)

    def _style(self, at: int) -> tuple[Style, bytes]:
        """A character's style, and the address of the text object that draws it."""
        source = raw.FPDFText_GetTextObject(self._handle, at)
        address = bytes(source)
        if address not in self._styles:
            self._styles[address] = self._new_style(at, source)
        return self._styles[address], address

    def _new_style(self, at: int, source: Any) -> Style:
        handle = self._handle
        matrix = self._matrix
        box = self._box
        raw.FPDFText_GetMatrix(handle, at, matrix)
        stated = raw.FPDFText_GetFontSize(handle, at)
        size = abs(stated) * math.hypot(matrix.c, matrix.d)
        turns = round(math.atan2(matrix.b * stated, matrix.a * stated) / (math.pi / 2)) % 4
        if size < 3:
            # A Type 3 font has a scale of its own, which shows only in its letters.
            raw.FPDFText_GetLooseCharBox(handle, at, box)
            size = max(size, box.top - box.bottom, (box.right - box.left) * 1.5, 0.01)
        raw.FPDFText_GetFontInfo(handle, at, self._name, len(self._name), c_int())
        name = self._name.value
        mode = raw.FPDFTextObj_GetTextRenderMode(source)
        is_outline = mode == raw.FPDF_TEXTRENDERMODE_STROKE
        colour = [c_uint(), c_uint(), c_uint(), c_uint(255)]
        get_colour = raw.FPDFText_GetStrokeColor if is_outline else raw.FPDFText_GetFillColor
        get_colour(handle, at, *colour)
        return Style(
            size=round(size, 1) or size,
            is_bold=bool(_BOLD.search(name)),
            is_monospaced=bool(_MONOSPACED.search(name)),
            brightness=brightness_of(colour),
            is_transparent=mode in _INVISIBLE_MODES or colour[3].value < 8,
            is_optional=_is_optional_content(source),
            turns=turns,
        )


def _is_raised(word: Word, before: Word) -> bool:
    is_touching = abs(word.left - before.right) < 0.15 * before.height
    is_above = 0.2 * before.height < before.baseline - word.baseline < 0.7 * before.height
    return is_touching and is_above and word.text.lstrip("-−")[:1].isdigit()


def _is_optional_content(source: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(source)):
        name = (raw.FPDF_WCHAR * 3)()
        length = c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(source, index), name, 6, length)
        if bytes(name) == b"O\0C\0\0\0":
            return True
    return False
