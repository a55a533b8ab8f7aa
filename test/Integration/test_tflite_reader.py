"""What a TFLite file says of its interface, and files that are odd or damaged."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from devtools.driver import RefusedError, ingot
from devtools.locations import INGOT
from harness import require_tool, run
from tflite_models import F32, Kind, Model, compare, interpret, table

ROOT = Path(__file__).parents[2]

CALL_WITHOUT_SIZES = r"""
#include "model.h"
#include <stdio.h>
static _Alignas(INGOT_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES(1)];
int main(void) {
  int8_t x[2 * 64], y[2 * 3];
  const void *inputs[] = {[MODEL_INPUT_PIXELS] = x};
  void *outputs[] = {[MODEL_OUTPUT_SCORES] = y};
  int64_t sizes[MODEL_NUM_OUTPUT_AXES], more = 5000;
  for (int i = 0; i < 2 * 64; ++i) x[i] = (int8_t)(i - 64);
  if (model_arena_bytes(NULL, 1) > sizeof arena || model_output_shapes(NULL, sizes)) return 1;
  if (model_run(arena, sizeof arena, NULL, inputs, outputs, NULL)) return 2;
  if (model_descriptor()->dimensions[0]->stored != MODEL_DIM_PIXELS_0_STORED) return 4;
  if (model_arena_bytes(&more, 1) <= sizeof arena) return 3;
  printf("%g %d %g %d", MODEL_INPUT_PIXELS_SCALE, MODEL_INPUT_PIXELS_ZERO_POINT,
         MODEL_OUTPUT_SCORES_SCALE, MODEL_OUTPUT_SCORES_ZERO_POINT);
  for (int i = 0; i < sizes[0] * sizes[1]; ++i) printf(" %d", y[i]);
}
"""


def classifier() -> Model:
    m = Model()
    x = m.input(np.arange(-64, 64).reshape(2, 64), Kind("int8", 0.5, -3), dynamic=[0])
    y = m.op("RESHAPE", x, [-1, 4, 4, 4])
    weights = (
        m.constant((30, 3, 3, 4), Kind("int8", 0.001)),
        m.constant((30,), Kind("int32", 0.0005)),
    )
    y = m.op("CONV_2D", y, *weights, options="Conv2D", strideH=2, strideW=2)
    y = m.op(
        "AVERAGE_POOL_2D", y, options="Pool2D", strideH=2, strideW=2, filterHeight=2, filterWidth=2
    )
    y = m.op(
        "FULLY_CONNECTED",
        y,
        m.constant((3, 30), Kind("int8", 0.001)),
        to=Kind("int8", 0.25, 7),
        options="FullyConnected",
    )
    ports = [
        [table("TensorMap", name=n, tensorIndex=t.index)] for n, t in (("pixels", x), ("scores", y))
    ]
    m.file.signatureDefs = [
        table("SignatureDef", inputs=ports[0], outputs=ports[1], signatureKey="serving_default")
    ]
    return m.outputs(y)


def refusal(data: bytes, folder: Path) -> str:
    (folder / "bad.tflite").write_bytes(data)
    with pytest.raises(RefusedError) as caught:
        ingot("compile", folder / "bad.tflite", "-o", folder / "bad.so")
    assert "bad.tflite" in str(caught.value)
    assert not (folder / "bad.so").exists()
    return str(caught.value)


def test_one_tensor_may_be_two_outputs_of_a_signature(tmp_path):
    m = Model()
    y = m.op("TANH", m.input((3,)))
    ports = [table("TensorMap", name=name, tensorIndex=y.index) for name in ("first", "second")]
    m.file.signatureDefs = [table("SignatureDef", outputs=ports, signatureKey="serving_default")]
    ingot("compile", m.outputs(y, y).save(tmp_path), "-o", tmp_path / "model.o")
    header = (tmp_path / "model.h").read_text()
    assert re.findall(r'define MODEL_OUTPUT_\w+_NAME "(.*)"', header) == ["first", "second"]


def test_null_dims_are_the_stored_shape(tmp_path):
    m = classifier()
    path = m.save(tmp_path)
    ingot("compile", path, "-o", tmp_path / "model.o")
    (tmp_path / "call.c").write_text(CALL_WITHOUT_SIZES)
    subprocess.run(
        [require_tool("cc"), "call.c", "model.o", "-o", "call"], cwd=tmp_path, check=True
    )
    printed = subprocess.run([tmp_path / "call"], capture_output=True, text=True, check=True).stdout
    ((_, expected),) = interpret(path, m.arrays)
    assert [float(word) for word in printed.split()] == [0.5, -3, 0.25, 7, *expected.flat]


def with_data_past_the_end(m: Model) -> bytes:
    """As the converter writes a model of over 2 GB. The offsets are odd on purpose."""
    stored = [(b, b.data.tobytes()) for b in m.file.buffers if b.data is not None]
    for buffer, data in stored:
        buffer.data, buffer.offset, buffer.size = None, 1, len(data)
    tail, start = b"\0", len(m.serialize())
    for buffer, data in stored:
        buffer.offset, tail = start + len(tail), tail + data
    return m.serialize() + tail


def test_data_past_the_flatbuffer(first_harness, tmp_path):
    m = classifier()
    expected = interpret(m.save(tmp_path), m.arrays)
    data = with_data_past_the_end(m)
    # The contents tell the format.
    (tmp_path / "model.bin").write_bytes(data)
    compare(run(first_harness.compile(tmp_path / "model.bin"), m.arrays, 1), expected)
    assert "truncated" in refusal(data[:-1], tmp_path)


def test_all_unsupported_ops_are_listed_at_once(tmp_path):
    m = Model()
    x = m.op("UNIQUE", m.op("UNIQUE", m.input((4,))))
    inner = Model(m)
    inner.op("FlexErf", inner.input((4,)))
    m.op("IF", x, x, options="If", thenSubgraphIndex=1, elseSubgraphIndex=1)
    m.op("ABS", x)
    m.file.operatorCodes[-1].builtinCode = 999
    assert (
        "UNIQUE (2, first tensor 'UNIQUE1'), builtin op 999 (1, tensor 'ABS4'), "
        "custom op FlexErf (1, tensor 'FlexErf1')"
    ) in refusal(m.serialize(), tmp_path)


@pytest.mark.parametrize(
    ("find", "fields", "message"),
    [
        (lambda m: m.file, {"version": 2}, "expected version 3"),
        (lambda m: m.file, {"subgraphs": None}, "it has no subgraph 0"),
        (lambda m: m.graph.operators[1], {"opcodeIndex": 9}, "it has no op code 9"),
        (lambda m: m.graph.operators[1], {"inputs": [1, 99]}, "it has no tensor 99"),
        (lambda m: m.graph.operators[1], {"inputs": [1]}, "input 1 is missing"),
        (lambda m: m.graph.operators[1].builtinOptions, {"strideH": 0}, "CONV_2D.*out of range"),
        (lambda m: m.graph.tensors[0], {"type": 5}, "has the type string"),
        (lambda m: m.graph.tensors[3], {"shape": [31, 3, 3, 4]}, "'w3'.*needs 1116 bytes"),
        (lambda m: m.graph.tensors[3], {"buffer": 0}, "'w3' is read, but has no data"),
        (lambda m: m.graph.tensors[3].quantization, {"scale": [1, 2]}, "one scale for each"),
        (lambda m: m.graph.tensors[0].quantization, {"scale": [np.nan]}, "not finite"),
    ],
)
def test_an_inconsistent_model_is_refused(tmp_path, find, fields, message):
    m = classifier()
    vars(find(m)).update(fields)
    assert re.search(message, refusal(m.serialize(), tmp_path))


def test_other_files_are_refused(tmp_path):
    assert "is empty" in refusal(b"", tmp_path)
    assert "not a TFLite model" in refusal(b"func.func @main()", tmp_path)
    assert "truncated or damaged" in refusal(classifier().serialize()[:-40], tmp_path)


def test_a_subgraph_that_calls_itself_is_refused(tmp_path):
    m = Model()
    m.op("WHILE", m.input((1,)), to=F32, options="While")
    assert "too deeply" in refusal(m.serialize(), tmp_path)


def damage(m: Model, rng) -> bytes:
    """Changes a field, which the verifier will accept, or else bytes, which it may not."""
    op = m.graph.operators[rng.integers(len(m.graph.operators))]
    tensor = m.graph.tensors[rng.integers(len(m.graph.tensors))]
    odd = int(rng.choice([-(2**31), -2, -1, 0, 1, 2, 3, 7, 2**31 - 1]))
    match rng.integers(6):
        case 0:
            m.file.operatorCodes[op.opcodeIndex] = table(
                "OperatorCode", builtinCode=int(rng.integers(162))
            )
        case 1:
            op.inputs = rng.integers(-1, len(m.graph.tensors), rng.integers(5)).tolist()
        case 2:
            tensor.shape = [*tensor.shape[: rng.integers(4)], odd][rng.integers(2) :]
        case 3:
            tensor.type = int(rng.integers(20))
        case 4 if op.builtinOptions and vars(op.builtinOptions):
            key = rng.choice(list(vars(op.builtinOptions)))
            if type(getattr(op.builtinOptions, key)) is int:
                is_byte = re.search("padding|Function|Type|Format|mode", key)
                setattr(op.builtinOptions, key, odd % 7 if is_byte else odd)
        case _:
            data = np.frombuffer(m.serialize(), np.uint8).copy()
            data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
            return data.tobytes()
    return m.serialize()


@pytest.mark.parametrize(
    "seeds", [range(40), pytest.param(range(40, 400), marks=pytest.mark.full)], ids=str
)
def test_a_damaged_file_is_imported_or_refused(tmp_path, seeds):
    path, statuses = tmp_path / "damaged.tflite", set()
    for seed in seeds:
        path.write_bytes(damage(classifier(), np.random.default_rng(seed)))
        command = [INGOT, "compile", path, "--stop-after=import", "-o", tmp_path / "out.mlir"]
        done = subprocess.run(command, capture_output=True, timeout=60, check=False)
        assert done.returncode == 0 or (done.returncode == 1 and b"error" in done.stderr), seed
        # That is how a crash of a reader is reported.
        assert b"MLIR cannot read" not in done.stderr, seed
        statuses.add(done.returncode)
    assert statuses == {0, 1}


def test_every_op_has_a_test():
    names = re.findall(r"^OP\((\w+),", (ROOT / "lib/TfLite/Ops.def").read_text(), re.MULTILINE)
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_tflite_*.py"))
    assert len(names) > 100
    assert not set(names) - set(re.findall(r"\w+", tests))
