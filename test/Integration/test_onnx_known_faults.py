"""The kinds of fault in test_known_faults.py, as ONNX spells them.

Each answer is stated, since ONNX Runtime has some of these faults itself.
"""

import numpy as np

from devtools.compare import mismatch
from harness import run
from onnx_models import build, save

INF, NAN = np.inf, np.nan


def full(shape, value, dtype="f"):
    return np.full(shape, value, dtype)


def expect(harness, model, *calls):
    """A call is a list of inputs, and a list of answers."""
    library = harness.compile(save(model, harness.folder))
    for inputs, answers in calls:
        results = run(library, inputs, len(answers))
        for port, actual, answer in zip(model.graph.output, results, answers, strict=True):
            problem = mismatch(actual, np.asarray(answer))
            assert not problem, f"{port.name}: {problem}"
    return library.report


def test_the_seeds_and_tail_lanes_of_a_maximum(harness):
    text = """(float[2, 1178] low, float[100] lowest, float[1, 3, 4, 5] none)
      => (float[2, 1] top, float[2, 1178] p, float[100] q, float[] most, float[] least,
          float[1, 3, 4, 5] pooled) {
      top = ReduceMax<axes = [1]>(low)  p = Softmax(low)  q = Softmax(lowest)
      most = ReduceMax<keepdims = 0>(none)  all = Neg(none)  least = ReduceMin<keepdims = 0>(all)
      pooled = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(none)
    }"""
    inputs = [full((2, 1178), -200), full(100, -3.4e38), full((1, 3, 4, 5), -INF)]
    rows = [full((2, 1), -200), full((2, 1178), 1 / 1178), full(100, 0.01)]
    expect(harness, build(text, 13), (inputs, [*rows, -INF, INF, inputs[2]]))


def test_an_attention_row_wholly_masked(harness):
    """The first query sees no key."""
    text = """(float[1, 2, 13, 9] q, float[1, 2, 19, 9] k, float[1, 2, 19, 17] v, float[13, 19] m)
      => (float[1, 2, 13, 17] pytorch, float[1, 2, 13, 17] plain, float[1, 2, 13, 17] op)
    <float zero = {0}> {
      keys = Transpose<perm = [0, 1, 3, 2]>(k)  a = MatMul(q, keys)  b = Add(a, m)  p = Softmax(b)
      lost = IsNaN(p)  kept = Where(lost, zero, p)  pytorch = MatMul(kept, v)
      plain = MatMul(p, v)
      op = Attention<scale = 1.0>(q, k, v, m)
    }"""
    rng = np.random.default_rng(0)
    q, k, v = (rng.standard_normal((1, 2, *s), "f") for s in ((13, 9), (19, 9), (19, 17)))
    mask = np.where(np.tri(13, 19, -1, dtype=bool), 0, -INF).astype("f")
    weights = np.exp(q.astype("d") @ k.swapaxes(2, 3) + mask)
    with np.errstate(invalid="ignore"):
        plain = weights / weights.sum(-1, keepdims=True) @ v
    assert np.isnan(plain[:, :, 0]).all()
    zeroed = np.nan_to_num(plain)
    expect(harness, build(text, 23), ([q, k, v, mask], [zeroed, plain, zeroed]))


def test_padding_counted_in_a_dynamic_row(harness):
    model = build("(float16[n] x) => (float16[n] y) { y = Softmax(x) }")
    expect(harness, model, *(([full(n, 1, "e")], [full(n, 1 / n)]) for n in (1, 10)))


def test_another_spelling_of_softmax(harness):
    text = """(float[3, 37] x) => (float[3, 37] y) <int64[1] last = {1}> {
      top = ReduceMax(x, last)  d = Sub(x, top)  e = Exp(d)  sum = ReduceSum(e, last)
      l = Log(sum)  total = Add(top, l)  shifted = Sub(x, total)  y = Exp(shifted)
    }"""
    report = expect(harness, build(text), ([full((3, 37), 1e6)], [full((3, 37), 1 / 37)]))
    assert report["dispatches"] == 1


def test_nan_lost(harness):
    text = """(float[19] x, float[19] y) => (float[19] a, float[19] b, float[19] c, float[19] d,
      float[19] relu, float[19] clip, float[1] top) <float low = {-1}, float high = {1}> {
      a = Max(x, y)  b = Max(y, x)  c = Min(x, y)  d = Min(y, x)
      relu = Relu(x)  clip = Clip(x, low, high)  top = ReduceMax(x)
    }"""
    x = full(19, 0.5)
    x[[3, 18]] = NAN
    expect(harness, build(text), ([x, full(19, 0.5)], [*[x] * 6, [NAN]]))


