"""Ops that move elements and compute nothing."""

from collections.abc import Sequence

import numpy as np

from devtools.graph.core import Value


def reshape(x: Value, *sizes: int) -> Value:
    """A size of -1 is inferred, and is dynamic if any size of `x` is."""
    data = x.data.reshape(sizes)
    dynamic = None in x.shape
    shape = [None if dynamic and s == -1 else n for s, n in zip(sizes, data.shape, strict=True)]
    return x.graph.tosa("reshape", [x, sizes], data, shape, x.element)


def transpose(x: Value, *order: int) -> Value:
    shape = [x.shape[axis] for axis in order]
    perms = f"perms = array<i32: {', '.join(map(str, order))}>"
    return x.graph.tosa("transpose", [x], x.data.transpose(order), shape, x.element, perms)


def slice_(x: Value, start: Sequence[int], sizes: Sequence[int]) -> Value:
    data = x.data[tuple(slice(s, s + n) for s, n in zip(start, sizes, strict=True))]
    return x.graph.tosa("slice", [x, start, sizes], data, sizes, x.element)


def reverse(x: Value, axis: int) -> Value:
    data = np.flip(x.data, axis)
    return x.graph.tosa("reverse", [x], data, x.shape, x.element, f"axis = {axis} : i32")


def tile(x: Value, *multiples: int) -> Value:
    shape = [n and n * m for n, m in zip(x.shape, multiples, strict=True)]
    return x.graph.tosa("tile", [x, multiples], np.tile(x.data, multiples), shape, x.element)


def pad(x: Value, amounts: Sequence[tuple[int, int]], value: float = 0) -> Value:
    data = np.pad(x.data, amounts, constant_values=value)
    shape = [n and padded for n, padded in zip(x.shape, data.shape, strict=True)]
    operands = x, [n for pair in amounts for n in pair], x.graph.constant([value], x.element)
    return x.graph.tosa("pad", operands, data, shape, x.element)


def concat(values: Sequence[Value], axis: int) -> Value:
    data = np.concatenate([x.data for x in values], axis)
    shape = [
        None if any(x.shape[i] is None for x in values) else n for i, n in enumerate(data.shape)
    ]
    first = values[0]
    return first.graph.tosa("concat", values, data, shape, first.element, f"axis = {axis} : i32")


def gather(table: Value, indices: Value) -> Value:
    """Picks rows of `table` [N, K, C] by `indices` [N, W]."""
    rows = np.clip(indices.data, 0, table.data.shape[1] - 1)
    data = np.take_along_axis(table.data, rows[..., None], 1)
    shape = [*indices.shape, table.shape[2]]
    return table.graph.tosa("gather", [table, indices], data, shape, table.element)
