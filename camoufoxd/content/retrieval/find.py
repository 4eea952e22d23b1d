"""Answers `find`: the best passages of one page, each grown to its whole entry if there is room."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from camoufox_client.wire import Section
from camoufoxd.content.document import View
from camoufoxd.content.retrieval import index
from camoufoxd.content.retrieval.entries import Entry, find_entries
from camoufoxd.content.retrieval.meaning import rank_with_meaning
from camoufoxd.content.retrieval.model import ChooseModel, ModelFiles
from camoufoxd.content.retrieval.passages import table_header
from camoufoxd.content.retrieval.query import Query, Term, parse_query, searchable, tokenize
from camoufoxd.content.retrieval.ranking import Match
from camoufoxd.content.views.slices import fits, slice_text
from camoufoxd.notes import ranking as ranking_notes
from camoufoxd.notes import views as notes

# An entry this short is shown whole even where its heading has none of the words.
_SHORT_ENTRY_CHARS = 2400
_MAX_PASSAGES = 8
# Passages with less than this fraction of the best score are left out.
_MIN_RELATIVE_SCORE = 0.7
# A shorter word is part of too many others by chance.
_MIN_SUBSTRING_CHARS = 4
_MAX_LONGER_WORDS = 50


class _Place(NamedTuple):
    start: int
    end: int
    # For a passage outside the main content, which has offsets in the full text and its own path.
    in_full: bool = False
    heading: str = ""


class _PageCorpus(index.Corpus):
    """One page. Unlike a store, it is small enough to scan for what the index cannot find."""

    def __init__(self, db: sqlite3.Connection, view: View, full: View | None) -> None:
        self._rows = index.rows_of("", view, full)
        super().__init__(db, None, len(self._rows))
        db.execute(index.SCHEMA)
        # A huge page is indexed as several, so that each rowid is a position in `_rows`.
        for page, first in enumerate(range(0, self.size, index.PASSAGES_PER_PAGE)):
            index.add(db, page, self._rows[first:])

    def search(self, query: Query, counts: dict[Term, int]) -> list[int]:
        """Puts exact matches first: FTS5 ignores the punctuation of `C++` or `->`."""
        by_terms = super().search(query, counts)
        exact = {rowid for rowid, row in enumerate(self._rows) if query.phrase.search(row.body)}
        rowids = dict.fromkeys([*by_terms, *sorted(exact)])
        return sorted(rowids, key=lambda rowid: rowid not in exact)

    def widen(self, term: Term) -> Term:
        """Lets a word that the page lacks match inside longer ones: `prefix` in `removeprefix`."""
        token = term.tokens[0]
        if not token.is_prefix and (len(token.word) < _MIN_SUBSTRING_CHARS or self.count(term)):
            return term
        words = (word for row in self._rows for word in row.body.lower().split())
        longer = tokenize(" ".join(dict.fromkeys(word for word in words if token.word in word)))
        tokens = dict.fromkeys([token, *(each for each in longer if token.word in each.word)])
        return Term(tuple(tokens)[:_MAX_LONGER_WORDS])


def find_by_meaning(
    files: ModelFiles,
    view: View,
    words: str,
    max_chars: int,
    max_bytes: int | None,
    full: View | None,
) -> View:
    """`find`, for the worker that has the model."""

    def model(job: Callable[..., object], *arguments: object) -> object:
        return job(files, *arguments)

    return find(view, words, max_chars, max_bytes, full, lambda texts: model)


def find(
    view: View,
    words: str,
    max_chars: int,
    max_bytes: int | None,
    full: View | None = None,
    choose: ChooseModel | None = None,
) -> View:
    """The best passages, best first, each labelled with its headings and offset.

    Where `view` is the main content, `full` adds the passages that were left out of it.
    """
    query = parse_query(words)
    with closing(sqlite3.connect(":memory:")) as db:
        corpus = _PageCorpus(db, view, full)
        query = query._replace(terms=[corpus.widen(term) for term in query.terms])
        ranking = rank_with_meaning([corpus], query, choose)
    # Whole passages are shown, so the order that suits short excerpts is of no use.
    matches = sorted(ranking.matches, key=lambda match: -match.score)
    if not matches:
        return View("", notes=[notes.nothing_matches(), *ranking.notes])

    def view_of(place: _Place) -> View:
        return full if full and place.in_full else view

    def listing_fits(places: list[_Place]) -> bool:
        return fits(_listing(view_of, places).text, max_chars, max_bytes)

    least = _MIN_RELATIVE_SCORE * matches[0].score
    good = [matches[0], *(match for match in matches[1:] if match.score >= least)]
    # What only the margins say in full is worth showing, however it scores.
    coverage = max(match.coverage for match in good)
    good += [m for m in matches if m.row.is_left_out and m.coverage == 1 > coverage][:1]
    passages = list(dict.fromkeys(map(_place, good)))[:_MAX_PASSAGES]
    entries = find_entries(view)
    wholes = [_whole_entry(view.text, entries, passage, query) for passage in passages]
    shown = passages[:1]
    if listing_fits(shown):
        # The best entry comes before other passages, and those before their own entries.
        for place in (wholes[0], *passages[1:], *wholes[1:]):
            if listing_fits(more := _merged(shown, place)):
                shown = more
        found = _listing(view_of, shown)
    else:
        found = _excerpt(view_of(shown[0]), shown[0], query, max_chars, max_bytes)

    if any(place.in_full for place in shown):
        found.notes.append(notes.outside_main())
    if not _is_within(wholes[0], shown):
        found.notes.append(notes.part_of_entry(wholes[0].start, wholes[0].end - wholes[0].start))
    found.notes += ranking.notes
    if ranking.is_weak:
        found.notes.append(ranking_notes.weak_matches())
    # Passages with fewer of the words than the best one would only inflate the count.
    enough = 1 if ranking.is_by_meaning else matches[0].coverage
    rivals = {_place(match) for match in good}
    rivals |= {
        _place(match) for match in matches if match.coverage >= enough and not match.row.is_left_out
    }
    if unseen := sum(not _is_within(place, shown) for place in rivals):
        found.notes.append(notes.more_passages(unseen))
    return found


def _place(match: Match) -> _Place:
    row = match.row
    return _Place(row.start, row.end, in_full=row.is_left_out, heading=row.heading)


def _whole_entry(text: str, entries: list[Entry], passage: _Place, query: Query) -> _Place:
    """Grows a passage to the entry that the query names, or else to a short entry around it."""
    start, end = passage.start, passage.end
    around = [entry for entry in entries if entry.start <= start < entry.end][-1:]
    # A passage that begins with a bare heading also holds the start of the next entry.
    nearby = around + [entry for entry in entries if start < entry.start < end]
    if passage.in_full or not nearby:
        return passage
    stems = {token.stem for term in query.terms for token in term.tokens}

    def terms_in_head(entry: Entry) -> int:
        head = searchable(text[entry.start : entry.head_end])
        return len(stems.intersection(token.stem for token in tokenize(head)))

    entry = max(reversed(nearby), key=terms_in_head)
    if entry.end - entry.start <= _SHORT_ENTRY_CHARS or terms_in_head(entry):
        return _Place(min(start, entry.start), max(end, entry.end))
    return passage


def _is_within(place: _Place, others: list[_Place]) -> bool:
    return any(
        other.in_full == place.in_full and other.start <= place.start and place.end <= other.end
        for other in others
    )


def _merged(shown: list[_Place], place: _Place) -> list[_Place]:
    """Adds `place`, or joins it to those that it overlaps, in the position of the first."""
    overlapping = [
        other
        for other in shown
        if other.in_full == place.in_full and other.start < place.end and place.start < other.end
    ]
    joined = place._replace(
        start=min(each.start for each in (place, *overlapping)),
        end=max(each.end for each in (place, *overlapping)),
    )
    return list(
        dict.fromkeys(joined if other in overlapping else other for other in (*shown, joined))
    )


def _listing(view_of: Callable[[_Place], View], places: list[_Place]) -> View:
    sections = []
    texts = []
    for place in places:
        view = view_of(place)
        path, level = _heading_path(view, place)
        text = view.text[place.start : place.end].rstrip()
        sections.append(Section(path, level, place.start, len(text), full=place.in_full))
        texts.append(_label(path, place.start, place.in_full) + text)
    return View("\n\n".join(texts), sections)


def _excerpt(view: View, place: _Place, query: Query, chars: int, max_bytes: int | None) -> View:
    """As much of one passage as fits, starting near the phrase or the longest word it has."""
    start, end = place.start, place.end
    words = sorted((t.word for term in query.terms for t in term.tokens), key=len, reverse=True)
    patterns = [query.phrase, *(re.compile(re.escape(word), re.IGNORECASE) for word in words)]
    hits = (pattern.search(view.text, start, end) for pattern in patterns)
    hit = next((found.start() for found in hits if found), start)
    path, level = _heading_path(view, place)
    room = min(chars, max_bytes // 3 if max_bytes else chars)
    if hit - start > room // 3:
        start = max(view.text.rfind("\n", start, hit) + 1, hit - room // 4)
    label = _label(path if len(path) < room // 3 else "", start, place.in_full)
    label = label if len(label) < room // 2 else ""
    bytes_left = None if max_bytes is None else max_bytes - len(label.encode())
    piece = slice_text(view.text[start:end], 0, chars - len(label), bytes_left)
    found = View(label + piece, [Section(path, level, start, len(piece), full=place.in_full)])
    if view.text[start + len(piece) : end].strip():
        found.notes.append(notes.passage_cut(start + len(piece)))
    return found


def _label(path: str, offset: int, in_full: bool) -> str:
    where = f"(offset {offset} with `full`)" if in_full else f"(offset {offset})"
    return f"[{path}] {where}\n" if path else f"{where}\n"


def _heading_path(view: View, place: _Place) -> tuple[str, int]:
    """The headings above it, then the header row if it starts inside a table."""
    if place.in_full:
        return place.heading, 0
    around = [s for s in view.sections if s.offset <= place.start < s.offset + s.chars]
    path = [section.title for section in around]
    if header := table_header(view.text, place.start):
        path.append(header)
    return " > ".join(path), around[-1].level if around else 0
