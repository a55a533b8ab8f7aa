"""Elementwise ops, beyond the `+`, `-` and `*` of a Value."""

import math
from collections.abc import Callable

import numpy as np

from devtools.graph.core import DTYPES, Array, Value, broadcast

UNARY: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs,
    "ceil": np.ceil,
    "cos": np.cos,
    "erf": np.vectorize(math.erf, otypes=[np.float64]),
    "exp": np.exp,
    "floor": np.floor,
    "log": np.log,
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sin": np.sin,
    "tanh": np.tanh,
}


def unary(op: str, x: Value) -> Value:
    with np.errstate(all="ignore"):
        return x.graph.tosa(op, [x], UNARY[op](x.data), x.shape, x.element)


def maximum(x: Value, y: Value | float) -> Value:
    return x.combine("maximum", y, np.maximum)


def minimum(x: Value, y: Value | float) -> Value:
    return x.combine("minimum", y, np.minimum)


def greater(x: Value, y: Value | float) -> Value:
    return x.combine("greater", y, np.greater, "i1")


def equal(x: Value, y: Value | float) -> Value:
    return x.combine("equal", y, np.equal, "i1")


def select(condition: Value, x: Value, y: Value | float) -> Value:
    y = x.lift(y)
    data = np.where(condition.data, x.data, y.data)
    return x.graph.tosa("select", [condition, x, y], data, broadcast(condition, x, y), x.element)


def clamp(x: Value, low: float, high: float) -> Value:
    spec = ".9e" if x.element.startswith("f") else "d"
    bounds = f"min_val = {low:{spec}} : {x.element}, max_val = {high:{spec}} : {x.element}"
    return x.graph.tosa("clamp", [x], np.clip(x.data, low, high), x.shape, x.element, bounds)


def relu(x: Value) -> Value:
    """As converters write it: a clamp to the largest finite value."""
    return clamp(x, 0, float(np.finfo(DTYPES[x.element]).max))


def cast(x: Value, element: str) -> Value:
    data = x.data
    if x.element.startswith("f") and element.startswith("i"):
        limits = np.iinfo(DTYPES[element])
        data = np.clip(np.rint(data), limits.min, limits.max)
    return x.graph.tosa("cast", [x], data.astype(DTYPES[element]), x.shape, element)


def divide(x: Value, y: Value) -> Value:
    """A true division, which TOSA lacks. `y` is broadcast by adding zeros."""
    if y.shape != x.shape:
        sizes = [n if m == 1 else 1 for n, m in zip(x.data.shape, y.shape, strict=True)]
        y = y + x.graph.constant(np.zeros(sizes), x.element)
    with np.errstate(all="ignore"):
        data = x.data / y.data
    return x.graph.emit(f"arith.divf {x.name}, {y.name} : {x.type}", data, x.shape, x.element)
