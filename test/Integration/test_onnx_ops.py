"""What the node cases leave out: old opsets, dynamic sizes, control flow and other domains."""

import random

import numpy as np
import pytest

from devtools.driver import RefusedError, compile_model
from harness import TARGETS, Harness, run
from onnx_models import build, check, save


@pytest.fixture
def harness(tmp_path):
    """Importing is the same for all targets."""
    return Harness(TARGETS[0], tmp_path)


def each(inputs: str, nodes: list[str], opset: int = 20, constants: str = "", **weights):
    """Returns a model that has a float output for each of `nodes`."""
    body = "\n".join(f"y{i} = {node}" for i, node in enumerate(nodes))
    outputs = ", ".join(f"float[] y{i}" for i in range(len(nodes)))
    return build(f"({inputs}) => ({outputs}) {constants} {{ {body} }}", opset, **weights)


def test_attributes_that_later_became_inputs(harness):
    nodes = [
        "Softmax<axis = 1>(x)",
        "LogSoftmax(x)",
        "Hardmax<axis = 2>(x)",
        "Clip<min = -0.5>(x)",
        "Slice<starts = [1, -3], ends = [9223372036854775807, -1], axes = [1, 3]>(x)",
        'Pad<pads = [0, 0, 1, 2, 0, 0, 2, 0], mode = "reflect">(x)',
        "Pad<pads = [0, 1, -1, 2, 0, 0, 2, -3], value = 1.5>(x)",
        "ReduceSum<axes = [0, 2], keepdims = 0>(x)",
        "ReduceL2(x)",
        'Upsample<scales = [1.0, 1.0, 2.0, 1.5], mode = "linear">(x)',
        "Upsample<scales = [1.0, 1.0, 3.0, 2.0]>(x)",
    ]
    check(harness, each("float[n, 3, 4, 6] x", nodes, 8), [{"n": 1}, {"n": 2}])


def test_slices_of_a_dynamic_axis(harness):
    rng = random.Random(0)
    bounds = [-(2**63), -9, -3, -1, 0, 1, 2, 5, 2**63 - 1]
    weights, nodes = {}, []
    for i in range(16):
        step = rng.choice([1, 1, 2, 3, -1, -2])
        # ONNX Runtime takes the largest end of a backward slice for the smallest.
        values = rng.choice(bounds), rng.choice(bounds if step > 0 else bounds[:-1]), 0, step
        weights |= {f"{name}{i}": [value] for name, value in zip("seap", values, strict=True)}
        nodes.append(f"Slice(x, s{i}, e{i}, a{i}, p{i})")
    check(harness, each("float[n, 2] x", nodes, **weights), [{"n": n} for n in (0, 1, 2, 4, 11)])


def test_cropping_into_padding(harness):
    pads = {"a": [-4, 3], "b": [3, -4], "c": [-1, 0], "d": [2, -1]}
    model = each("float[n] x", [f"Pad(x, {name})" for name in pads], **pads)
    library = harness.compile(save(model, harness.folder))
    for size in (1, 3, 6):
        x = np.arange(1, size + 1, dtype="f")
        for (low, high), result in zip(pads.values(), library.run([x], 4, 1), strict=True):
            np.testing.assert_array_equal(result, np.pad(x, 9)[9 - low : 9 + size + high])


def test_any_op_computes_a_shape(harness):
    text = """(float[n, m] x) => (float[] a, float[] b, int64[] c, float[] d, float[] e)
    <int64[2] wanted = {-1, 1}, int64 minus = {-1}, int64 two = {2}, float share = {1.5}> {
      shape = Shape(x)  count = ReduceProd(shape)  a = Reshape(x, count)
      kept = Equal(wanted, minus)  picked = Where(kept, shape, wanted)  b = Expand(share, picked)
      size = Size(x)  c = Range(size, two, minus)
      real = Cast<to = 1>(shape)  grown = Mul(real, share)  whole = Cast<to = 7>(grown)
      d = ConstantOfShape<value = float[1] {3}>(whole)
      odd = Mod(shape, two)  pads = Concat<axis = 0>(odd, odd)  e = Pad(x, pads)
    }"""
    check(harness, build(text), [{"n": n, "m": m} for n, m in ((1, 1), (3, 4), (2, 7))])


