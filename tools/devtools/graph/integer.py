"""TOSA's integer ops, after the pseudocode of its specification."""

from collections.abc import Callable

import numpy as np

from devtools.graph.core import DTYPES, Array, Value, broadcast

BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "bitwise_and": np.bitwise_and,
    "bitwise_or": np.bitwise_or,
    "bitwise_xor": np.bitwise_xor,
    "maximum": np.maximum,
    "minimum": np.minimum,
}


def _unsigned(data: Array) -> Array:
    return data.astype(f"u{data.itemsize}")


SHIFTS: dict[str, Callable[[Array, Array], Array]] = {
    "logical_left_shift": lambda x, n: x.astype(np.int64) << n,
    "logical_right_shift": lambda x, n: _unsigned(x).astype(np.int64) >> n,
}


def arithmetic_right_shift(x: Value, amount: Value, rounds: bool) -> Value:
    half = (np.int64(rounds) << amount.data) >> 1
    data = (x.data + half) >> amount.data
    attributes = f"round = {str(rounds).lower()}"
    shape = broadcast(x, amount)
    return x.graph.tosa("arithmetic_right_shift", [x, amount], data, shape, x.element, attributes)


def clz(x: Value) -> Value:
    _, length = np.frexp(_unsigned(x.data))
    return x.graph.tosa("clz", [x], 32 - length, x.shape, x.element)


def rescale(
    x: Value,
    element: str,
    multiplier: Value,
    shift: Value,
    zero_points: tuple[int, int] = (0, 0),
    rounding: str = "SINGLE_ROUND",
    unsigned: tuple[bool, bool] = (False, False),
) -> Value:
    """`zero_points` and `unsigned` are for the input and the result."""
    value = (_unsigned(x.data) if unsigned[0] else x.data).astype(np.int64) - zero_points[0]
    half = np.int64(1) << (shift.data - 1)
    if rounding == "DOUBLE_ROUND":
        half = half + np.where(shift.data > 31, np.where(value < 0, -(1 << 30), 1 << 30), 0)
    scaled = ((value * multiplier.data + half) >> shift.data) + zero_points[1]
    limits = np.iinfo(f"{'u' if unsigned[1] else 'i'}{DTYPES[element].itemsize}")
    flags = {
        "scale32": multiplier.element == "i32",
        "per_channel": multiplier.data.size > 1,
        "input_unsigned": unsigned[0],
        "output_unsigned": unsigned[1],
    }
    attributes = "".join(f", {name} = {str(flag).lower()}" for name, flag in flags.items())
    zeros = (
        x.graph.constant([zero_points[0]], x.element),
        x.graph.constant([zero_points[1]], element),
    )
    return x.graph.tosa(
        "rescale",
        [x, multiplier, shift, *zeros],
        np.clip(scaled, limits.min, limits.max).reshape(x.data.shape),
        x.shape,
        element,
        f"rounding_mode = {rounding}{attributes}",
    )


def table(x: Value, entries: Value) -> Value:
    """i8 picks one of 256 entries. i16 interpolates between two of 513, and gives i32."""
    position, values = x.data.astype(np.int64), entries.data.astype(np.int64)
    if x.element == "i8":
        return x.graph.tosa("table", [x, entries], values[position + 128], x.shape, "i8")
    index, fraction = np.divmod(position + 32768, 128)
    data = values[index] * 128 + (values[index + 1] - values[index]) * fraction
    return x.graph.tosa("table", [x, entries], data, x.shape, "i32")
