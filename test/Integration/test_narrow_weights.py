"""Weights that a model stores in 8 or 16 bits stay that size in the output."""

import numpy as np
import onnx
import pytest

import onnx_models
import tflite_models
from devtools.compare import mismatch
from harness import run
from tflite_models import F32, SAME, Kind, Model

RNG = np.random.default_rng(0)
DEPTH, COLUMNS = 96, 200


def steps(shape, dtype=np.int8):
    return tflite_models.random_array(RNG, shape, dtype)


def scales(shape, dtype="f"):
    return RNG.uniform(0.01, 0.02, shape).astype(dtype)


# Each computes the f32 matrix `w`, of DEPTH rows, from `q`.
SPELLINGS = {
    "f16": ("w = Cast<to = 1>(q)", {"q": scales((DEPTH, COLUMNS), "e")}),
    "tensor": (
        "w = DequantizeLinear(q, s, z)",
        {"q": steps((DEPTH, COLUMNS), np.uint8), "s": scales(()), "z": np.uint8(131)},
    ),
    "columns": (
        "t = DequantizeLinear<axis = 0>(q, s, z) w = Transpose(t)",
        {"q": steps((COLUMNS, DEPTH)), "s": scales(COLUMNS), "z": steps(COLUMNS)},
    ),
    "rows": (
        "w = DequantizeLinear<axis = 0>(q, s)",
        {"q": steps((DEPTH, COLUMNS)), "s": scales(DEPTH)},
    ),
    "blocks": (
        "w = DequantizeLinear<axis = 0, block_size = 32>(q, s, z)",
        {"q": steps((DEPTH, COLUMNS)), "s": scales((3, COLUMNS)), "z": steps((3, COLUMNS))},
    ),
    "arithmetic": (
        "c = Cast<to = 1>(q) d = Sub(c, z) w = Mul(s, d)",
        {"q": steps((DEPTH, COLUMNS)), "s": scales(COLUMNS), "z": np.float32(2.5)},
    ),
}


def assert_narrow(report, stored_bytes):
    """Panels are padded, and scales take a little."""
    assert report["weight_bytes"] < 1.3 * stored_bytes
    assert report["fallback_kernels"] == 0


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_onnx_matrix(first_harness, spelling):
    nodes, weights = SPELLINGS[spelling]
    model = onnx_models.build(
        f"(float[n, {DEPTH}] x) => (float[n, {COLUMNS}] y) {{ {nodes} y = MatMul(x, w) }}",
        opset=21,
        **weights,
    )
    report = onnx_models.check(first_harness, model, [{"n": 1}, {"n": 37}])
    assert_narrow(report, weights["q"].nbytes)


def test_onnx_bf16_matrix(harness):
    model = onnx_models.build(
        f"(float[n, {DEPTH}] x) => (float[n, {COLUMNS}] y)"
        "{ w = Cast<to = 1>(q) y = MatMul(x, w) }"
    )
    bits = (scales((DEPTH, COLUMNS)).view(np.uint32) >> 16).astype(np.uint16)
    model.graph.initializer.append(
        onnx.helper.make_tensor(
            "q", onnx.TensorProto.BFLOAT16, bits.shape, bits.tobytes(), raw=True
        )
    )
    assert_narrow(onnx_models.check(harness, model, [{"n": 1}, {"n": 37}]), bits.nbytes)


def test_onnx_convolution_and_batch_norm(harness):
    weights = {"q": scales((64, 32, 3, 3), "e"), "p": steps((64, 1, 5, 5))}
    model = onnx_models.build(
        """(float[1, 32, 9, 9] x) => (float[1, 64, 9, 9] y) {
          w = Cast<to = 1>(q)
          c = Conv<pads = [1, 1, 1, 1]>(x, w)
          n = BatchNormalization(c, gain, shift, mean, variance)
          d = DequantizeLinear<axis = 0>(p, s)
          y = Conv<group = 64, pads = [2, 2, 2, 2]>(n, d)
        }""",
        gain=(64,), shift=(64,), mean=(64,), variance=scales(64), s=scales(64), **weights,
    )  # fmt: skip
    assert_narrow(onnx_models.check(harness, model), sum(w.nbytes for w in weights.values()))


