"""Arithmetic that the compiler leaves out: rows that nothing reads, and layers that compose."""

from devtools.graph import Dynamic, Graph
from devtools.graph import elementwise as ew
from devtools.graph.layers import (
    affine,
    fully_connected,
    layer_norm,
    linear,
    softmax,
    transformer_block,
)
from devtools.graph.movement import reshape, slice_, transpose


def test_a_block_runs_for_the_tokens_that_are_read(harness):
    g = Graph()
    y = transformer_block(g.random(1, 200, 8), 2, g.random(1, 200, 200))
    g.output("y", slice_(layer_norm(y), (0, 197, 0), (1, 2, 8)))
    # The normalised input, the keys and the values remain, but no block of scores or hidden layer.
    assert harness.check_tuned(g)["arena_bytes"] < 5 * 200 * 8 * 4


def test_slices_of_every_form(harness):
    g = Graph()

    def rows():
        return ew.unary("tanh", linear(g.random(1, 12, 5), 6))

    g.output("merged rows", slice_(reshape(rows(), 3, 4, 6), (0, 2, 0), (3, 1, 6)))
    g.output("two merged rows", slice_(reshape(rows(), 3, 4, 6), (0, 1, 0), (3, 2, 6)))
    g.output("some batches", slice_(reshape(rows(), 3, 4, 6), (1, 3, 0), (2, 1, 6)))
    g.output("columns", slice_(rows(), (0, 0, 3), (1, 12, 2)))
    g.output("transposed", slice_(transpose(rows(), 0, 2, 1), (0, 0, 7), (1, 6, 3)))
    g.output("across rows", slice_(reshape(rows(), 72), (4,), (6,)))
    g.output("along a softmax", slice_(softmax(rows(), 1), (0, 5, 0), (1, 1, 6)))
    g.output("dynamic", slice_(linear(g.random(1, Dynamic(9), 5), 6), (0, 7, 0), (1, 1, 6)))
    shared = rows()
    g.output("one reader", slice_(shared, (0, 1, 0), (1, 1, 6)))
    g.output("another", slice_(shared, (0, 2, 0), (1, 1, 6)))
    harness.check_tuned(g)


def test_layers_compose_where_that_is_cheaper(harness):
    g = Graph()
    g.output("y", linear(linear(affine(linear(g.random(1, Dynamic(7), 9), 80)), 70), 11))
    g.output("convolutions", fully_connected(fully_connected(g.random(7, 9), 80), 5))
    report = harness.check_tuned(g)
    assert report["dispatches"] == 2
    assert report["weight_bytes"] < 9 * 80 * 4


def test_layers_that_stay_apart(harness):
    g = Graph()
    g.output("a bottleneck", linear(linear(g.random(1, 7, 30), 3), 31))
    hidden = linear(g.random(1, 7, 9), 40)
    g.output("hidden", hidden)
    g.output("beside it", linear(hidden, 5))
    g.output("transposed", linear(transpose(linear(g.random(1, 40, 9), 40), 0, 2, 1), 5))
    g.output("bias by row", linear(linear(g.random(1, 40, 9), 40) + g.weight(1, 40, 1), 5))
    assert harness.check_tuned(g)["dispatches"] == 8
