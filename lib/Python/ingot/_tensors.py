"""Describes a model's tensors, and makes arrays of what a caller gives for them."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ingot._errors import InputError

Array: TypeAlias = NDArray[Any]


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


TensorLike: TypeAlias = ArrayLike | SupportsDLPack


@dataclass(frozen=True)
class Quantization:
    """An element `q` stands for `scale * (q - zero_point)`."""

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int | None
    """The axis whose index picks the pair, or None if the whole tensor has one."""


@dataclass(frozen=True)
class TensorInfo:
    """An input or an output."""

    name: str
    element_type: str
    """Such as "float32" or "bfloat16"."""
    dtype: np.dtype[Any]
    """For a type that NumPy lacks, the unsigned integer that holds its bits."""
    shape: tuple[int | str | None, ...]
    """A dynamic size is the name of its dimension in an input, and None in an output."""
    quantization: Quantization | None

    def __str__(self) -> str:
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.name}: {self.element_type}[{sizes}]"


@dataclass(frozen=True)
class Dimension:
    """A size that the inputs choose. Both bounds are inclusive."""

    name: str
    low: int
    high: int | None


def _from_literal(value: Any, port: TensorInfo) -> Array:
    """Python's numbers have no width, so they take the input's if that loses only precision."""
    array = np.asarray(value)
    kinds = {"b": "b", "i": "biu", "u": "biu", "f": "biuf"}[port.dtype.kind]
    if port.dtype.name != port.element_type or (array.size and array.dtype.kind not in kinds):
        return array
    converted = array.astype(port.dtype)
    if port.dtype.kind in "iu" and array.size:
        limits = np.iinfo(port.dtype)
        for extreme in int(array.min()), int(array.max()):
            if not limits.min <= extreme <= limits.max:
                raise ValueError(f"{extreme} does not fit in {port.element_type}")
    return converted


def _as_array(value: Any, port: TensorInfo) -> Array:
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if isinstance(value, list | tuple | int | float):
        return _from_literal(value, port)
    if hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def convert(value: object, port: TensorInfo) -> Array:
    """Returns a dense and aligned array of the input's type, which is a view if it can be."""
    try:
        array = _as_array(value, port)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        message = f"input '{port.name}': cannot read this {type(value).__name__}: {error}"
        raise InputError(message) from error
    # The name ignores the byte order, and is the model's own for the types of ml_dtypes.
    if array.dtype.name not in (port.element_type, port.dtype.name):
        found = type(value).__name__ if array.dtype.kind in "OSU" else array.dtype.name
        raise InputError(f"input '{port.name}': expected {port.element_type}, but found {found}")
    if array.dtype.name != port.dtype.name:
        array = array.view(port.dtype)
    # NumPy calls an empty array aligned wherever it starts.
    return np.require(array, port.dtype, ("C", "A")) if array.size else array.astype(port.dtype)
