"""A normalised copy of a text to look for phrases in, and the way back to the original."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from urllib.parse import unquote

Span = tuple[int, int]

# Cyrillic, Greek, Armenian and small capitals that pass for Latin. NFKC leaves these alone.
_LOOK_ALIKES = {
    "a": "аАαΑɑᴀ",
    "b": "ВΒЬʙ",
    "c": "сСϲᴄ",
    "d": "ԁᴅ",
    "e": "еЕΕεᴇ",
    "f": "ꜰ",
    "g": "ɡɢց",
    "h": "һНΗʜհ",
    "i": "іІιΙıɪӀ",
    "j": "јЈϳᴊ",
    "k": "кКκΚᴋ",
    "l": "ӏʟ",
    "m": "МмΜᴍ",
    "n": "Νɴոηп",
    "o": "оОοΟօᴏ",
    "p": "рРρΡᴘ",
    "q": "ԛ",
    "r": "ʀг",
    "s": "ѕЅꜱ",
    "t": "ТтΤτᴛ",
    "u": "υսᴜ",
    "v": "νѵᴠ",
    "w": "ԝωᴡ",
    "x": "хХχΧ",
    "y": "уУΥγʏ",
    "z": "Ζᴢ",
    "'": "‘’ʼ",
    '"': "“”",
    "-": "‐–—",
}
_LATIN = {alike: latin for latin, alikes in _LOOK_ALIKES.items() for alike in alikes}
_MARKUP = b"*`~\\"  # Markdown's emphasis and escapes, which can stand inside a word

_ENCODED = (
    r"&(?:amp;)?(?:#[0-9]{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[a-zA-Z]{2,8};)"
    r"|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}|%(?:25)?[0-7][0-9a-fA-F]"
    r"|\\u[0-9a-fA-F]{4}|\\[nrt]|<br ?/?>"
)
_ESCAPE = re.compile(_ENCODED)
# A run that folds letter for letter or to nothing, or one thing that may change its length.
_PIECE = re.compile(rf"[a-zA-Z0-9 \n.,]+|\*+|{_ENCODED}|.", re.DOTALL)


class _Letters(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, point: int) -> str:
        if len(self) > 20_000:  # A hostile page could name all of Unicode.
            self.clear()
        # NFKD is NFKC with the accents split off, so that they can be dropped.
        parts = unicodedata.normalize("NFKD", _LATIN.get(chr(point), chr(point)))
        folded = self[point] = "".join(
            _LATIN.get(part.lower(), part.lower())
            for part in parts[:4]  # One ligature expands to 18 letters.
            if unicodedata.category(part) not in ("Mn", "Me", "Cf", "Cs")
        )
        return folded


_LETTERS = _Letters()
_ASCII_LOWER = bytes(range(256)).lower()
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def fold(text: str) -> str:
    """Lower-case plain letters, with escapes decoded and Markdown's emphasis gone."""
    if "&" in text or "%" in text or "\\" in text or "<br" in text:
        text = _ESCAPE.sub(_decode, text)
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_LETTERS), text)
    # Most text is mostly ASCII, which is several times faster to translate as bytes.
    return text.encode().translate(_ASCII_LOWER, _MARKUP).decode()


def unfold(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """Where in `text` each span of `fold(text)` came from."""
    pieces = _PIECE.findall(text)
    starts = [0, *accumulate(map(len, pieces))]
    folded_starts = [0, *accumulate(len(fold(piece)) for piece in pieces)]

    def source(position: int) -> Span:
        index = bisect_right(folded_starts, position) - 1
        if len(pieces[index]) != folded_starts[index + 1] - folded_starts[index]:
            return starts[index], starts[index + 1]
        start = starts[index] + position - folded_starts[index]
        return start, start + 1

    for start, end in spans:
        yield source(start)[0], source(end - 1)[1]


def _decode(found: re.Match[str]) -> str:
    escape = found[0]
    if escape[0] == "&":
        return html.unescape(html.unescape(escape))
    if escape[0] == "%":
        return unquote(unquote(escape))
    return chr(int(escape[2:], 16)) if escape[1] == "u" else "\n"
