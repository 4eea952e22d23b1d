"""A page's words, from PDFium, each with its place and style."""

import math
import re
from collections import Counter
from ctypes import c_double, c_uint, c_ulong
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from camoufoxd.content.files.pdf.drawing import Viewport, brightness_of
from camoufoxd.content.files.pdf.geometry import Rect, Style, Word, bounding_box
from camoufoxd.content.files.pdf.pdfium import Page, raw
from camoufoxd.content.files.pdf.text.accents import ACCENTS
from camoufoxd.content.files.pdf.text.bidi import RIGHT_TO_LEFT, words_by_position
from camoufoxd.content.files.pdf.text.characters import (
    MIN_REAL_SIZE,
    characters_of,
    font_address,
    font_name,
)
from camoufoxd.content.files.pdf.text.symbols import HYPHENS, as_meant
from camoufoxd.content.files.pdf.text.vertical import CJK, vertical_lines

# These are placed over or around their neighbours, so each is a word of its own.
_ALONE = "".join(ACCENTS) + "√"
_WORD = re.compile(rf"[{_ALONE}]|[^\s\0{HYPHENS}{_ALONE}]+[{HYPHENS}]?|[{HYPHENS}]")
_LETTER = re.compile(r"[^\r\n\0]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi?\b|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(
    rb"courier|mono(?!type)|monl|consol|menlo|(?:cm|sf|tx|t1x)(?:sl|i)?tt|sf[is]t|typewriter",
    re.IGNORECASE,
)
_INVISIBLE_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_SAMPLES = 25
_LETTERS_MEASURED = 200
# A space in tightly set text is a little wider.
_SPACE_EMS = 0.17


