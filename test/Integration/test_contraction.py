"""Matrix products, and what fuses into them."""

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph, layers
from devtools.graph import elementwise as ew
from devtools.graph.linalg import accumulate, einsum
from devtools.graph.movement import concat, reshape, slice_, transpose
from devtools.graph.reduction import matmul
from harness import TARGETS, Harness

# (M, K, N), just under, at and over the heights and widths of register tiles.
SHAPES = [
    (1, 1, 1),
    (1, 67, 131),
    (37, 19, 1),
    (5, 1, 7),
    (6, 16, 16),
    (7, 3, 17),
    (13, 31, 25),
    (11, 9, 63),
    (25, 33, 65),
    (3, 2053, 9),
    (101, 257, 199),
]


@pytest.mark.parametrize("right", [Graph.weight, Graph.random], ids=["constant", "input"])
def test_every_shape(harness, right):
    g = Graph()
    for m, k, n in SHAPES:
        g.output(f"{m}x{k}x{n}", matmul(g.random(1, m, k), right(g, 1, k, n)))
    g.output("batched", matmul(g.random(5, 7, 13), right(g, 5, 13, 19)))
    harness.check_tuned(g)


def test_operands_are_read_through_views(harness):
    g = Graph()
    a, b = g.random(2, 11, 13), g.random(2, 13, 19)
    g.output("left transposed", matmul(transpose(g.random(2, 13, 11), 0, 2, 1), b))
    g.output("right transposed", matmul(a, transpose(g.random(2, 19, 13), 0, 2, 1)))
    g.output("weight transposed", matmul(a, transpose(g.weight(2, 19, 13), 0, 2, 1)))
    g.output("result transposed", transpose(matmul(a, b), 0, 2, 1))
    g.output("batch inside", matmul(transpose(g.random(11, 2, 13), 1, 0, 2), b))
    g.output("sliced", matmul(slice_(a, (0, 2, 1), (2, 7, 9)), slice_(b, (0, 3, 2), (2, 9, 17))))
    g.output("gram", matmul(a, transpose(a, 0, 2, 1)))
    g.output("left constant", matmul(g.weight(2, 11, 13), b))
    g.output("right splat", matmul(a, g.constant(np.full((2, 13, 5), 0.5))))
    harness.check_tuned(g)


def test_one_weight_in_several_roles(harness):
    g = Graph()
    x, weight = g.random(1, 17, 17), g.weight(1, 17, 17)
    g.output("plain", matmul(x, weight))
    g.output("transposed", matmul(x, transpose(weight, 0, 2, 1)))
    g.output("elementwise", x + weight)
    harness.check_tuned(g)


def test_linalg_contractions(harness):
    g = Graph()
    sizes = {"b": 3, "h": 2, "m": 7, "k": 13, "l": 5, "n": 19}
    for equation in [
        "mk,nk->mn",
        "km,kn->nm",
        "mk,k->m",
        "k,kn->n",
        "k,k->",
        "bmk,kn->bmn",
        "mkl,kln->mn",
        "bmhk,bnhk->bhmn",
    ]:
        operands = equation.split("->")[0].split(",")
        a, b = (g.random(*(sizes[axis] for axis in axes)) for axes in operands)
        g.output(equation, einsum(equation, a, b))
    a, b, start = g.random(7, 13), g.weight(13, 19), g.random(7, 19)
    g.output("named", accumulate("matmul", [a, b], a.data @ b.data))
    operands = f"ins({a.name}, {b.name} : {a.type}, {b.type}) outs({start.name} : {start.type})"
    answer = start.data + a.data @ b.data
    g.output(
        "onto an input", g.emit(f"linalg.matmul {operands} -> {start.type}", answer, (7, 19), "f32")
    )
    g.output("that input", start)
    harness.check(g)


def test_fully_connected(harness):
    g = Graph()
    for m, k, n in [(1, 640, 128), (1, 64, 10), (5, 8, 2), (29, 31, 67)]:
        g.output(f"{m}x{k}x{n}", ew.relu(layers.fully_connected(g.random(m, k), n)))
    assert harness.check_tuned(g)["dispatches"] == 4


def test_an_epilogue_fuses(harness):
    g = Graph()
    y = layers.affine(layers.linear(g.random(1, 13, 29), 35)) + g.random(1, 13, 35)
    g.output("y", layers.gelu(y * g.random(1, 13, 1)))
    assert harness.check_tuned(g)["dispatches"] == 1


def test_epilogues_with_several_results(harness):
    g = Graph()
    x = g.random(1, 13, 29)
    y = layers.linear(x, 35)
    g.output("before the activation", y)
    g.output("after it", ew.relu(y))
    g.output("into another product", layers.linear(ew.unary("tanh", y), 29) + x)
    g.output("gated", ew.unary("sigmoid", layers.linear(x, 35)) * layers.linear(x, 35))
    g.output("transposed residual", layers.linear(x, 35) + transpose(g.random(1, 35, 13), 0, 2, 1))
    g.output("reshaped", reshape(layers.linear(x, 35), 13, 5, 7) + g.weight(1, 1, 7))
    g.output("broadcast further", layers.linear(x, 35) + g.random(3, 13, 35))
    harness.check_tuned(g)


@pytest.mark.parametrize("target", TARGETS)
def test_deep_layers_run_in_blocks(target, tmp_path):
    depth = 4133
    g = Graph()
    x, rows = g.random(1, 33, depth), g.random(1, Dynamic(5), depth)
    y = layers.linear(x, 35)
    g.output("before the activation", y)
    g.output("after it", ew.relu(y) + transpose(g.random(1, 35, 33), 0, 2, 1))
    g.output(
        "transposed", transpose(matmul(x, transpose(g.weight(1, 17, depth), 0, 2, 1)), 0, 2, 1)
    )
    g.output("dynamic", concat([layers.linear(rows, 24), layers.linear(rows, 8)], 2))
    g.output("batched", matmul(g.random(2, 32, depth), g.weight(2, depth, 9)))
    assert Harness(target, tmp_path).check_tuned(g)["dispatches"] >= 3 * 5


def test_equal_layers_share_a_kernel_and_the_arena(harness):
    def compile_layers(depth):
        g = Graph()
        x = g.random(1, 19, 48)
        for _ in range(depth):
            x = ew.unary("tanh", layers.linear(x, 48))
        g.output("y", x)
        return harness.check_tuned(g)

    shallow, deep = compile_layers(4), compile_layers(24)
    assert deep["kernels"] == shallow["kernels"]
    assert deep["arena_bytes"] == shallow["arena_bytes"]
    assert deep["code_bytes"] <= 1.1 * shallow["code_bytes"]
