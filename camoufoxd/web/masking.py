"""Finds secret values in text, also as pages, URLs, JSON, Markdown and base64 spell them."""

import json
import re
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

MASKED = "[masked]"
_MIN_DISTINCTIVE_CHARS = 8
# A long value is known by its start, since text is often cut before it is cleaned.
_START_CHARS = 40
# Fewer characters of base64 would turn up by chance.
_MIN_BASE64_CHARS = 6
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
# The marks of Markdown that may stand inside a word.
_EMPHASIS = r"(?:\*{1,3}|~~|`)??"
# One or more tags and comments, with the white space that only lays out the source.
_MARKUP = re.compile(r"((?:<[^<>]*>\s*)*<[^<>]*>)")
# One or more of the tags that may stand inside a word.
_INLINE_TAGS = "a|b|code|em|font|i|kbd|mark|s|small|span|strong|sub|sup|u|wbr"
_INLINE_MARKUP = re.compile(rf"((?:</?(?:{_INLINE_TAGS})(?:[\s/][^<>]*)?>)+)", re.IGNORECASE)


@dataclass(frozen=True)
class Masks:
    """The passwords and tokens that one call's answer must not show."""

    everywhere: frozenset[str] = frozenset()
    # Those that could be ordinary words, which are masked only at the addresses that use them.
    used_at: Callable[[str], set[str]] = lambda url: set()
    # The addresses that the call is about.
    urls: tuple[str, ...] = ()

    def on(self, *urls: str) -> tuple[str, ...]:
        """The values to mask in text from those addresses."""
        return tuple(sorted(self.everywhere.union(*map(self.used_at, urls))))


def is_distinctive(value: str) -> bool:
    """Whether a page would hold the value only by echoing it, so that any site's may be masked.

    Masking `postgres` or `Summer2024` everywhere would garble pages, and so give the value away.
    """
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_]+|\d+|[^\w\s]|_", value)
    if all(piece.isalpha() for piece in pieces) and " " in value.strip():
        return False
    return len(value) >= _MIN_DISTINCTIVE_CHARS and (len(pieces) >= 4 or len(value) >= 20)


def mask(text: str, values: tuple[str, ...]) -> tuple[str, int]:
    """The text, and how many places were masked."""
    return _pattern(values).subn(MASKED, text) if values else (text, 0)


def rejoin_split(html: str, values: tuple[str, ...]) -> str:
    """Moves each value that tags split into one run of text, where `mask` will find it."""
    if long := tuple(value for value in values if len(value) >= _MIN_DISTINCTIVE_CHARS):
        html = _rejoin(_MARKUP.split(html), _pattern(long, whole_words=False))
    # The letters of a short value may meet by chance, as in two cells of a table.
    if short := tuple(value for value in values if len(value) < _MIN_DISTINCTIVE_CHARS):
        html = _rejoin(_INLINE_MARKUP.split(html), _pattern(short))
    return html


def _rejoin(pieces: list[str], pattern: re.Pattern[str]) -> str:
    """`pieces` are runs of text and the markup between them, in turn."""
    texts = pieces[::2]
    starts = list(accumulate(map(len, texts), initial=0))
    # From the end, so that the offsets of earlier matches still hold.
    for match in reversed(list(pattern.finditer("".join(texts)))):
        first = bisect_right(starts, match.start()) - 1
        last = bisect_right(starts, match.end() - 1) - 1
        if first < last:
            texts[last] = texts[last][match.end() - starts[last] :]
            texts[first] = texts[first][: match.start() - starts[first]] + match[0]
            texts[first + 1 : last] = [""] * (last - first - 1)
    pieces[::2] = texts
    return "".join(pieces)


@lru_cache(maxsize=32)
def _pattern(values: tuple[str, ...], *, whole_words: bool = True) -> re.Pattern[str]:
    longest_first = sorted({value.strip() for value in values} - {""}, key=len, reverse=True)
    patterns = []
    for value in longest_first:
        spelled = _spellings(value)
        could_be_in_a_word = value.isalpha() or len(value) < _MIN_DISTINCTIVE_CHARS
        if whole_words and could_be_in_a_word and not is_distinctive(value):
            spelled = rf"(?:(?<![^\W_])|(?<=%..)){spelled}(?![^\W_])"
        patterns.append(spelled)
    patterns += [pattern for value in values for pattern in _base64_patterns(value)]
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


def _base64_patterns(value: str) -> list[str]:
    """Base64 spells a value in three ways, by how many bytes precede it, as in `user:value`."""
    patterns = []
    for preceding in range(3):
        data = bytes(preceding) + value.encode()[:_START_CHARS]
        # Only the characters that the bytes around the value have no part in.
        core = b64encode(data).decode()[(0, 2, 3)[preceding] : len(data) * 8 // 6]
        if len(core) >= _MIN_BASE64_CHARS:
            spelled = core.replace("+", "(?:[+ -]|%2[Bb])").replace("/", r"(?:\\?[/_]|%2[Ff])")
            patterns.append(rf"(?-i:{spelled})[\w+/-]*=*")
    return patterns


def _spellings(value: str) -> str:
    first, *rest = map(_spellings_of, re.findall(r"\s+|.", value))
    parts = [first, *(_EMPHASIS + part for part in rest)]
    optional = "".join(f"(?:{part})?+" for part in parts[_START_CHARS:])
    return "".join(parts[:_START_CHARS]) + optional


def _spellings_of(character: str) -> str:
    if character.isspace():
        return r"(?:(?:\s|\+|%20|&nbsp;)+)"
    if character.isascii() and character.isalnum():
        return character
    percent = "".join(f"%{byte:02X}" for byte in character.encode())
    ways = {
        character,
        f"\\{character}",
        percent,
        percent.replace("%", "%25"),
        json.dumps(character)[1:-1],
        f"\\u{ord(character):04x}",
        f"&#{ord(character)};",
        f"&#x{ord(character):x};",
        _ENTITIES.get(character, character),
    }
    # Markdown escapes the punctuation of a spelling too.
    ways |= {re.sub(r"([\\&])", r"\\\1", way) for way in ways if len(way) > 1}
    return f"(?:{'|'.join(map(re.escape, sorted(ways, key=len, reverse=True)))})"
