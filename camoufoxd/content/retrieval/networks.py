"""Runs a model's weights on ONNX Runtime, from an ONNX file or from BERT's safetensors."""

import json
import os
import weakref
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Tokens = NDArray[np.int64]
# From the tokens of texts of one length, to a vector for each token.
Network = Callable[[Tokens], Floats]

# tests/bert_layer.py writes it.
_LAYER = Path(__file__).with_name("bert_layer.onnx")
# The names of a layer's weights, in that graph and in a model's file.
_DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
_NORMS = {"attended_norm": "attention.output.LayerNorm", "down_norm": "output.LayerNorm"}
# Seven bits, since sums of eight-bit products overflow on processors without VNNI.
_MAX_WEIGHT = 63
_TYPES = {"F32": "<f4", "F16": "<f2"}


def load_network(weights: Path) -> Network:
    return _Graph(weights) if weights.suffix == ".onnx" else _Bert(weights)


def _session(graph: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Texts are short, so a thread for each text is quicker than several threads for one.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class _Graph:
    def __init__(self, graph: Path) -> None:
        self._session = _session(graph)

    def __call__(self, tokens: Tokens) -> Floats:
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        vectors: Floats = self._session.run(None, wanted)[0]
        return vectors


class _Safetensors:
    """Reads on demand: a multilingual vocabulary has 380 MB, and a question needs little of it."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        weakref.finalize(self, self._file.close)
        size = int.from_bytes(self._file.read(8), "little")
        self._tensors = json.loads(self._file.read(size))
        self._start = 8 + size

    def read(self, name: str, row: int | None = None) -> Floats:
        tensor = self._tensors[name]
        dtype = np.dtype(_TYPES[tensor["dtype"]])
        shape = tensor["shape"] if row is None else tensor["shape"][1:]
        size = prod(shape) * dtype.itemsize
        offset = self._start + tensor["data_offsets"][0] + (row or 0) * size
        data = os.pread(self._file.fileno(), size, offset)
        return np.frombuffer(data, dtype).reshape(shape).astype(np.float32)


class _Bert:
    """One graph without weights is run once for each layer, with that layer's as its inputs."""

    def __init__(self, path: Path) -> None:
        config = json.loads(path.with_name("config.json").read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("only BERT can be run from safetensors; use an ONNX export")
        self._session = _session(_LAYER)
        self._file = file = _Safetensors(path)
        self._positions = file.read("embeddings.position_embeddings.weight")
        self._positions += file.read("embeddings.token_type_embeddings.weight", 0)
        self._scale = file.read("embeddings.LayerNorm.weight")
        self._bias = file.read("embeddings.LayerNorm.bias")
        heads = config["num_attention_heads"]
        shared = {
            "by_head": np.array([0, 0, heads, -1], np.int64),
            "temperature": np.sqrt([config["hidden_size"] / heads]).astype(np.float32),
        }
        self._layers = [shared | self._weights(n) for n in range(config["num_hidden_layers"])]

    def __call__(self, tokens: Tokens) -> Floats:
        words = "embeddings.word_embeddings.weight"
        x = np.array([[self._file.read(words, token) for token in row] for row in tokens.tolist()])
        x += self._positions[: tokens.shape[1]]
        x -= x.mean(axis=-1, keepdims=True)
        vectors: Floats = x / x.std(axis=-1, keepdims=True) * self._scale + self._bias
        for weights in self._layers:
            (vectors,) = self._session.run(None, weights | {"x": vectors})
        return vectors

    def _weights(self, layer: int) -> dict[str, NDArray[Any]]:
        """Matrices become integers, with a scale for each column, which is over twice as fast."""
        weights: dict[str, NDArray[Any]] = {}
        for ours, theirs in (_DENSE | _NORMS).items():
            weight = self._file.read(f"encoder.layer.{layer}.{theirs}.weight")
            if ours in _DENSE:
                scale = np.abs(weight).max(axis=1, initial=1e-9) / _MAX_WEIGHT
                weights[f"{ours}_scale"] = scale
                weight = np.rint(weight.T / scale).astype(np.int8, order="C")
            weights[f"{ours}_weight"] = weight
            weights[f"{ours}_bias"] = self._file.read(f"encoder.layer.{layer}.{theirs}.bias")
        return weights
