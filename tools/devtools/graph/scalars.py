"""The scalar code of a `linalg.generic`, and its value at every iteration."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from devtools.graph.core import DTYPES, Array

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "floordivs": np.floor_divide,
    "rems": np.fmod,
    "mins": np.minimum,
    "maxs": np.maximum,
}
_COMPARISONS: dict[str, Callable[..., Any]] = {"eq": np.equal, "lt": np.less, "le": np.less_equal}


@dataclass(frozen=True, eq=False)
class Scalar:
    """`values` has an axis for each loop, and rounds each step to the scalar's own type."""

    body: Body
    name: str
    type: str
    values: Callable[[], Array]

    def lift(self, other: Scalar | float) -> Scalar:
        return other if isinstance(other, Scalar) else self.body.constant(other, self.type)

    def apply(self, op: str, other: Scalar | float) -> Scalar:
        rhs = self.lift(other)
        text = f"arith.{op}{self.type[0]} {self.name}, {rhs.name} : {self.type}"
        return self.body.emit(text, self.type, _ARITHMETIC[op], self, rhs)

    def compare(self, predicate: str, other: Scalar | float) -> Scalar:
        rhs = self.lift(other)
        prefix = "o" if self.type[0] == "f" else "" if predicate == "eq" else "s"
        text = f"arith.cmp{self.type[0]} {prefix}{predicate}, {self.name}, {rhs.name} : {self.type}"
        return self.body.emit(text, "i1", _COMPARISONS[predicate], self, rhs)

    def where(self, then: Scalar, otherwise: Scalar | float) -> Scalar:
        other = then.lift(otherwise)
        text = f"arith.select {self.name}, {then.name}, {other.name} : {then.type}"
        return self.body.emit(text, then.type, np.where, self, then, other)

    def to(self, type_: str) -> Scalar:
        """Converts between an integer and a float, towards zero."""
        op = "sitofp" if type_[0] == "f" else "fptosi"
        text = f"arith.{op} {self.name} : {self.type} to {type_}"
        return self.body.emit(text, type_, np.asarray, self)

    def floor(self) -> Scalar:
        return self.body.emit(f"math.floor {self.name} : {self.type}", self.type, np.floor, self)

    def clamp(self, low: int, high: int) -> Scalar:
        return self.apply("mins", high).apply("maxs", low)

    def __add__(self, other: Scalar | float) -> Scalar:
        return self.apply("add", other)

    def __sub__(self, other: Scalar | float) -> Scalar:
        return self.apply("sub", other)

    def __mul__(self, other: Scalar | float) -> Scalar:
        return self.apply("mul", other)

    def __floordiv__(self, other: Scalar | int) -> Scalar:
        return self.apply("floordivs", other)

    def __and__(self, other: Scalar) -> Scalar:
        return self.apply("and", other)

    def __or__(self, other: Scalar) -> Scalar:
        return self.apply("or", other)

    def __invert__(self) -> Scalar:
        return self.apply("xor", 1)


class Body:
    """Values are computed only when asked for, as all the iterations may be too many."""

    def __init__(self, extents: Sequence[int]) -> None:
        self.extents = extents
        self.lines: list[str] = []

    def emit(self, text: str, type_: str, rule: Callable[..., Any], *operands: Scalar) -> Scalar:
        name = f"%s{len(self.lines)}"
        self.lines.append(f"{name} = {text}")

        @cache
        def values() -> Array:
            return np.asarray(rule(*(x.values() for x in operands))).astype(DTYPES[type_])

        return Scalar(self, name, type_, values)

    def constant(self, value: float, type_: str) -> Scalar:
        stored = DTYPES[type_].type(value)
        literal = hex(int(stored.view(f"u{stored.itemsize}"))) if type_[0] == "f" else int(stored)
        return self.emit(f"arith.constant {literal} : {type_}", type_, lambda: stored)

    def index(self, loop: int) -> Scalar:
        self.lines.append(f"%i{len(self.lines)} = linalg.index {loop} : index")
        text = f"arith.index_cast %i{len(self.lines) - 1} : index to i32"
        return self.emit(text, "i32", lambda: np.indices(self.extents, sparse=True)[loop])

    def argument(self, name: str, type_: str) -> Scalar:
        """An element of an operand. What is computed from it has no `values`."""

        def values() -> Array:
            raise ValueError(f"{name} is not known")

        return Scalar(self, name, type_, values)

    def branch(self, condition: Scalar, then: Callable[[], Scalar], otherwise: Scalar) -> Scalar:
        """As `Scalar.where`, written as an `scf.if` around the code that `then` adds."""
        name, type_ = f"%b{len(self.lines)}", otherwise.type
        self.lines.append(f"{name} = scf.if {condition.name} -> {type_} {{")
        self.lines.append(f"scf.yield {then().name} : {type_}")
        self.lines.append(f"}} else {{ scf.yield {otherwise.name} : {type_} }}")
        return self.argument(name, type_)

    def yields(self, result: Scalar) -> str:
        return "\n    ".join([*self.lines, f"linalg.yield {result.name} : {result.type}"])