def test_norms_far_from_zero(harness):
    text = """(float[256] x, float16[768] h) => (float[256] layer, float16[768] rms) {
      layer = LayerNormalization(x, scale)  rms = RMSNormalization(h, half)
    }"""
    model = build(text, 23, scale=full(256, 1), half=full(768, 1, "e"))
    expect(harness, model, ([full(256, 1234), full(768, 8000, "e")], [full(256, 0), full(768, 1)]))


def test_elementary_functions(harness):
    text = """(float[2] base, float[2] power, float[2] x) => (float[2] cube, float[2] gelu) {
      cube = Pow(base, power)  gelu = Gelu<approximate = "tanh">(x)
    }"""
    inputs = [full(2, -2), full(2, 3), np.float32([-13.24, 13.24])]
    expect(harness, build(text), (inputs, [full(2, -8), [0, inputs[2][1]]]))


def test_broadcasts_from_size_1(harness):
    text = """(float[1, 1, 768] a, float[768] b, float[n, 4, 5] x, float[3, 4, 5] y)
      => (float[1, 1, 768] c, float[3, 4, 5] z) { c = Add(a, b)  z = Add(x, y) }"""
    b, y = np.arange(768, dtype="f"), np.arange(60, dtype="f").reshape(3, 4, 5)
    a = b[None, None] / 2
    expect(harness, build(text), *(([a, b, x, y], [a + b, x + y]) for x in (-3 * y, y[1:2])))


def test_empty_products(harness):
    text = """(float[4, 0] a, float[0, 4] b, float[1, n, 1030] x)
      => (float[4, 4] c, float[1, n, 768] y) { c = MatMul(a, b)  y = MatMul(x, w) }"""
    inputs = [full((4, 0), 1), full((0, 4), 1), full((1, 0, 1030), 1)]
    expect(harness, build(text, w=(1030, 768)), (inputs, [full((4, 4), 0), full((1, 0, 768), 0)]))


def test_two_dynamic_sizes_in_a_product(harness):
    text = "(float[32, m, 64] a, float[32, 64, n] b) => (float[32, m, n] c) { c = MatMul(a, b) }"
    call = [full((32, 5, 64), 2), full((32, 64, 27), 3)], [full((32, 5, 27), 384)]
    assert expect(harness, build(text), call)["stack_bytes"] < 64 * 1024


def test_sums_whose_last_step_is_short(harness):
    text = """(float[625] x, int8[1, 17] ones) => (float[1] squares, int32[1, 1] count) {
      xx = Mul(x, x)  squares = ReduceSum(xx)  count = MatMulInteger(ones, column)
    }"""
    inputs = [np.arange(625, dtype="f"), full((1, 17), 1, "i1")]
    model = build(text, column=full((17, 1), 1, "i1"))
    expect(harness, model, (inputs, [[624 * 625 * 1249 / 6], [[17]]]))


def test_the_edges_of_windows(harness):
    text = """(float[1, 1, 60, 59] x, float[1, 1, 4, 4] ones, float[4] row)
      => (float[1, 1, 30, 29] pooled, float[1, 1, 4, 4] mean, float[8] resized)
    <int64[1] size = {8}> {
      pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
      mean = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>(ones)
      resized = Resize<mode = "nearest", nearest_mode = "floor">(row, , , size)
    }"""
    x = np.arange(60 * 59, dtype="f").reshape(1, 1, 60, 59)
    inside = np.outer([2, 3, 3, 2], [2, 3, 3, 2])[None, None]
    answers = [x[..., 1::2, 1::2], inside / 9, [0, 0, 0, 1, 1, 2, 2, 3]]
    expect(harness, build(text), ([x, full((1, 1, 4, 4), 1), np.arange(4, dtype="f")], answers))


def test_an_unsigned_zero_point(harness):
    text = """(uint8[3] x) => (int8[3] y) <float one = {1}, uint8 from = {128}, int8 to = {0}> {
      real = DequantizeLinear(x, one, from)  y = QuantizeLinear(real, one, to)
    }"""
    expect(harness, build(text), ([np.uint8([200, 0, 255])], [[72, -128, 127]]))
