from collections.abc import Callable
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

VERSION: str

@final
class _Library: ...

# Scales, zero points and axis.
_Quantization: TypeAlias = tuple[tuple[float, ...], tuple[int, ...], int]
# Name, element type, dtype, shape and quantisation.
_Port: TypeAlias = tuple[
    str, str, np.dtype[Any], tuple[int | str | None, ...], _Quantization | None
]
# Name and bounds.
_Dimension: TypeAlias = tuple[str, int, int]

def load(path: bytes, symbol: bytes, threads: int, device: int, /) -> _Library: ...
def describe(
    library: _Library, /
) -> tuple[str, int, tuple[_Port, ...], tuple[_Port, ...], tuple[_Dimension, ...]]:
    """Returns the target, the threads, the inputs, the outputs and the dimensions."""

def call(
    library: _Library,
    inputs: tuple[object, ...],
    convert: Callable[[int, object], NDArray[Any]],
    /,
) -> tuple[NDArray[Any], ...]:
    """`convert` gets the index and the value of each input that cannot be read in place."""
