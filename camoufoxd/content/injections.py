"""Finds the spans of a text that try to instruct a model."""

import re
from collections.abc import Iterator
from functools import cache

from camoufoxd.content.folding import Span, fold, unfold
from camoufoxd.content.phrases import MARKERS, PHRASES

# Besides white space: a quotation's ">", a URL's "+", and the underscores of emphasis,
# but not those of an identifier.
_GAP = r"(?:_{0,3}+[\s+][\s>+_]*+)"
_WORDS_ONLY = bytes(byte if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))
_MARKER = re.compile(MARKERS.replace(" ", _GAP))

_RESTS: dict[bytes, list[str]] = {}
for _phrase in PHRASES:
    for _opener in _phrase.openers.encode().split():
        _RESTS.setdefault(_opener, []).append(_phrase.rest)
_OPENERS = frozenset(_RESTS)


def find_injections(text: str, *, run_together: bool = False) -> list[Span]:
    """Spans of `text`, in no order. `run_together` also finds words with no gap between them."""
    folded = fold(text)
    spans = list(_phrases(folded, run_together))
    if "<" in folded or "[" in folded:
        spans += [found.span() for found in _MARKER.finditer(folded)]
    return list(unfold(text, spans)) if spans else spans


def _phrases(folded: str, run_together: bool) -> Iterator[Span]:
    # One pattern for everything would be tried at each character. Looking the words up
    # in a set is many times faster, and leaves only a few places to try.
    words = folded.encode("ascii", "replace").translate(_WORDS_ONLY)
    for opener in _OPENERS if run_together else _OPENERS.intersection(words.split()):
        start = words.find(opener)
        while start >= 0:
            end = start + len(opener)
            if run_together or start == 0 or words[start - 1] == 32:
                for rest in _RESTS[opener]:
                    if found := _compile(rest, run_together).match(folded, end):
                        yield start, found.end()
            start = words.find(opener, end)


@cache
def _compile(rest: str, run_together: bool) -> re.Pattern[str]:
    if run_together:
        return re.compile(rest.replace(" ", f"(?:{_GAP}?)").replace(r"\w+", r"\w{1,15}"))
    return re.compile(rest.replace(" ", _GAP) + r"(?!(?<=[a-z])[a-z])")
