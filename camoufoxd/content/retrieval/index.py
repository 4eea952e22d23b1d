"""Passages in an FTS5 table, on disk or in memory, and the candidates among them for a query."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from camoufoxd.content.document import View
from camoufoxd.content.retrieval.passages import Passage, left_out_passages, split_passages
from camoufoxd.content.retrieval.query import STEM_TOKENIZER, Query, Term, searchable

# Stores on disk have this table, so a change needs a new store format.
SCHEMA = f"""CREATE VIRTUAL TABLE passages USING fts5(
    name, context, body, start UNINDEXED, end UNINDEXED, entry UNINDEXED, heading UNINDEXED,
    tokenize="{STEM_TOKENIZER}")"""

# A rowid is the page's number, followed by the passage's position in this many bits.
POSITION_BITS = 16
PASSAGES_PER_PAGE = 1 << POSITION_BITS
# These two bound the work for one question, however many pages there are.
_MAX_SCORED = 6000
MAX_CANDIDATES = 200
# And these, the work for its related words.
_MAX_WEIGHTED_WORDS = 64
_MAX_SCORED_PER_WORD = 1500
_MAX_WEIGHTED_CANDIDATES = 400
_SAMPLED = 300


class Row(NamedTuple):
    # The searched columns: the nearest heading or defined term, those above it, and the text.
    name: str
    context: str
    body: str
    # Offsets into the main content, or into the full text if `is_left_out`.
    start: int
    end: int
    # The position of the first passage under the same heading or term. It is negative for a
    # passage outside the main content, since stores on disk have no column to say that.
    entry: int
    # The path of headings, for display.
    heading: str

    @property
    def is_left_out(self) -> bool:
        return self.entry < 0

    @property
    def link_share(self) -> float:
        """High in a table of contents, which has all the words and none of the answers."""
        # `body` lacks link targets.
        return max(0, 1 - len(self.body) / (self.end - self.start))


def rows_of(title: str, view: View, full: View | None = None) -> list[Row]:
    """The passages of `view`, followed by those that only `full` has."""
    rows = list(_rows(title, view.text, split_passages(view)))
    if full is not None and full is not view:
        left_out = _rows("", full.text, left_out_passages(view, full))
        rows += (row._replace(entry=-1 - row.entry) for row in left_out)
    return rows


def _rows(title: str, text: str, passages: list[Passage]) -> Iterator[Row]:
    labels: dict[tuple[str, ...], tuple[str, str]] = {}
    for start, end, path, entry in passages:
        if path not in labels:
            context = " ".join(path[:-1] if len(path) > 1 else [title])
            labels[path] = searchable(path[-1] if path else ""), searchable(context)
        name, context = labels[path]
        body = searchable(text[start:end])
        yield Row(name, context, body, start, end, entry, heading=" > ".join(path))


def add(db: sqlite3.Connection, page: int, rows: list[Row]) -> None:
    db.executemany(
        f"INSERT INTO passages(rowid, {', '.join(Row._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((rowid, *row) for rowid, row in zip(_rowids(page), rows, strict=False)),
    )


def remove(db: sqlite3.Connection, page: int) -> None:
    rowids = _rowids(page)
    db.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", [rowids[0], rowids[-1]])


def _rowids(page: int) -> range:
    return range(page * PASSAGES_PER_PAGE, (page + 1) * PASSAGES_PER_PAGE)


class Corpus:
    """The part of an index to search: `pages`, or with None every page that `allows` accepts.

    `size` is the number of passages in it.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        pages: Iterable[int] | None,
        size: int,
        allows: Callable[[int], bool] = lambda page: True,
    ) -> None:
        self.db = db
        self.size = size
        self._allows = allows
        self._in_pages = "TRUE"
        if pages is not None:
            numbers = sorted(pages) or [0]
            # FTS5 can skip to a range of rowids, but has to test each row against a list.
            first, last = _rowids(numbers[0])[0], _rowids(numbers[-1])[-1]
            self._in_pages = f"rowid BETWEEN {first} AND {last}"
            self._in_pages += f" AND rowid >> {POSITION_BITS} IN ({', '.join(map(str, numbers))})"
        self._where = f"passages MATCH ? AND {self._in_pages}"

    def count(self, term: Term) -> int:
        """The number of passages that have the term."""
        sql = f"SELECT count(*) FROM passages WHERE {self._where}"
        return int(self.db.execute(sql, [term.expression]).fetchone()[0])

    def candidates(self, query: Query, counts: dict[Term, int]) -> list[tuple[int, Row]]:
        """The rowids and rows that are worth ranking. `counts` holds each term's `count`."""
        return self._first_rows(self.search(query, counts), MAX_CANDIDATES)

    def weighted_candidates(self, weights: Mapping[str, float]) -> list[tuple[int, Row, float]]:
        """The best rows by the BM25 of each word times its weight, with that score.

        A small corpus gives all its rows.
        """
        scores: defaultdict[int, float] = defaultdict(float)
        if self.size <= MAX_CANDIDATES:
            everything = self.db.execute(f"SELECT rowid, 0 FROM passages WHERE {self._in_pages}")
            scores.update(everything)
        found = ((word, self._bm25(f'"{word}"', _MAX_SCORED_PER_WORD)) for word in weights)
        for word, hits in islice((each for each in found if each[1]), _MAX_WEIGHTED_WORDS):
            for rowid, score in hits.items():
                scores[rowid] += weights[word] * score
        rowids = sorted(scores, key=scores.__getitem__, reverse=True)
        best = self._first_rows(rowids, _MAX_WEIGHTED_CANDIDATES)
        return [(rowid, row, scores[rowid]) for rowid, row in best]

    def sample(self) -> list[Row]:
        """Rows from all over the corpus, which show what words it has and how rare they are."""
        # FTS5's table of sizes has the same rowids, and no text to read past.
        sql = f"SELECT rowid FROM passages_docsize WHERE {self._in_pages} AND rowid % ? = 0"
        # An odd step picks other positions in each page, and not always its first.
        step = self.size // _SAMPLED | 1
        rowids = [rowid for (rowid,) in self.db.execute(sql, [step])]
        return [row for _, row in self._first_rows(rowids, 2 * _SAMPLED)]

    def title(self, page: int) -> str:
        """The context of a page's first passage is its title."""
        sql = "SELECT context FROM passages WHERE rowid = ?"
        return str(self.db.execute(sql, [_rowids(page)[0]]).fetchone()[0])

    def _first_rows(self, rowids: list[int], count: int) -> list[tuple[int, Row]]:
        # Keyed by text, so that a footer repeated on every page of a site counts once.
        found: dict[tuple[str, str], tuple[int, Row]] = {}
        for rowid in rowids:
            if self._allows(rowid >> POSITION_BITS):
                columns = self.db.execute("SELECT * FROM passages WHERE rowid = ?", [rowid])
                row = Row(*columns.fetchone())
                found.setdefault((row.name, row.body), (rowid, row))
            if len(found) >= count:
                break
        return list(found.values())

    def search(self, query: Query, counts: dict[Term, int]) -> list[int]:
        """Matching rowids, roughly best first.

        Where too many passages match to score them all, it scores those with a rare term, and
        the newest of those with the common terms.
        """
        rare = []
        common = []
        total = 0
        for term in sorted((term for term in query.terms if counts[term]), key=counts.__getitem__):
            total += counts[term]
            if total <= _MAX_SCORED:
                rare.append(term.expression)
            else:
                common.append(term.expression)
        if not common:
            return self._by_bm25(" OR ".join(rare)) if rare else []

        with_rare: list[int] = []
        if rare:
            # The second clause excludes nothing. It makes the common terms count in the score.
            with_rare = self._by_bm25(f"({' OR '.join(rare)}) AND ({' OR '.join(rare + common)})")
        with_common: list[int] = []
        for required in dict.fromkeys([len(common), 2, 1]):
            if len(with_common) < MAX_CANDIDATES // 4:
                with_common += self._by_bm25(" AND ".join(common[:required]))
        # The answer may not use the rare word, so a third of the places go to the others.
        share = MAX_CANDIDATES * 2 // 3
        best = with_rare[:share] + with_common[: MAX_CANDIDATES - share]
        return list(dict.fromkeys(best + with_rare + with_common))

    def _by_bm25(self, expression: str) -> list[int]:
        scores = self._bm25(expression, _MAX_SCORED)
        return sorted(scores, key=lambda rowid: (-scores[rowid], rowid))

    def _bm25(self, expression: str, limit: int) -> dict[int, float]:
        """The scores of the newest passages that match, by rowid."""
        sql = f"""SELECT rowid, -bm25(passages, 2, 0.7, 1) FROM passages
            WHERE {self._where} ORDER BY rowid DESC LIMIT {limit}"""
        return dict(self.db.execute(sql, [expression]).fetchall())