@pytest.mark.parametrize("axis", [0, 1])
def test_onnx_tied_embeddings(first_harness, axis):
    table = steps((500, 64))
    model = onnx_models.build(
        f"""(int64[n] ids) => (float[n, 500] y) {{
          table = DequantizeLinear<axis = {axis}>(q, s)
          rows = Gather(table, ids)
          w = Transpose(table)
          y = MatMul(rows, w)
        }}""",
        q=table,
        s=scales(table.shape[axis]),
    )
    report = onnx_models.check(first_harness, model, [{"n": 4, "ids": [0, 499, -3, 77]}])
    assert_narrow(report, table.nbytes)


def test_onnx_slices_keep_their_own_scales(first_harness):
    weights = steps((DEPTH, 128))
    model = onnx_models.build(
        f"""(float[5, {DEPTH}] x) => (float[5, 64] y) {{
          w = DequantizeLinear(q, s)
          left, right = Split<axis = 1, num_outputs = 2>(w)
          a = MatMul(x, left)
          b = MatMul(x, right)
          y = Mul(a, b)
        }}""",
        q=weights,
        s=scales(128),
    )
    assert_narrow(onnx_models.check(first_harness, model), weights.nbytes)


def test_tflite_compressed_weights(first_harness):
    """LiteRT would quantise the activations too, so the oracle is the model in f32."""
    filters, matrix, factors = scales((64, 3, 3, 16), "e"), steps((128, 64)), scales(128)

    def build(make_filters, make_matrix):
        m = Model()
        x = m.input((1, 6, 6, 16))
        x = m.op(
            "CONV_2D", x, make_filters(m), m.constant((64,)),
            options="Conv2D", padding=SAME, strideW=1, strideH=1,
        )  # fmt: skip
        return m.outputs(m.op("FULLY_CONNECTED", x, make_matrix(m), options="FullyConnected"))

    narrow = build(
        lambda m: m.op("DEQUANTIZE", m.constant(filters, Kind("float16")), to=F32),
        lambda m: m.constant(matrix, Kind("int8", factors)),
    )
    plain = build(lambda m: m.constant(filters), lambda m: m.constant(matrix * factors[:, None]))
    library = first_harness.compile(narrow.save(first_harness.folder))
    expected = tflite_models.interpret(plain.save(first_harness.folder), narrow.arrays)
    tflite_models.compare(run(library, narrow.arrays, 1), expected)
    assert_narrow(library.report, filters.nbytes + matrix.nbytes)


def test_tosa_cast(first_harness):
    weights, x = scales((1, DEPTH, COLUMNS), "e"), scales((1, 3, DEPTH))
    half, wide = (f"tensor<1x{DEPTH}x{COLUMNS}x{element}>" for element in ("f16", "f32"))
    given, result, one = f"tensor<1x3x{DEPTH}xf32>", f"tensor<1x3x{COLUMNS}xf32>", "tensor<1xf32>"
    data = weights.tobytes().hex()
    library = first_harness.compile(f"""
        func.func @main(%x: {given}) -> {result} {{
          %q = "tosa.const"() {{values = dense<"0x{data}"> : {half}}} : () -> {half}
          %z = "tosa.const"() {{values = dense<0.0> : {one}}} : () -> {one}
          %w = tosa.cast %q : ({half}) -> {wide}
          %y = tosa.matmul %x, %w, %z, %z : ({given}, {wide}, {one}, {one}) -> {result}
          return %y : {result}
        }}""")
    assert mismatch(run(library, [x], 1)[0], x.astype("d") @ weights.astype("d")) is None
    assert_narrow(library.report, weights.nbytes)
