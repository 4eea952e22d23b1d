"""Orders the candidates for a query by their words, for both `find` and `gather`.

A passage scores by BM25F, by how close together its terms are, and by how well the rest of its
entry and its page match. The exact phrase then multiplies the score.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations
from math import log

from camoufoxd.content.retrieval.entries import SIGNATURE, paragraphs
from camoufoxd.content.retrieval.excerpts import Excerpt
from camoufoxd.content.retrieval.index import PASSAGES_PER_PAGE, Corpus, Row
from camoufoxd.content.retrieval.query import STEM_TOKENIZER, Query, Term

# The weights were tuned on the questions of tests/benchmarks/gather_run.
_COLUMN_WEIGHTS = {"name": 1.0, "context": 0.8, "body": 1.0}
_BM25_K1 = 0.9
_BM25_B = 0.4
_AVERAGE_CHARS = 450
_PROXIMITY_WEIGHT = 0.5
_PROXIMITY_WORDS = 6
_ENTRY_WEIGHT = 0.3
_PAGE_WEIGHT = 0.3
_LINK_PENALTY = 0.6
_EXACT_BOOST = 1.6
# Menus and sidebars repeat the words of the content, so they must match much better to win.
_LEFT_OUT_FACTOR = 0.5

# The word offsets at which terms occur, by the term's index in the query and then by column.
_Hits = dict[int, dict[str, list[int]]]


@dataclass(slots=True, eq=False)
class Match:
    corpus: Corpus
    rowid: int
    row: Row
    score: float = 0
    # The fraction of the query's terms that it has.
    coverage: float = 0
    # The same, with rare terms counting for more.
    weight: float = 0
    # Whether it has the whole question, as that was written.
    is_exact: bool = False
    # The part that was scored, if not all of it.
    excerpt: Excerpt | None = None

    @property
    def page(self) -> int:
        return self.rowid // PASSAGES_PER_PAGE

    @property
    def starts_entry(self) -> bool:
        return self.row.entry == self.rowid % PASSAGES_PER_PAGE


def rank(corpora: Sequence[Corpus], query: Query) -> list[Match]:
    """The matching passages, best first."""
    matches: list[Match] = []
    frequencies = dict.fromkeys(query.terms, 0)
    for corpus in corpora:
        counts = {term: corpus.count(term) for term in query.terms}
        for term, count in counts.items():
            frequencies[term] += count
        for rowid, row in corpus.candidates(query, counts):
            matches.append(Match(corpus, rowid, row))
    size = sum(corpus.size for corpus in corpora)
    idfs = [_idf(min(frequencies[term], size), size) for term in query.terms]

    # Each term's best score in an entry, and the scores of a page's passages.
    entries: defaultdict[tuple[Corpus, int, int], dict[int, float]] = defaultdict(dict)
    pages: defaultdict[tuple[Corpus, int], list[float]] = defaultdict(list)
    for match, hits in zip(matches, _find_hits(matches, query.terms), strict=True):
        by_term = _bm25f(match.row, hits, idfs)
        match.score = sum(by_term.values()) + _PROXIMITY_WEIGHT * _proximity(hits, idfs)
        match.coverage = len(hits) / len(query.terms) if query.terms else 1
        match.weight = sum(idfs[term] for term in hits) / sum(idfs) if query.terms else 1
        if not match.row.is_left_out:
            pages[match.corpus, match.page].append(match.score)
        entry = entries[match.corpus, match.page, match.row.entry]
        for term_index, score in by_term.items():
            entry[term_index] = max(score, entry.get(term_index, 0))

    for match in matches:
        row = match.row
        match.score += _ENTRY_WEIGHT * sum(entries[match.corpus, match.page, row.entry].values())
        match.score += _PAGE_WEIGHT * sum(sorted(pages[match.corpus, match.page])[-3:]) / 3
        match.score *= 1 - _LINK_PENALTY * row.link_share**2
        exactness = _exactness(row, query.phrase)
        match.is_exact = exactness > 0
        match.score *= _EXACT_BOOST**exactness
        if row.is_left_out:
            match.score *= _LEFT_OUT_FACTOR
    return sorted(matches, key=lambda match: -match.score)


def _idf(frequency: int, size: int) -> float:
    return log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def _exactness(row: Row, phrase: re.Pattern[str]) -> int:
    """One point each for the phrase in the text, in its heading or term, and at the end of that.

    The last tells the definition of `os.stat` from a section called "Using os.stat safely".
    A signature that starts with the phrase counts as its heading.
    """
    in_body = phrase.search(row.body)
    in_name = phrase.search(row.name)
    ends_name = in_name and not row.name[in_name.end() :].strip("`*() ")
    starts = (start for start, _ in paragraphs(row.body) if SIGNATURE.match(row.body, start))
    in_signature = in_body and any(phrase.match(row.body, start + 1) for start in starts)
    return sum(map(bool, (in_body, in_name or in_signature, ends_name)))


def _find_hits(matches: list[Match], terms: list[Term]) -> list[_Hits]:
    """Indexes the candidates again on their own, since fts5vocab cannot select by row."""
    hits: list[_Hits] = [{} for _ in matches]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            f'CREATE VIRTUAL TABLE few USING fts5(name, context, body, tokenize="{STEM_TOKENIZER}")'
        )
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(few, instance)")
        db.executemany("INSERT INTO few VALUES (?, ?, ?)", (match.row[:3] for match in matches))
        sql = """SELECT doc, col, offset FROM tokens
            WHERE term BETWEEN CAST(? AS TEXT) AND CAST(? AS TEXT)"""
        for term_index, term in enumerate(terms):
            for token in term.tokens:
                last = token.stem + b"\xff" if token.is_prefix else token.stem
                for rowid, column, offset in db.execute(sql, [token.stem, last]):
                    hits[rowid - 1].setdefault(term_index, {}).setdefault(column, []).append(offset)
    return hits


def _bm25f(row: Row, hits: _Hits, idfs: list[float]) -> dict[int, float]:
    """Each term's score. Repeats count only in the body."""
    length = 1 - _BM25_B + _BM25_B * len(row.body) / _AVERAGE_CHARS
    scores = {}
    for term_index, columns in hits.items():
        count = sum(
            _COLUMN_WEIGHTS[column] * (len(offsets) / length if column == "body" else 1)
            for column, offsets in columns.items()
        )
        scores[term_index] = idfs[term_index] * count / (count + _BM25_K1)
    return scores


def _proximity(hits: _Hits, idfs: list[float]) -> float:
    """A bonus for terms that are close in the question and close in the passage."""
    total = 0.0
    for first, second in combinations(hits, 2):
        if second - first <= 2:
            firsts, seconds = (hits[term].get("body", [])[:20] for term in (first, second))
            # The reverse order counts as one word further apart.
            gaps = (b - a if b > a else a - b + 1 for a in firsts for b in seconds)
            gap = min(gaps, default=_PROXIMITY_WORDS + 1)
            if gap <= _PROXIMITY_WORDS:
                total += min(idfs[first], idfs[second]) / (gap * (second - first)) ** 0.5
    return total
