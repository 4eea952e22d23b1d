"""Joins accents to their letters. TeX draws "ü" as two glyphs, and "≠" as a slash and "="."""

import unicodedata
from collections.abc import Sequence

from camoufoxd.content.files.pdf.geometry import Word

# Each accent, and the combining character for it.
ACCENTS = {
    "ˋ": "\u0300",
    "´": "\u0301",
    "ˆ": "\u0302",
    "˜": "\u0303",
    "¯": "\u0304",
    "˘": "\u0306",
    "˙": "\u0307",
    "¨": "\u0308",
    "˚": "\u030a",
    "˝": "\u030b",
    "ˇ": "\u030c",
    "¸": "\u0327",
    "˛": "\u0328",
    "\u0337": "\u0337",
    "\u0338": "\u0338",
    "\u20d7": "\u20d7",
    "◯": "\u20dd",
    "\u20dd": "\u20dd",
}
# An accent may be drawn before or after the rest of its line.
_NEARBY_WORDS = 20
_NOT_COMPOSED_BY_UNICODE = {
    "c\u20dd": "©",
    "l\u0337": "ł",
    "L\u0337": "Ł",
    "ı\u0301": "í",
    "ı\u0308": "ï",
}


def with_accents(words: Sequence[Word]) -> list[Word]:
    kept = []
    for at, word in enumerate(words):
        near = words[max(at - _NEARBY_WORDS, 0) : at + _NEARBY_WORDS]
        under = word.text in ACCENTS and [each for each in near if _is_over(word, each)]
        if not under:
            kept.append(word)
            continue
        base = max(under, key=word.shared_width)
        # TeX ends a word's piece at an accent, so the letter is near the start or the end of one.
        is_first = word.x - base.left < min(base.right - word.x + 1, 0.6 * base.height)
        place = 0 if is_first else max(len(base.text.rstrip("()[],.")) - 1, 0)
        letter = unicodedata.normalize("NFC", base.text[place] + ACCENTS[word.text])
        letter = _NOT_COMPOSED_BY_UNICODE.get(letter, letter)
        base.text = base.text[:place] + letter + base.text[place + 1 :]
    return kept


def _is_over(accent: Word, word: Word) -> bool:
    is_in_line = abs(accent.baseline - word.baseline) < 0.6 * word.height
    return is_in_line and word.text not in ACCENTS and accent.shared_width(word) >= accent.width / 3
