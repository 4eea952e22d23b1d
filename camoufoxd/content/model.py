"""The fitted model: for each block of a page, the chance that it is main content."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from camoufoxd.content.blocks import Layout
from camoufoxd.content.features import Features, Rows
from camoufoxd.content.forest import Forest


class Fitted(msgspec.Struct):
    """model.json, as tests/benchmarks/fit_main_content.py writes it."""

    credit: str
    names: dict[str, float]
    words: dict[str, float]
    first: list[Any]
    second: list[Any]


class Model:
    def __init__(self, fitted: Fitted) -> None:
        self._names, self._words = fitted.names, fitted.words
        self._first, self._second = Forest(fitted.first), Forest(fitted.second)

    def chances(self, layout: Layout, title: str) -> list[float]:
        """Two passes: the second sees what the first made of each block's surroundings."""
        features = Features(layout, title, self._names, self._words)
        rows = features.first()
        chances = _predict(self._first, features, rows)
        return _predict(self._second, features, features.second(rows, chances))


def _predict(forest: Forest, features: Features, rows: Rows) -> list[float]:
    own, groups = rows
    shared = {group: forest.possible(row, len(own[0])) for group, row in groups.items()}
    return [
        forest.chance(forest.possible(row) & shared[group])
        for row, group in zip(own, features.groups, strict=True)
    ]


@cache
def shipped_model() -> Model:
    data = files("camoufoxd.content").joinpath("model.json").read_bytes()
    return Model(msgspec.json.decode(data, type=Fitted))
