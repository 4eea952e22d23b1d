"""Which words a person who looks at the page would not see."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from camoufoxd.content.files.pdf.drawing import Drawing, Frame
from camoufoxd.content.files.pdf.geometry import Rect, Word
from camoufoxd.content.files.pdf.opening import Page, raw

_MIN_SIZE = 1.6
# Shades nearer than this cannot be told apart.
_FAINTEST = 12
_MAX_SIDE = 1000


def is_scan_with_text(words: Sequence[Word], frame: Frame, drawing: Drawing) -> bool:
    """Recognised text lies unseen on the picture of a page, and is all that it has."""
    pictured = sum(each.width * each.height for each in drawing.pictures)
    is_clear = sum(word.style.is_clear for word in words) > len(words) / 2
    return is_clear and pictured > frame.width * frame.height / 3


def visible(
    words: Sequence[Word], page: Page, frame: Frame, drawing: Drawing, *, is_scan: bool
) -> list[Word]:
    sheet = Rect(0, 0, frame.width, frame.height)
    # A drawing may be in small units, and is then looked at enlarged.
    smallest = _MIN_SIZE * min(max(frame.width, frame.height) / 600, 1)
    words = [
        word
        for word in words
        if word.style.size >= smallest and (is_scan or not word.style.is_clear)
        if sheet.shared_width(word) >= 0 and sheet.shared_height(word) > 0
    ]
    # Drawing a page is dear, so it is done only for words that give cause.
    covered, faint = _suspects(words, drawing)
    if is_scan or not (covered or faint):
        return words
    picture = _Picture(page, frame)
    unseen = {word for word in covered if picture.even_shade(word) is not None}
    for word in faint:
        # Not any even area: a font that this machine lacks is drawn as nothing too.
        shade = picture.even_shade(word)
        if shade is not None and abs(shade - word.style.shade) < 2 * _FAINTEST:
            unseen.add(word)
    return [word for word in words if word not in unseen]


def _suspects(words: Sequence[Word], drawing: Drawing) -> tuple[set[Word], set[Word]]:
    """Those that may be painted over or switched off, and those that may match their ground."""
    covered = {word for word in words if word.style.is_layered}
    grounds: dict[Word, float] = {}
    by_height = sorted(words, key=lambda word: word.y)
    heights = [word.y for word in by_height]
    for patch in drawing.patches:
        for word in by_height[
            bisect_left(heights, patch.top) : bisect_right(heights, patch.bottom)
        ]:
            if patch.left <= word.x <= patch.right:
                if patch.layer > word.layer:
                    covered.add(word)
                else:
                    grounds[word] = patch.shade
    faint = {
        word
        for word in words
        if word.style.shade > 255 - _FAINTEST
        or abs(word.style.shade - grounds.get(word, 255)) < _FAINTEST
    }
    return covered, faint


class _Picture:
    def __init__(self, page: Page, frame: Frame) -> None:
        self._scale = _MAX_SIDE / max(frame.width, frame.height)
        bitmap = page.render(
            scale=self._scale,
            rotation=(frame.turns * 90 - page.get_rotation()) % 360,
            force_bitmap_format=raw.FPDFBitmap_Gray,
            grayscale=True,
            may_draw_forms=False,
            draw_annots=False,
        )
        self._pixels, self._stride, self._width = bytes(bitmap.buffer), bitmap.stride, bitmap.width

    def even_shade(self, word: Word) -> int | None:
        """The one shade that the middle of its letters has, if it has no other."""
        left, right = (round(x * self._scale) for x in (word.left + 0.5, word.right - 0.5))
        top, base = (round(y * self._scale) for y in (word.top + word.height / 4, word.base))
        left, right = max(left, 0), min(max(right, left + 1), self._width)
        rows = (y * self._stride for y in range(max(top, 0), base + 1))
        shades = set(b"".join(self._pixels[row + left : row + right] for row in rows))
        return min(shades) if shades and max(shades) - min(shades) < _FAINTEST else None
