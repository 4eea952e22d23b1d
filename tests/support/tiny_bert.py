"""A BERT with random weights, as the files that a hub would have."""

import json
from functools import cache

CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "hidden_size": 32,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
}


@cache
def weights():
    import numpy as np

    shapes = {
        "embeddings.word_embeddings.weight": (30522, 32),
        "embeddings.position_embeddings.weight": (100, 32),
        "embeddings.token_type_embeddings.weight": (2, 32),
    }
    layer = {f"attention.self.{name}": (32, 32) for name in ("query", "key", "value")}
    layer |= {"attention.output.dense": (32, 32), "attention.output.LayerNorm": (32,)}
    layer |= {"intermediate.dense": (64, 32), "output.dense": (32, 64), "output.LayerNorm": (32,)}
    parts = {f"encoder.layer.{n}.{name}": shape for n in (0, 1) for name, shape in layer.items()}
    for name, shape in (parts | {"embeddings.LayerNorm": (32,)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    draw = np.random.default_rng(1)
    return {
        name: draw.normal(1 if name.endswith("Norm.weight") else 0, 0.2, shape).astype("<f4")
        for name, shape in shapes.items()
    }


def files():
    header, data = {}, b""
    for name, tensor in weights().items():
        offsets = [len(data), len(data) + tensor.nbytes]
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": offsets}
        data += tensor.tobytes()
    encoded = json.dumps(header).encode()
    return {
        "config.json": json.dumps(CONFIG).encode(),
        "model.safetensors": len(encoded).to_bytes(8, "little") + encoded + data,
    }
