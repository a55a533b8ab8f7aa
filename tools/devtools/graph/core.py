"""The function being written, and its values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Shape = Sequence[int | None]
"""A shape as the model declares it; None is a dynamic size."""

DTYPES: dict[str, np.dtype[Any]] = {
    "f16": np.dtype(np.float16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "i1": np.dtype(np.bool_),
    "i4": np.dtype(np.int8),
    "i8": np.dtype(np.int8),
    "i16": np.dtype(np.int16),
    "i32": np.dtype(np.int32),
    "i48": np.dtype(np.int64),
    "i64": np.dtype(np.int64),
}


class Dynamic(int):
    """A size that the model declares as `?`, and that has this value in one call."""


def tensor_type(shape: Shape, element: str) -> str:
    sizes = "".join("?x" if size is None else f"{size}x" for size in shape)
    return f"tensor<{sizes}{element}>"


def broadcast(*values: Value) -> Shape:
    """The declared shape of an elementwise result."""

    def size(sizes: tuple[int | None, ...]) -> int | None:
        return next((s for s in sizes if s not in (1, None)), None if None in sizes else 1)

    return [size(sizes) for sizes in zip(*(v.shape for v in values), strict=True)]


@dataclass(frozen=True, eq=False)
class Value:
    """An SSA value and its right answer. Floats are held in float64, whatever their type."""

    graph: Graph
    name: str
    shape: Shape
    element: str
    data: Array

    @property
    def type(self) -> str:
        return tensor_type(self.shape, self.element)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def lift(self, other: Value | float) -> Value:
        """Makes a number into a constant that broadcasts against this value."""
        if isinstance(other, Value):
            return other
        return self.graph.constant(np.full([1] * self.rank, other), self.element)

    def combine(
        self,
        op: str,
        other: Value | float,
        function: Callable[[Array, Array], Array],
        element: str | None = None,
    ) -> Value:
        """Applies the broadcasting binary TOSA `op`, whose meaning is `function`."""
        other = self.lift(other)
        shift = [self.graph.constant([0], "i8")] if op == "mul" else []
        with np.errstate(all="ignore"):
            data = function(self.data, other.data)
        return self.graph.tosa(
            op, [self, other, *shift], data, broadcast(self, other), element or self.element
        )

    def __add__(self, other: Value | float) -> Value:
        return self.combine("add", other, np.add)

    def __sub__(self, other: Value | float) -> Value:
        return self.combine("sub", other, np.subtract)

    def __mul__(self, other: Value | float) -> Value:
        return self.combine("mul", other, np.multiply)


class Graph:
    """The function `main`. Weights depend on the seed alone, never on the inputs' sizes."""

    def __init__(self, seed: int = 0) -> None:
        self.inputs: list[Value] = []
        self.outputs: dict[str, Value] = {}
        self.values: dict[str, Value] = {}
        """Every tensor so far, by its name."""
        self._lines: list[str] = []
        self._input_random = np.random.default_rng([seed, 0])
        self._weight_random = np.random.default_rng([seed, 1])

    def input(self, data: ArrayLike, element: str = "f32", shape: Shape | None = None) -> Value:
        stored = np.asarray(data).astype(DTYPES[element])
        name = f"%arg{len(self.inputs)}"
        self.inputs.append(self._value(name, stored, shape, element))
        return self.inputs[-1]

    def random(self, *sizes: int, element: str = "f32", scale: float = 1) -> Value:
        """Adds an input of normal floats, or of integers or booleans spread evenly."""
        declared = [None if isinstance(size, Dynamic) else size for size in sizes]
        return self.input(_draw(self._input_random, sizes, element, scale), element, declared)

    def constant(self, data: ArrayLike, element: str = "f32") -> Value:
        stored = np.asarray(data).astype(DTYPES[element])
        if element in ("i1", "i4", "i48"):
            literal = str(stored.tolist()).lower()
        else:
            literal = f'"0x{stored.tobytes().hex()}"'
        type_ = tensor_type(stored.shape, element)
        text = f'"tosa.const"() <{{values = dense<{literal}> : {type_}}}> : () -> {type_}'
        return self.emit(text, stored, stored.shape, element)

    def weight(self, *sizes: int, element: str = "f32", scale: float = 1) -> Value:
        return self.constant(_draw(self._weight_random, sizes, element, scale), element)

    def output(self, label: str, value: Value) -> None:
        """Adds a result. A wrong one is reported by its label."""
        if label in self.outputs:
            raise ValueError(f"two results are labelled {label!r}")
        self.outputs[label] = value

    def define(self, text: str) -> str:
        """Appends an op with one result, and returns the result's name."""
        name = f"%{len(self._lines)}"
        self._lines.append(f"  {name} = {text}\n")
        return name

    def region(self, build: Callable[[], Value]) -> tuple[str, Value]:
        """Takes the ops that `build` appends out of the function, and returns their text."""
        start = len(self._lines)
        result = build()
        text = "".join(self._lines[start:])
        self._lines[start:] = [""] * (len(self._lines) - start)
        return text, result

    def emit_many(self, text: str, like: Sequence[Value], data: Sequence[Array]) -> list[Value]:
        """Appends an op with one result for each of `like`, and of the same type."""
        name = f"%{len(self._lines)}"
        self._lines.append(f"  {name}:{len(like)} = {text}\n")
        return [
            self._value(f"{name}#{i}", np.broadcast_to(answer, x.data.shape), x.shape, x.element)
            for i, (x, answer) in enumerate(zip(like, data, strict=True))
        ]

    def emit(self, text: str, data: ArrayLike, shape: Shape, element: str) -> Value:
        return self._value(self.define(text), np.asarray(data), shape, element)

    def tosa(
        self,
        op: str,
        operands: Sequence[Value | Sequence[int]],
        data: ArrayLike,
        shape: Shape,
        element: str,
        attributes: str = "",
    ) -> Value:
        """Appends `tosa.<op>`. An operand that is a list of integers becomes a `!tosa.shape`."""
        typed = [(x.name, x.type) if isinstance(x, Value) else self._shape(x) for x in operands]
        names, types = (", ".join(column) for column in zip(*typed, strict=True))
        text = f"tosa.{op} {names} {{{attributes}}} : ({types}) -> {tensor_type(shape, element)}"
        return self.emit(text, data, shape, element)

    def ops(self) -> dict[str, str]:
        """The text of each op outside a region, in order, by the name of its results."""
        return {f"%{i}": line for i, line in enumerate(self._lines) if line}

    def input_arrays(self) -> list[Array]:
        return [x.data.astype(DTYPES[x.element]) for x in self.inputs]

    def mlir(self) -> str:
        arguments = ", ".join(f"{x.name}: {x.type}" for x in self.inputs)
        names = ", ".join(y.name for y in self.outputs.values())
        types = ", ".join(y.type for y in self.outputs.values())
        body = "".join(self._lines)
        return (
            f"func.func @main({arguments}) -> ({types}) {{\n{body}  return {names} : {types}\n}}\n"
        )

    def _shape(self, sizes: Sequence[int]) -> tuple[str, str]:
        type_ = f"!tosa.shape<{len(sizes)}>"
        literal = str([int(size) for size in sizes]) if sizes else ""
        values = f"dense<{literal}> : tensor<{len(sizes)}xindex>"
        return self.define(f"tosa.const_shape {{values = {values}}} : () -> {type_}"), type_

    def _value(self, name: str, data: Array, shape: Shape | None, element: str) -> Value:
        held = data.astype(np.float64 if element.startswith("f") else DTYPES[element])
        declared = tuple(data.shape if shape is None else shape)
        self.values[name] = Value(self, name, declared, element, held)
        return self.values[name]


def _draw(random: np.random.Generator, sizes: Sequence[int], element: str, scale: float) -> Array:
    if element.startswith("f"):
        return random.standard_normal(sizes) * scale
    return random.integers(0, 2, sizes) if element == "i1" else random.integers(-128, 128, sizes)
