"""Online attention on a GPU: every tile, by multiply-adds and by mma.sync."""

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph
from devtools.graph.core import tensor_type
from devtools.graph.elementwise import cast
from devtools.graph.layers import attention
from devtools.graph.movement import transpose


def attend(g, shape, element="f32", mask=None, nan_as_zero=False, keys_by_columns=False):
    """Returns `ingot.attention` of new inputs. `mask` is added to the scaled scores."""
    heads, queries, keys, depth, features = shape

    def operand(*sizes):
        if element != "f16":
            return g.random(*sizes, element=element)
        # Eighths are exact in f16 and in bf16.
        return cast(g.input(np.round(g.random(*sizes).data * 8) / 8), element)

    q, v = operand(heads, queries, depth), operand(heads, keys, features)
    k = (
        transpose(operand(heads, depth, keys), 0, 2, 1)
        if keys_by_columns
        else operand(heads, keys, depth)
    )
    wide = "f64" if element == "f64" else "f32"
    visible = np.tri(queries, keys, keys - queries) if mask is None else mask
    bias = g.input(
        np.broadcast_to(np.where(visible, 0, -np.inf), (heads, queries, keys)),
        wide,
        [*q.shape[:2], k.shape[1]],
    )
    with np.errstate(invalid="ignore"):
        scores = q.data @ k.data.transpose(0, 2, 1) * 0.25 + bias.data
        powers = np.exp(scores - scores.max(2, keepdims=True, initial=-np.inf))
        weights = powers / powers.sum(2, keepdims=True)
    answer = (np.nan_to_num(weights) if nan_as_zero else weights) @ v.data
    result = [*q.shape[:2], v.shape[2]]
    text = f"""ingot.attention {"nan_as_zero" * nan_as_zero} {q.name}, {k.name}, {v.name}
        extras({bias.name} : {bias.type}) {{
      ^bb0(%product: {wide}, %bias: {wide}):
        %quarter = arith.constant 0.25 : {wide}
        %scaled = arith.mulf %product, %quarter : {wide}
        %score = arith.addf %scaled, %bias : {wide}
        ingot.yield %score : {wide}
      }} : {q.type}, {k.type}, {v.type} -> {tensor_type(result, element)}"""
    y = g.emit(text, answer, result, element)
    return cast(y, "f32") if element == "f16" else y


@pytest.mark.full
def test_every_tile(gpu):
    g = Graph()
    for shape in [
        (132, 33, 37, 8, 16),
        (66, 33, 70, 20, 80),
        (44, 33, 66, 5, 3),
        (27, 33, 140, 32, 32),
        (2, 5, 70, 128, 128),
        (1, 9, 40, 300, 130),
    ]:
        g.output(f"{shape}", attend(g, shape))
    g.output("keys by columns", attend(g, (2, 9, 150, 24, 8), keys_by_columns=True))
    g.output("f64", attend(g, (2, 9, 70, 70, 65), "f64"))
    assert gpu.check_tuned(g)["dispatches"] == len(g.outputs)


@pytest.mark.full
@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_narrow_floats(gpu, element):
    g = Graph()
    for shape in [(132, 40, 70, 16, 16), (2, 70, 128, 64, 64), (1, 33, 41, 137, 131)]:
        g.output(f"{shape}", attend(g, shape, "f16"))
    g.output("keys by columns", attend(g, (2, 9, 70, 24, 8), "f16", keys_by_columns=True))
    model = g.mlir().replace("f16", element)
    gpu.check_tuned(g, model=model, relative={"f16": 2e-3, "bf16": 1.6e-2}[element])


@pytest.mark.full
@pytest.mark.parametrize("nan_as_zero", [False, True])
def test_hidden_keys(gpu, nan_as_zero):
    """One query sees no key, one sees only the last step's, and one only the first's."""
    mask = np.ones((5, 300), bool)
    mask[0] = mask[1, :-3] = mask[2, 3:] = False
    g = Graph()
    for element in ("f32", "f16"):
        g.output(element, attend(g, (2, 5, 300, 16, 16), element, mask, nan_as_zero))
    gpu.check_tuned(g, relative=2e-3)


@pytest.mark.full
def test_dynamic_sizes(gpu):
    for sizes in [
        (2, 3, 5, 1, 2),
        (1, 19, 135, 70, 67),
        (1, 8, 128, 64, 64),
        (1, 3, 0, 4, 4),
        (1, 3, 5, 0, 4),
    ]:
        g = Graph()
        g.output("y", attend(g, [Dynamic(size) for size in sizes]))
        gpu.check_tuned(g)


@pytest.mark.full
def test_few_queries_and_many_keys(gpu):
    g = Graph()
    g.output("y", attend(g, (2, 3, 4100, 16, 8)) + g.random(2, 3, 8))
    assert gpu.check_tuned(g)["dispatches"] >= 3


@pytest.mark.parametrize(("heads", "tokens"), [(4, 384), (12, 128)])
def test_small_models_fill_the_device_and_store_no_score(gpu, heads, tokens):
    g = Graph()
    operands = [g.random(heads, tokens, 32) for _ in range(3)]
    g.output("y", attention(*operands, g.random(1, 1, tokens)))
    (launch,) = gpu.count(g).launches
    assert launch["blocks"] >= 132
    assert launch["global_store_elements"] == heads * tokens * 32
    assert launch["worst_bank_conflict"] == 1


def test_f16_multiplies_only_by_mma(gpu):
    g = Graph()
    g.output("y", attend(g, (2, 64, 128, 64, 64), "f16"))
    counts = gpu.count(g, relative=2e-3)
    assert counts.total("mmas") == 2 * (2 * 64 * 128 * 64) // (16 * 8 * 16)
    assert counts.worst_bank_conflict == 1
