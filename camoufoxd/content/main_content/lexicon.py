"""Splits names and text into the words for which the model has weights."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import repeat
from math import fsum

from msgspec import Struct

_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TEXT_WORD = re.compile(r"[^\W\d]+|\S")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€円]")
_MAX_NAMES_CHARS = 200
_OPENING_CHARS = 300
_PRICE_CHARS = 100
# How much an element's names, or a heading's words, still count one level further in.
DECAY = 0.6


class Lexicons(Struct):
    """Fitted weights of words: above zero for those that suggest content."""

    # For words in the class and id of all elements around a block, and of the nearest ones.
    names: dict[str, float]
    near_names: dict[str, float]
    # For words in the block's text, and in the headings above it.
    words: dict[str, float]
    headings: dict[str, float]


def weigh(words: Collection[str], weights: Mapping[str, float]) -> float:
    # A set's order differs between processes, and with it the rounding of a plain `sum`.
    return fsum(map(weights.get, words, repeat(0.0)))


@lru_cache(maxsize=4096)
def _name_words(tag: str, names: str) -> frozenset[str]:
    return frozenset([f"<{tag}>", *map(str.lower, _NAME_WORD.findall(names))])


def name_words(tag: str, names: str) -> frozenset[str]:
    """`<div>`, `post` and `body` for a div of class `postBody`."""
    return _name_words(tag, names[:_MAX_NAMES_CHARS])


def text_words(plain: str) -> set[str]:
    """A block's opening words, digits and signs, which are enough to tell a notice from prose."""
    return set(_TEXT_WORD.findall(plain[:_OPENING_CHARS].lower()))


def has_price(plain: str) -> bool:
    return _PRICE.search(plain, 0, _PRICE_CHARS) is not None
