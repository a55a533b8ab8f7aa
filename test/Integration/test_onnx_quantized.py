"""Quantised ONNX models, most of them written by ONNX Runtime's own quantiser."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

from harness import run
from onnx_models import build, check, make_inputs, raised_ir, save

S8, U8 = QuantType.QInt8, QuantType.QUInt8


def network() -> onnx.ModelProto:
    """Has six sums of products, and an op of each other kind that is quantised. Its averages
    are of nine, since those of an even number would often be ties."""
    return build(
        """(float[n, 3, 18, 18] x) => (float[n, 10] y) {
          a = Conv<pads = [1, 1, 1, 1]>(x, w1, b1)
          r = Relu(a)
          p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(r)
          d = Conv<group = 16, pads = [1, 1, 1, 1]>(p, w2, b2)
          l = LeakyRelu<alpha = 0.2>(d)
          e = Conv(l, w3)
          s = Add(e, p)
          g = Sigmoid(s)
          m = Mul(s, g)
          c = Concat<axis = 1>(m, p)
          v = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>(c)
          h = Conv<group = 2, strides = [3, 3]>(v, w4)
          o = GlobalAveragePool(h)
          f = Flatten(o)
          t = MatMul(f, w5)
          y = Gemm<transB = 1>(t, w6, b6)
        }""",
        w1=(16, 3, 3, 3), b1=(16,), w2=(16, 1, 3, 3), b2=(16,), w3=(16, 16, 1, 1),
        w4=(24, 16, 3, 3), w5=(24, 40), w6=(10, 40), b6=(10,),
    )  # fmt: skip


class OneBatch(CalibrationDataReader):
    def __init__(self, inputs):
        self.batches = iter([inputs])

    def get_next(self):
        return next(self.batches, None)


def interpret(path, inputs):
    """With no fusions, so that a QDQ graph is computed as it is written."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, settings).run(None, inputs)[0]


def count_integer_products(model, folder) -> int:
    return len(re.findall(r"arith.muli .*\n.*arith.addi %out", raised_ir(model, folder)))


def check_quantized(harness, model, quantize, inputs) -> onnx.ModelProto:
    """A value may move by a step, and what follows from it with it. So the result must be as
    near to the f32 model's as ONNX Runtime's is, and far nearer to that than either is to f32."""
    plain, path = save(model, harness.folder), harness.folder / "quantized.onnx"
    quantize(plain, path)
    library = harness.compile(path)
    (actual,) = run(library, list(inputs.values()), 1)
    exact, peer = interpret(plain, inputs), interpret(path, inputs)
    noise = np.linalg.norm(peer - exact)
    assert np.linalg.norm(actual - exact) < 1.1 * noise
    assert np.linalg.norm(actual - peer) < 0.5 * noise
    assert library.report["fallback_kernels"] == 0
    return onnx.load(path)


def check_static(harness, **options) -> onnx.ModelProto:
    model = network()
    inputs = make_inputs(model, {"n": 6})
    return check_quantized(
        harness, model, lambda *paths: quantize_static(*paths, OneBatch(inputs), **options), inputs
    )


def test_qdq_network(harness):
    model = check_static(harness, per_channel=True, activation_type=U8)
    assert count_integer_products(model, harness.folder) == 6


@pytest.mark.parametrize(
    "options",
    [
        {"activation_type": S8},
        {"activation_type": U8, "weight_type": U8, "per_channel": True},
        {"per_channel": True, "extra_options": {"AddQDQPairToWeight": True}},
        # ONNX Runtime's own kernels saturate on weights of all eight bits.
        {"quant_format": QuantFormat.QOperator, "activation_type": U8, "reduce_range": True},
    ],
    ids=["signed", "unsigned-weights", "float-weights", "operators"],
)
def test_static_quantization(first_harness, options):
    model = check_static(first_harness, **options)
    assert count_integer_products(model, first_harness.folder) == 6


def test_dynamic_quantization(first_harness):
    model = build(
        """(float[n, 8, 6, 6] x) => (float[n, 16, 6, 40] y) {
          c = Conv<pads = [1, 1, 1, 1]>(x, w, b)
          q = MatMul(c, wq)
          k = MatMul(c, wk)
          y = Mul(q, k)
        }""",
        w=(16, 8, 3, 3), b=(16,), wq=(6, 40), wk=(6, 40),
    )  # fmt: skip
    quantized = check_quantized(
        first_harness,
        model,
        lambda *paths: quantize_dynamic(*paths, weight_type=U8),
        make_inputs(model, {"n": 3}),
    )
    assert count_integer_products(quantized, first_harness.folder) == 3


