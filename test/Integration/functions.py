"""Calls from a graph to the hand-written functions in `Inputs`."""

from pathlib import Path

import numpy as np

from devtools.graph import Array, Graph, Value
from devtools.graph.core import Shape, tensor_type

_FILES = ("buffers.mlir", "sizes.mlir")


def call(name: str, operands: list[Value], answer: Array, shape: Shape, element="f32") -> Value:
    names, types = (", ".join(getattr(x, part) for x in operands) for part in ("name", "type"))
    text = f"func.call @{name}({names}) : ({types}) -> {tensor_type(shape, element)}"
    return operands[0].graph.emit(text, np.asarray(answer), shape, element)


def with_functions(graph: Graph) -> str:
    """Returns the text of the whole model."""
    folder = Path(__file__).parent / "Inputs"
    return "".join((folder / name).read_text() for name in _FILES) + graph.mlir()
