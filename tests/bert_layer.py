"""Writes bert_layer.onnx: one layer of a BERT encoder, with its weights as inputs.

uv run --with onnx tests/bert_layer.py
"""

from pathlib import Path

import onnx.parser

FILE = Path(__file__).parents[1] / "camoufoxd/content/retrieval/bert_layer.onnx"
DENSE = ("query", "key", "value", "attended", "up", "down")
NORMS = ("attended_norm", "down_norm")
WEIGHTS = [
    *(f"int8[?, ?] {n}_weight, float[?] {n}_scale, float[?] {n}_bias" for n in DENSE),
    *(f"float[?] {n}_weight, float[?] {n}_bias" for n in NORMS),
]


def dense(name, x):
    arguments = f"{x}, {name}_weight, {name}_scale, , {name}_bias"
    return f"{name} = com.microsoft.DynamicQuantizeMatMul({arguments})"


def norm(name, x):
    return f"LayerNormalization<epsilon = 1e-12>({x}, {name}_weight, {name}_bias)"


GRAPH = f"""
<ir_version: 10, opset_import: ["": 20, "com.microsoft": 1]>
layer (
    float[texts, tokens, width] x, int64[4] by_head, float[1] temperature, {", ".join(WEIGHTS)}
) => (float[texts, tokens, width] y) {{
    {dense("query", "x")}
    {dense("key", "x")}
    {dense("value", "x")}
    query_heads = Reshape(query, by_head)
    key_heads = Reshape(key, by_head)
    value_heads = Reshape(value, by_head)
    queries = Transpose<perm = [0, 2, 1, 3]>(query_heads)
    keys = Transpose<perm = [0, 2, 3, 1]>(key_heads)
    values = Transpose<perm = [0, 2, 1, 3]>(value_heads)
    products = MatMul(queries, keys)
    logits = Div(products, temperature)
    attention = Softmax(logits)
    mixed = MatMul(attention, values)
    mixed_heads = Transpose<perm = [0, 2, 1, 3]>(mixed)
    shape = Shape(x)
    context = Reshape(mixed_heads, shape)
    {dense("attended", "context")}
    first_sum = Add(attended, x)
    hidden = {norm("attended_norm", "first_sum")}
    {dense("up", "hidden")}
    activated = Gelu(up)
    {dense("down", "activated")}
    second_sum = Add(down, hidden)
    y = {norm("down_norm", "second_sum")}
}}
"""

if __name__ == "__main__":
    onnx.save(onnx.parser.parse_model(GRAPH), FILE)
