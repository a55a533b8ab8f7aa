"""A compiled model as a Python callable."""

import functools
import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ingot import _native
from ingot._errors import InputError, LoadError
from ingot._loader import open_library
from ingot._tensors import Array, Dimension, Quantization, TensorInfo, TensorLike, convert

_UNBOUNDED = 2**63 - 1

# More than any machine has cores, and few enough for the pool's own memory.
_MAX_THREADS = 4096


def _describe(port: "_native._Port") -> TensorInfo:
    name, element_type, dtype, shape, quantized = port
    quantization = None
    if quantized:
        scales, zero_points, axis = quantized
        quantization = Quantization(scales, zero_points, None if axis < 0 else axis)
    return TensorInfo(name, element_type, dtype, shape, quantization)


def _convert(ports: tuple[TensorInfo, ...], index: int, value: object) -> Array:
    return convert(value, ports[index])


class Model:
    """What `compile` and `load` return. Any number of threads may call it at once."""

    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    dimensions: tuple[Dimension, ...]
    target: str
    threads: int

    def __init__(self, library: "_native._Library") -> None:
        self._library = library
        self.target, self.threads, inputs, outputs, dimensions = _native.describe(library)
        self.inputs = tuple(map(_describe, inputs))
        self.outputs = tuple(map(_describe, outputs))
        self.dimensions = tuple(
            Dimension(name, low, None if high == _UNBOUNDED else high)
            for name, low, high in dimensions
        )
        self._names = tuple(port.name for port in self.inputs)
        # A bound method would be a cycle, which keeps the weights until the next collection.
        self._convert = functools.partial(_convert, self.inputs)

    def __call__(self, /, *args: TensorLike, **kwargs: TensorLike) -> Any:
        """Returns the output, or a tuple of them if the model does not have exactly one."""
        if kwargs or len(args) != len(self._names):
            args = self._bind(args, kwargs)
        results = _native.call(self._library, args, self._convert)
        return results[0] if len(results) == 1 else results

    def run(self, inputs: Mapping[str, TensorLike]) -> dict[str, Array]:
        """Takes the inputs by name, and returns the outputs by name."""
        results = self._call_by_name(inputs)
        return {port.name: result for port, result in zip(self.outputs, results, strict=True)}

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, ports)) for ports in (self.inputs, self.outputs))
        return f"<ingot.Model ({inputs}) -> ({outputs}) for {self.target}>"

    def _call_by_name(self, inputs: Mapping[str, TensorLike]) -> tuple[Array, ...]:
        return _native.call(self._library, self._bind((), inputs), self._convert)

    def _bind(
        self, args: tuple[TensorLike, ...], named: Mapping[str, TensorLike]
    ) -> tuple[TensorLike, ...]:
        """Returns the inputs in the model's order."""
        rest = self._names[len(args) :]
        found = [named[name] for name in rest if name in named]
        if len(found) == len(named) == len(self._names) - len(args):
            return (*args, *found)

        if len(args) > len(self._names):
            fault = f"too many inputs, {len(args)}"
        elif unknown := [name for name in named if name not in self._names]:
            fault = f"there is no input {unknown[0]!r}"
        elif repeated := [name for name in named if name not in rest]:
            fault = f"the input {repeated[0]!r} is given twice"
        else:
            fault = "no value for " + ", ".join(repr(name) for name in rest if name not in named)
        raise InputError(f"{fault}; the model takes ({', '.join(map(str, self.inputs))})")


def load_as(origin: str, library: Path, threads: int, device: int) -> Model:
    """As `load`, but errors name `origin`."""
    if not 0 <= operator.index(threads) <= _MAX_THREADS:
        raise ValueError(f"threads must be from 0 to {_MAX_THREADS}, but is {threads}")
    try:
        return Model(open_library(library, threads, device))
    except LoadError as error:
        raise LoadError(f"{origin}: {error}") from None


def load(library: str | os.PathLike[str], *, threads: int = 0, device: int = 0) -> Model:
    """Loads a `.so` that `ingot compile` wrote.

    Args:
        library: Its path. Loading it runs its code, so it must be trusted.
        threads: How many threads share one call; 0 is one for each core that may be used.
        device: The number of the GPU, if the library is for one.
    """
    return load_as(os.fspath(library), Path(library), threads, device)
