"""Splits pages and questions into search terms.

Stores on disk hold the terms that this produces, so a change here needs a new store format.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from camoufoxd.content.retrieval.passages import without_link_targets
from camoufoxd.content.spelling import fold_scripts

# FTS5 folds case and accents. Marks count as letters, or Thai and Hindi words would be split at
# each vowel.
_WORD_TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
STEM_TOKENIZER = f"porter {_WORD_TOKENIZER}"

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, which FTS5 cannot split into words.
_UNSPACED_LETTER = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
)
_UNSPACED = re.compile(f"{_UNSPACED_LETTER}+")
_SHARED_CHARACTER = re.compile(rf"({_UNSPACED_LETTER}) \1")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z]{0,30}[A-Z][A-Za-z]{0,60}[a-z]")
# A quick test for whether the slower _CAMEL_CASE can match.
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[A-Za-z].)")
_STOP_WORD_LIST = """
    a about am an and any are as at be been being but by can could did do does doing for from
    had has have how i if in into is it its me my of on or our s should so such t than that the
    their them then there these they this those to was we were what when where whether which while
    who whom why will with would you your
"""
# Manuals seldom have the words with which people ask, so those would count as rare. These are
# German, French, Spanish, Italian and Portuguese, without accents.
_ASKING_WORD_LIST = """
    ich mich mir mein meine meinen meinem meiner wie wo wer warum wann welche welcher welches kann
    mochte je j mon mes moi quel quelle quels quelles pourquoi combien puis peux veux
    como cual cuales donde cuanto puedo quiero mis posso voglio quale perche qual onde quero meu
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split() + _ASKING_WORD_LIST.split())
# Japanese writes its particles and endings in hiragana.
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_MAX_TERMS = 24
# A quoted phrase, or an identifier, option or number, which is asked for as it is written.
_LITERAL = re.compile(r'"[^"]+"|(?![A-Za-z][a-z]*\??$)[!-~]+')


class Token(NamedTuple):
    word: str
    # Bytes, because FTS5's stemmer can cut a character in half, as in "chatतing".
    stem: bytes

    @property
    def is_prefix(self) -> bool:
        """Unspaced scripts are indexed in pairs of characters, so one alone is part of a term."""
        return len(self.word) == 1 and bool(_UNSPACED.match(self.word))


class Term(NamedTuple):
    """One word of a question. A passage has it if it has any of the tokens."""

    tokens: tuple[Token, ...]

    @property
    def expression(self) -> str:
        """The term in FTS5's query language. The tokenizer has removed any quotes."""
        quoted = (f'"{t.word}"*' if t.is_prefix else f'"{t.word}"' for t in self.tokens)
        return f"({' OR '.join(quoted)})"


class Query(NamedTuple):
    text: str
    terms: list[Term]
    # Matches the whole question with its punctuation, such as `os.path` or `C++`.
    phrase: re.Pattern[str]


def parse_query(question: str) -> Query:
    tokens = tokenize(searchable(question))
    keywords = [token for token in tokens if not _is_stop_word(token.word)] or tokens
    by_stem = {token.stem: Term((token,)) for token in keywords}
    return Query(question, list(by_stem.values())[:_MAX_TERMS], _phrase_pattern(question))


def _is_stop_word(word: str) -> bool:
    return word in _STOP_WORDS or bool(_HIRAGANA.fullmatch(word))


def is_literal(question: str) -> bool:
    return bool(_LITERAL.fullmatch(question.strip()))


def may_be_foreign(question: str) -> bool:
    """Whether it has a letter, or a word for asking, that English lacks."""
    words = re.findall(r"\w+", question.lower())
    return any(not word.isascii() or word in _ASKING_WORD_LIST.split() for word in words)


def has_phrase(text: str, question: str) -> bool:
    return bool(_phrase_pattern(question).search(searchable(text)))


def _phrase_pattern(question: str) -> re.Pattern[str]:
    words = searchable(question.strip().strip("\"'")).split()
    if not words:
        return re.compile("(?!)")
    phrase = r"\s+".join(map(re.escape, words))
    # Not as part of a longer word, though `->` may stand between two.
    return re.compile(rf"(?<!\w(?=\w)){phrase}(?!(?<=\w)\w)", re.IGNORECASE)


def searchable(text: str) -> str:
    """Prepares text for FTS5.

    Drops link targets, adds `max Bytes` after `maxBytes`, and splits 日本語 into 日本 and 本語.
    """
    text = without_link_targets(text)
    if _INNER_CAPITAL.search(text):
        text = _CAMEL_CASE.sub(
            lambda name: f"{name[0]} {_CAMEL_CASE_BREAK.sub(' ', name[0])}", text
        )
    if text.isascii():
        return text
    return _UNSPACED.sub(_bigrams, fold_scripts(unicodedata.normalize("NFKC", text)))


def _bigrams(found: re.Match[str]) -> str:
    run = found[0]
    return f" {' '.join(run[i : i + 2] for i in range(max(len(run) - 1, 1)))} "


def readable(text: str) -> str:
    """Joins the pairs of characters that `searchable` made, so that a model can read the text."""
    return _SHARED_CHARACTER.sub(r"\1", text)


def tokenize(text: str) -> list[Token]:
    """Asks FTS5 itself, so that the tokens are exactly those of the index."""
    pairs = zip(_fts_terms(text, _WORD_TOKENIZER), _fts_terms(text, STEM_TOKENIZER), strict=True)
    # An accent with no letter is folded to nothing, and FTS5 cuts a very long word at any byte.
    return [Token(word.decode(errors="ignore"), stem) for word, stem in pairs if word]


def _fts_terms(text: str, tokenizer: str) -> Iterator[bytes]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE input USING fts5(text, tokenize="{tokenizer}")')
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(input, instance)")
        db.execute("INSERT INTO input VALUES (?)", [text])
        for (term,) in db.execute("SELECT CAST(term AS BLOB) FROM tokens ORDER BY offset"):
            yield term
