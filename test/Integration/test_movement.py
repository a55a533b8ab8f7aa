"""Transposes, slices, pads, concatenations and gathers."""

from itertools import permutations

import numpy as np
import pytest

from devtools.driver import RefusedError
from devtools.graph import Graph
from devtools.graph.movement import concat, gather, pad, reshape, reverse, slice_, tile, transpose
from harness import THREADS


def test_transposes(harness):
    g = Graph()
    for shape in [(1, 9), (8, 8), (7, 17), (33, 15), (3, 131), (257, 263)]:
        g.output(f"{shape}", transpose(g.random(*shape), 1, 0))
    x = g.random(5, 9, 19)
    for order in permutations(range(3)):
        g.output(f"{order}", transpose(x, *order))
    g.output("to NCHW", transpose(g.random(2, 7, 5, 3), 0, 3, 1, 2))
    g.output("rank 6", transpose(g.random(2, 3, 1, 2, 5, 3), 4, 0, 5, 2, 1, 3))
    harness.check_tuned(g, absolute=0)


def test_views_feed_arithmetic(harness):
    g = Graph()
    x, square = g.random(6, 35), g.random(17, 17)
    g.output("plus its transpose", square + transpose(square, 1, 0))
    g.output("overlapping slices", slice_(x, (1, 2), (4, 19)) - slice_(x, (2, 3), (4, 19)))
    g.output("one column", slice_(x, (0, 34), (6, 1)) * x)
    g.output("reversed rows", reverse(x, 0) - x)
    g.output("reversed columns", reverse(x, 1) - x)
    g.output("reshaped between", reshape(x * x, 10, 21) + g.random(1, 21))
    g.output("transposed result", transpose(x * x, 1, 0))
    harness.check_tuned(g)


def test_views_of_views(harness):
    g = Graph()
    x = g.random(6, 35)
    g.output("reshape", reshape(x, 2, 3, 5, 7))
    g.output("reshape of transpose", reshape(transpose(x, 1, 0), 10, 21))
    g.output("transpose of reshape", transpose(reshape(x, 6, 5, 7), 1, 0, 2))
    g.output("reshape of slice", reshape(slice_(x, (1, 3), (4, 30)), 8, 15))
    g.output("slice of reverse", slice_(reverse(x, 1), (2, 5), (3, 17)))
    g.output("slice of transpose", slice_(transpose(x, 1, 0), (4, 1), (29, 3)))
    g.output("tile", tile(x, 2, 3))
    g.output("tile of a column", tile(slice_(x, (0, 7), (6, 1)), 1, 9))
    g.output("of a constant", reverse(transpose(g.weight(35, 6), 1, 0), 1) + x)
    harness.check(g)


def test_pads(harness):
    g = Graph()
    x = g.random(3, 5, 17)
    g.output("outer", pad(x, [(1, 2), (0, 0), (0, 0)]))
    g.output("inner", pad(x, [(0, 0), (0, 0), (3, 13)], -1.5))
    g.output("every axis", pad(x * x, [(1, 0), (2, 2), (0, 1)], 7))
    g.output("nothing", pad(x, [(0, 0)] * 3))
    g.output("then arithmetic", pad(x, [(0, 0), (1, 1), (1, 1)]) + 1)
    harness.check(g)


def test_concatenations(harness):
    g = Graph()
    x = g.random(3, 5, 9)
    for axis in range(3):
        other = g.random(*(1 if i == axis else n for i, n in enumerate(x.shape)))
        g.output(f"axis {axis}", concat([x, other, x * x], axis))
    g.output("with a constant", concat([g.weight(3, 5, 2), x], 2) * 2)
    g.output("nested", concat([concat([x, x + 1], 2), concat([x + 2, x], 2)], 1))
    g.output(
        "rotation", concat([slice_(x, (0, 0, 4), (3, 5, 5)), slice_(x, (0, 0, 0), (3, 5, 4))], 2)
    )
    harness.check(g)


def test_gathers(harness):
    g = Graph()
    ids = g.input([[0, 10, 3, 3, 7], [10, 9, 0, 1, 2]], "i32")
    for width in (1, 7, 33):
        g.output(f"width {width}", gather(g.random(2, 11, width), ids))
    g.output("embedding", gather(g.weight(2, 11, 19), ids) + g.weight(1, 5, 19))
    g.output("constant indices", gather(g.random(1, 4, 9), g.constant([[3, 0, 3]], "i32")))
    harness.check(g)


def test_an_index_out_of_range_is_an_error(harness):
    g = Graph()
    g.output("rows", gather(g.weight(1, 11, 19), g.input([[0, 10, 4]], "i32")))
    harness.check(g)
    library = harness.compile(g.mlir())
    for index, threads in [(11, 1), (-1, 1), (2**31 - 1, THREADS), (-(2**31), THREADS)]:
        with pytest.raises(RefusedError, match="range"):
            library.run([np.array([[0, index, 4]], np.int32)], 1, threads)
