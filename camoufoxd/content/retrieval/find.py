"""Answers `find`: the best passages of one page, each grown to its whole entry if there is room."""

import re
import sqlite3
from contextlib import closing

from camoufox_client.wire import Section
from camoufoxd.content.document import View
from camoufoxd.content.retrieval import index
from camoufoxd.content.retrieval.entries import Entry, Span, find_entries
from camoufoxd.content.retrieval.query import Query, Term, parse_query, searchable, tokenize
from camoufoxd.content.retrieval.ranking import Match, rank
from camoufoxd.content.views.slices import fits, slice_text
from camoufoxd.notes import views as notes

# An entry this short is shown whole even where its heading has none of the words.
_SHORT_ENTRY_CHARS = 2400
_MAX_PASSAGES = 8
# Passages with less than this fraction of the best score are left out.
_MIN_RELATIVE_SCORE = 0.7
# A shorter word is part of too many others by chance.
_MIN_SUBSTRING_CHARS = 4
_MAX_LONGER_WORDS = 50


class _PageCorpus(index.Corpus):
    """One page. Unlike a store, it is small enough to scan for what the index cannot find."""

    def __init__(self, db: sqlite3.Connection, view: View) -> None:
        self._rows = index.rows_of("", view)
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


def find(view: View, words: str, max_chars: int, max_bytes: int | None) -> View:
    """The best passages, best first, each labelled with its headings and offset."""
    query = parse_query(words)
    with closing(sqlite3.connect(":memory:")) as db:
        corpus = _PageCorpus(db, view)
        query = query._replace(terms=[corpus.widen(term) for term in query.terms])
        matches = rank([corpus], query)
    if not matches:
        return View("", notes=[notes.nothing_matches()])

    good = [match for match in matches if match.score >= _MIN_RELATIVE_SCORE * matches[0].score]
    passages = [_span(match) for match in good[:_MAX_PASSAGES]]
    entries = find_entries(view)
    wholes = [_whole_entry(view.text, entries, passage, query) for passage in passages]
    if fits(_listing(view, passages[:1]).text, max_chars, max_bytes):
        shown = passages[:1]
        # The best entry comes before other passages, and those before their own entries.
        for span in (wholes[0], *passages[1:], *wholes[1:]):
            more = _merged(shown, span)
            if fits(_listing(view, more).text, max_chars, max_bytes):
                shown = more
        found = _listing(view, shown)
    else:
        shown = passages[:1]
        found = _excerpt(view, passages[0], query, max_chars, max_bytes)

    if not _is_within(wholes[0], shown):
        start, end = wholes[0]
        found.notes.append(notes.part_of_entry(start, end - start))
    if all(match.coverage < 1 for match in matches):
        found.notes.append(notes.partial_matches())
    # Passages with fewer of the words than the best one would only inflate the count.
    rivals = good + [m for m in matches[len(good) :] if m.coverage >= matches[0].coverage]
    if unseen := sum(not _is_within(_span(match), shown) for match in rivals):
        found.notes.append(notes.more_passages(unseen))
    return found


def _span(match: Match) -> Span:
    return match.row.start, match.row.end


def _whole_entry(text: str, entries: list[Entry], passage: Span, query: Query) -> Span:
    """Grows a passage to the entry that the query names, or else to a short entry around it."""
    start, end = passage
    around = [entry for entry in entries if entry.start <= start < entry.end][-1:]
    # A passage that begins with a bare heading also holds the start of the next entry.
    nearby = around + [entry for entry in entries if start < entry.start < end]
    if not nearby:
        return passage
    stems = {token.stem for term in query.terms for token in term.tokens}

    def terms_in_head(entry: Entry) -> int:
        head = searchable(text[entry.start : entry.head_end])
        return len(stems.intersection(token.stem for token in tokenize(head)))

    entry = max(reversed(nearby), key=terms_in_head)
    if entry.end - entry.start <= _SHORT_ENTRY_CHARS or terms_in_head(entry):
        return min(start, entry.start), max(end, entry.end)
    return passage


def _is_within(span: Span, others: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _merged(shown: list[Span], span: Span) -> list[Span]:
    """Adds `span`, or joins it to the spans that it overlaps, in the place of the first."""
    overlapping = [other for other in shown if other[0] < span[1] and span[0] < other[1]]
    joined = (
        min(start for start, _ in (span, *overlapping)),
        max(end for _, end in (span, *overlapping)),
    )
    return list(
        dict.fromkeys(joined if other in overlapping else other for other in (*shown, joined))
    )


def _listing(view: View, spans: list[Span]) -> View:
    sections = []
    texts = []
    for start, end in spans:
        path, level = _heading_path(view.sections, start)
        text = view.text[start:end].rstrip()
        sections.append(Section(path, level, start, len(text)))
        texts.append(_label(path, start) + text)
    return View("\n\n".join(texts), sections)


def _excerpt(view: View, span: Span, query: Query, chars: int, max_bytes: int | None) -> View:
    """As much of one passage as fits, starting near the phrase or the longest word it has."""
    start, end = span
    words = sorted((t.word for term in query.terms for t in term.tokens), key=len, reverse=True)
    patterns = [query.phrase, *(re.compile(re.escape(word), re.IGNORECASE) for word in words)]
    hits = (pattern.search(view.text, start, end) for pattern in patterns)
    hit = next((found.start() for found in hits if found), start)
    path, level = _heading_path(view.sections, start)
    room = min(chars, max_bytes // 3 if max_bytes else chars)
    if hit - start > room // 3:
        start = max(view.text.rfind("\n", start, hit) + 1, hit - room // 4)
    label = _label(path if len(path) < room // 3 else "", start)
    label = label if len(label) < room // 2 else ""
    bytes_left = None if max_bytes is None else max_bytes - len(label.encode())
    piece = slice_text(view.text[start:end], 0, chars - len(label), bytes_left)
    found = View(label + piece, [Section(path, level, start, len(piece))])
    if view.text[start + len(piece) : end].strip():
        found.notes.append(notes.passage_cut(start + len(piece)))
    return found


def _label(path: str, offset: int) -> str:
    return f"[{path}] (offset {offset})\n" if path else f"(offset {offset})\n"


def _heading_path(sections: list[Section], offset: int) -> tuple[str, int]:
    around = [s for s in sections if s.offset <= offset < s.offset + s.chars]
    return " > ".join(section.title for section in around), around[-1].level if around else 0
