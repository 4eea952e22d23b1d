"""Cuts a passage into excerpts of a sentence or two.

A model judges a short text better than a long one, and more of them fit into an answer.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from camoufoxd.content.retrieval.entries import SIGNATURE, Span, paragraphs

_MIN_CHARS = 60
_MAX_CHARS = 200
# Shorter code stays with the sentence that introduces it.
_LONG_CODE_CHARS = 300
# Before a table's row or a list's item, and after a Latin, Cyrillic or CJK sentence.
_BREAK = re.compile(
    r"\n(?=[ >]*(?:\||[-*] |\d+\. ))"
    r"|(?<=[a-z\u0430-\u044f)`\]][.?!]) (?=[A-Z\u0410-\u042f`(\[])|。(?= *\S)"
)


class Excerpt(NamedTuple):
    """Counts sentences, since an index has a passage without its links, and so at other offsets."""

    first: int
    stop: int
    # The number of sentences in the whole passage.
    total: int

    def span_in(self, passage: str) -> Span:
        bounds = _bounds(passage)
        if len(bounds) - 1 != self.total:
            return 0, len(passage)
        return bounds[self.first], bounds[self.stop]


def split_excerpts(passage: str) -> dict[Excerpt, str]:
    bounds = _bounds(passage)
    cuts = [0]
    for cut in range(1, len(bounds) - 1):
        start = bounds[cuts[-1]]
        is_full = bounds[cut + 1] - start > _MAX_CHARS
        if bounds[cut] - start >= _MIN_CHARS and (is_full or SIGNATURE.match(passage, bounds[cut])):
            cuts.append(cut)
    total = len(bounds) - 1
    return {
        Excerpt(first, stop, total): passage[bounds[first] : bounds[stop]]
        for first, stop in pairwise([*cuts, total])
    }


def _bounds(passage: str) -> list[int]:
    """Where each sentence starts, then the end. A heading or signature stays with the next one."""
    bounds = {0, len(passage)}
    is_led = False
    for start, end in paragraphs(passage):
        is_code = passage.startswith("```", start)
        if not is_led and (not is_code or end - start > _LONG_CODE_CHARS):
            bounds.add(start)
        if not is_code:
            bounds.update(found.end() for found in _BREAK.finditer(passage, start, end))
        is_led = passage.startswith("#", start) or bool(SIGNATURE.match(passage, start))
    return sorted(bounds)