@pytest.mark.parametrize("shape", ["2, 6, 9, 8", "n, 6, h, w"])
def test_random_windows(harness, shape):
    rng = random.Random(shape)
    weights, nodes = {}, []
    for i, op in enumerate(["Conv", "ConvTranspose", "MaxPool", "AveragePool"] * 3):
        kernel, strides = ([rng.randint(low, 3) for _ in "hw"] for low in (2, 1))
        pads = [rng.randrange(size) for size in kernel * 2]
        attributes = f"kernel_shape = {kernel}, strides = {strides}"
        if i in (4, 6):
            attributes += f', auto_pad = "SAME_{"UPPER" if i == 4 else "LOWER"}"'
            attributes = attributes.replace(str(strides), "[2, 2]") if i == 6 else attributes
        else:
            attributes += f", pads = {pads}, dilations = {[rng.randint(1, 2), 1]}"
        if "Pool" in op:
            counts = f", count_include_pad = {i // 4 % 2}" if op == "AveragePool" else ""
            nodes.append(f"{op}<{attributes}, ceil_mode = {int(i not in (2, 6))}{counts}>(x)")
        else:
            groups = (1, 2, 6)[i // 4]
            weights[f"w{i}"] = (12, 6 // groups, *kernel) if op == "Conv" else (6, 2, *kernel)
            nodes.append(f"{op}<{attributes}, group = {groups}>(x, w{i})")
    sizes = [{"n": 1, "h": 7, "w": 10}, {"n": 2, "h": 12, "w": 5}]
    check(harness, each(f"float[{shape}] x", nodes, **weights), sizes)


def test_resizing_a_dynamic_image(harness):
    nodes = [
        "Resize(x, , scales)",
        'Resize<mode = "linear">(x, , scales)',
        'Resize<mode = "cubic", coordinate_transformation_mode = "align_corners">(x, , , sizes)',
    ]
    constants = "<float[4] scales = {1, 1, 2, 0.75}, int64[4] sizes = {1, 2, 5, 9}>"
    model = each("float[1, 2, h, w] x", nodes, constants=constants)
    check(harness, model, [{"h": 3, "w": 8}, {"h": 6, "w": 4}])


def test_branches_and_loops_on_data(harness):
    text = """(float[n] x, bool flag, int64 steps) => (float[] a, float[] b, float[] c, float[] d)
    <float limit = {50}, bool yes = {1}> {
      a = If(flag) <then_branch = t () => (float[] r) { r = Mul(x, limit) },
                    else_branch = e () => (float[] s) { s = Sub(x, limit) }>
      b = Loop(steps, yes, x) <body = g (int64 i, bool on, float[] v) => (bool more, float[] w) {
        w = Add(v, v)  size = ReduceL1<keepdims = 0>(w)  more = Less(size, limit) }>
      count = Size(x)
      c, d = Loop(count, yes, x) <body = h (int64 j, bool go, float[] u)
                                          => (bool same, float[] next, float[] seen) {
        same = Identity(go)  f = Cast<to = 1>(j)  next = Add(u, f)  seen = Neg(u) }>
    }"""
    calls = [{"n": n, "flag": n % 2, "steps": s} for n, s in ((1, 0), (4, 2), (19, 100))]
    check(harness, build(text), calls)


def test_shapes_that_are_data(harness):
    text = """(float[n, 6] x, int64[3] shape, int64[1] at)
        => (float[] a, float[] b, float[] c, int64[] d, float[] e) <int64[1] end = {99}> {
      a = Reshape(x, shape)  b = Slice(x, at, end)  size = Abs(at)  c, i = TopK(x, size)
      r = Relu(x)  d = NonZero(r)  t = Transpose(d)  e = GatherND(x, t)
    }"""
    calls = [
        {"n": 4, "shape": [0, -1, 2], "at": [-3]},
        {"n": 1, "shape": [1, 2, 3], "at": [5]},
        {"n": 0, "shape": [-1, 3, 2], "at": [1]},
    ]
    check(harness, build(text), calls)


def test_suppression_of_many_boxes(harness):
    text = """(float[2, n, 4] boxes, float[2, 3, n] scores) => (int64[] y)
    <int64[1] most = {9}, float[1] overlap = {0.3}, float[1] least = {0.5}> {
      y = NonMaxSuppression(boxes, scores, most, overlap, least)
    }"""
    check(harness, build(text), [{"n": n} for n in (1, 12, 200)])


def test_functions_take_attributes_from_their_callers(harness):
    functions = """
    <domain: "local", opset_import: ["" : 20]>
    Leak <slope: float = 0.5> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }
    <domain: "local", opset_import: ["" : 20, "local" : 1]>
    Twice <inner> (x) => (y) { h = local.Leak<slope: float = @inner>(x)  y = local.Leak(h) }"""
    text = "(float[9] x) => (float[9] y) { y = local.Twice<inner = 0.125>(x) }"
    check(harness, build(text, functions=functions))


@pytest.mark.parametrize(("op", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_recurrences_stop_at_each_length(harness, op, gates):
    text = f"""(float[time, 3, 5] x, int32[3] lengths, float[2, 3, 4] h) => (float[] y, float[] z)
    {{
      y, z = {op}<hidden_size = 4, direction = "bidirectional", clip = 0.9>(x, w, r, b, lengths, h)
    }}"""
    model = build(text, w=(2, 4 * gates, 5), r=(2, 4 * gates, 4), b=(2, 8 * gates))
    check(harness, model, [{"time": 1, "lengths": [1] * 3}, {"time": 6, "lengths": [6, 1, 4]}])


def test_the_fusions_of_onnx_runtime(harness):
    text = """(int32[n, s] ids, int32[n, s] mask, float[n, 2, s, s] bias)
    => (float[] a, float[] b, float[] c, float[] d, float[] f, float[] g, float[] h, int32[] l) {
      x, l = com.microsoft.EmbedLayerNormalization(ids, ids, table, table, table, v, v, mask)
      a = com.microsoft.Attention<num_heads = 2>(x, packed, long, l)
      b = com.microsoft.Attention<num_heads = 2, unidirectional = 1>(x, packed, long, mask, , bias)
      c = com.microsoft.MultiHeadAttention<num_heads = 2, scale = 0.5>(x, a, b, long, mask, bias)
      d = com.microsoft.SkipLayerNormalization<epsilon = 1e-3>(x, a, v, v, v)
      e = com.microsoft.BiasGelu(d, v)  f = com.microsoft.FastGelu(e, v)
      g = com.microsoft.FusedMatMul<alpha = 0.5, transB = 1>(x, a)
      r = com.microsoft.SkipSimplifiedLayerNormalization<epsilon = 1e-3>(x, a, v)
      q = com.microsoft.QuickGelu(r)  h = SimplifiedLayerNormalization(q, v)
    }"""
    model = build(text, table=(9, 8), v=(8,), packed=(8, 24), long=(24,))
    mask = np.arange(7) < [[7], [3]]
    check(harness, model, [{"n": 1, "s": 1, "mask": [[1]]}, {"n": 2, "s": 7, "mask": mask}])


def test_integer_division_never_traps(harness, tmp_path):
    text = "(int32[4] a, int32[4] b) => (int32[4] q, int32[4] r) { q = Div(a, b)  r = Mod(a, b) }"
    inputs = [np.array(x, "i4") for x in ([-(2**31), 7, -7, 7], [-1, 0, 2, -2])]
    results = harness.compile(save(build(text), tmp_path)).run(inputs, 2, 1)
    assert [r.tolist() for r in results] == [[-(2**31), 7, -3, -3], [0, 0, 1, -1]]


def test_a_real_signal_needs_no_last_axis(harness):
    text = """(float[2, n] x) => (float[2, frames, 11, 2] y) <int64 step = {5}> {
      y = STFT(x, step, window)
    }"""
    check(harness, build(text, window=(20,)), [{"n": 63}])


def test_noise_is_normal_and_independent(harness):
    text = """(float[n, 100] x) => (float[n, 100] a, float[n, 100] b, float[400, 100] c) {
      a = RandomNormalLike(x)  b = RandomNormalLike(x)
      c = RandomNormal<shape = [400, 100], mean = 3.0, scale = 2.0, seed = 1.0>()
    }"""
    library = harness.compile(save(build(text), harness.folder))
    a, b, c = (y.ravel() for y in run(library, [np.zeros((400, 100), "f")], 3))
    # Each bound is four standard errors or more, for 40,000 numbers.
    draws = np.stack([a, np.roll(a, 1), b, (c - 3) / 2])
    np.testing.assert_allclose(np.cov(draws), np.eye(4), atol=0.03)
    for point, share in ((-2, 0.0228), (-1, 0.1587), (0, 0.5), (1, 0.8413), (2, 0.9772)):
        np.testing.assert_allclose((draws < point).mean(axis=1), share, atol=0.01)


def test_noise_in_a_loop_is_refused(tmp_path):
    text = """(float[n, 3] x) => (float[n, 3] y) {
      y = Scan<num_scan_inputs = 1, body = b (float[3] row) => (float[3] r) {
        r = RandomNormalLike(row)
      }>(x)
    }"""
    with pytest.raises(RefusedError, match="each step would draw the same numbers"):
        compile_model(save(build(text), tmp_path), tmp_path)
