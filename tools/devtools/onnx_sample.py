"""Makes up one call of an ONNX model, and asks ONNX Runtime for its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from devtools.graph import Array

LENGTH = 128
"""The size of a dynamic axis, unless it is the first of an input, which is taken for a batch."""


@dataclass(frozen=True)
class Sample:
    dimensions: dict[str, int]
    inputs: list[Array]
    outputs: dict[str, Array]


def make_sample(path: Path, given: Mapping[str, int]) -> Sample:
    """Floats are random. Integers are ones, which suit tokens, segments and masks alike."""
    graph = onnx.load(path, load_external_data=False).graph
    stored = {initializer.name for initializer in graph.initializer}
    rng = np.random.default_rng(0)
    dimensions = dict(given)
    inputs: dict[str, Array] = {}
    for port in graph.input:
        if port.name in stored:
            continue
        shape = []
        for axis, size in enumerate(port.type.tensor_type.shape.dim):
            if size.HasField("dim_value") and size.dim_value >= 0:
                shape.append(size.dim_value)
            else:
                name = size.dim_param or f"{port.name}.{axis}"
                shape.append(dimensions.setdefault(name, LENGTH if axis else 1))
        dtype = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
        values = rng.uniform(-1, 1, shape) if dtype.kind == "f" else np.ones(shape)
        inputs[port.name] = np.asarray(values, dtype)

    try:
        results = onnxruntime.InferenceSession(path).run(None, inputs)
    except Exception as error:  # Its exceptions have no common base.
        raise SystemExit(
            f"ONNX Runtime cannot run {path} with the sizes {dimensions}; "
            f"choose others with --dim NAME=N\n{error}"
        ) from None
    outputs = {port.name: result for port, result in zip(graph.output, results, strict=True)}
    return Sample(dimensions, list(inputs.values()), outputs)
