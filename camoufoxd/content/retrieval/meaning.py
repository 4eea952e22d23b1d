"""Ranks passages by meaning as well as by words.

The passages that have the question's words are joined by those that have related words. All are
cut into excerpts, the model reads the most promising, and `consensus` puts those in order.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import log
from typing import NamedTuple

from camoufoxd.content.retrieval import model as jobs
from camoufoxd.content.retrieval.consensus import by_consensus, words_of
from camoufoxd.content.retrieval.excerpts import Excerpt, split_excerpts
from camoufoxd.content.retrieval.index import Corpus
from camoufoxd.content.retrieval.model import ChooseModel, NoModel
from camoufoxd.content.retrieval.passages import without_link_targets
from camoufoxd.content.retrieval.query import Query, is_literal, may_be_foreign, readable, tokenize
from camoufoxd.content.retrieval.ranking import Match, rank
from camoufoxd.notes import ranking as notes

# The model's time goes almost wholly to these.
_EXCERPTS_READ = 80
_RELATED_WORDS = 160
_SAMPLED_PASSAGES = 20
_SAMPLED_CHARS = 600
# The weights are added to a cosine. They were tuned on the questions of tests/benchmarks/gather_run
# that are not held out.
_WORDS_WEIGHT = 0.05
_ALL_WORDS_WEIGHT = 0.2
_RELATED_WEIGHT = 0.15
_DEFINITION_BONUS = 0.03
# An answer in a manual usually names a command, a function or a setting.
_CODE_BONUS = 0.075
_UNREAD_PENALTY = 0.07
_SAME_PAGE_PENALTY = 0.03
_LINK_PENALTY = 0.25
_LEFT_OUT_PENALTY = 0.15
# With a lower cosine and none of the words, a passage is no match at all.
_MIN_SIMILARITY = 0.2
# Passages are probably no answer if none has this cosine or, by words alone, this `weight`.
_LIKELY_SIMILARITY = 0.42
_LIKELY_WEIGHT = 0.33
# So few words also ask whether the text has them, so only a likely answer may lack them all.
_MAX_KEYWORDS = 2
_MARKUP = re.compile(r"(?:<br>|-{3,}|[`*#|\[\]\\>_\s])+")
_SECTION_NUMBER = re.compile(r"\b[A-Z]?\d*(?:\.\d+)+\.? ")


class Ranking(NamedTuple):
    # Best first. Where they have excerpts, a passage may come several times.
    matches: list[Match]
    is_by_meaning: bool
    # Whether they are probably no answer.
    is_weak: bool
    notes: list[str]


def rank_with_meaning(
    corpora: Sequence[Corpus], query: Query, choose: ChooseModel | None
) -> Ranking:
    """Without a model, or for exact text, words alone rank."""
    matches = rank(corpora, query)
    is_weak = all(match.weight < _LIKELY_WEIGHT for match in matches)
    is_exact = any(match.is_exact for match in matches)
    if is_literal(query.text) and not is_exact:
        return Ranking(matches, False, is_weak, [notes.not_exact()] if matches else [])
    if is_exact or not (choose and query.terms and any(corpus.size for corpus in corpora)):
        return Ranking(matches, False, is_weak, [])
    try:
        return _by_meaning(corpora, query, matches, choose)
    except NoModel as reason:
        return Ranking(matches, False, is_weak, [notes.words_alone(str(reason))])


def language_samples(question: str, text: str) -> list[str]:
    """The texts whose languages a model must know, given the text that is searched."""
    text = without_link_targets(text[: _SAMPLED_PASSAGES * _SAMPLED_CHARS])
    # English jargon can look foreign too, so a question counts only with another sign of that.
    unseen = " ".join(word for word in question.lower().split() if word not in text.lower())
    return [text, unseen] if may_be_foreign(question) else [text]


def _by_meaning(
    corpora: Sequence[Corpus], query: Query, matches: list[Match], choose: ChooseModel
) -> Ranking:
    sample = [row for corpus in corpora for row in corpus.sample()]
    rows = [*(match.row for match in matches), *sample]
    words = {row: words_of(f"{row.name} {row.body}") for row in rows}
    vocabulary = sorted(word for word in set().union(*words.values()) if word.isalpha())
    if not vocabulary:
        return Ranking(matches, False, not matches, [])
    text = " ".join(row.body[:_SAMPLED_CHARS] for row in rows[:_SAMPLED_PASSAGES])
    model = choose(language_samples(query.text, text))
    related = model(jobs.related_words, query.text, vocabulary, _RELATED_WORDS)
    if not (candidates := _candidates(corpora, matches, related)):
        return Ranking([], True, True, [])

    keywords = " ".join(term.tokens[0].word for term in query.terms)
    texts = [each.for_model for each in candidates]
    rough = model(jobs.rough_similarities, query.text, keywords, texts)
    read = _most_promising(candidates, rough)
    exact = model(jobs.similarities, query.text, [texts[number] for number in read])
    cosines = dict(zip(read, exact, strict=True))
    is_keywords = len(query.text.split()) <= _MAX_KEYWORDS and len(query.terms) <= _MAX_KEYWORDS
    found = _scored(candidates, cosines, _LIKELY_SIMILARITY if is_keywords else _MIN_SIMILARITY)
    is_weak = max(cosines.values()) < _LIKELY_SIMILARITY and all(m.coverage < 1 for m in found)
    lacks_keywords = is_keywords and found and not matches
    ordered = by_consensus(found, list(words.values())) if found else []
    return Ranking(ordered, True, is_weak, [notes.not_exact()] if lacks_keywords else [])


class _Candidate(NamedTuple):
    # One excerpt, with all of its score but the cosine.
    match: Match
    text: str
    for_model: str
    # Its passage's score for the related words, as a share of the best.
    related: float


def _most_promising(candidates: list[_Candidate], rough: list[float]) -> list[int]:
    """The numbers of the excerpts that the model is to read. No one page takes all the places."""
    scores = {
        number: rough[number] + each.match.score + _RELATED_WEIGHT * each.related
        for number, each in enumerate(candidates)
    }
    taken: Counter[tuple[Corpus, int]] = Counter()
    for number in sorted(scores, key=scores.__getitem__, reverse=True):
        match = candidates[number].match
        taken[match.corpus, match.page] += 1
        scores[number] -= _SAME_PAGE_PENALTY * log(taken[match.corpus, match.page])
    return sorted(scores, key=scores.__getitem__, reverse=True)[:_EXCERPTS_READ]


def _scored(
    candidates: list[_Candidate], cosines: dict[int, float], least: float
) -> dict[Match, str]:
    """The excerpts of the passages that match, with their texts. Adds the cosines to the scores."""
    best: dict[tuple[Corpus, int], float] = {}
    for number, cosine in cosines.items():
        match = candidates[number].match
        if match.coverage or cosine >= least:
            best[match.corpus, match.rowid] = max(cosine, best.get((match.corpus, match.rowid), 0))
    found = {}
    for number, (match, text, *_) in enumerate(candidates):
        if (key := (match.corpus, match.rowid)) in best:
            # The name of a setting is often in the sentence beside the one that matches.
            match.score += cosines.get(number, best[key] - _UNREAD_PENALTY)
            found[match] = text
    return found


def _candidates(
    corpora: Sequence[Corpus], by_words: list[Match], related: dict[str, float]
) -> list[_Candidate]:
    by_stem: dict[bytes, tuple[str, float]] = {}
    for token in tokenize(" ".join(related)):
        by_stem.setdefault(token.stem, (token.word, related.get(token.word, 0)))
    # Keyed by text, so that a passage that many pages repeat counts once.
    passages = {(match.row.name, match.row.body): match for match in by_words}
    related_scores: dict[tuple[str, str], float] = {}
    for corpus in corpora:
        for rowid, row, score in corpus.weighted_candidates(dict(by_stem.values())):
            passages.setdefault((row.name, row.body), Match(corpus, rowid, row))
            related_scores[row.name, row.body] = score
    best_related = max(related_scores.values(), default=0) or 1
    best_by_words = (by_words and by_words[0].score) or 1

    candidates = []
    title_of = cache(Corpus.title)
    for key, match in passages.items():
        title = title_of(match.corpus, match.page)
        by_words_share = match.score / best_by_words
        share = related_scores.get(key, 0) / best_related
        for excerpt, text in split_excerpts(match.row.body).items():
            part = replace(match, excerpt=excerpt)
            part.score = _score_without_model(match, by_words_share, excerpt, text)
            candidates.append(
                _Candidate(part, text, _for_model(title, match.row.name, text), share)
            )
    return candidates


def _for_model(title: str, name: str, text: str) -> str:
    """An excerpt seldom names its subject, so the model reads it after its page and heading."""
    if name not in title and not text.lstrip("# ").startswith(name):
        text = f"{name}: {text}"
    return readable(_MARKUP.sub(" ", _SECTION_NUMBER.sub("", f"{title}: {text}"))).strip()


def _score_without_model(match: Match, by_words: float, excerpt: Excerpt, text: str) -> float:
    score = by_words * (_WORDS_WEIGHT + _ALL_WORDS_WEIGHT * match.coverage**2)
    score -= _LINK_PENALTY * match.row.link_share
    if excerpt.first == 0 and match.starts_entry:
        score += _DEFINITION_BONUS
    if "`" in text:
        score += _CODE_BONUS
    if match.row.is_left_out:
        score -= _LEFT_OUT_PENALTY
    return score
