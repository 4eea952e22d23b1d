"""Evaluates boosted decision trees, all at once.

Walking each tree in Python would cost more than converting the page. Instead one large integer
holds a bit for every leaf, and each feature's value clears the leaves that it rules out; the
first bit left in a tree is its answer (QuickScorer; Lucchese et al., 2015).
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from math import tanh
from operator import and_, getitem
from struct import Struct
from typing import Any

MAX_LEAVES = 16

# A leaf's value, or [feature, threshold, tree for values up to it, tree for larger ones].
Tree = float | list[Any]


class Forest:
    def __init__(self, trees: Sequence[Tree]) -> None:
        self._lanes = Struct(f"<{len(trees)}H")
        self._all = (1 << MAX_LEAVES * len(trees)) - 1
        self._first_bits = self._all // ((1 << MAX_LEAVES) - 1)
        self._leaves: list[dict[int, float]] = []
        self._cleared: defaultdict[int, dict[float, int]] = defaultdict(dict)
        for tree in trees:
            self._leaves.append({})
            self._add(tree)
        self._thresholds: list[list[float]] = []
        self._masks: list[list[int]] = []
        for feature in range(max(self._cleared, default=-1) + 1):
            splits = sorted(self._cleared[feature].items())
            self._thresholds.append([threshold for threshold, _ in splits])
            masks = accumulate((~bits for _, bits in splits), and_, initial=self._all)
            self._masks.append(list(masks))

    def _add(self, tree: Tree) -> int:
        """Returns the bits of the tree's leaves."""
        leaves = self._leaves[-1]
        if not isinstance(tree, list):
            bit = 1 << len(leaves)
            leaves[bit] = tree
            return bit << MAX_LEAVES * (len(self._leaves) - 1)
        feature, threshold, low, high = tree
        low_bits = self._add(low)
        splits = self._cleared[feature]
        splits[threshold] = splits.get(threshold, 0) | low_bits
        return low_bits | self._add(high)

    def possible(self, values: Sequence[float], start: int = 0) -> int:
        """The leaves that these values, of the features from `start` on, leave open."""
        places = map(bisect_left, self._thresholds[start:], values)
        return reduce(and_, map(getitem, self._masks[start:], places), self._all)

    def probability(self, possible: int) -> float:
        """The probability, given the leaves that all the features leave open."""
        first = possible & ~(possible - self._first_bits)
        reached = self._lanes.unpack(first.to_bytes(self._lanes.size, "little"))
        odds: float = sum(map(getitem, self._leaves, reached))
        return (1 + tanh(odds / 2)) / 2
