"""A sentence-embedding model. Only a worker imports this.

The model is too slow to read every passage. So each token is embedded once, on its own, and those
vectors serve to find related words and to choose the texts that the model reads.
"""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from kitoken import Kitoken

from camoufoxd.content.retrieval.networks import Floats, Tokens, load_network

_THREADS = min(4, os.cpu_count() or 1)
_MAX_TOKENS = 80
_CACHED_VECTORS = 10_000
# A larger vocabulary is a multilingual one. One language uses little of it, so only its commonest
# tokens, which come first, are embedded beforehand.
_MAX_ENGLISH_TOKENS = 50_000
_COMMONEST_TOKENS = 4000
_TOKEN_BATCH = 128
# A vocabulary breaks up the words of a language that it does not know. With the default model, a
# word has about 1.1 tokens in English manuals, and 1.7 in French ones.
_MAX_TOKENS_PER_WORD = 1.4
# In lower case and between spaces, unlike names and code, which break up in any language.
_PROSE_WORD = re.compile(r"(?<!\S)(?=\w)[a-z\u00c0-\U0010ffff]{2,}(?=[,.?]?(?!\S))")
# Code and jargon break up too, and must not cause the download of another model.
_MIN_PROSE_SHARE = 0.25
_ENGLISH = {"the", "and", "that", "this", "with", "from", "how", "what"}
_MIN_ENGLISH_SHARE = 0.06
# Two tokens that are less alike than this count as unrelated.
_UNRELATED = 0.2
_KEYWORD_WEIGHT = 0.5


class Encoder:
    def __init__(self, weights: Path, tokenizer: Path, table: Path) -> None:
        """Makes the file `table` if it is missing or damaged, which takes some seconds."""
        definition = json.loads(tokenizer.read_bytes()) | {"padding": None, "truncation": None}
        special = {token["content"]: token["id"] for token in definition["added_tokens"]}
        names = ("[CLS]", "[SEP]") if "[CLS]" in special else ("<s>", "</s>")
        self._start, self._end = (special[name] for name in names)
        size = len(definition["model"]["vocab"])
        self._is_multilingual = size > _MAX_ENGLISH_TOKENS
        self._tokenizer = Kitoken.from_tokenizers(json.dumps(definition).encode())
        self._network = load_network(weights)
        self._threads = ThreadPoolExecutor(_THREADS)
        self._vector = lru_cache(_CACHED_VECTORS)(self._embed)

        try:
            saved = np.load(table)
        except (OSError, ValueError, EOFError):
            saved = self._embed_tokens(range(_COMMONEST_TOKENS if self._is_multilingual else size))
            _save(table, saved)
        self._table = dict(enumerate(saved))
        # What all tokens share says nothing about any of them.
        self._shared: Floats = saved.mean(axis=0, dtype=np.float32)

    def knows_language(self, text: str) -> bool:
        words = _PROSE_WORD.findall(text)
        is_prose = sum(map(len, words)) >= _MIN_PROSE_SHARE * sum(map(str.isalpha, text))
        is_english = sum(word in _ENGLISH for word in words) > _MIN_ENGLISH_SHARE * len(words)
        if self._is_multilingual or is_english or not is_prose:
            return True
        # A word in an unknown script may be a single token, the one for "unknown".
        tokens = sum(len(self._tokens(w)) if min(w).isascii() else 3 for w in words)
        return tokens <= _MAX_TOKENS_PER_WORD * len(words)

    def word_similarities(self, question: str, words: list[str]) -> list[float]:
        vectors, rows = self._token_vectors([self._tokens(word) for word in words])
        sums = np.array([vectors[each].sum(axis=0) for each in rows])
        return list((_unit(sums) @ self._vector(question)).tolist())

    def similarities(self, question: str, texts: list[str]) -> list[float]:
        asked = self._vector(question)
        return [float(vector @ asked) for vector in self._threads.map(self._vector, texts)]

    def rough_similarities(self, question: str, keywords: str, texts: list[str]) -> list[float]:
        """From single tokens: how near a text's average token is to the question, and how near
        its nearest token is to each keyword."""
        asked = self._vector(question)
        tokens = [list(set(self._tokens(text))) for text in (keywords, *texts)]
        vectors, (keys, *bags) = self._token_vectors(tokens)
        counts = np.bincount(np.concatenate(bags), minlength=len(vectors))
        idfs = np.log(1 + len(bags) / (counts + 1), dtype=np.float32)
        averages = _unit(np.array([idfs[bag] @ vectors[bag] for bag in bags]))
        units = _unit(vectors)
        weights = np.maximum(units[keys] @ asked, _UNRELATED / 4)
        to_keys = np.maximum(units @ units[keys].T, _UNRELATED)
        nearest = np.array([to_keys[bag].max(axis=0) for bag in bags])
        rough = averages @ asked + _KEYWORD_WEIGHT * nearest @ weights / weights.sum()
        return list(rough.tolist())

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text) or [self._end]

    def _token_vectors(self, texts: list[list[int]]) -> tuple[Floats, list[Tokens]]:
        """A row for each token that the texts have, and each text as the numbers of its rows."""
        unique, rows = np.unique(list(chain.from_iterable(texts)), return_inverse=True)
        tokens = unique.tolist()
        if new := [token for token in tokens if token not in self._table]:
            self._table.update(zip(new, self._embed_tokens(new), strict=True))
        vectors = np.array([self._table[token] for token in tokens]) - self._shared
        return vectors, np.split(rows, np.cumsum([len(text) for text in texts[:-1]], dtype=int))

    def _embed(self, text: str) -> Floats:
        return _unit(self._run([self._tokens(text)[:_MAX_TOKENS]])[0])

    def _embed_tokens(self, tokens: Sequence[int]) -> Floats:
        texts = [[token] for token in tokens]
        batches = (texts[i : i + _TOKEN_BATCH] for i in range(0, len(texts), _TOKEN_BATCH))
        return np.concatenate(list(self._threads.map(self._run, batches)), dtype=np.float16)

    def _run(self, batch: list[list[int]]) -> Floats:
        """The mean of the model's output for each list of tokens. All have one length."""
        tokens = np.array([[self._start, *each, self._end] for each in batch], dtype=np.int64)
        means: Floats = self._network(tokens).mean(axis=1)
        return means


def _save(file: Path, table: Floats) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        np.save(draft := Path(folder, file.name), table)
        draft.replace(file)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
