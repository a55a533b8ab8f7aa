"""Networks as exporters write them, with dynamic sizes, against ONNX Runtime."""

import numpy as np
import pytest

from devtools.driver import RefusedError
from onnx_models import build, check, make_inputs, raised_ir, save, stage_ir

ENCODER = """
(int64[batch, tokens] ids, int64[batch, tokens] mask) => (float[batch, tokens, 32] y)
<int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] second = {1},
 int64[2] heads = {4, 8}, int64[1] rest = {-1}, float unit = {1}, float two = {2},
 float half = {0.5}, float root = {1.4142135}, float low = {-10000}, float tiny = {1e-12}>
{
  shape = Shape(ids)
  b0 = Gather(shape, zero)  b = Unsqueeze<axes = [0]>(b0)
  s0 = Gather(shape, one)  s = Unsqueeze<axes = [0]>(s0)
  used = Slice(numbers, first, s, second)
  e0 = Gather(words, ids)  e1 = Gather(places, used)  e = Add(e0, e1)

  mean = ReduceMean<axes = [-1]>(e)  d = Sub(e, mean)  dd = Pow(d, two)
  variance = ReduceMean<axes = [-1]>(dd)  v1 = Add(variance, tiny)  v2 = Sqrt(v1)
  n = Div(d, v2)  x = Mul(n, gamma)

  split = Concat<axis = 0>(b, s, heads)
  q0 = MatMul(x, wq)  q1 = Reshape(q0, split)  q = Transpose<perm = [0, 2, 1, 3]>(q1)
  k0 = MatMul(x, wk)  k1 = Reshape(k0, split)  k = Transpose<perm = [0, 2, 3, 1]>(k1)
  u0 = MatMul(x, wv)  u1 = Reshape(u0, split)  u = Transpose<perm = [0, 2, 1, 3]>(u1)
  m0 = Unsqueeze<axes = [1, 2]>(mask)  m1 = Cast<to = 1>(m0)  m2 = Sub(unit, m1)  m = Mul(m2, low)
  a0 = MatMul(q, k)  a1 = Div(a0, two)  a2 = Add(a1, m)  p = Softmax<axis = 3>(a2)
  o0 = MatMul(p, u)  o1 = Transpose<perm = [0, 2, 1, 3]>(o0)
  merged = Concat<axis = 0>(b, s, rest)  o = Reshape(o1, merged)

  h = MatMul(o, wo)  g0 = Div(h, root)  g1 = Erf(g0)  g2 = Add(g1, unit)  g3 = Mul(h, g2)
  y = Mul(g3, half)
}"""

DECODER = """
(float[batch, new, 32] x, float[batch, "past + new"] mask, float[batch, 2, past, 16] cache)
  => (float[batch, 2, new, 16] y, float[batch, 2, total, 16] present)
<int64[4] split = {0, 0, 2, 16}, int64[1] zero = {0}, int64[2] axes = {2, 3},
 int64[2] unit = {1, 2}, float low = {-1e30}, float none = {0}>
{
  q0 = MatMul(x, wq)  q1 = Reshape(q0, split)  q = Transpose<perm = [0, 2, 1, 3]>(q1)
  k0 = MatMul(x, wk)  k1 = Reshape(k0, split)  k2 = Transpose<perm = [0, 2, 1, 3]>(k1)
  present = Concat<axis = -2>(cache, k2)  k = Transpose<perm = [0, 1, 3, 2]>(present)
  queries = Shape<start = 2, end = 3>(q)  keys = Shape<start = 3>(k)  seen = Sub(keys, queries)
  starts = Concat<axis = 0>(seen, zero)  ends = Concat<axis = 0>(keys, keys)
  causal = Slice(triangle, starts, ends, axes)  m = Unsqueeze(mask, unit)
  a0 = MatMul(q, k)  a1 = Where(causal, a0, low)  a2 = Add(a1, m)  p0 = Softmax(a2)
  lost = IsNaN(p0)  p = Where(lost, none, p0)
  y = MatMul(p, present)
}"""

