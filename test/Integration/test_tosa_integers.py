"""TOSA's integer profile and its extensions, at the ends of each range."""

import numpy as np
import pytest

from devtools.driver import RefusedError
from devtools.graph import Dynamic, Graph, integer, window
from devtools.graph import elementwise as ew
from devtools.graph.core import DTYPES
from devtools.graph.reduction import matmul
from devtools.graph.window import Window

SAME = Window(pad=(1, 1, 1, 1))


def spread(element, *shape):
    """Integers over the whole range of `element`, with both ends and 0 among them."""
    half = 1 << (int(element[1:]) - 1)
    data = np.random.default_rng([half, *shape]).integers(-half, half, shape)
    data.flat[:4] = -half, half - 1, 0, -1
    return data.astype(DTYPES[element])


def test_rescale(harness):
    g = Graph()
    multiplier = g.constant(spread("i32", 19) & (2**30 - 1) | 2**30, "i32")
    short = g.constant(spread("i16", 19) & (2**14 - 1) | 2**14, "i16")

    def shifts(first):
        return g.constant(first + np.arange(19) % 5, "i8")

    byte, half = (g.input(spread(e, 5, 19), e, (None, None)) for e in ("i8", "i16"))
    word, long = (g.input(spread(e, 5, 19) >> 8, e) for e in ("i32", "i48"))
    # At a shift of 32, the second rounding carries for a quarter of all values.
    twice = integer.rescale(word, "i32", multiplier, shifts(30), rounding="DOUBLE_ROUND")
    once = integer.rescale(word, "i32", multiplier, shifts(30))
    assert (twice.data != once.data).any()
    g.output("rounded twice", twice)
    g.output("rounded once", once)
    g.output("zero points", integer.rescale(byte, "i8", multiplier, shifts(29), (-128, 127)))
    g.output("from i48", integer.rescale(long, "i16", short, shifts(38)))
    g.output(
        "to unsigned",
        integer.rescale(half, "i8", multiplier, shifts(36), (0, 100), unsigned=(False, True)),
    )
    g.output(
        "from unsigned", integer.rescale(half, "i16", short, shifts(14), unsigned=(True, False))
    )
    # Multiples of the divisor leave nothing to round.
    quarter = g.constant([2**30], "i32"), g.constant([32], "i8")
    fours = g.input(np.arange(-40, 40, 4), "i32")
    g.output("inexact", integer.rescale(fours, "i8", *quarter, rounding="INEXACT_ROUND"))
    harness.check_tuned(g)


def test_tables(harness):
    g = Graph()
    g.output("i8", integer.table(g.input(np.arange(-128, 128), "i8"), g.weight(256, element="i8")))
    entries = g.input(spread("i16", 513) >> 1, "i16")
    g.output("i16", integer.table(g.input(spread("i16", 7, 37), "i16", (None, 37)), entries))
    harness.check_tuned(g)


def test_shifts_and_bits(harness):
    g = Graph()
    for element in ("i8", "i16", "i32"):
        bits = int(element[1:])
        x = g.input(spread(element, 5, bits).T, element)
        amount = g.input(np.arange(bits)[:, None], element)
        for op, function in integer.SHIFTS.items():
            g.output(f"{op} {element}", x.combine(op, amount, function))
        for rounds in (False, True):
            g.output(f"{element} {rounds=}", integer.arithmetic_right_shift(x, amount, rounds))
    g.output("clz", integer.clz(g.input([0, -1, *(1 << np.arange(31))], "i32")))
    base, exponent = g.input([[-3], [0], [2]], "i32"), g.input([[0, 1, 5, 19]], "i32")
    g.output("power", base.combine("pow", exponent, np.power))
    harness.check(g)


def test_narrow_weights_and_wide_accumulators(harness):
    g = Graph()
    for element, weights, sums, zeros in [
        ("i16", "i8", "i48", (0, 7)),
        ("i8", "i4", "i32", (-9, 0)),
    ]:
        x, bias = (
            g.input(spread(element, 1, 5, 6, 9), element),
            g.constant(spread(sums, 9) >> 2, sums),
        )
        dense, deep = (
            g.constant(spread(weights, *s), weights) for s in [(9, 3, 3, 9), (3, 3, 9, 1)]
        )
        g.output(f"conv {weights}", window.conv2d(x, dense, bias, SAME, zeros))
        g.output(f"depthwise {weights}", window.depthwise_conv2d(x, deep, bias, SAME, zeros))
        g.output(
            f"transposed {weights}",
            window.transpose_conv2d(x, dense, bias, (2, 1), (0, 1, -1, 0), zeros),
        )
    lowest = np.full((1, 9, 9), -(2**15))
    g.output("beyond i32", matmul(g.input(lowest, "i16"), g.constant(lowest, "i16")))
    g.output("i4 as it came", g.input(spread("i4", 9), "i4"))
    harness.check_tuned(g)


def test_every_cast(harness):
    g = Graph()
    integers, floats = ("i8", "i16", "i32"), ("f16", "f32")
    reals = [-np.inf, -4e4, -128.5, -2.5, -0.5, -0.0, 1e-6, 1.5, 127.5, 32767.5, 2.0**31, np.inf]
    with np.errstate(over="ignore"):
        sources = [g.input(spread(e, 37), e) for e in integers] + [
            g.input(reals, e) for e in floats
        ]
        for x in [*sources, g.random(Dynamic(37), element="i1")]:
            for element in (*integers, *floats, *["i1"] * (x.element in integers)):
                if element != x.element:
                    g.output(f"{x.element} to {element}", ew.cast(x, element))
    harness.check_tuned(g, absolute=0)


def test_what_the_specification_leaves_open(harness):
    """These are the results that docs/tosa.md promises."""
    g = Graph()

    def check(op, operands, answer, element="i32"):
        g.output(op, g.tosa(op, operands, answer, np.shape(answer), element))

    x = g.input([7, -(2**31), 5], "i32")
    check("intdiv", [x, g.input([0, -1, 2], "i32")], [7, -(2**31), 2])
    check("logical_left_shift", [x, g.input([33, 32, -31], "i32")], [14, -(2**31), 10])
    check("add", [x, x], [14, 0, 10])
    check("cast", [g.input([np.nan])], [-128], "i8")
    values, updates = g.input([[[1], [2]]], "i32"), g.input([[[3], [4]]], "i32")
    check("scatter", [values, g.input([[1, 1]], "i32"), updates], [[[1], [4]]])
    harness.check(g)
    inputs = g.input_arrays()
    inputs[-1][0, 1] = 2
    with pytest.raises(RefusedError, match="range"):
        harness.compile(g.mlir()).run(inputs, len(g.outputs), 1)


def test_zero_points_and_scales_as_inputs(harness):
    g = Graph()
    x, weight = g.random(1, 4, 5, 3, element="i8"), g.weight(7, 3, 3, 3, element="i8")
    bias, multiplier = g.weight(7, element="i32"), g.input([2**30 + 12345], "i32")
    g.constant = g.input
    sums = window.conv2d(x, weight, bias, SAME, (-7, 3))
    g.output(
        "y", integer.rescale(sums, "i8", multiplier, g.input([39], "i8"), (0, 9), "DOUBLE_ROUND")
    )
    harness.check(g)
