"""Folds the spellings of one word together, so that a search finds them all."""

import re
import unicodedata

_GREEK_HEBREW_ARABIC = re.compile(
    "[\u0370-\u03ff\u1f00-\u1fff\u0590-\u06ff\ufb1d-\ufdff\ufe70-\ufefc]"
    "[\u0300-\u03ff\u1f00-\u1fff\u0590-\u06ff\ufb1d-\ufdff\ufe70-\ufefc]*"
)
# Letters that writers interchange, Hebrew's final forms, and Arabic's tatweel, which only
# stretches a word.
_SAME_LETTERS = str.maketrans("ٱةىیکךםןףץ", "اهييكכמנפצ", "\u0640")
# "The", alone or after a one-letter particle, is written as part of the word.
_ARABIC_ARTICLE = re.compile(r"\b(?:[وفبك]?ال|لل)(?=\w\w)")


def fold(text: str) -> str:
    """The text without case or accents, in any script."""
    return _without_marks(fold_scripts(text).casefold())


def fold_scripts(text: str) -> str:
    """Folds only Greek, Hebrew and Arabic, whose accents and vowel signs FTS5 keeps."""
    return _GREEK_HEBREW_ARABIC.sub(_fold_word, text)


def _fold_word(word: re.Match[str]) -> str:
    return _ARABIC_ARTICLE.sub("", _without_marks(word[0]).casefold().translate(_SAME_LETTERS))


def _without_marks(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text)
    return "".join(each for each in letters if not unicodedata.combining(each))