GROUPED = """
(float[batch, 6, new, 16] q, float[batch, 2, total, 16] k, float[batch, 2, total, 16] v,
 float[batch, 1, new, total] mask) => (float[batch, 6, new, 16] y)
<int64[1] third = {2}, int64[5] group = {1, 1, 3, 1, 1}, int64[4] heads = {0, 6, -1, 16},
 float root = {0.5}>
{
  k0 = Unsqueeze(k, third)  k1 = Expand(k0, group)  k2 = Reshape(k1, heads)
  v0 = Unsqueeze(v, third)  v1 = Expand(v0, group)  v2 = Reshape(v1, heads)
  k3 = Transpose<perm = [0, 1, 3, 2]>(k2)  keys = Mul(k3, root)  queries = Mul(q, root)
  a0 = MatMul(queries, keys)  a1 = Add(a0, mask)  p = Softmax(a1)  y = MatMul(p, v2)
}"""

RESIDUAL = """
(float[batch, 3, 18, 18] x) => (float[batch, 10] y) {
  c1 = Conv<pads = [1, 1, 1, 1]>(x, w1, b)  n1 = BatchNormalization(c1, g, b, mean, variance)
  r1 = Relu(n1)
  p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(r1)
  c2 = Conv<group = 16, pads = [1, 1, 1, 1]>(p, w2)  r2 = HardSwish(c2)
  c3 = Conv(r2, w3)  n3 = BatchNormalization(c3, g, b, mean, variance)
  sum = Add(p, n3)  r3 = Relu(sum)
  pooled = GlobalAveragePool(r3)  flat = Flatten(pooled)
  y = Gemm<transB = 1>(flat, w4)
}"""


def encoder():
    matrices = dict.fromkeys(("wq", "wk", "wv", "wo"), (32, 32))
    tables = {"words": (5, 32), "places": (40, 32), "numbers": np.arange(40)[None]}
    return build(ENCODER, 11, gamma=(32,), **tables, **matrices)


def test_an_encoder_serves_every_size(harness):
    sizes = [{"batch": b, "tokens": s} for b, s in ((1, 1), (3, 17), (2, 40))]
    report = check(harness, encoder(), sizes)
    # The embedding and its norm, four products, the mask and the attention.
    assert report["dispatches"] <= 8
    assert report["fallback_kernels"] == 0


def test_its_decomposed_ops_are_raised(tmp_path):
    ir = raised_ir(encoder(), tmp_path)
    assert [ir.count(f"ingot.{op} ") for op in ("norm", "attention", "softmax")] == [1, 1, 0]


def test_more_tokens_than_positions_are_an_error(harness):
    model = encoder()
    library = harness.compile(save(model, harness.folder))
    with pytest.raises(RefusedError):
        library.run(list(make_inputs(model, {"batch": 1, "tokens": 41}).values()), 1, 1)


def test_a_dimension_is_fixed_by_its_name(harness):
    check(harness, encoder(), [{"batch": 3, "tokens": 9}], "--dim=tokens=9", "--dim=batch=1:4")


def test_a_decoder_starts_from_an_empty_cache(harness):
    model = build(DECODER, wq=(32, 32), wk=(32, 32), triangle=np.tri(40, dtype=bool)[None, None])
    steps = [(1, 0, 9), (1, 9, 1), (2, 0, 1), (2, 20, 20)]
    calls = [{"batch": b, "past": p, "new": n, "past + new": p + n} for b, p, n in steps]
    assert check(harness, model, calls)["fallback_kernels"] == 0
    assert "ingot.attention" in raised_ir(model, harness.folder)


