"""Reductions along each axis."""

import numpy as np
import pytest

from devtools.graph import Graph
from devtools.graph import elementwise as ew
from devtools.graph.movement import transpose
from devtools.graph.reduction import argmax, mean, reduce
from harness import AWKWARD_SIZES


@pytest.mark.parametrize(("kind", "offset"), [("sum", 1), ("max", -9)])
def test_every_row_length(harness, kind, offset):
    """The offset makes a zero or stale lane in a tail change the answer."""
    g = Graph()
    for n in AWKWARD_SIZES:
        g.output(f"length {n}", reduce(kind, g.input(g.random(3, n).data + offset)))
    harness.check_tuned(g)


def test_every_axis(harness):
    g = Graph()
    x = g.input(1 + g.random(5, 7, 19, scale=0.1).data)
    for kind in ("sum", "max", "min", "product"):
        for axis in range(3):
            g.output(f"{kind} over {axis}", reduce(kind, x, axis))
    harness.check_tuned(g)


def test_neighbours(harness):
    g = Graph()
    x = g.random(7, 625)
    g.output("then arithmetic", ew.unary("rsqrt", mean(x * x) + 1))
    g.output("broadcast back", x - reduce("max", x, 0))
    g.output("transposed", reduce("sum", transpose(x, 1, 0)))
    g.output("everything", reduce("sum", reduce("sum", x * x, 0), 1))
    g.output("two kinds", reduce("max", reduce("sum", x, 1), 0))
    g.output("middle of four", reduce("sum", g.random(14, 23, 7, 99), 1))
    harness.check_tuned(g)


def test_special_values(harness):
    g = Graph()
    holed = np.ones((37, 37))
    np.fill_diagonal(holed[1:], np.nan)
    for axis in range(2):
        for kind in ("max", "min", "sum"):
            g.output(f"{kind} of NaN, {axis}", reduce(kind, g.input(holed), axis))
    harness.check(g)


def test_a_long_sum_is_blocked(harness):
    """One running f32 sum in each lane would be off by over 1e-3."""
    g = Graph()
    g.output("y", reduce("sum", g.input(np.full((1, (1 << 22) + 3), 0.1))))
    harness.check(g, relative=1e-4)


def test_argmax_takes_the_first(harness):
    g = Graph()
    x = g.input(np.round(g.random(5, 7, 37).data))
    for axis in range(3):
        g.output(f"axis {axis}", argmax(x, axis))
    harness.check(g)
