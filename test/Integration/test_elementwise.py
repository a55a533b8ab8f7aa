"""Elementwise kernels: tails, broadcasts and special values."""

import numpy as np

from devtools.graph import Graph, layers
from devtools.graph import elementwise as ew
from harness import AWKWARD_SIZES


def test_every_length(harness):
    g = Graph()
    for n in (*AWKWARD_SIZES, 100_003):
        g.output(f"length {n}", g.random(n) * g.random(n) + 1)
    g.output("rank 0", g.random() + g.random())
    harness.check_tuned(g)


def test_broadcasts(harness):
    g = Graph()
    for a, b in [
        ((5, 19), (1, 19)),
        ((5, 19), (5, 1)),
        ((5, 1), (1, 19)),
        ((5, 19), (1, 1)),
        ((3, 7, 33), (3, 1, 33)),
        ((3, 1, 33), (1, 7, 1)),
        ((301, 211, 3), (1, 1, 3)),
        ((2, 1, 3, 1, 2, 5), (1, 3, 3, 2, 1, 5)),
    ]:
        g.output(f"{a} - {b}", g.random(*a) - g.random(*b))
    g.output("constant row", g.random(5, 19) - g.weight(1, 19))
    g.output("constant column", g.weight(5, 1) - g.random(5, 19))
    harness.check_tuned(g)


def test_functions(harness):
    g = Graph()
    x = g.random(3, 37, scale=3)
    positive = g.input(np.abs(x.data) + 0.1)
    for op in ew.UNARY:
        g.output(op, ew.unary(op, positive if op in ("log", "reciprocal", "rsqrt") else x))
    g.output("gelu", layers.gelu(x))
    g.output("tanh gelu", layers.tanh_gelu(x))
    g.output("divide", ew.divide(x, positive))
    g.output("pow", positive.combine("pow", x, np.power))
    g.output("select", ew.select(ew.greater(x, g.random(1, 37)), x, g.random(3, 1)))
    harness.check_tuned(g)


def test_a_chain_is_one_dispatch(harness):
    g = Graph()
    x = g.random(13, 67)
    g.output("y", ew.relu(layers.gelu(layers.affine(x)) + x))
    assert harness.check_tuned(g)["dispatches"] == 1


def test_shared_intermediates(harness):
    g = Graph()
    x = g.random(7, 23)
    shared = ew.unary("tanh", x + g.random(1, 23))
    g.output("shared", shared)
    g.output("diamond", (shared + 1) * (shared - x))
    g.output("broadcast further", ew.unary("exp", g.random(7, 1)) * shared)
    harness.check_tuned(g)


def test_results_that_need_no_arithmetic(harness):
    g = Graph()
    x = g.random(3, 11)
    g.random(5)  # An input that nothing reads.
    y = x * x
    g.output("input", x)
    g.output("result", y)
    g.output("result again", y)
    g.output("constant", g.weight(2, 9))
    g.output("splat", g.constant(np.full((3, 5), 2.5)))
    g.output("folded", ew.unary("exp", g.weight(4, 9) * g.weight(1, 9)))
    harness.check(g)
