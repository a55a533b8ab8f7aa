"""Products and convolutions at the sizes where a GPU's schedules differ."""

import numpy as np
import pytest

from devtools.graph import Graph, layers
from devtools.graph import elementwise as ew
from devtools.graph.core import Dynamic
from devtools.graph.linalg import einsum, fill, generic
from devtools.graph.movement import slice_, transpose
from devtools.graph.reduction import matmul
from devtools.graph.window import Window, conv2d

LAYOUTS = ("mk,kn->mn", "mk,nk->mn", "km,kn->mn", "km,nk->mn")


def add_product(g, equation, m, k, n, element="f32", right=Graph.random):
    sizes = {"m": m, "k": k, "n": n}
    first, second = ([sizes[axis] for axis in axes] for axes in equation[:5].split(","))
    a = g.random(*first, element=element)
    b = right(g, *second, element=element, scale=k**-0.5)
    g.output(f"{len(g.outputs)}: {equation} {m}x{k}x{n}", einsum(equation, a, b))


@pytest.mark.parametrize("element", ["f32", "f16"])
def test_every_layout(gpu, element):
    g = Graph()
    for equation in LAYOUTS:
        add_product(g, equation, 48, 136, 40, element)
    add_product(g, "mk,nk->mn", 35, 77, 21, element)
    add_product(g, "km,kn->mn", 35, 77, 21, element)
    add_product(g, "mk,nk->mn", 3, 1000, 70, element, Graph.weight)
    gpu.check_tuned(g)


@pytest.mark.full
@pytest.mark.parametrize("element", ["f32", "f16"])
def test_large_tiles_with_ragged_edges(gpu, element):
    g = Graph()
    add_product(g, "mk,nk->mn", 1400, 24, 1416, element)
    gpu.check_tuned(g)


@pytest.mark.full
@pytest.mark.parametrize("element", ["f32", "f16"])
def test_dynamic_sizes(gpu, element):
    for m, k, n in [(40, 72, 48), (1, 3, 5), (67, 301, 33)]:
        g = Graph()
        add_product(g, "mk,kn->mn", Dynamic(m), Dynamic(k), Dynamic(n), element)
        gpu.check_tuned(g)


@pytest.mark.full
def test_other_types_and_offsets(gpu):
    g = Graph()
    add_product(g, "mk,nk->mn", 20, 70, 36, "f64")
    a, b = g.random(2, 33, 72, element="i8"), g.weight(2, 72, 40, element="i8")
    g.output("zero points", matmul(a, b, (3, -7)))
    x = g.random(1, 24, 80)
    for start in (1, 4):
        part = slice_(x, (0, 0, start), (1, 24, 64))
        g.output(f"from {start}", matmul(part, g.weight(1, 64, 32)))
    gpu.check_tuned(g)


def test_a_head_does_not_reach_past_the_depth(gpu):
    """Each factor is 1 where its loads give 0, and the right one has a scale for each column."""
    g = Graph()
    a, b, scale = g.random(19, 37), g.weight(37, 22), g.weight(22)
    body = """%left = math.exp %x0 : f32
    %scaled = arith.mulf %x1, %x2 : f32
    %right = math.cos %scaled : f32
    %product = arith.mulf %left, %right : f32
    %sum = arith.addf %y0, %product : f32
    linalg.yield %sum : f32"""
    answer = 5 + np.exp(a.data) @ np.cos(b.data * scale.data)
    ins = [(a, "m, K"), (b, "K, n"), (scale, "n")]
    g.output("y", generic("mnK", ins, [(fill(a, 5, [19, 22]), "m, n")], body, answer)[0])
    gpu.check_tuned(g)


def test_convolutions(gpu):
    g = Graph()
    same = Window(pad=(1, 1, 1, 1))
    for element, channels in [("f32", 8), ("f16", 16), ("f16", 3)]:
        x = g.random(2, 9, 10, channels, element=element)
        weight = g.weight(24, 3, 3, channels, element=element, scale=0.1)
        g.output(f"{element} {channels}", conv2d(x, weight, g.weight(24, element=element), same))
    gpu.check_tuned(g)


def test_a_fused_tail(gpu):
    g = Graph()
    y = layers.linear(g.random(1, 48, 128), 64)
    g.output("both", ew.relu(y + g.random(1, 48, 64)))
    g.output("turned", y + transpose(g.random(1, 64, 48), 0, 2, 1))
    gpu.check_tuned(g)


def test_narrow_images_with_a_dynamic_batch(gpu):
    """Each of their elements is loaded by itself, and a large step of those would spill."""
    g = Graph()
    x, weight = g.random(Dynamic(1), 49, 10, 1, element="i8"), g.weight(64, 10, 4, 1, element="i8")
    window = Window((2, 2), (4, 5, 1, 1))
    g.output("y", conv2d(x, weight, g.weight(64, element="i32"), window, (83, 0)))
    gpu.check_tuned(g)


def test_a_shallow_product_with_dynamic_rows(gpu):
    """Its few steps must stay a loop, or they spill."""
    g = Graph()
    g.output("y", matmul(g.random(1, Dynamic(70), 64), g.weight(1, 64, 64)))
    x = g.random(Dynamic(1), 12, 12, 64)
    g.output("pointwise", conv2d(x, g.weight(64, 1, 1, 64), g.weight(64), Window()))
    gpu.check_tuned(g)


@pytest.mark.parametrize("right", [Graph.weight, Graph.random], ids=["constant", "input"])
def test_a_large_product_reuses_its_loads(gpu, right):
    g = Graph()
    add_product(g, "mk,kn->mn", 512, 512, 512, right=right)
    counts = gpu.count(g)
    terms = counts.total("multiply_adds")
    assert terms == 512**3
    assert terms >= 40 * counts.total("global_load_bytes") / 4
    assert terms >= 4 * counts.total("shared_load_bytes") / 4
    assert counts.worst_bank_conflict <= 2


def test_halves_take_mma(gpu):
    g = Graph()
    add_product(g, "mk,kn->mn", 512, 512, 512, "f16")
    counts = gpu.count(g)
    assert counts.total("mmas") >= 512**3 // (16 * 8 * 16)
    assert counts.worst_bank_conflict <= 2


def test_a_small_product_spreads_over_the_device(gpu):
    g = Graph()
    add_product(g, "mk,kn->mn", 384, 128, 128, right=Graph.weight)
    counts = gpu.count(g)
    assert counts.total("blocks") >= 96
    assert counts.worst_bank_conflict <= 2