def test_grouped_heads_read_the_cache_in_place(harness):
    model = build(GROUPED)
    calls = [{"batch": b, "new": n, "total": t} for b, n, t in ((1, 1, 1), (1, 1, 33), (2, 9, 20))]
    check(harness, model, calls)
    assert check(harness, model, calls[1:2], "--dim=new=1")["fallback_kernels"] == 0
    assert "linalg.generic" not in raised_ir(model, harness.folder)


@pytest.mark.parametrize("width", [40, 4100])
def test_tied_embeddings_are_stored_once(harness, width):
    """A layer as deep as the second would otherwise run in blocks."""
    text = """(int64[batch, tokens] ids) => (float[batch, tokens, 1001] y) {
      e = Gather(words, ids)  x = LayerNormalization(e, gamma)
      head = Transpose(words)  y = MatMul(x, head)
    }"""
    ids = [[0, 1000, 23, 24, -1], [511, 512, 999, 63, 64]]
    model = build(text, words=(1001, width), gamma=(width,))
    report = check(harness, model, [{"batch": 2, "tokens": 5, "ids": ids}])
    assert report["fallback_kernels"] == 0
    assert report["weight_bytes"] < 1.2 * 1001 * width * 4


def test_a_deep_layer_of_dynamic_depth(first_harness):
    text = """(float[32, n, 4200] x) => (float[32, 3] y) {
      n = Shape<start = 1, end = 2>(x)  some = Slice(w, zero, n, zero)
      y = Einsum<equation = "mnk,nkc->mc">(x, some)
    }"""
    model = build(text, w=(3, 4200, 3), zero=np.array([0]))
    check(first_harness, model, [{"n": 1}, {"n": 3}])


def test_a_narrow_deep_layer_is_stored_once(harness):
    """Few rows need its depth split among the threads, and many do not."""
    model = build("(float[n, 4100] x) => (float[n, 64] y) { y = MatMul(x, w) }", w=(4100, 64))
    report = check(harness, model, [{"n": 1}, {"n": 37}])
    assert report["weight_bytes"] < 1.2 * 4100 * 64 * 4


@pytest.mark.cpu
def test_a_recurrence_stacks_its_results_in_place(harness):
    """The second loop's length depends on data, so its stack is on the heap."""
    text = """(float[time, 1, 5] x, bool[time] kept) => (float[] y, float[] z) {
      y = GRU<hidden_size = 9>(x, w, r)
      some = Compress<axis = 0>(x, kept)  z = GRU<hidden_size = 9>(some, w, r)
    }"""
    model = build(text, w=(1, 27, 5), r=(1, 27, 9))
    check(harness, model, [{"time": 1, "kept": [True]}, {"time": 50}])


def test_filters_are_packed_where_taps_and_channels_are_one_loop(harness):
    """Which they are once the image is padded by a copy."""
    text = """(float[1, 12, h, w] x) => (float[] y, float[] z) {
      y = Conv<pads = [1, 1, 1, 1]>(x, random)  z = Conv(x, same)
    }"""
    model = build(text, random=(40, 12, 3, 3), same=np.full((40, 12, 2, 2), 0.5, "f"))
    check(harness, model, [{"h": 5, "w": 9}])
    scheduled = stage_ir(model, harness.folder, "schedule", *harness.options)
    assert scheduled.count("ingot.weight <") == scheduled.count(">>, data") == 2


def test_convolutions_need_no_transposes(harness):
    filters = {"w1": (16, 3, 3, 3), "w2": (16, 1, 3, 3), "w3": (16, 16, 1, 1), "w4": (10, 16)}
    statistics = {"mean": (16,), "variance": np.linspace(0.5, 2, 16, dtype="f")}
    model = build(RESIDUAL, g=(16,), b=(16,), **statistics, **filters)
    report = check(harness, model, [{"batch": 1}, {"batch": 3}])
    # One for each convolution, pooling and product.
    assert (report["fallback_kernels"], report["dispatches"]) == (0, 6)
    # Four filters, and a bias for each batch normalisation.
    assert raised_ir(model, harness.folder).count("ingot.weight <") == 6
