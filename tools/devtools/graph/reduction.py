"""Reductions along one axis, and matrix products."""

from collections.abc import Callable

import numpy as np

from devtools.graph.core import Array, Value, broadcast

_REDUCTIONS: dict[str, Callable[..., Array]] = {
    "all": np.all,
    "any": np.any,
    "max": np.max,
    "min": np.min,
    "product": np.prod,
    "sum": np.sum,
}


def reduce(kind: str, x: Value, axis: int = -1) -> Value:
    """Applies `tosa.reduce_<kind>`, which keeps the axis with size 1."""
    axis %= x.rank
    data = _REDUCTIONS[kind](x.data, axis, keepdims=True)
    shape = [1 if i == axis else size for i, size in enumerate(x.shape)]
    return x.graph.tosa(f"reduce_{kind}", [x], data, shape, x.element, f"axis = {axis} : i32")


def mean(x: Value, axis: int = -1) -> Value:
    return reduce("sum", x, axis) * (1 / int(x.data.shape[axis]))


def argmax(x: Value, axis: int) -> Value:
    shape = [size for i, size in enumerate(x.shape) if i != axis]
    return x.graph.tosa("argmax", [x], x.data.argmax(axis), shape, "i32", f"axis = {axis} : i32")


def matmul(a: Value, b: Value, zero_points: tuple[int, int] = (0, 0)) -> Value:
    """Multiplies [B, M, K] by [B, K, N]. i8 gives i32, and i16 gives i48."""
    left, right = (a.graph.constant([zero], a.element) for zero in zero_points)
    data = (a.data.astype(np.float64) - left.data) @ (b.data.astype(np.float64) - right.data)
    element = {"i8": "i32", "i16": "i48"}.get(a.element, a.element)
    shape = [broadcast(a, b)[0], a.shape[1], b.shape[2]]
    return a.graph.tosa("matmul", [a, b, left, right], data, shape, element)
