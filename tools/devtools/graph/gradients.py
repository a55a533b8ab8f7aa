"""The gradient of a resize, as automatic differentiation writes it.

Each source pixel visits every resized pixel, and asks whether one of its taps falls here.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from devtools.graph import linalg
from devtools.graph.core import Array, Value
from devtools.graph.scalars import Body, Scalar
from devtools.graph.tensor import sizes_of

Taps = dict[int, Sequence[float]]
"""For each distance from the pixel before a position, a polynomial in the position's fraction."""

NEAREST: Taps = {0: [1]}
LINEAR: Taps = {0: [-1, 1], 1: [1, 0]}
CUBIC: Taps = {
    -1: [-0.75, 1.5, -0.75, 0],
    0: [1.25, -2.25, 0, 1],
    1: [-1.25, 1.5, 0.75, 0],
    2: [0.75, -0.75, 0, 0],
}

SPELLINGS = ("select", "branch", "terms")


def _write_taps(body: Body, here: int, there: int, taps: Taps) -> list[tuple[Scalar, Scalar]]:
    """Returns for each tap whether it falls on the loop `here`, and its weight."""
    size = body.extents[here]
    position = (body.index(there).to("f32") + 0.5) * (size / body.extents[there]) - 0.5
    floor = position.floor()
    fraction, written = position - floor, []
    for distance, polynomial in taps.items():
        weight = body.constant(polynomial[0], "f32")
        for coefficient in polynomial[1:]:
            weight = weight * fraction + coefficient
        pixel = (floor.to("i32") + distance).clamp(0, size - 1)
        written.append((body.index(here).compare("eq", pixel), weight))
    return written


def _matrix(size: int, resized: int, taps: Taps) -> Array:
    half = np.float32(0.5)
    position = (np.arange(resized, dtype=np.float32) + half) * np.float32(size / resized) - half
    floor, matrix = np.floor(position), np.zeros((size, resized))
    for distance, polynomial in taps.items():
        pixels = np.clip(floor + distance, 0, size - 1).astype(int)
        fraction = (position - floor).astype(np.float64)
        matrix[pixels, np.arange(resized)] += np.polyval(polynomial, fraction)
    return matrix


def resize_gradient(
    dy: Value, sizes: dict[int, int], taps: Taps = CUBIC, spelling: str = "select"
) -> Value:
    """`sizes` gives the source's size along each axis that was resized."""
    extents = [sizes.get(axis, size) for axis, size in enumerate(dy.data.shape)]
    body = Body([*extents, *(dy.data.shape[axis] for axis in sizes)])
    element, total = body.argument("%x0", "f32"), body.argument("%y0", "f32")
    axes = [_write_taps(body, axis, dy.rank + i, taps) for i, axis in enumerate(sizes)]
    terms: list[tuple[Scalar, Scalar]] = [
        (reduce(Scalar.__and__, hits), reduce(Scalar.__mul__, weights))
        for hits, weights in (zip(*term, strict=True) for term in product(*axes))
    ]

    def update() -> Scalar:
        return total + element * reduce(Scalar.__add__, (hit.where(w, 0) for hit, w in terms))

    any_hit = reduce(Scalar.__or__, (hit for hit, _ in terms))
    if spelling == "select":
        result = any_hit.where(update(), total)
    elif spelling == "branch":
        result = body.branch(any_hit, update, total)
    else:
        result = total + reduce(Scalar.__add__, (hit.where(element * w, 0) for hit, w in terms))

    data = dy.data
    for axis, size in sizes.items():
        matrix = _matrix(size, data.shape[axis], taps)
        data = np.moveaxis(np.tensordot(matrix, data, (1, axis)), 0, axis)
    kept = "abcdef"[: dy.rank]
    read = ", ".join(loop.upper() if axis in sizes else loop for axis, loop in enumerate(kept))
    out = linalg.fill(dy, 0, [sizes.get(axis, size) for axis, size in enumerate(sizes_of(dy))])
    loops = kept + "".join(kept[axis].upper() for axis in sizes)
    return linalg.generic(loops, [(dy, read)], [(out, ", ".join(kept))], body.yields(result), data)[
        0
    ]
