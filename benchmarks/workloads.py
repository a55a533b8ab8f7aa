"""Single layers, each written twice: as MLIR for Ingot, and in its peers' format."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from benchmarks import block_permute
from devtools.graph import Array, Graph, Value, gradients, layers
from devtools.graph.reduction import matmul

# Older than the newest that `onnx` writes, so that every peer reads them.
_OPSET, _IR_VERSION = 17, 8


def _onnx(graph: Graph, nodes: list[Any], **weights: Array) -> bytes:
    """The nodes read the inputs `x0`, `x1`, ... and the weights, and write `graph`'s results."""

    def declare(name: str, value: Value) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, value.shape)

    body = helper.make_graph(
        nodes,
        "main",
        [declare(f"x{i}", x) for i, x in enumerate(graph.inputs)],
        [declare(name, y) for name, y in graph.outputs.items()],
        [numpy_helper.from_array(w.astype(np.float32), n) for n, w in weights.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION)
    return bytes(model.SerializeToString())


def softmax(shape: list[int], masked: bool = False) -> tuple[Graph, bytes]:
    """The mask hides the last fifth of each row, as padding does."""
    g = Graph()
    x, nodes = g.random(*shape, scale=2), []
    if masked:
        mask = np.where(np.arange(shape[-1]) < shape[-1] * 0.8, 0, -1e4)
        x = x + g.input(mask.reshape([1] * (x.rank - 1) + [-1]))
        nodes.append(helper.make_node("Add", ["x0", "x1"], ["masked"]))
    nodes.append(helper.make_node("Softmax", ["masked" if masked else "x0"], ["y"]))
    g.output("y", layers.softmax(x))
    return g, _onnx(g, nodes)


def linear(rows: int, depth: int, features: int) -> tuple[Graph, bytes]:
    g = Graph()
    weight, bias = g.weight(1, depth, features, scale=depth**-0.5), g.weight(1, 1, features)
    g.output("y", matmul(g.random(1, rows, depth), weight) + bias)
    nodes = [
        helper.make_node("MatMul", ["x0", "weight"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["y"]),
    ]
    return g, _onnx(g, nodes, weight=weight.data[0], bias=bias.data[0, 0])


def resize_gradient(shape: list[int], source: list[int]) -> tuple[Graph, bytes]:
    """Of a cubic resize of the last two axes from `source`."""
    g = Graph()
    g.output("dx", gradients.resize_gradient(g.random(*shape), dict(enumerate(source, 2))))
    return g, g.mlir().encode()


WORKLOADS: dict[str, Callable[..., tuple[Graph, bytes]]] = {
    "block_permute": block_permute.workload,
    "linear": linear,
    "resize_gradient": resize_gradient,
    "softmax": softmax,
}
