"""Sizes that are known only at run time. Each model is compiled once and run at several."""

import numpy as np
import pytest

from devtools.driver import RefusedError
from devtools.graph import Dynamic, Graph, layers
from devtools.graph.elementwise import relu
from devtools.graph.movement import concat, reshape, transpose
from devtools.graph.reduction import matmul, reduce
from devtools.graph.window import Window, avg_pool2d, conv2d, depthwise_conv2d, max_pool2d


def test_batch(harness):
    for n in map(Dynamic, (0, 1, 5, 37)):
        g = Graph()
        x = g.random(n, 19)
        g.output("elementwise", relu(layers.affine(x)) + x)
        g.output("fully connected", layers.fully_connected(x, 33))
        g.output("softmax", layers.softmax(x))
        g.output("layer norm", layers.layer_norm(x))
        g.output("sum over the batch", reduce("sum", x, 0))
        g.output("transpose", transpose(x, 1, 0))
        g.output("flattened", reshape(x, -1) * 2)
        g.output("concatenated", concat([x, x * x], 0))
        harness.check(g)


def test_batch_of_images(harness):
    same = Window(pad=(1, 1, 1, 1))
    for n in map(Dynamic, (0, 1, 5)):
        g = Graph()
        x = relu(conv2d(g.random(n, 10, 10, 3), g.weight(17, 3, 3, 3), g.weight(17), same))
        x = depthwise_conv2d(x, g.weight(3, 3, 17, 1), g.weight(17), same)
        x = avg_pool2d(max_pool2d(x, (2, 2), Window((2, 2))), (5, 5), Window())
        g.output("logits", layers.fully_connected(reshape(x, -1, 17), 10))
        harness.check_tuned(g)


def test_row_length(harness):
    for n in map(Dynamic, (1, 10, 16, 131)):
        g = Graph()
        x = g.random(3, n)
        g.output("elementwise", x * g.random(3, 1))
        g.output("max", reduce("max", x - 9))
        g.output("softmax", layers.softmax(x))
        g.output("log softmax", layers.log_softmax(x))
        harness.check_tuned(g)


def test_products(harness):
    for m, k, n in [(1, 1, 1), (7, 0, 5), (0, 3, 5), (13, 19, 0), (13, 19, 67), (67, 5, 17)]:
        m, k, n = Dynamic(m), Dynamic(k), Dynamic(n)
        g = Graph()
        g.output("depth", matmul(g.random(1, 7, k), g.random(1, k, 19)))
        g.output("all three", matmul(g.random(1, m, k), g.random(1, k, n)))
        assert harness.check_tuned(g)["stack_bytes"] < 64 * 1024


def test_attention(harness):
    for queries, keys in [(1, 1), (1, 37), (29, 29), (7, 131)]:
        g = Graph()
        query, key, value = (g.random(2, Dynamic(n), 24) for n in (queries, keys, keys))
        g.output("y", layers.attention(query, key, value, g.random(1, 1, Dynamic(keys))))
        harness.check_tuned(g)


def test_sizes_that_disagree_are_an_error(harness):
    g = Graph()
    g.output("y", g.random(Dynamic(3), 5) + g.random(Dynamic(3), 5))
    library = harness.compile(g.mlir())
    with pytest.raises(RefusedError):
        library.run([np.ones((3, 5), np.float32), np.ones((2, 5), np.float32)], 1, 1)


def two_layers(rows):
    g = Graph()
    g.output(
        "y",
        layers.fully_connected(relu(layers.fully_connected(g.random(Dynamic(rows), 19), 64)), 5),
    )
    return g


@pytest.mark.parametrize(
    ("sizes", "inside", "outside"), [("7", [7], [6, 8]), ("2:40", [2, 40], [1, 41])]
)
def test_dim_fixes_or_bounds_a_size(harness, sizes, inside, outside):
    option = f"--dim=input0.0={sizes}"
    for rows in inside:
        harness.check_tuned(two_layers(rows), option)
    for g in map(two_layers, outside):
        library = harness.compile(g.mlir(), option)
        with pytest.raises(RefusedError):
            library.run(g.input_arrays(), 1, 1)
