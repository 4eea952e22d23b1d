"""Finds the passages that answer a question. It runs in a thread.

Pages that the store has indexed are searched there, and the others in an index in memory.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from typing import NamedTuple

from camoufox_client.wire import Passage
from camoufoxd.call import Call
from camoufoxd.content.retrieval import index
from camoufoxd.content.retrieval.meaning import rank_with_meaning
from camoufoxd.content.retrieval.model import ChooseModel
from camoufoxd.content.retrieval.query import parse_query
from camoufoxd.content.retrieval.ranking import Match
from camoufoxd.content.retrieval.selection import PageText, select
from camoufoxd.loading.repository import may_show, stored_config_key
from camoufoxd.notes import gather as notes
from camoufoxd.notes.ranking import weak_matches
from camoufoxd.state.loaded_page import LoadedPage, are_allowed
from camoufoxd.state.store.reader import Reader, Record, StoreKey


class Question(NamedTuple):
    words: str
    max_chars: int
    max_bytes: int | None
    pages: list[LoadedPage]
    # If set, every stored page that is younger than this is searched too.
    stored_within_ms: int | None = None
    # Which of those stored pages may answer.
    accepts: Callable[[StoreKey], bool] = lambda key: True


class Answer(NamedTuple):
    passages: list[Passage]
    notes: list[str]
    # The pages that had to be read from the store.
    from_store: dict[StoreKey, Record]


def answer(call: Call, question: Question, choose: ChooseModel, reader: Reader | None) -> Answer:
    if call.is_pinned:
        # The store has what the shared session read.
        reader = None
    indexed: dict[int, LoadedPage] = {}
    unindexed: list[LoadedPage] = []
    from_store: dict[int, Record] = {}
    indexed_size = unindexed_size = 0
    with closing(sqlite3.connect(":memory:")) as memory:
        memory.execute(index.SCHEMA)
        for page in question.pages:
            if reader and question.stored_within_ms is None and (found := reader.indexed(page)):
                indexed[found[0]] = page
                indexed_size += found[1]
            else:
                rows = index.rows_of(page.document.title, page.view, page.document.full)
                index.add(memory, len(unindexed), rows)
                unindexed.append(page)
                unindexed_size += len(rows)
        corpora = [index.Corpus(memory, None, unindexed_size)]
        if reader and question.stored_within_ms is not None:
            allows = _allowed(call, reader, question.stored_within_ms, question.accepts)
            corpora.append(index.Corpus(reader.db, None, reader.counts()[1], allows))
        elif reader and indexed:
            corpora.append(index.Corpus(reader.db, indexed, indexed_size))
        ranking = rank_with_meaning(corpora, parse_query(question.words), choose)

    def page_of(candidate: Match) -> PageText:
        number = candidate.page
        if candidate.corpus is corpora[0] or not reader:
            page = unindexed[number]
        elif number in indexed:
            page = indexed[number]
        else:
            from_store[number] = from_store.get(number) or reader.page(number)
            page = from_store[number].page
        view = page.document.view(full=candidate.row.is_left_out)
        return PageText(page.url, page.document.title, view.text)

    passages, too_long = select(ranking.matches, page_of, question.max_chars, question.max_bytes)
    # A stored page may show a value that has become a secret since.
    withheld = {each.page.url for each in from_store.values() if not may_show(call, each.page)}
    passages = [passage for passage in passages if passage.url not in withheld]
    remarks = [notes.best_too_long(too_long.end - too_long.start)] if too_long else []
    if not any(corpus.size for corpus in corpora):
        remarks.append(notes.nothing_stored(is_off=not call.config.store.enabled))
    elif ranking.is_weak:
        remarks.append(weak_matches() if passages else notes.nothing_matches())
    remarks += ranking.notes
    by_key = {reader.key(number): each for number, each in from_store.items()} if reader else {}
    return Answer(passages, remarks, by_key)


def _allowed(
    call: Call, reader: Reader, within_ms: int, accepts: Callable[[StoreKey], bool]
) -> Callable[[int], bool]:
    config_key = stored_config_key(call)
    since = time.time() - within_ms / 1000

    @cache
    def allows(page: int) -> bool:
        sources = reader.sources(page, config_key, since)
        if sources is None or not are_allowed(sources, call.policy):
            return False
        return accepts(reader.key(page))

    return allows
