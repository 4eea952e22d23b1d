"""BERT from safetensors gives what its definition says."""

import math

import pytest

from tests.support import tiny_bert

np = pytest.importorskip("numpy")
networks = pytest.importorskip("camoufoxd.content.retrieval.networks")


def bert(tokens):
    w = tiny_bert.weights()

    def dense(name, x):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(name, x):
        scaled = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return scaled * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    x = w["embeddings.word_embeddings.weight"][tokens]
    x = x + w["embeddings.position_embeddings.weight"][: len(tokens)]
    x = norm("embeddings", x + w["embeddings.token_type_embeddings.weight"][0])
    for at in ("encoder.layer.0", "encoder.layer.1"):
        parts = (dense(f"{at}.attention.self.{name}", x) for name in ("query", "key", "value"))
        heads = []
        for query, key, value in zip(*(np.hsplit(each, 4) for each in parts), strict=True):
            scores = np.exp(query @ key.T / math.sqrt(8))
            heads.append(scores / scores.sum(-1, keepdims=True) @ value)
        attended = dense(f"{at}.attention.output.dense", np.hstack(heads))
        x = norm(f"{at}.attention.output", x + attended)
        up = dense(f"{at}.intermediate.dense", x)
        activated = up * (1 + np.vectorize(math.erf)(up / math.sqrt(2))) / 2
        x = norm(f"{at}.output", x + dense(f"{at}.output.dense", activated))
    return x


def test_the_graph_computes_bert(tmp_path):
    for name, data in tiny_bert.files().items():
        (tmp_path / name).write_bytes(data)
    texts = [[101, 7, 30000, 9, 102], [101, 500, 12, 12, 102]]
    found = networks.load_network(tmp_path / "model.safetensors")(np.array(texts))
    assert np.abs(found - [bert(each) for each in texts]).mean() < 0.03
