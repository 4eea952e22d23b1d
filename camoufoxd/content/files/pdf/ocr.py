"""Reads the words in the picture of a page, with Tesseract."""

import re
from collections.abc import Iterator
from io import BytesIO
from statistics import median
from subprocess import CalledProcessError

from lxml import etree

from camoufoxd.content.files.pdf import tesseract
from camoufoxd.content.files.pdf.drawing import Viewport
from camoufoxd.content.files.pdf.geometry import Style, Word
from camoufoxd.content.files.pdf.pdfium import Page
from camoufoxd.content.files.pdf.visibility import grey_picture
from camoufoxd.content.html.dom import Element

# About 260 dots an inch on A4. More is slower, and no better for ordinary print.
_LONG_SIDE_PIXELS = 3000
# Of 100. Under this lie photographs, text on its side, and languages that are not installed.
_MIN_CONFIDENCE = 65
# With fewer words, a page that was read badly is taken for a picture, and is not turned.
_MIN_WORDS_TO_TURN = 8

Recognised = tuple[Viewport, list[Word]]


def recognise(page: Page, languages: list[str], deadline: float) -> Recognised | None:
    """The view in which the words are upright, and the words. None if none could be read."""
    for extra_turns in (0, 1, 3, 2):
        viewport = Viewport(page, (page.get_rotation() // 90 + extra_turns) % 4)
        scale = _LONG_SIDE_PIXELS / max(viewport.bounds.width, viewport.bounds.height)
        picture = BytesIO()
        grey_picture(page, viewport, scale).save(picture, "PPM")
        try:
            hocr = tesseract.hocr(picture.getvalue(), 260, languages, deadline)
            root = etree.fromstring(hocr, etree.XMLParser(resolve_entities=False))
        except (CalledProcessError, SyntaxError):
            return None
        lines = [each for each in root.iterfind(".//{*}p/{*}span") if len(each)]
        sizes = [_numbers(line, "x_size")[0] for line in lines for _ in line]
        found = [each for line in lines for each in _words(line, median(sizes), scale)]
        letters = sum(len(word.text) for word, _ in found)
        confidence = sum(len(word.text) * sure for word, sure in found) / max(letters, 1)
        if confidence >= _MIN_CONFIDENCE:
            return viewport, [word for word, _ in found]
        if not extra_turns and len(found) < _MIN_WORDS_TO_TURN:
            break
    return None


def _words(line: Element, usual_size: float, scale: float) -> Iterator[tuple[Word, float]]:
    """Each word, and how sure Tesseract is of it."""
    left, _, right, bottom = _numbers(line, "bbox")
    slope, offset = _numbers(line, "baseline")[:2]
    baseline = (bottom + offset + slope * (right - left) / 2) / scale
    size = _numbers(line, "x_size")[0]
    # Sizes are estimates, and a line that came out a little larger would be taken for a heading.
    if 0.7 * usual_size < size < 1.3 * usual_size:
        size = usual_size
    style = Style(round(max(size / scale, 1), 1))
    top = baseline - 0.8 * style.size
    # Tesseract reads some lines on their side, but their places are then of no use for layout.
    is_turned = "textangle" in line.get("title", "")
    for element in line:
        left, _, right, _ = _numbers(element, "bbox")
        if text := "".join(element.itertext()).strip():
            word = Word(left / scale, top, right / scale, top + style.size, text, style)
            yield word, 0 if is_turned else _numbers(element, "x_wconf")[0]


def _numbers(element: Element, name: str) -> list[float]:
    """hOCR has its properties in the title, as in `bbox 0 0 40 12; x_wconf 96`."""
    found = re.search(rf"\b{name} ([^;]+)", element.get("title", ""))
    return [float(number) for number in found[1].split()] if found else [0, 0, 0, 0]
