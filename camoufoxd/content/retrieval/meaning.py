"""Ranks passages by meaning as well as by words.

The passages that have the question's words are joined by those that have related words. All are
cut into excerpts, the model reads the most promising, and a passage scores as its best excerpt.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from camoufoxd.content.retrieval import model as jobs
from camoufoxd.content.retrieval.excerpts import Excerpt, split_excerpts
from camoufoxd.content.retrieval.index import Corpus
from camoufoxd.content.retrieval.model import Model, NoModel
from camoufoxd.content.retrieval.query import Query, is_literal, readable, tokenize
from camoufoxd.content.retrieval.ranking import Match, rank
from camoufoxd.notes import ranking as notes

# The model's time goes almost wholly to these.
_EXCERPTS_READ = 90
_SAMPLED_PASSAGES = 20
_SAMPLED_CHARS = 600
# The weights are added to a cosine. They were tuned on the questions of tests/benchmarks/gather_run
# that are not held out.
_WORDS_WEIGHT = 0.1
_ALL_WORDS_WEIGHT = 0.2
_RELATED_WEIGHT = 0.25
_DEFINITION_BONUS = 0.03
# An answer in a manual usually names a command, a function or a setting.
_CODE_BONUS = 0.07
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


def rank_with_meaning(corpora: Sequence[Corpus], query: Query, model: Model | None) -> Ranking:
    """Without a model, or for exact text, words alone rank."""
    matches = rank(corpora, query)
    is_weak = all(match.weight < _LIKELY_WEIGHT for match in matches)
    is_exact = any(match.is_exact for match in matches)
    if is_literal(query.text) and not is_exact:
        return Ranking(matches, False, is_weak, [notes.not_exact()] if matches else [])
    if is_exact or not (model and query.terms and any(corpus.size for corpus in corpora)):
        return Ranking(matches, False, is_weak, [])
    try:
        return _by_meaning(corpora, query, matches, model)
    except NoModel as reason:
        return Ranking(matches, False, is_weak, [notes.words_alone(str(reason))])


def _by_meaning(
    corpora: Sequence[Corpus], query: Query, matches: list[Match], model: Model
) -> Ranking:
    candidates = _candidates(corpora, matches, model(jobs.related_words, query.text))
    if not candidates:
        return Ranking([], True, True, [])
    sample = (matches or [each.match for each in candidates])[:_SAMPLED_PASSAGES]
    if not model(jobs.knows_language, " ".join(each.row.body[:_SAMPLED_CHARS] for each in sample)):
        raise NoModel("the model (ranking.model) does not know the language of this text")
    keywords = " ".join(term.tokens[0].word for term in query.terms)
    texts = [each.text for each in candidates]
    head_starts = [each.match.score + _RELATED_WEIGHT * each.related for each in candidates]
    cosines = model(jobs.similarities, query.text, keywords, texts, head_starts, _EXCERPTS_READ)
    is_keywords = len(query.text.split()) <= _MAX_KEYWORDS and len(query.terms) <= _MAX_KEYWORDS
    least = _LIKELY_SIMILARITY if is_keywords else _MIN_SIMILARITY
    found = []
    for number, cosine in cosines.items():
        match = candidates[number].match
        if match.coverage or cosine >= least:
            match.score += cosine
            found.append(match)
    found.sort(key=lambda match: -match.score)
    is_weak = max(cosines.values()) < _LIKELY_SIMILARITY and all(m.coverage < 1 for m in found)
    lacks_keywords = is_keywords and found and not matches
    return Ranking(found, True, is_weak, [notes.not_exact()] if lacks_keywords else [])


class _Candidate(NamedTuple):
    # One excerpt, with all of its score but the cosine.
    match: Match
    # What the model reads.
    text: str
    # Its passage's score for the related words, as a share of the best.
    related: float


def _candidates(
    corpora: Sequence[Corpus], by_words: list[Match], related: dict[str, float]
) -> list[_Candidate]:
    by_stem: dict[bytes, tuple[str, float]] = {}
    for token in tokenize(" ".join(related)):
        by_stem.setdefault(token.stem, (token.word, related.get(token.word, 0) ** 2))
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
    for key, match in passages.items():
        title = match.corpus.title(match.page)
        by_words_share = match.score / best_by_words
        share = related_scores.get(key, 0) / best_related
        for excerpt, text in split_excerpts(match.row.body).items():
            part = replace(match, excerpt=excerpt)
            part.score = _score_without_model(match, by_words_share, excerpt, text)
            candidates.append(_Candidate(part, _for_model(title, match.row.name, text), share))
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