class TextLayer:
    """Asks PDFium as little as it can about each letter, since ctypes calls are slow."""

    def __init__(self, page: Page, viewport: Viewport | None = None) -> None:
        """Unless `viewport` is given, it is the one in which most lines run from left to right."""
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self.text, self._recognised_fonts = characters_of(self._text_page)
        self._styles: dict[bytes, Style] = {}
        # By the font's address.
        self._is_monospaced: dict[bytes, bool] = {}
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x = c_double()
        self._y = c_double()
        self.viewport = Viewport(page, self._turns_of_letters())
        self._vertical_lines = vertical_lines(self.text, self._char_box)
        # A vertical line counts as turned clockwise.
        self._vertical_turns = (self.viewport.turns - 1) % 4
        if sum(map(len, self._vertical_lines)) > len("".join(self.text.split())) / 2:
            self.viewport = Viewport(page, self._vertical_turns)
        self.viewport = viewport or self.viewport

    def words(self) -> list[Word]:
        """In the order in which the file draws them, unless the page has right-to-left text."""
        if RIGHT_TO_LEFT.search(self.text):
            return self._words_by_position()
        words = []
        done = 0
        for line in self._vertical_lines:
            words += self._words_between(done, line[0])
            words += self._vertical_words(line)
            done = line[-1] + 1
        return words + self._words_between(done, len(self.text))

    def _turns_of_letters(self) -> int:
        step = len(self.text) // _SAMPLES + 1
        sampled = [at for at in range(0, len(self.text), step) if not self.text[at].isspace()]
        counts = Counter(self._style(at)[0].turns for at in sampled)
        return counts.most_common(1)[0][0] if counts else 0

    def _words_between(self, start: int, end: int) -> list[Word]:
        spans = (found.span() for found in _WORD.finditer(self.text, start, end))
        return [word for span in spans for word in self._words(*span)]

    def _words_by_position(self) -> list[Word]:
        """Files store right-to-left text in any order, so only the letters' places count."""
        spans = [
            found.span()
            for found in _LETTER.finditer(self.text)
            if not raw.FPDFText_IsGenerated(self._handle, found.start())
        ]
        letters = [word for span in spans for word in self._words(*span)]
        turns = self.viewport.turns
        upright = [letter for letter in letters if letter.style.turns == turns]
        rotated = [w for w in self._words_between(0, len(self.text)) if w.style.turns != turns]
        return words_by_position(upright) + rotated

    def _vertical_words(self, line: list[int]) -> list[Word]:
        """A vertical line as one word for each of its styles."""
        boxes = {at: self._char_box(at) for at in line}
        centre = sorted(box.y for box in boxes.values())[len(line) // 2]
        words = []
        for style, grouped in groupby(line, lambda at: self._style(at)[0]):
            places = list(grouped)
            box = bounding_box([boxes[at] for at in places])
            # Latin letters in the line are turned already.
            style = replace(style, turns=self._vertical_turns)
            if style.turns == self.viewport.turns:
                box.top = centre - style.size / 2
                box.bottom = centre + style.size / 2
            text = as_meant("".join(self.text[at] for at in places), font=b"")
            words.append(Word(*box.edges, text, style, source=self._style(places[0])[1]))
        return words

    def _words(self, start: int, end: int) -> list[Word]:
        """The characters as one word, or as several if they differ in style or lie apart."""
        style, source = self._style(start)
        box = self._char_box(start)
        is_upright = style.turns == self.viewport.turns
        if end - start > 1:
            starts = self._changes(start, end) if self._style(end - 1)[1] != source else []
            if is_upright and not starts:
                starts = self._after_gaps(start, end, style)
            if starts:
                spans = pairwise([start, *starts, end])
                return [word for span in spans for word in self._words(*span)]
            box = bounding_box([box, self._char_box(end - 1)])
        text = self.text[start:end]
        if is_upright:
            baseline = self._baseline(start)
            if len(text) < 3 and not text[0].isalnum():
                baseline = self._baseline_of_sign(start, baseline, style.size)
            box.top = baseline - 0.8 * style.size
            box.bottom = baseline + 0.2 * style.size
        if not (text.isascii() and text.isprintable()):
            text = as_meant(text, font_name(self._text_page, start))
        box.bottom = max(box.bottom, box.top + 0.01)
        return [Word(*box.edges, text, style, source)]

    def _changes(self, start: int, end: int) -> list[int]:
        """The characters that differ from the one before in style or baseline, as the 2 in H₂O."""
        changes = []
        for at in range(start + 1, end):
            style, source = self._style(at - 1)
            next_style, next_source = self._style(at)
            if next_source != source:
                shift = abs(self._baseline(at) - self._baseline(at - 1))
                is_shifted = shift > 0.3 * style.size and style.turns == self.viewport.turns
                if next_style != style or is_shifted:
                    changes.append(at)
        return changes

    def _after_gaps(self, start: int, end: int, style: Style) -> list[int]:
        """The characters that lie apart from the one before, though PDFium put no space there.

        It overlooks the spaces that groff and Distiller make by spacing out a pair of letters.
        """
        box = self._box
        edges = []
        for at in range(start, end):
            raw.FPDFText_GetLooseCharBox(self._handle, at, box)
            edges.append((box.bottom, box.top) if style.turns % 2 else (box.left, box.right))
        widest = _SPACE_EMS * style.size
        gaps = {
            at: gap
            for at, (before, here) in enumerate(pairwise(edges), start + 1)
            if (gap := max(here[0] - before[1], before[0] - here[1])) > widest
        }
        is_spaced_out = len(gaps) == end - start - 1 > 2 and max(gaps.values()) < 3 * widest
        return [] if is_spaced_out else list(gaps)

    def _baseline(self, at: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, at, self._x, self._y)
        return self.viewport.point(self._x.value, self._y.value)[1]

    def _baseline_of_sign(self, at: int, baseline: float, size: float) -> float:
        """TeX's roots, sums and large brackets hang from their origin, far above their line."""
        ink = self.viewport.rect(*self._text_page.get_charbox(at))
        is_hanging = ink.bottom > baseline + 0.5 * size and ink.top > baseline - 0.2 * size
        return ink.y + 0.25 * size if is_hanging else baseline

    def _char_box(self, at: int) -> Rect:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, at, box)
        return self.viewport.rect(box.left, box.bottom, box.right, box.top)

    def _style(self, at: int) -> tuple[Style, bytes]:
        """A character's style, and the address of the text object that draws it."""
        source = raw.FPDFText_GetTextObject(self._handle, at)
        address = bytes(source)
        if address not in self._styles:
            self._styles[address] = self._new_style(at, source)
        return self._styles[address], address

    def _has_equal_widths(self, font: bytes, start: int, turns: int) -> bool:
        """Whether the font's letters from `start` on, narrow ones among them, are equally wide."""
        # Japanese fonts have such Latin letters too, and are no sign of code.
        if CJK.search(self.text):
            return False
        angle = raw.FPDFText_GetCharAngle(self._handle, start)
        widths: dict[str, float] = {}
        for at, letter in enumerate(self.text[start : start + _LETTERS_MEASURED], start):
            if not "a" <= letter <= "z" or letter in widths:
                continue
            is_in_font = font_address(raw.FPDFText_GetTextObject(self._handle, at)) == font
            if is_in_font and raw.FPDFText_GetCharAngle(self._handle, at) == angle:
                left, bottom, right, top = self._text_page.get_charbox(at, loose=True)
                widths[letter] = top - bottom if turns % 2 else right - left
        has_enough = len(widths) > 4 and not widths.keys().isdisjoint("fijlrt")
        return has_enough and max(widths.values()) < 1.05 * min(widths.values())

    def _new_style(self, at: int, source: Any) -> Style:
        handle = self._handle
        matrix = self._matrix
        raw.FPDFText_GetMatrix(handle, at, matrix)
        stated = raw.FPDFText_GetFontSize(handle, at)
        size = abs(stated) * math.hypot(matrix.c, matrix.d)
        turns = round(math.atan2(matrix.b * stated, matrix.a * stated) / (math.pi / 2)) % 4
        name = font_name(self._text_page, at)
        is_bold = bool(_BOLD.search(name))
        font = font_address(source)
        if font not in self._is_monospaced:
            is_named_so = _MONOSPACED.search(name) is not None
            self._is_monospaced[font] = is_named_so or self._has_equal_widths(font, at, turns)
        is_monospaced = self._is_monospaced[font]
        if match := self._recognised_fonts.get(font):
            size *= match.size
            is_bold |= match.font.is_bold
            is_monospaced |= match.font.is_monospaced
        elif size < MIN_REAL_SIZE:
            # A Type 3 font has a scale of its own, which shows only in its letters.
            left, bottom, right, top = self._text_page.get_charbox(at, loose=True)
            size = max(size, top - bottom, (right - left) * 1.5, 0.01)
        mode = raw.FPDFTextObj_GetTextRenderMode(source)
        is_outline = mode == raw.FPDF_TEXTRENDERMODE_STROKE
        colour = [c_uint(), c_uint(), c_uint(), c_uint(255)]
        get_colour = raw.FPDFText_GetStrokeColor if is_outline else raw.FPDFText_GetFillColor
        get_colour(handle, at, *colour)
        return Style(
            size=round(size, 1) or size,
            is_bold=is_bold,
            is_monospaced=is_monospaced,
            brightness=brightness_of(colour),
            is_transparent=mode in _INVISIBLE_MODES or colour[3].value < 8,
            is_optional=_is_optional_content(source),
            turns=turns,
        )


def _is_optional_content(source: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(source)):
        name = (raw.FPDF_WCHAR * 3)()
        length = c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(source, index), name, 6, length)
        if bytes(name) == b"O\0C\0\0\0":
            return True
    return False
