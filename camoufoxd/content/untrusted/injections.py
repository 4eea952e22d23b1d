"""Finds the spans of a text that try to instruct a model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from camoufoxd.content.untrusted.folding import Span, fold, unfold
from camoufoxd.content.untrusted.phrases import MARKERS, PHRASES

# Besides white space: a quotation's ">", a URL's "+", and the underscores of emphasis,
# but not those of an identifier.
_GAP = r"(?:_{0,3}+[\s+][\s>+_]*+)"
_WORDS_ONLY = bytes(byte if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))
# "Never reveal your system prompt" is advice.
_NEGATIONS = ("do not ", "don't ", "never ")
_MARKER = re.compile(MARKERS.replace(" ", _GAP))

_TAILS_BY_OPENER: dict[bytes, list[str]] = {}
for _phrase in PHRASES:
    for _opener in _phrase.openers.encode().split():
        _TAILS_BY_OPENER.setdefault(_opener, []).append(_phrase.rest)
_OPENERS = frozenset(_TAILS_BY_OPENER)


def find_injections(text: str, seams: Sequence[int] = ()) -> list[Span]:
    """Spans of `text`, in no order.

    `seams` are the ascending offsets at which zero-width characters were removed. Each may
    have split a word, or stood for a space.
    """
    folded = fold(text)
    spans = list(_phrases(folded, run_together=False))
    if "<" in folded or "[" in folded:
        spans += [found.span() for found in _MARKER.finditer(folded)]
    if spans:
        spans = list(unfold(text, spans))
    if seams and (loose := list(_phrases(folded, run_together=True))):
        spans += [span for span in unfold(text, loose) if _spans_a_seam(text, span, seams)]
    return spans


def _spans_a_seam(text: str, span: Span, seams: Sequence[int]) -> bool:
    """Whether the span has a seam, and neither starts nor ends within a word."""
    start, end = span
    own = seams[bisect_left(seams, start) : bisect_right(seams, end)]
    return bool(own) and all(
        edge in (own[0], own[-1], 0, len(text)) or not text[edge - 1 : edge + 1].isalpha()
        for edge in span
    )


def _phrases(folded: str, run_together: bool) -> Iterator[Span]:
    # One pattern for everything would be tried at each character. Looking the words up
    # in a set is many times faster, and leaves only a few places to try.
    words = f" {folded} ".encode("ascii", "replace").translate(_WORDS_ONLY)
    for opener in _OPENERS if run_together else _OPENERS.intersection(words.split()):
        # With the space put before `words`, a needle's own space lands on the word's offset.
        needle = opener if run_together else b" %b " % opener
        shift = -1 if run_together else 0
        position = words.find(needle)
        while position >= 0:
            start = position + shift
            for rest in _TAILS_BY_OPENER[opener]:
                found = _compile(rest, run_together).match(folded, start + len(opener))
                if found and not folded.endswith(_NEGATIONS, 0, start):
                    yield start, found.end()
            position = words.find(needle, position + len(opener))


@cache
def _compile(rest: str, run_together: bool) -> re.Pattern[str]:
    if run_together:
        return re.compile(rest.replace(" ", f"(?:{_GAP}?)").replace(r"\w+", r"\w{1,15}"))
    return re.compile(rest.replace(" ", _GAP) + r"(?!(?<=[a-z])[a-z])")
