"""How much memory real models take, against what their own files imply."""

import json

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from devtools.driver import compile_model, ingot
from devtools.locations import MODELS
from test_outside_data import TINY_INT8, outside

pytestmark = pytest.mark.full

SLACK = 1.25
SCRATCH_BYTES = 4096


def peak_of_live_activations(graph) -> int:
    """Counts the bytes that exist while each op runs, less the caller's inputs and outputs."""
    names = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}
    born = {index: step for step, op in enumerate(graph.operators) for index in op.outputs}
    last = {index: step for step, op in enumerate(graph.operators) for index in op.inputs}
    live = np.zeros(len(graph.operators), int)
    for index in born.keys() - set(graph.outputs):
        tensor = graph.tensors[index]
        size = np.prod(tensor.shape) * np.dtype(names[tensor.type]).itemsize
        live[born[index] : last.get(index, born[index]) + 1] += size
    return int(live.max())


@pytest.mark.parametrize("is_fixed", [False, True], ids=["any-batch", "one"])
@pytest.mark.parametrize("name", TINY_INT8)
def test_int8_model_fits_a_microcontroller(riscv, name, is_fixed):
    path = outside("models/mlperf-tiny") / f"{name}.tflite"
    (graph,) = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0).subgraphs
    batch = f"{graph.tensors[graph.inputs[0]].name.decode()}.0"
    library = riscv.compile(path, *(["--dim", f"{batch}=1"] if is_fixed else []))
    stored = sum(library.report[f"{part}_bytes"] for part in ("code", "table", "weight"))
    assert stored <= SLACK * path.stat().st_size

    call = json.loads(ingot("bench", library.path, "--json", "--threads=1"))
    assert call["arena_bytes"] <= SLACK * peak_of_live_activations(graph) + SCRATCH_BYTES


def test_tied_language_model_is_no_larger_than_its_file(tmp_path):
    path = MODELS / "distilgpt2" / "model.onnx"
    if not path.exists():
        pytest.skip(f"{path} is absent; `tools/dev models distilgpt2` writes it")
    stored = sum(file.stat().st_size for file in path.parent.glob("*.onnx*"))
    assert compile_model(path, tmp_path).report["weight_bytes"] == pytest.approx(stored, rel=0.05)
