"""Finds the words that a person looking at the page would not see."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from PIL.Image import Image

from camoufoxd.content.files.pdf.drawing import Drawing, Viewport
from camoufoxd.content.files.pdf.geometry import Rect, Word
from camoufoxd.content.files.pdf.pdfium import Page, raw

_MIN_SIZE = 1.6
# Levels of brightness closer than this cannot be told apart.
_MIN_CONTRAST = 12
_MAX_SIDE = 1000
_MIN_OUTLINED_LETTERS = 20


def is_scan_with_text(words: Sequence[Word], viewport: Viewport, drawing: Drawing) -> bool:
    """Whether the page is a scan whose only text is an invisible layer from OCR."""
    is_transparent = sum(word.style.is_transparent for word in words) > len(words) / 2
    return is_transparent and _share_of_page(drawing.pictures, viewport) > 1 / 3


def is_picture(words: Sequence[Word], viewport: Viewport, drawing: Drawing) -> bool:
    """Whether the page is mostly a picture or letters drawn as shapes, with at most a stamp."""
    pictured = _share_of_page(drawing.pictures, viewport)
    # A full page of text covers about a third.
    written = _share_of_page(words, viewport)
    if not words:
        return pictured > 0 or len(drawing.curves) + len(drawing.dots) > _MIN_OUTLINED_LETTERS
    return (pictured > 0.4 and written < 0.03) or (pictured > 0.8 and written < 0.08)


def _share_of_page(parts: Sequence[Rect], viewport: Viewport) -> float:
    area = viewport.bounds.width * viewport.bounds.height
    return sum(part.width * part.height for part in parts) / area


def grey_picture(page: Page, viewport: Viewport, scale: float) -> Image:
    picture: Image = page.render(
        scale=scale,
        rotation=(viewport.turns * 90 - page.get_rotation()) % 360,
        force_bitmap_format=raw.FPDFBitmap_Gray,
        grayscale=True,
        may_draw_forms=False,
        draw_annots=False,
    ).to_pil()
    return picture


def visible(
    words: Sequence[Word], page: Page, viewport: Viewport, drawing: Drawing, *, is_scan: bool
) -> list[Word]:
    bounds = viewport.bounds
    # A drawing may be in small units, and is then looked at enlarged.
    smallest = _MIN_SIZE * min(max(bounds.width, bounds.height) / 600, 1)
    words = [
        word
        for word in words
        if word.style.size >= smallest and (is_scan or not word.style.is_transparent)
        if bounds.shared_width(word) >= 0 and bounds.shared_height(word) > 0
    ]
    # Rendering a page is slow, so it is done only if some word is suspect.
    covered, faint = _suspects(words, drawing)
    if is_scan or not (covered or faint):
        return words
    scale = _MAX_SIDE / max(bounds.width, bounds.height)
    picture = grey_picture(page, viewport, scale)
    invisible = {word for word in covered if _uniform_brightness(picture, scale, word) is not None}
    for word in faint:
        # A uniform area is not enough: text in a font that is not installed is blank too.
        brightness = _uniform_brightness(picture, scale, word)
        if brightness is not None and abs(brightness - word.style.brightness) < 2 * _MIN_CONTRAST:
            invisible.add(word)
    return [word for word in words if word not in invisible]


def _suspects(words: Sequence[Word], drawing: Drawing) -> tuple[set[Word], set[Word]]:
    """Words that may be painted over or switched off, and words that may match their background."""
    covered = {word for word in words if word.style.is_optional}
    backgrounds: dict[Word, float] = {}
    by_height = sorted(words, key=lambda word: word.y)
    heights = [word.y for word in by_height]
    for fill in drawing.fills:
        first, last = bisect_left(heights, fill.top), bisect_right(heights, fill.bottom)
        for word in by_height[first:last]:
            if fill.left <= word.x <= fill.right:
                if fill.layer > drawing.layers.get(word.source, 0):
                    covered.add(word)
                else:
                    backgrounds[word] = fill.brightness
    faint = {
        word
        for word in words
        if word.style.brightness > 255 - _MIN_CONTRAST
        or abs(word.style.brightness - backgrounds.get(word, 255)) < _MIN_CONTRAST
    }
    return covered, faint


def _uniform_brightness(picture: Image, scale: float, word: Word) -> int | None:
    """The brightness of the word's area, or None if that varies, as visible letters do."""
    left = round((word.left + 0.5) * scale)
    right = min(max(round((word.right - 0.5) * scale), left + 1), picture.width)
    top = max(round((word.top + word.height / 4) * scale), 0)
    bottom = min(round(word.baseline * scale) + 1, picture.height)
    if right <= max(left, 0) or bottom <= top:
        return None
    shades = picture.crop((max(left, 0), top, right, bottom)).tobytes()
    return min(shades) if max(shades) - min(shades) < _MIN_CONTRAST else None
