"""Builds ONNX models from text, and compares their results with ONNX Runtime's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from devtools.compare import mismatch
from devtools.driver import ingot
from harness import Harness, run


def build(text: str, opset: int = 20, functions: str = "", **weights) -> onnx.ModelProto:
    """`text` is a graph in ONNX's syntax. A weight is an array, or the shape of a random one."""
    imports = f'"" : {opset}, "com.microsoft" : 1, "local" : 1'
    model = onnx.parser.parse_model(
        f"<ir_version: 10, opset_import: [{imports}]> m {text} {functions}"
    )
    rng = np.random.default_rng(0)
    for name, weight in weights.items():
        array = (
            (rng.standard_normal(weight) / 4).astype("f") if isinstance(weight, tuple) else weight
        )
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return model


def save(model: onnx.ModelProto, folder: Path) -> Path:
    path = folder / f"model{len(list(folder.glob('*.onnx')))}.onnx"
    path.write_bytes(model.SerializeToString())
    return path


def make_inputs(model: onnx.ModelProto, given: Mapping) -> dict[str, np.ndarray]:
    """`given` has the size of each dimension, and the inputs that are not to be random."""
    rng = np.random.default_rng(1)
    inputs = {}
    for port in model.graph.input:
        tensor = port.type.tensor_type
        shape = [given[d.dim_param] if d.dim_param else d.dim_value for d in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        random = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, 2, shape)
        inputs[port.name] = np.asarray(given.get(port.name, random), dtype)
    return inputs


def check(
    harness: Harness, model: onnx.ModelProto, calls: Sequence[Mapping] = ({},), *options: str
) -> dict:
    """Compiles once, checks each of `calls`, and returns the report."""
    path = save(model, harness.folder)
    library = harness.compile(path, *options)
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, settings)
    for call in calls:
        inputs = make_inputs(model, call)
        expected = session.run(None, inputs)
        results = run(library, list(inputs.values()), len(expected))
        for port, actual, wanted in zip(model.graph.output, results, expected, strict=True):
            assert actual.dtype == wanted.dtype
            problem = mismatch(actual, wanted, relative=1e-4)
            assert not problem, f"{port.name} of {path} for {call}: {problem}"
    return library.report


def stage_ir(model: onnx.ModelProto, folder: Path, stage: str, *options: str) -> str:
    path = folder / f"{stage}.mlir"
    ingot("compile", save(model, folder), f"--stop-after={stage}", "-o", path, *options)
    return path.read_text()


def raised_ir(model: onnx.ModelProto, folder: Path) -> str:
    return stage_ir(model, folder, "raise")