@pytest.mark.parametrize("columns", [7, 96])
def test_dynamic_range_includes_zero_and_keeps_nan(harness, columns):
    model = build(
        f"(float[n, {columns}] x) => (uint8[n, {columns}] y, float s, uint8 z)"
        "{ y, s, z = DynamicQuantizeLinear(x) }"
    )
    x = np.random.default_rng(0).standard_normal((900, columns), "f")
    calls = [x, abs(x[:5]) + 1, -abs(x[:1]) - 1, x[:3] * 1e-20]
    check(harness, model, [{"n": len(x), "x": x} for x in calls])

    library = harness.compile(harness.folder / "model0.onnx")
    for nan in (np.nan, -np.nan):
        x[1, 3] = nan
        assert np.isnan(library.run([x[:4]], 3, 1)[1])


def test_ties_go_to_even_beside_any_zero_point(harness):
    model = build(
        """(float[n] x, int8 z) => (int8[n] a, uint8[n] b, int16[n] c) {
          half = Mul(x, s)
          a = QuantizeLinear(half, s, z)
          b = QuantizeLinear(half, s, odd)
          c = QuantizeLinear(x, s, wide)
        }""",
        opset=21, s=np.float32(0.5), odd=np.uint8(131), wide=np.int16(-32001),
    )  # fmt: skip
    x = np.concatenate([np.arange(-300, 300, 0.25), [-1e9, 1e9, -7e4, 7e4]])
    check(harness, model, [{"n": len(x), "x": x, "z": z} for z in (-128, -3, 0, 127)])


def test_equal_zero_points_are_no_operand(tmp_path):
    model = build(
        "(uint8[32, 64] x, uint8 z) => (int32[32, 2048] y) { y = MatMulInteger(x, w, z, wz) }",
        w=np.random.default_rng(0).integers(-128, 128, (64, 2048), np.int8),
        wz=np.zeros(2048, np.int8),
    )
    assert "tensor<2048xi8>" not in raised_ir(model, tmp_path)


def test_products_too_long_for_i32_stay_in_floats(first_harness):
    depth = 40_000
    model = build(
        f"""(uint8[2, {depth}] a) => (float[2, 2] y) {{
          l = DequantizeLinear(a, s)
          r = DequantizeLinear(b, s)
          y = MatMul(l, r)
        }}""",
        b=np.full((depth, 2), [255, 254], np.uint8),
        s=np.float32(0.5),
    )
    check(first_harness, model, [{"a": np.full((2, depth), 255)}])


def test_fused_quantized_ops(first_harness):
    rng = np.random.default_rng(0)
    a = rng.integers(0, 256, (2, 5, 6, 12))
    model = build(
        """(float[4, 12] x, uint8[2, 5, 6, 12] a, bool[12] c)
            => (float[4, 20] d, float[2, 5, 6, 20] m, uint8[2, 1, 1, 12] p, uint8[2, 5, 6, 12] e,
                uint8[2, 5, 6, 12] v) {
          d = com.microsoft.DynamicQuantizeMatMul(x, w, ws, wz, b)
          m = com.microsoft.MatMulIntegerToFloat(a, w, s, ws, z, wz, b)
          p = com.microsoft.QLinearGlobalAveragePool<channels_last = 1>(a, s, z, t, z)
          e = com.microsoft.QLinearSoftmax<axis = -1, opset = 13>(a, s, z, u, zero)
          v = com.microsoft.QLinearWhere(c, a, s, z, a, t, zero, s, z)
        }""",
        w=rng.integers(0, 256, (12, 20), np.uint8), ws=rng.uniform(0.01, 0.02, 20).astype("f"),
        wz=rng.integers(100, 150, 20, np.uint8), b=(20,), s=np.float32(0.031),
        t=np.float32(0.0173), u=np.float32(1 / 256), z=np.uint8(119), zero=np.uint8(0),
    )  # fmt: skip
    check(first_harness, model, [{"a": a}])
    assert count_integer_products(model, first_harness.folder) == 2


def test_fused_product_takes_its_scales_in_either_order(first_harness):
    """The result is square, so a scale along the wrong axis would fit too."""
    rng = np.random.default_rng(0)
    model = build(
        """(uint8[8, 6] a) => (float[8, 8] p, float[8, 8] q, float[8, 8] r, float[8, 8] t) {
          p = com.microsoft.MatMulIntegerToFloat(a, w, columns, one)
          q = com.microsoft.MatMulIntegerToFloat(a, w, rows, columns)
          r = com.microsoft.MatMulIntegerToFloat(a, w, one, rows)
          t = com.microsoft.MatMulIntegerToFloat(a, w, one, row)
        }""",
        w=rng.integers(0, 256, (6, 8), np.uint8), one=np.float32(0.031),
        columns=(8,), rows=(8, 1), row=(1, 8),
    )  # fmt: skip
    check(first_harness, model, [{"a": rng.integers(0, 256, (8, 6))}])
