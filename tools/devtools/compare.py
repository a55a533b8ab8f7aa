"""Decides whether a result is right, and says where it is not."""

import numpy as np

from devtools.graph import Array

_ROUNDING = {"float16": 4e-3, "float32": 2e-5, "float64": 1e-12}
"""The relative error that a short chain of ops may gather in each type."""


def mismatch(
    actual: Array,
    expected: Array,
    *,
    relative: float | None = None,
    absolute: float | None = None,
    per_element: bool = False,
) -> str | None:
    """Describes how `actual` is wrong, if it is.

    Integers must be equal, and NaN and infinities in the same places. Other floats may be off by
    `absolute`, or else by `relative` times the largest finite expected magnitude, since a sum's
    error follows its terms and not its value. With `per_element` each is held to its own magnitude.
    """
    if actual.shape != expected.shape:
        return f"shape {actual.shape}, expected {expected.shape}"
    right = actual == expected
    if actual.dtype.kind == "f":
        finite = np.isfinite(expected)
        magnitude = np.abs(np.where(finite, expected, 0)).astype(np.float64)
        if relative is None:
            relative = _ROUNDING[actual.dtype.name]
        scale = (
            magnitude + np.finfo(actual.dtype).tiny / relative
            if per_element
            else magnitude.max(initial=0)
        )
        with np.errstate(invalid="ignore"):
            error = np.abs(actual.astype(np.float64) - expected)
        right |= finite & (error <= (relative * scale if absolute is None else absolute))
        right |= np.isnan(actual) & np.isnan(expected)
    wrong = np.argwhere(~right)
    if len(wrong) == 0:
        return None
    first, last = (tuple(index.tolist()) for index in (wrong[0], wrong[-1]))
    return (
        f"{len(wrong)} of {actual.size} elements are wrong, from {first} to {last} of "
        f"{actual.shape}; the first is {actual[first]}, expected {expected[first]}"
    )
