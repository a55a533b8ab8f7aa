"""Runs the node cases of the `onnx` package, which hold the specification's own answers."""

import functools
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from devtools.driver import RefusedError, ingot, save_arrays

INTEGERS = [f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]
PLAIN_TYPES = {
    getattr(TensorProto, name) for name in ("BOOL", "FLOAT16", "FLOAT", "DOUBLE", *INTEGERS)
}

SHAPE_INPUTS = {
    "AffineGrid": [1], "BlackmanWindow": [0], "CenterCropPad": [1], "Col2Im": [1, 2],
    "ConstantOfShape": [0], "CumProd": [1], "CumSum": [1], "DFT": [1, 2], "Dropout": [1, 2],
    "Expand": [1], "HammingWindow": [0], "HannWindow": [0], "Loop": [0, 1], "MaxUnpool": [2],
    "OneHot": [1], "Pad": [1, 3], "Range": [0, 1, 2], "Reshape": [1], "Resize": [2, 3],
    "Slice": [1, 2, 3, 4], "Split": [1], "Squeeze": [1], "STFT": [1, 3], "Tile": [1],
    "TopK": [1], "Unsqueeze": [1], "Upsample": [1],
}  # fmt: skip
"""The inputs that decide a shape or a mode. So does the second input of each Reduce op."""


@functools.cache
def plain_cases() -> list:
    """Returns the cases whose inputs and outputs are all tensors of types that C has."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases()
    return [
        case
        for case in cases
        if all(
            port.type.tensor_type.elem_type in PLAIN_TYPES
            for port in (*case.model.graph.input, *case.model.graph.output)
        )
    ]


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        for attribute in node.attribute:
            yield from all_nodes(attribute.g)
        yield node


def find_shape_values(graph: onnx.GraphProto) -> set[str]:
    """Returns the names of all values whose elements go into a shape."""
    names: set[str] = set()
    for node in reversed(list(all_nodes(graph))):
        places = [1] if node.op_type.startswith("Reduce") else SHAPE_INPUTS.get(node.op_type, [])
        if names.intersection(node.output) and node.op_type not in ("Shape", "Size"):
            places = [0] if node.op_type == "CastLike" else range(len(node.input))
        for attribute in node.attribute:
            outputs = zip(attribute.g.output, node.output, strict=False)
            names.update(inner.name for inner, outer in outputs if outer in names)
        names.update(node.input[place] for place in places if place < len(node.input))
    return names


def as_array(value) -> np.ndarray:
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def check_case(case, folder: Path) -> str | None:
    """Returns the message if the case is refused. A wrong result or a crash raises."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    given, expected = ([as_array(value) for value in values] for values in case.data_sets[0])
    bound = find_shape_values(model.graph)
    inputs = []
    for port, array in zip(model.graph.input, given, strict=True):
        if port.name in bound:
            model.graph.initializer.append(numpy_helper.from_array(array, port.name))
        else:
            inputs.append(array)
    onnx.save(model, folder / "case.onnx")

    outputs = [folder / f"output_{i}.npy" for i in range(len(expected))]
    try:
        ingot(
            "run",
            folder / "case.onnx",
            "--threads=1",
            *(f"--input={path}" for path in save_arrays(inputs, folder)),
            *(f"--output={path}" for path in outputs),
        )
    except RefusedError as error:
        return str(error)
    for path, wanted in zip(outputs, expected, strict=True):
        compare(np.load(path), wanted, case)
    return None


def compare(actual: np.ndarray, wanted: np.ndarray, case) -> None:
    if wanted.dtype.kind != "f":
        np.testing.assert_array_equal(actual, wanted, err_msg=case.name, strict=True)
        return
    np.testing.assert_allclose(actual, wanted, case.rtol, case.atol, err_msg=case.name, strict=True)
