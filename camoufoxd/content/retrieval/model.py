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
    graph: Path
    tokenizer: Path
    table: Path


# Calls one of the functions below with the model's files and the further arguments.
Model = Callable[..., Any]


class NoModel(Exception):
    """Says why no model can be used now."""


def prepare(graph: Path, tokenizer: Path, tables: Path) -> ModelFiles:
    """Loads a model, whose table of tokens is kept in the folder `tables`."""
    with graph.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    files = ModelFiles(graph, tokenizer, tables / f"tokens-{digest[:16]}.npy")
    _encoder(files)
    return files


def related_words(files: ModelFiles, question: str) -> dict[str, float]:
    return _encoder(files).related_words(question)


def knows_language(files: ModelFiles, text: str) -> bool:
    return _encoder(files).knows_language(text)


def similarities(
    files: ModelFiles,
    question: str,
    keywords: str,
    texts: list[str],
    head_starts: list[float],
    count: int,
) -> dict[int, float]:
    """The cosines with the question, by index, of the `count` texts that look most promising."""
    encoder = _encoder(files)
    rough = encoder.rough_similarities(question, keywords, texts)
    best = sorted(range(len(texts)), key=lambda i: -rough[i] - head_starts[i])[:count]
    return dict(zip(best, encoder.similarities(question, [texts[i] for i in best]), strict=True))


@lru_cache(1)
def _encoder(files: ModelFiles) -> "Encoder":
    try:
        from camoufoxd.content.retrieval.encoder import Encoder

        return Encoder(*files)
    except Exception as error:  # ONNX Runtime's errors have no common class.
        raise CamoufoxError("internal_error", f"{type(error).__name__}: {error}"[:200]) from None
