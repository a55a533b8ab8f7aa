"""TFLite's ops that compute, on floats and on bytes, which must match in every bit."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import OpResolverType

from harness import run
from tflite_models import (
    BOOL,
    F32,
    I32,
    I64,
    RELU,
    RELU6,
    SAME,
    VALID,
    Kind,
    Model,
    check,
    compare,
    interpret,
    kind_of,
)

every_type = pytest.mark.parametrize("dtype", ["float32", "int8", "uint8"])
bytes_types = pytest.mark.parametrize("dtype", ["int8", "uint8"])
COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")


def every_byte(dtype):
    return np.arange(256).astype(dtype)


def weights_for(m, x, shape, axis=0):
    """Returns weights and a bias, with a scale for each channel if they are int8."""
    if x.kind == F32:
        return m.constant(shape), m.constant((shape[axis],))
    kind = Kind("uint8", 0.004, 119)
    if x.kind.dtype != "uint8":
        kind = Kind("int8", m.rng.uniform(0.002, 0.006, shape[axis]), 0, axis)
    wide = "int64" if x.kind.dtype == "int16" else "int32"
    bias = Kind(wide, np.multiply(kind.scale, x.kind.scale))
    return m.constant(shape, kind), m.constant(m.rng.integers(-999, 999, shape[axis]), bias)


def test_functions_of_floats(first_harness):
    m = Model()
    x = m.input(np.arange(-40, 40).reshape(4, 20) / 4)
    for name in [
        "ABS",
        "CEIL",
        "COS",
        "ELU",
        "EXP",
        "FLOOR",
        "HARD_SWISH",
        "LOGISTIC",
        "NEG",
        "RELU",
        "RELU6",
        "RELU_0_TO_1",
        "RELU_N1_TO_1",
        "ROUND",
        "SIGN",
        "SIN",
        "TANH",
    ]:
        m.op(name, x)
    positive = m.op("ADD", m.op("SQUARE", x), m.constant(0.5), options="Add")
    for name in ("LOG", "RSQRT", "SQRT"):
        m.op(name, positive)
    m.op("POW", positive, m.constant((20,)))
    m.op("LEAKY_RELU", x, options="LeakyRelu", alpha=1.5)
    for approximate in (False, True):
        m.op("GELU", x, options="Gelu", approximate=approximate)
    m.op("FAKE_QUANT", x, options="FakeQuant", min=-3.1, max=6.2, numBits=5)
    m.op("CAST", m.op("CAST", x, to=I32), to=BOOL)
    check(first_harness, m, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


@bytes_types
def test_functions_of_every_byte(first_harness, dtype):
    m = Model()
    x = m.input(every_byte(dtype), kind_of(dtype, 0.047, -9))
    other = kind_of(dtype, 0.031, -40)
    m.op("LOGISTIC", x, to=kind_of(dtype, 1 / 256, -128))
    m.op("TANH", x, to=kind_of(dtype, 1 / 128))
    for name in ("HARD_SWISH", "RELU", "RELU6", "RELU_N1_TO_1", "QUANTIZE"):
        m.op(name, x, to=other)
    m.op("HARD_SWISH", m.input(every_byte(dtype), kind_of(dtype, 0.004, 3)), to=other)
    for alpha in (0.2, -0.7):
        m.op("LEAKY_RELU", x, to=other, options="LeakyRelu", alpha=alpha)
    for approximate in (False, True):
        m.op("GELU", x, to=other, options="Gelu", approximate=approximate)
    m.op("QUANTIZE", x, to=kind_of("uint8" if dtype == "int8" else "int8", 0.047, -9))
    # Half of these reals lie between two steps.
    m.op("QUANTIZE", m.op("DEQUANTIZE", x, to=F32), to=kind_of(dtype, 0.094, 5))
    if dtype == "int8":
        for name in ("ABS", "ELU", "EXP"):
            m.op(name, x, to=other)
        m.op("RSQRT", m.input(every_byte(dtype), Kind(dtype, 0.05, -128)), to=other)
        m.op("LOG", m.input(np.arange(-127, 128), Kind(dtype, 0.05, -128)), to=other)
    assert check(first_harness, m, relative=0)["fallback_kernels"] == 0


@bytes_types
def test_arithmetic_on_every_pair_of_bytes(first_harness, dtype):
    m = Model()
    x = m.input(every_byte(dtype)[:, None], kind_of(dtype, 0.047, -9))
    y = m.input(every_byte(dtype), kind_of(dtype, 0.019, 31))
    to = kind_of(dtype, 0.053, -20)
    m.op("ADD", x, y, to=to, options="Add", fusedActivationFunction=RELU6)
    m.op("SUB", y, x, to=to, options="Sub")
    m.op("MUL", x, y, to=to, options="Mul", fusedActivationFunction=RELU)
    m.op("PRELU", m.input(np.tile(m.arrays[0], 256), x.kind), y, to=to)
    m.op("MAXIMUM", x, m.input(every_byte(dtype), x.kind))
    for name in ("EQUAL", "LESS"):
        m.op(name, x, y, to=BOOL)
    if dtype == "int8":
        m.op("SQUARED_DIFFERENCE", x, y, to=to)
    assert check(first_harness, m)["fallback_kernels"] == 0


@pytest.mark.parametrize("kind", [F32, I32], ids=["f32", "i32"])
def test_arithmetic_that_broadcasts(first_harness, kind):
    m = Model()
    x, y = m.input((3, 1, 7), kind), m.input([[-7], [-2], [3], [5]], kind)
    for name in ("ADD", "SUB", "MUL", "DIV"):
        m.op(name, x, y, options=name.title(), fusedActivationFunction=RELU6 * (name == "SUB"))
    for name in ("FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"):
        m.op(name, x, y)
    flags = [m.op(name, x, y, to=BOOL) for name in COMPARISONS]
    m.op("LOGICAL_OR", m.op("LOGICAL_AND", flags[1], flags[3]), m.op("LOGICAL_NOT", flags[5]))
    m.op("SELECT_V2", flags[2], x, y, to=kind)
    m.op("SELECT", m.input([1, 0, 1], BOOL), x, m.op("ADD_N", x, x, x), to=kind)
    if kind == F32:
        m.op("PRELU", m.input((3, 4, 7)), y)
        m.op("ATAN2", x, m.input((3, 1, 7)))
    else:
        m.op("BITWISE_XOR", m.op("RIGHT_SHIFT", x, [0, 1, 2, 3, 31, 40, -1]), y)
        m.op("POW", y, [0, 1, 2, 3, 4, 7, 11])
    check(first_harness, m)


@every_type
def test_convolutions(first_harness, dtype):
    m = Model()
    x = m.input((2, 10, 9, 6), kind_of(dtype, 0.02, -7))
    to = kind_of(dtype, 0.043, 11)

    def convolve(name, options, weights, stride=(1, 1), dilation=(1, 1), **fields):
        fields.update(strideH=stride[0], strideW=stride[1])
        fields.update(dilationHFactor=dilation[0], dilationWFactor=dilation[1])
        m.op(name, x, *weights, to=to, options=options, **fields)

    convolve("CONV_2D", "Conv2D", weights_for(m, x, (5, 3, 3, 6)), (2, 2), padding=SAME)
    convolve("CONV_2D", "Conv2D", weights_for(m, x, (4, 2, 3, 3)), (3, 1), (1, 2), padding=VALID)
    for shape, activation in (((1, 3, 3, 6), RELU6), ((1, 2, 4, 12), 0)):
        weights = weights_for(m, x, shape, 3)
        fields = {"depthMultiplier": shape[3] // 6, "fusedActivationFunction": activation}
        convolve("DEPTHWISE_CONV_2D", "DepthwiseConv2D", weights, (1, 2), (2, 1), **fields)
    for padding, shape in ((SAME, [2, 20, 17, 4]), (VALID, [2, 22, 19, 4])):
        w, bias = weights_for(m, x, (4, 3, 3, 6))
        fields = {"padding": padding, "strideH": 2, "strideW": 2}
        m.op("TRANSPOSE_CONV", shape, w, x, bias, to=to, options="TransposeConv", **fields)
    if dtype == "float32":
        operands = m.input((1, 4, 5, 6, 2)), *weights_for(m, x, (2, 3, 2, 2, 3), 4)
        m.op("CONV_3D", *operands, options="Conv3D", strideD=1, strideH=2, strideW=3)
    assert check(first_harness, m)["fallback_kernels"] == 0


@every_type
def test_products(first_harness, dtype):
    m = Model()
    x = m.input((2, 9, 24), kind_of(dtype, 0.02, -7))
    to = kind_of(dtype, 0.031, 11)
    w, _ = weights_for(m, x, (17, 24))
    m.op("FULLY_CONNECTED", x, w, None, to=to, options="FullyConnected", keepNumDims=True)
    fields = {"options": "FullyConnected", "fusedActivationFunction": RELU}
    m.op("FULLY_CONNECTED", x, *weights_for(m, x, (5, 48)), to=to, **fields)
    if dtype != "uint8":
        y = m.input((3, 1, 7, 24), kind_of(dtype, 0.003, 5))
        m.op("BATCH_MATMUL", x, y, to=to, options="BatchMatMul", adjY=True)
        m.op("BATCH_MATMUL", x, x, to=kind_of(dtype, 0.2), options="BatchMatMul", adjX=True)
    assert check(first_harness, m)["fallback_kernels"] == 0


def test_a_fully_connected_layer_rounds_ties_as_litert(first_harness):
    m = Model()
    x = m.input(every_byte("int8")[:, None], Kind("int8", 1.0))
    w = m.constant([[1], [1], [3], [7], [1]], Kind("int8", [3.0, 1.0, 0.5, 0.25, 1e-12]))
    m.op("FULLY_CONNECTED", x, w, None, to=Kind("int8", 6.0), options="FullyConnected")
    check(first_harness, m)


def test_products_of_bytes_with_wide_results(first_harness):
    m = Model()
    x = m.input((4, 32), Kind("uint8", 0.02, 3))
    to = Kind("int16", 2e-4)
    m.op("FULLY_CONNECTED", x, *weights_for(m, x, (5, 32)), to=to, options="FullyConnected")
    y, w = m.input((2, 4, 32), Kind("int8", 0.02, 3)), m.constant((32, 5), Kind("int8", 0.004))
    for to in (I32, Kind("int32", 0.001)):
        m.op("BATCH_MATMUL", y, w, to=to, options="BatchMatMul")
    check(first_harness, m)


def test_a_cast_of_floats_saturates(first_harness):
    m = Model()
    ends = [sign * 2.0**bits for sign in (1, -1) for bits in (7, 8, 15, 31, 32, 63, 99)]
    x = m.input([*ends, 127.9, -128.9, 254.5, -0.9, 3.7, np.inf, -np.inf, np.nan])
    for dtype in ("int8", "uint8", "int16", "int32", "uint32", "int64"):
        m.op("CAST", x, to=Kind(dtype))
    check(first_harness, m)


@every_type
def test_pooling_and_resizing(first_harness, dtype):
    m = Model()
    x = m.input((2, 10, 9, 5), kind_of(dtype, 0.06, -7))
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")[: 2 + (dtype == "float32")]:
        fields = {"options": "Pool2D", "filterWidth": 2, "strideH": 2}
        m.op(name, x, padding=SAME, filterHeight=3, strideW=1, **fields)
        fields["fusedActivationFunction"] = RELU6
        m.op(name, x, padding=VALID, filterHeight=2, strideW=2, **fields)
    for size, fields in (
        ([20, 18], {"halfPixelCenters": True}),
        ([19, 5], {"alignCorners": True}),
        ([5, 36], {}),
    ):
        m.op("RESIZE_BILINEAR", x, size, options="ResizeBilinear", **fields)
        other = [size[0] + 3, size[1] + 1]
        m.op("RESIZE_NEAREST_NEIGHBOR", x, other, options="ResizeNearestNeighbor", **fields)
    assert check(first_harness, m)["fallback_kernels"] == 0


def test_resizing_uint8_rounds_each_product(harness):
    m = Model()
    x = m.input((2, 3, 17, 8), Kind("uint8", 0.1, 3))
    m.op("RESIZE_BILINEAR", x, [5, 14], options="ResizeBilinear")
    m.op("RESIZE_BILINEAR", x, [15, 30], options="ResizeBilinear", halfPixelCenters=True)
    assert check(harness, m)["fallback_kernels"] == 0


@every_type
def test_reductions(first_harness, dtype):
    m = Model()
    x = m.input((30, 7, 5, 11), kind_of(dtype, 0.06, -7))
    m.op("MEAN", x, [1, 2], to=kind_of(dtype, 0.013, 4), options="Reducer", keepDims=True)
    m.op("MEAN", x, [-1, 3], options="Reducer")
    m.op("SUM", x, 2, to=kind_of(dtype, 0.17, 4), options="Reducer")
    m.op("REDUCE_MAX", x, [0, 2], options="Reducer")
    m.op("REDUCE_MIN", x, 3, options="Reducer", keepDims=True)
    m.op("ARG_MAX", x, [3], to=I64, options="ArgMax", outputType=4)
    m.op("ARG_MIN", x, [1], to=I32, options="ArgMin", outputType=2)
    for beta in (1.0, 0.13, 9.0):
        m.op("SOFTMAX", x, to=kind_of(dtype, 1 / 256, -128), options="Softmax", beta=beta)
    m.op("L2_NORMALIZATION", x, to=kind_of(dtype, 1 / 128), options="L2Norm")
    if dtype == "int8":
        m.op("SOFTMAX", x, to=Kind("int16", 1 / 65536, -32768), options="Softmax", beta=1.0)
    assert check(first_harness, m)["fallback_kernels"] == 0


def test_other_reductions(first_harness):
    m = Model()
    x, flags = m.input((2, 3, 4, 9)), m.input((8, 2), BOOL)
    m.op("LOG_SOFTMAX", x)
    m.op("REDUCE_PROD", x, 1, options="Reducer")
    m.op("REDUCE_ALL", flags, 1, options="Reducer")
    m.op("REDUCE_ANY", flags, 1, options="Reducer")
    m.op("MEAN", m.input((5, 7), I32), 1, options="Reducer")
    m.op("TOPK_V2", x, 3, to=[F32, I32])
    m.op("CUMSUM", x, 2, options="Cumsum", exclusive=True, reverse=True)
    fields = {"radius": 2, "bias": 1.5, "alpha": 0.3, "beta": 0.75}
    m.op("LOCAL_RESPONSE_NORMALIZATION", x, options="LocalResponseNormalization", **fields)
    check(first_harness, m, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def test_what_is_computed_on_reals_is_within_a_step(first_harness):
    m = Model()
    x = m.input((1, 6, 6, 8), Kind("int16", 1 / 8192))
    to = Kind("int16", 1 / 2048)
    fields = {"options": "Conv2D", "strideH": 1, "strideW": 1}
    m.op("ADD", m.op("CONV_2D", x, *weights_for(m, x, (8, 1, 1, 8)), to=to, **fields), x)
    m.op("LOG_SOFTMAX", m.input((4, 9), Kind("int8", 0.05)), to=Kind("int8", 1 / 16, 127))
    check(first_harness, m, steps=1)


def test_compressed_weights_stand_for_their_reals(first_harness):
    """LiteRT would quantise the activations too, so the oracle is the model in f32."""
    rng = np.random.default_rng(2)
    steps, scales = rng.integers(-7, 8, (40, 64), np.int8), rng.uniform(0.1, 1, 40).astype("f")
    reals = (steps * scales[:, None]).astype("f")
    nibbles = (steps.reshape(-1, 2) & 15).astype(np.uint8)

    def build(make_weights):
        m = Model()
        x = m.input((3, 64))
        layers = [m.op("FULLY_CONNECTED", x, w, options="FullyConnected") for w in make_weights(m)]
        return m.outputs(*layers)

    m = build(
        lambda m: [
            m.constant(steps, Kind("int8", scales)),
            m.stored(nibbles[:, 0] | nibbles[:, 1] << 4, Kind("int4", scales), steps.shape),
            m.constant(steps.view(np.uint8), Kind("uint8", 0.5)),
            m.op("DEQUANTIZE", m.constant(reals, Kind("float16")), to=F32),
        ]
    )
    plain = build(lambda m: [m.constant(w) for w in (reals, reals, steps / 2, reals.astype("e"))])
    library = first_harness.compile(m.save(first_harness.folder))
    compare(run(library, m.arrays, 4), interpret(plain.save(first_harness.folder), m.arrays))
