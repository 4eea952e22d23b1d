"""Detects results that are unrelated to the query, which some engines give a suspected bot.

A false alarm costs time and casts doubt on good results. So one loosely matching word is enough to
accept a page, and a query with too few words is not checked.
"""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from urllib.parse import unquote

from camoufox_client.wire import Hit
from camoufoxd.content.spelling import fold

# A lone word may have been answered with its synonym, and a lone result is no pattern.
_MIN_WORDS = 2
_MIN_HITS = 2
_MAX_WORDS = 32
_MAX_CHARS = 20_000
_MIN_STEM_CHARS = 5
# Words that any page may hold, in English, German, French, Spanish and Portuguese.
_STOP_WORDS = frozenset(
    """about after all and are best between but can com does for from get has have how html http
    https into its more new not org that the their this use using vs was what when where which
    who why will with without www you your das der die ein eine fur ist mit und von wie avec
    comment dans des est les pour que une como con del las los para por una uma am an as at be
    by do if in is it me my no of on or so to up we im zu da de du el en et la le un""".split()
)
# What must not be in the results, or is not looked for in their text.
_OPERATOR = re.compile(r'(?<!\S)(?:-"[^"]*"|-\S+|(?:site|filetype|ext|before|after|lang|loc):\S+)')
_WORD = re.compile(r"[^\W\d_]+")
_SCRIPT_CHANGE = re.compile(r"(?<=[a-z])(?=[\u0370-\uffff])|(?<=[\u0370-\uffff])(?=[a-z])")
_IDEOGRAPHIC = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC")
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR")


def is_unrelated(query: str, hits: list[Hit]) -> bool:
    # A wrapper's URL has no words of the page.
    shown = " ".join(f"{hit.title} {hit.snippet} {hit.site or unquote(hit.url)}" for hit in hits)
    words = _words(shown[:_MAX_CHARS])
    typed = _words(_OPERATOR.sub(" ", query))[:_MAX_WORDS]
    asked = [word for word in typed if word not in _STOP_WORDS]
    prose = _words(" ".join(f"{hit.title} {hit.snippet}" for hit in hits)[:_MAX_CHARS])
    scripts = Counter(_script(word[0]) for word in prose)
    # Words in another script than the results' may have been translated or transliterated.
    comparable = [word for word in asked if 2 * scripts[_script(word[0])] >= len(prose)]
    if len(hits) < _MIN_HITS or sum(map(_word_count, set(comparable))) < _MIN_WORDS:
        return False
    known = set(words) - _STOP_WORDS
    text = " ".join(words)
    if any(_occurs(word, known, text) for word in asked):
        return False
    return not (_abbreviates(asked, words) or _abbreviates(list(known), typed))


def _words(text: str) -> list[str]:
    """Splits text into words without case or accents, also where the script changes."""
    bare = "".join(letter for letter in fold(text) if unicodedata.category(letter)[0] != "M")
    return _WORD.findall(_SCRIPT_CHANGE.sub(" ", bare))


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in _IDEOGRAPHIC else name


def _word_count(word: str) -> int:
    """How many words this counts as. A run of CJK has about one for every two characters."""
    return len(word) // 2 if _script(word[0]) == "CJK" else int(len(word) > 1)


def _occurs(word: str, known: set[str], text: str) -> bool:
    script = _script(word[0])
    if script == "CJK" or script in _UNSPACED:
        size = 1 if script == "CJK" else 3
        # Hiragana are mostly endings and particles.
        pieces = (word[at : at + size] for at in range(len(word)))
        return any(piece in text for piece in pieces if not "ぁ" <= piece <= "ゖ")
    if script in ("ARABIC", "HEBREW") and any(_has_affixes(word, other) for other in known):
        return True
    if len(word) < 4:
        return len(word) > 1 and (word in known or f"{word}s" in known)
    return any(_is_similar(word, other) for other in known)


def _has_affixes(word: str, other: str) -> bool:
    """Whether one is the other with particles or pronouns joined to it, as in הים and ים."""
    short, long = sorted((word, other), key=len)
    return len(short) > 1 and short in long and len(long) - len(short) <= len(short)


def _is_similar(word: str, other: str) -> bool:
    """Whether they share a stem, one is part of the other, or they differ by a typo."""
    short, long = sorted((word, other), key=len)
    stem = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    ending = 3 if stem >= _MIN_STEM_CHARS else 0
    if stem >= max(4, len(short) - ending) or (len(short) >= _MIN_STEM_CHARS and short in long):
        return True
    if not stem or len(short) < 4:
        return False
    return sorted(word) == sorted(other) or SequenceMatcher(None, word, other).ratio() > 0.8


def _abbreviates(short: list[str], words: list[str]) -> bool:
    initials = "".join(word[0] for word in words)
    return any(3 <= len(word) <= 5 and word in initials for word in short)
