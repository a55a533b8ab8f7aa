"""Shapes that a TOSA model computes, and shapes that TOSA's verifiers refuse."""

import numpy as np
import pytest

from devtools.driver import RefusedError
from devtools.graph import Dynamic, Graph
from devtools.graph.movement import concat
from devtools.graph.reduction import reduce


class Shape:
    """A `!tosa.shape`, and what it holds in one call."""

    def __init__(self, graph, text, sizes):
        self.graph, self.sizes, self.type = graph, list(sizes), f"!tosa.shape<{len(sizes)}>"
        self.name = graph.define(f"{text} -> {self.type}")

    def combine(self, op, others, sizes):
        names, types = (
            ", ".join(getattr(x, key) for x in [self, *others]) for key in ("name", "type")
        )
        return Shape(self.graph, f"tosa.{op}_shape {names} : ({types})", sizes)


def constant(g, *sizes):
    values = f"dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
    return Shape(g, f"tosa.const_shape {{values = {values}}} : ()", sizes)


def dim(x, axis):
    text = f"tosa.dim {x.name} {{axis = {axis} : i32}} : ({x.type})"
    return Shape(x.graph, text, [x.data.shape[axis]])


def join(first, *others):
    return first.combine("concat", others, sum((x.sizes for x in others), first.sizes))


def apply(op, operands, data):
    """Gives a result whose every size is dynamic."""
    names, types = (", ".join(getattr(x, key) for x in operands) for key in ("name", "type"))
    text = f"tosa.{op} {names} : ({types}) -> tensor<{'?x' * data.ndim}f32>"
    return operands[0].graph.emit(text, data, [None] * data.ndim, "f32")


ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div_floor": np.floor_divide,
    "div_ceil": lambda a, b: -(-a // b),
    "mod": np.mod,
    "max": max,
    "min": min,
}


def shape_arithmetic(rows, columns):
    g = Graph()
    x, pair = g.random(Dynamic(rows), Dynamic(columns)), g.random(2)
    height, width, one = dim(x, 0), dim(x, 1), constant(g, 1)
    for op, function in ARITHMETIC.items():
        count = height.combine(op, [width], [max(function(rows, max(columns, 1)), 0)])
        g.output(op, apply("tile", [pair, count], np.tile(pair.data, count.sizes)))
    turned = x.data.reshape(columns, 1, rows)
    g.output("reshape", apply("reshape", [x, join(width, one, height)], turned))
    rest = height.combine("sub", [width], [rows - columns])
    operands = [x, join(width, constant(g, 0)), join(rest, width)]
    g.output("slice", apply("slice", operands, x.data[columns:]))
    padded = np.pad(x.data, [(columns, 1), (1, rows)], constant_values=5)
    g.output("pad", apply("pad", [x, join(width, one, one, height), g.constant([5])], padded))
    return g


def test_shapes_computed_at_run_time(harness):
    for rows, columns in [(7, 3), (4, 4), (19, 1)]:
        harness.check(shape_arithmetic(rows, columns))
    for g in [shape_arithmetic(3, 4), shape_arithmetic(3, 0)]:
        with pytest.raises(RefusedError, match=r"size|shape"):
            harness.compile(g.mlir()).run(g.input_arrays(), len(g.outputs), 1)


def test_a_static_size_of_zero(harness):
    g = Graph()
    empty, x = g.random(1, 4, 0), g.random(1, 4, 3)
    g.output("elementwise", empty * g.random(1, 4, 1))
    g.output("sum", reduce("sum", empty))
    g.output("concatenation", concat([empty, x], 2))
    harness.check(g)


def test_operands_of_unequal_rank(harness):
    g = Graph()
    x, row, scalar = g.random(2, 3, 5), g.random(Dynamic(3), 5), g.weight()
    g.output("sub", g.tosa("sub", [row, x], row.data - x.data, x.shape, "f32"))
    operands = [x, scalar, g.constant([0], "i8")]
    g.output("mul", g.tosa("mul", operands, x.data * scalar.data, x.shape, "f32"))
    flags = g.random(5, element="i1")
    chosen = np.where(flags.data, x.data, scalar.data)
    g.output("select", g.tosa("select", [flags, x, scalar], chosen, x.shape, "f32"))
    harness.check_tuned(g)
