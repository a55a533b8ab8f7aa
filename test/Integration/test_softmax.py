"""Softmax in every spelling, and graphs that only resemble it."""

import numpy as np
import pytest

from devtools.graph import Graph
from devtools.graph.elementwise import unary
from devtools.graph.layers import SOFTMAX_SPELLINGS, log_softmax, softmax
from devtools.graph.movement import reshape, transpose
from devtools.graph.reduction import reduce
from harness import AWKWARD_SIZES


def test_every_spelling_compiles_alike(harness):
    def compile_softmax(spelling, masked=False):
        g = Graph()
        x = g.random(4, 384, 384, scale=2)
        if masked:
            x = x + g.input(np.where(np.arange(384) < 300, 0, -1e4)[None, None])
        g.output(spelling, softmax(x, spelling=spelling))
        return harness.check_tuned(g, per_element=True)

    reports = {spelling: compile_softmax(spelling) for spelling in SOFTMAX_SPELLINGS}
    for spelling, report in reports.items():
        assert report["dispatches"] == 1, spelling
        assert report["code_bytes"] <= 1.1 * reports["stable"]["code_bytes"], spelling
    assert compile_softmax("stable", masked=True)["dispatches"] == 1


@pytest.mark.parametrize("axis", range(3))
def test_every_spelling_on_every_axis(harness, axis):
    """The inputs would overflow the naive spelling, had it not been raised."""
    g = Graph()
    for spelling in SOFTMAX_SPELLINGS:
        g.output(spelling, softmax(g.input(g.random(5, 11, 19).data + 500), axis, spelling))
    assert harness.check_tuned(g, per_element=True)["dispatches"] == len(SOFTMAX_SPELLINGS)


def test_every_row_length(harness):
    g = Graph()
    for n in AWKWARD_SIZES:
        g.output(f"length {n}", softmax(g.random(3, n, scale=3)))
    g.output("rank 1", softmax(g.random(23)))
    g.output("long", softmax(g.random(2, 100_003)))
    harness.check_tuned(g, per_element=True)


def test_producers_fuse(harness):
    g = Graph()
    g.output("y", softmax(g.random(3, 13, 37) * 0.125 + g.random(1, 13, 37) + g.random(3, 1, 1)))
    assert harness.check_tuned(g, per_element=True)["dispatches"] == 1


def test_neighbours(harness):
    g = Graph()
    x = g.random(6, 35)
    scaled = x * 0.5
    g.output("producer", scaled)
    g.output("of a result", softmax(scaled))
    g.output("consumer", softmax(x) * g.random(1, 35) + x)
    g.output("transposed", softmax(transpose(x, 1, 0)))
    g.output("reshaped", reshape(softmax(reshape(x + 1, 30, 7)), 6, 35))
    g.output("twice", softmax(softmax(x), 0))
    harness.check_tuned(g)


def test_extreme_rows(harness):
    g = Graph()
    rows = np.zeros((7, 100))
    rows[0] = -3.4e38
    rows[1] = 3.4e38
    rows[2] = -np.inf
    rows[3, :99] = -np.inf
    rows[4, 99] = np.nan
    rows[5, 50] = np.inf
    rows[6, ::2], rows[6, 1::2] = 3.4e38, -3.4e38
    for spelling in SOFTMAX_SPELLINGS:
        g.output(spelling, softmax(g.input(rows), spelling=spelling))
    g.output("down columns", softmax(g.input(rows.T), 0))
    harness.check_tuned(g, per_element=True)


def test_near_misses(harness):
    g = Graph()

    def shifted_exp(max_axis=1):
        x = g.random(19, 19)
        return unary("exp", x - reduce("max", x, max_axis))

    def over_sum(exp, axis=1):
        return exp * unary("reciprocal", reduce("sum", exp, axis))

    g.output("sum over another axis", over_sum(shifted_exp(), 0))
    g.output("max over another axis", over_sum(shifted_exp(0)))
    g.output(
        "max of another tensor",
        over_sum(unary("exp", g.random(19, 19) - reduce("max", g.random(19, 19)))),
    )
    g.output(
        "sum of another tensor", shifted_exp() * unary("reciprocal", reduce("sum", shifted_exp()))
    )
    exp = shifted_exp()
    g.output("sum transposed", exp * unary("reciprocal", reshape(reduce("sum", exp), 1, 19)))
    exp = shifted_exp()
    g.output("one added to the sum", exp * unary("reciprocal", reduce("sum", exp) + 1))
    exp = shifted_exp()
    g.output("over the max", exp * unary("reciprocal", reduce("max", exp)))
    exp = shifted_exp()
    total = reduce("sum", exp)
    g.output("exp is a result", exp)
    g.output("sum is a result", total)
    g.output("beside its intermediates", exp * unary("reciprocal", total))
    harness.check(g, per_element=True)


def test_log_softmax(harness):
    g = Graph()
    for shape, axis in [((3, 1), 1), ((3, 17), 1), ((2, 1001), 1), ((7, 19), 0), ((3, 9, 5), 1)]:
        g.output(f"{shape} over {axis}", log_softmax(g.random(*shape, scale=50), axis))
    assert harness.check_tuned(g)["dispatches"] <= len(g.outputs)


def test_log_softmax_of_a_dominant_element(harness):
    """Its result is minus the sum of the others' tiny exponentials, and not zero."""
    g = Graph()
    rows = np.array([[0, -18, -20], [3, 3, -20], [0, np.nan, -1], [np.inf, 0, 0], [-np.inf] * 3])
    with np.errstate(invalid="ignore"):
        g.output("rows", log_softmax(g.input(rows)))
        g.output("columns", log_softmax(g.input(rows.T), 0))
    harness.check_tuned(g, per_element=True)
