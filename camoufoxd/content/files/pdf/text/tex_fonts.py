"""Recognises a font that has no Unicode map by the shapes of its glyphs.

Such a font gives only its own character codes. TeX's bitmap fonts have no name either, and code 58
is a colon in one and a decimal point in another. So each glyph's box is compared with the box that
its code has in TeX's standard fonts. Other fonts in ASCII order are like enough to match too.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

UNKNOWN = "\ufffd"
# Written by tests/benchmarks/measure_tex_fonts.py, in hundredths of an em.
SHAPES_FILE = Path(__file__).with_name("tex_fonts.json")

# An error is the mean distance between two boxes' edges, in ems. Over twenty glyphs, another
# typeface is within 0.055 and a font in another order is not. A few glyphs can match by chance, so
# they are allowed less.
_MAX_FONT_ERROR = 0.055
_BASE_ERROR = 0.013
_ERROR_PER_GLYPH = 0.002
_MAX_GLYPH_ERROR = 0.15

_ASCII = "".join(map(chr, range(128)))
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΥΦΨΩ"
_UPPER = _ASCII[65:91]
_LOWER = _ASCII[97:123]
_OT1 = (
    f"{_GREEK_CAPITALS}ﬀﬁﬂﬃﬄıȷˋ´ˇ˘¯˚¸ßæœøÆŒØ\u0337!”#$%&’{_ASCII[40:60]}¡=¿?@"
    f"{_UPPER}[“]ˆ˙‘{_LOWER}–—˝˜¨"
)
_OT1_TYPEWRITER = f"{_GREEK_CAPITALS}↑↓'¡¿ıȷˋ´ˇ˘¯˚¸ßæœøÆŒØ␣{_ASCII[33:127]}¨"
_T1 = (
    f"ˋ´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—\u200c0ıȷﬀﬁﬂﬃﬄ␣{_ASCII[33:127]}-"
    "ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖŒØÙÚÛÜÝÞẞàáâãäåæçèéêëìíîïðñòóôõöœøùúûüýþß"
)
_TS1_SYMBOLS = {
    **dict(zip(b"\x15\x16\x18\x19$'*,./<=>MOW^_`~", "–—←→$'*,.⁄⟨−⟩℧◯Ω↑↓`~", strict=True)),
    **dict(enumerate("0123456789", 48)),
    **dict(enumerate("†‡‖‰•℃$¢ƒ₡₩₦₲₱₤℞‽⸘₫™‱¶฿№⁒℮◦℠⁅⁆", 132)),
    **dict(enumerate("¢£¤¥¦§¨©ª🄯¬℗®¯°±²³´µ¶·※¹º√¼½¾€", 162)),
    214: "×",
    246: "÷",
}
_TS1 = "".join(_TS1_SYMBOLS.get(code, UNKNOWN) for code in range(256))
_MATH_ITALIC = (
    f"{_GREEK_CAPITALS}αβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁˓˒▷◁0123456789.,</>⋆∂"
    f"{_UPPER}♭♮♯⌣⌢ℓ{_LOWER}ıȷ℘\u20d7⁀"
)
_MATH_SYMBOLS = (
    "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338|∀∃¬∅ℜℑ⊤⊥ℵ"
    f"{_UPPER}∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{{}}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
_MATH_EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√⏐⏐‖↑↓⏞⏞⏟⏟⇑⇓"
)


class TexFont(NamedTuple):
    name: str
    # The character of each code.
    encoding: str
    is_bold: bool = False
    is_monospaced: bool = False


FONTS = (
    TexFont("ecrm1000", _T1),
    TexFont("ecrm0600", _T1),
    TexFont("ecti1000", _T1),
    TexFont("ecss1000", _T1),
    TexFont("eccc1000", _T1),
    TexFont("ecbx1000", _T1, is_bold=True),
    TexFont("ectt1000", _T1, is_monospaced=True),
    TexFont("cmr10", _OT1),
    TexFont("cmr6", _OT1),
    TexFont("cmti10", _OT1.replace("$", "£")),
    TexFont("cmss10", _OT1),
    TexFont("cmcsc10", _OT1),
    TexFont("cmbx10", _OT1, is_bold=True),
    TexFont("cmtt10", _OT1_TYPEWRITER, is_monospaced=True),
    TexFont("tcrm1000", _TS1),
    TexFont("tcrm0600", _TS1),
    TexFont("cmmi10", _MATH_ITALIC),
    TexFont("cmmi6", _MATH_ITALIC),
    TexFont("cmsy10", _MATH_SYMBOLS),
    TexFont("cmsy6", _MATH_SYMBOLS),
    TexFont("cmex10", _MATH_EXTENSION),
)


class Shape(NamedTuple):
    """The edges of a glyph's ink, measured from its origin."""

    right: float
    top: float
    bottom: float


class Match(NamedTuple):
    font: TexFont
    # In the units of the shapes that were given.
    size: float
    error: float
    # Only for the codes whose own glyph matches.
    characters: dict[int, str]


def recognise(glyphs: Mapping[int, Shape], size: float | None) -> Match | None:
    """`glyphs` has each code's shape. `size` is None where the file does not state a real one."""
    matches = (_compare(glyphs, size, font) for font in FONTS if max(glyphs) < len(font.encoding))
    best = min(filter(None, matches), key=lambda match: match.error, default=None)
    allowed = min(_BASE_ERROR + _ERROR_PER_GLYPH * len(glyphs), _MAX_FONT_ERROR)
    return best if best and best.error < allowed else None


def _compare(glyphs: Mapping[int, Shape], size: float | None, font: TexFont) -> Match | None:
    shapes = _shapes()[font.name]
    known_width = sum(shapes[code].right for code in glyphs)
    known_height = sum(abs(shapes[code].top) + abs(shapes[code].bottom) for code in glyphs)
    if known_width <= 0 or known_height <= 0:
        return None
    size = size or sum(abs(each.top) + abs(each.bottom) for each in glyphs.values()) / known_height
    if size <= 0:
        return None
    # A font's small sizes are drawn wider. The stretch counts a little against the match, since it
    # is also what tells bold from regular.
    stretch = sum(each.right for each in glyphs.values()) / size / known_width
    stretch = min(max(stretch, 0.85), 1.4)
    errors = {}
    for code, glyph in glyphs.items():
        known = shapes[code]
        errors[code] = (
            abs(glyph.right / size / stretch - known.right)
            + abs(glyph.top / size - known.top)
            + abs(glyph.bottom / size - known.bottom)
        ) / 3
    characters = {code: font.encoding[code] for code in glyphs if errors[code] < _MAX_GLYPH_ERROR}
    return Match(font, size, mean(errors.values()) + abs(stretch - 1) / 20, characters)


@cache
def _shapes() -> dict[str, list[Shape]]:
    measured = json.loads(SHAPES_FILE.read_text())
    return {
        name: [Shape(*(edge / 100 for edge in shape)) for shape in shapes]
        for name, shapes in measured.items()
    }
