"""What the finder asks of a model. These functions run in a worker, which keeps it loaded."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from camoufox_client.wire import CamoufoxError

if TYPE_CHECKING:
    from camoufoxd.content.retrieval.encoder import Encoder


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path
    table: Path


# Calls one of the functions below with the model's files and the further arguments.
Model = Callable[..., Any]
# Gives the model that knows the languages of these texts.
ChooseModel = Callable[[list[str]], Model]


class NoModel(Exception):
    """Says why no model can be used now."""


def prepare(weights: Path, tokenizer: Path, tables: Path) -> ModelFiles:
    """Loads a model, whose table of tokens is kept in the folder `tables`."""
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    files = ModelFiles(weights, tokenizer, tables / f"tokens-{digest[:16]}.npy")
    _encoder(files)
    return files


def related_words(
    files: ModelFiles, question: str, words: list[str], count: int
) -> dict[str, float]:
    """The `count` words that are nearest to the question in meaning, nearest first."""
    cosines = zip(words, _encoder(files).word_similarities(question, words), strict=True)
    return dict(sorted(cosines, key=lambda each: -each[1])[:count])


def knows_languages(files: ModelFiles, texts: list[str]) -> bool:
    return all(map(_encoder(files).knows_language, texts))


def rough_similarities(
    files: ModelFiles, question: str, keywords: str, texts: list[str]
) -> list[float]:
    return _encoder(files).rough_similarities(question, keywords, texts)


def similarities(files: ModelFiles, question: str, texts: list[str]) -> list[float]:
    return _encoder(files).similarities(question, texts)


@lru_cache(2)
def _encoder(files: ModelFiles) -> "Encoder":
    try:
        from camoufoxd.content.retrieval.encoder import Encoder

        return Encoder(*files)
    except Exception as error:  # ONNX Runtime's errors have no common class.
        raise CamoufoxError("internal_error", f"{type(error).__name__}: {error}"[:200]) from None
