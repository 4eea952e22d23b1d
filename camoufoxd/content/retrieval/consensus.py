"""Orders excerpts by the rare words that the best of them agree on.

The model can tell that an excerpt is on the subject, but not that it holds the answer. A name that
several good excerpts have, and few others do, usually is the answer. Each such name is shown once
before any is shown again, so a short answer covers the likely ones.
"""

import re
from collections import Counter, defaultdict
from itertools import chain
from math import exp, log

from camoufoxd.content.retrieval.ranking import Match

# These were tuned on the questions of tests/benchmarks/gather_run that are not held out.
# An excerpt that scores this much less has 1/e of the vote.
_TEMPERATURE = 0.115
# The power of an excerpt's own vote, beside the votes for its best word.
_OWN_POWER = 0.35
_CODE_FACTOR = 4
_LABEL_CHARS = 50
_MAX_PICKS = 32
# An answer in prose has no such name, so one place in this many goes to the best score.
_BY_SCORE_EVERY = 4
_WORD = re.compile(r"[^\W\d]\w{2,}|[^\W\x00-\u0dff]{2}")
_CODE = re.compile(r"```[^`]*```|`[^`\n]+`|\b[A-Z_]{3,}\b|\b[^\W_]+_\w+")


def words_of(text: str) -> set[str]:
    """Unspaced scripts are in pairs of characters already."""
    return set(_WORD.findall(text.lower()))


def by_consensus(texts: dict[Match, str], background: list[set[str]]) -> list[Match]:
    """`texts` has each excerpt's text, and `background` the words of many other passages."""
    best = max(match.score for match in texts)
    votes = {match: exp((match.score - best) / _TEMPERATURE) for match in texts}
    words = {match: words_of(text) for match, text in texts.items()}
    support: defaultdict[str, float] = defaultdict(float)
    for match, vote in votes.items():
        for word in words[match] | words_of(match.row.name):
            support[word] += vote

    frequencies = Counter(chain.from_iterable(background))
    uses = Counter(chain.from_iterable(words.values()))
    as_code = Counter(w for text in texts.values() for w in words_of(" ".join(_CODE.findall(text))))
    values = {
        word: support[word]
        * log(len(background) / max(frequencies[word], 1) + 1) ** 2
        * (1 + _CODE_FACTOR * as_code[word] / count)
        for word, count in uses.items()
    }

    def gain(match: Match) -> float:
        value = max(map(values.__getitem__, words[match]), default=0)
        return float(value * votes[match] ** _OWN_POWER / (len(texts[match]) + _LABEL_CHARS))

    left = sorted(texts, key=lambda match: -match.score)
    picked: list[Match] = []
    while left and len(picked) < _MAX_PICKS:
        match = left[0] if len(picked) % _BY_SCORE_EVERY == 1 else max(left, key=gain)
        picked.append(match)
        left.remove(match)
        values.update(dict.fromkeys(words[match], 0))
    return picked + left
