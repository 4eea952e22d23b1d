"""The fitted model: for each block of a page, the probability that it is main content.

model.json holds word weights and two passes of boosted trees. After changing features.py,
structure.py or lexicon.py, fit it again with tests.benchmarks.fit_main_content.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from camoufoxd.content.blocks import Layout
from camoufoxd.content.main_content.features import Features, Rows
from camoufoxd.content.main_content.forest import Forest
from camoufoxd.content.main_content.lexicon import Lexicons

# The second pass hardly ever changes a probability this near to 0 or 1, so it skips those.
_SURE = 0.02


class Fitted(msgspec.Struct):
    """model.json, as tests/benchmarks/fit_main_content.py writes it."""

    credit: str
    lexicons: Lexicons
    first: list[Any]
    second: list[Any]


class Model:
    def __init__(self, fitted: Fitted) -> None:
        self._lexicons = fitted.lexicons
        self._first = Forest(fitted.first)
        self._second = Forest(fitted.second)

    def probabilities(self, layout: Layout, title: str) -> list[float]:
        """Runs two passes. The second also sees the first's results for neighbouring blocks."""
        features = Features(layout, title, self._lexicons)
        rows = features.first()
        probabilities = _predict(self._first, features, rows, range(len(layout.blocks)))
        doubtful = uncertain(probabilities)
        rows = features.second(rows, probabilities, doubtful)
        revised = _predict(self._second, features, rows, doubtful)
        for index, probability in zip(doubtful, revised, strict=True):
            probabilities[index] = probability
        return probabilities


def uncertain(probabilities: Sequence[float]) -> list[int]:
    return [
        index for index, probability in enumerate(probabilities) if _SURE < probability < 1 - _SURE
    ]


def _predict(forest: Forest, features: Features, rows: Rows, indices: Sequence[int]) -> list[float]:
    """`rows` are those of the blocks with these indices."""
    own, groups = rows
    shared = {group: forest.possible(row, len(own[0])) for group, row in groups.items()}
    return [
        forest.probability(forest.possible(row) & shared[features.groups[index]])
        for index, row in zip(indices, own, strict=True)
    ]


@cache
def shipped_model() -> Model:
    data = files(__package__).joinpath("model.json").read_bytes()
    return Model(msgspec.json.decode(data, type=Fitted))
