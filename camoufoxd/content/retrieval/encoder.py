"""A sentence-embedding model on ONNX Runtime. Only a worker imports this.

The model is too slow to read every passage. So each token of its vocabulary is embedded once, on
its own, and that table serves to find related words and to choose the texts that the model reads.
"""

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from kitoken import Kitoken
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_THREADS = min(4, os.cpu_count() or 1)
_MAX_TOKENS = 80
_CACHED_VECTORS = 10_000
# A larger vocabulary is a multilingual one. Its common tokens come first, and only they are tabled.
_TABLE_TOKENS = 50_000
_TABLE_BATCH = 128
_RELATED_TOKENS = 160
# A vocabulary breaks up the words of a language that it does not know. With the default model, a
# word has about 1.1 tokens in English manuals, and 1.7 in French ones.
_MAX_TOKENS_PER_WORD = 1.4
# In lower case and between spaces, unlike names and code, which break up in any language.
_PROSE_WORD = re.compile(r"(?<!\S)(?=\w)[a-z\u00c0-\U0010ffff]{2,}(?=[,.]?(?!\S))")
# Two tokens that are less alike than this count as unrelated.
_UNRELATED = 0.2
_KEYWORD_WEIGHT = 0.5


class Encoder:
    def __init__(self, graph: Path, tokenizer: Path, table: Path) -> None:
        """Makes the file `table` if it is missing or damaged, which takes some seconds."""
        definition = json.loads(tokenizer.read_bytes()) | {"padding": None, "truncation": None}
        self._tokenizer = Kitoken.from_tokenizers(json.dumps(definition).encode())
        special = {token["content"]: token["id"] for token in definition["added_tokens"]}
        names = ("[CLS]", "[SEP]") if "[CLS]" in special else ("<s>", "</s>")
        self._start, self._end = (special[name] for name in names)
        self._vocabulary_size = len(definition["model"]["vocab"])

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Texts are short, so a thread for each text is quicker than several threads for one.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(_THREADS)
        self._vector = lru_cache(_CACHED_VECTORS)(self._embed)

        try:
            saved = np.load(table)
        except (OSError, ValueError, EOFError):
            self._save_table(table)
            saved = np.load(table)
        self._table: Floats = saved.astype(np.float32)
        self._lengths: Floats = np.sqrt(np.einsum("ij,ij->i", self._table, self._table))

    def knows_language(self, text: str) -> bool:
        if self._vocabulary_size > _TABLE_TOKENS:
            return True
        words = _PROSE_WORD.findall(text)
        # A word in an unknown script may be a single token, the one for "unknown".
        tokens = sum(len(self._tokenizer.encode(word)) if word.isascii() else 3 for word in words)
        return tokens <= _MAX_TOKENS_PER_WORD * len(words)

    def related_words(self, question: str) -> dict[str, float]:
        """The words that are nearest to the question in meaning, with how near, nearest first."""
        nearness = self._nearness(self._vector(question))
        related: dict[str, float] = {}
        for token in np.argsort(-nearness)[:_RELATED_TOKENS].tolist():
            word = self._tokenizer.decode([token]).decode(errors="replace").strip()
            if len(word) > 2 and word.isalpha() and self._tokenizer.encode(word) == [token]:
                related.setdefault(word, float(nearness[token]))
        return related

    def similarities(self, question: str, texts: list[str]) -> list[float]:
        asked = self._vector(question)
        return [float(vector @ asked) for vector in self._threads.map(self._vector, texts)]

    def rough_similarities(self, question: str, keywords: str, texts: list[str]) -> list[float]:
        """From the table alone: how near a text's average token is to the question, and how near
        its nearest token is to each keyword."""
        asked = self._vector(question)
        bags = [self._tabled_tokens(text) for text in texts]
        counts = np.bincount(np.concatenate(bags), minlength=len(self._table))
        idfs = np.log(1 + len(bags) / (counts + 1), dtype=np.float32)
        keys = self._tabled_tokens(keywords)
        weights = np.maximum(self._nearness(asked)[keys], _UNRELATED / 4)
        to_keys = np.maximum(self._nearness(_unit(self._table[keys])), _UNRELATED)
        return [
            float(_unit(idfs[bag] @ self._table[bag]) @ asked)
            + _KEYWORD_WEIGHT * float(to_keys[:, bag].max(axis=1) @ weights / weights.sum())
            for bag in bags
        ]

    def _nearness(self, vectors: Floats) -> Floats:
        """The cosine with each token of the table."""
        return vectors @ self._table.T / self._lengths

    def _tabled_tokens(self, text: str) -> list[int]:
        tokens = {token for token in self._tokenizer.encode(text) if token < len(self._table)}
        return list(tokens) or [self._end]

    def _embed(self, text: str) -> Floats:
        return _unit(self._run([self._tokenizer.encode(text)[:_MAX_TOKENS]])[0])

    def _run(self, batch: list[list[int]]) -> Floats:
        """The mean of the model's output for each list of tokens. All have one length."""
        ids = np.array([[self._start, *tokens, self._end] for tokens in batch], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        means: Floats = self._session.run(None, wanted)[0].mean(axis=1)
        return means

    def _save_table(self, file: Path) -> None:
        tokens = [[token] for token in range(min(self._vocabulary_size, _TABLE_TOKENS))]
        batches = (tokens[i : i + _TABLE_BATCH] for i in range(0, len(tokens), _TABLE_BATCH))
        table = np.concatenate(list(self._threads.map(self._run, batches)))
        # What all tokens share says nothing about any of them.
        table -= table.mean(axis=0)
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            np.save(draft := Path(folder, file.name), table.astype(np.float16))
            draft.replace(file)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
