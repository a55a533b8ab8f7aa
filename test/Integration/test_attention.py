"""Attention, alone and inside a transformer block."""

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph
from devtools.graph.elementwise import equal, select
from devtools.graph.layers import attention, softmax, transformer_block
from devtools.graph.movement import transpose
from devtools.graph.reduction import matmul
from harness import run


def operands(g, heads=2, queries=13, keys=19, depth=9, width=17):
    return (
        g.random(heads, queries, depth),
        g.random(heads, keys, depth),
        g.random(heads, keys, width),
    )


def scores(query, key):
    return matmul(query, transpose(key, 0, 2, 1))


def test_every_shape(harness):
    g = Graph()
    for shape in [(1, 1, 37, 16, 16), (3, 7, 17, 5, 3), (2, 33, 65, 32, 33), (4, 67, 131, 8, 65)]:
        g.output(f"{shape}", attention(*operands(g, *shape)))
    g.output("one key", attention(*operands(g, keys=1)))
    harness.check_tuned(g)


def test_the_scores_are_never_stored_whole(harness):
    g = Graph()
    g.output("y", attention(*operands(g, 4, 384, 384, 32, 32), g.random(1, 1, 384)))
    assert harness.check_tuned(g)["arena_bytes"] < 384 * 384 * 4


def test_masks(harness):
    g = Graph()
    visible = np.tri(13, 19, dtype=bool)[None]
    causal = np.where(visible, 0, -np.inf)
    g.output("padding", attention(*operands(g), g.input(np.where(visible[:, -1:], 0, -1e4))))
    g.output("causal input", attention(*operands(g), g.input(causal)))
    g.output("causal constant", attention(*operands(g), g.constant(causal)))
    g.output("bias for each head", attention(*operands(g), g.weight(2, 13, 19)))
    query, key, value = operands(g)
    chosen = select(g.input(visible, "i1"), scores(query, key), -1e9)
    g.output("boolean", matmul(softmax(chosen), value))
    harness.check_tuned(g)


def test_a_row_with_no_visible_key(harness):
    g = Graph()
    visible = np.tri(13, 19, -1, dtype=bool)[None]
    query, key, value = operands(g)
    finite = select(g.constant(visible, "i1"), scores(query, key), -1e9)
    g.output("a finite mask attends to all", matmul(softmax(finite), value))
    mask = g.input(np.where(visible, 0, -np.inf))
    g.output("-inf gives NaN", attention(*operands(g), mask))
    harness.check_tuned(g)


@pytest.mark.native
@pytest.mark.parametrize("size", [int, Dynamic])
def test_hidden_keys_are_skipped_only_where_their_weights_are_zero(harness, size):
    lowest = np.finfo(np.float32).min
    causal = np.tri(37, 75, dtype=bool)
    late = causal.copy()
    late[20, -1] = True
    first_hidden = np.tri(37, 75, 20, dtype=bool) & ~np.tri(37, 75, -3, dtype=bool)
    unseeing = causal.copy()
    unseeing[3] = False
    masks = [causal, late, first_hidden, unseeing, np.ones_like(causal)]
    g = Graph()
    shape = (len(masks), *(None if size is Dynamic else n for n in causal.shape))

    def draw():
        return operands(g, len(masks), size(37), size(75))

    for hidden in (-np.inf, lowest):
        mask = g.input(np.where(masks, 0, hidden), shape=shape)
        g.output(f"{hidden}", attention(*draw(), mask))
    lengths = np.array([1, 11, 12, 60, 75])[:, None, None]
    padding = np.where(np.arange(75) < lengths, 0, lowest)
    g.output("padding", attention(*draw(), g.input(padding, shape=(shape[0], 1, shape[2]))))
    query, key, value = draw()
    chosen = select(g.input(masks, "i1", shape), scores(query, key), -np.inf)
    g.output("boolean", matmul(softmax(chosen), value))
    harness.check_tuned(g)


@pytest.mark.native
def test_hidden_keys_are_not_read(harness):
    """A value that was read would turn every result into NaN, even with a weight of zero."""
    g = Graph()
    mask = np.where(np.arange(96) < 20, 0, -np.inf)[None, None]
    g.output("y", attention(*operands(g, keys=96), g.input(mask)))
    library = harness.compile(g.mlir())
    inputs = g.input_arrays()
    [expected] = run(library, inputs, 1)
    inputs[2][:, 40:] = np.nan
    np.testing.assert_array_equal(run(library, inputs, 1)[0], expected)
    assert np.isfinite(expected).all()


def test_a_large_product_outweighs_a_small_mask(harness):
    g = Graph()
    key = np.zeros((1, 64, 4))
    key[0, -1] = 1e5
    mask = g.input(np.where(np.arange(64) < 8, 0, -1e4)[None, None])
    g.output("y", attention(g.input(np.ones((1, 9, 4))), g.input(key), g.random(1, 64, 5), mask))
    harness.check_tuned(g)


def test_one_query(harness):
    """A decoder's step is two products and a softmax, with the mask and the residual fused."""
    g = Graph()
    query, key, value = operands(g, 3, 1, 37, 19, 17)
    mask = np.zeros((3, 1, 37))
    mask[0, :, 30:] = mask[1] = -np.inf
    weights = softmax(scores(query, key) * 0.25 + g.input(mask))
    mixed = matmul(select(equal(weights, weights), weights, 0), value)
    g.output("y", mixed + g.random(3, 1, 17))
    assert harness.check_tuned(g)["dispatches"] == 3


def test_one_query_at_run_time(harness):
    for queries, keys in [(1, 37), (5, 9)]:
        g = Graph()
        g.output("f32", attention(*operands(g, 2, Dynamic(queries), Dynamic(keys))) * 2)
        query = g.random(1, Dynamic(queries), 8, element="f16")
        memory = g.random(1, Dynamic(keys), 8, element="f16")
        g.output("f16", attention(query, memory, memory))
        harness.check_tuned(g)


def test_near_misses(harness):
    g = Graph()
    query, key, value = operands(g, queries=19)
    g.output("softmax over queries", matmul(softmax(scores(query, key), 1), value))
    query, key, value = operands(g, queries=19)
    g.output("weights transposed", matmul(transpose(softmax(scores(query, key)), 0, 2, 1), value))
    query, key, value = operands(g)
    weights = softmax(scores(query, key))
    g.output("weights are a result", weights)
    g.output("beside them", matmul(weights, value))
    query, key, value = operands(g)
    weights = softmax(scores(query, key))
    g.output(
        "zero unless NaN", matmul(select(equal(weights, weights), weights * 0, weights), value)
    )
    harness.check(g)


def test_transformer_block(harness):
    g = Graph()
    g.output("y", transformer_block(g.random(1, 29, 60), 3, g.random(1, 1, 29)))
    harness.check_tuned(g)
