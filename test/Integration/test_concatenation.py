"""Concatenations whose inputs are computed in their place."""

import numpy as np
import pytest

import onnx_models
from devtools.graph import Graph
from devtools.graph import elementwise as ew
from devtools.graph.movement import concat, reshape, slice_, transpose
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d
from harness import CUDA

SAME = Window(pad=(1, 1, 1, 1))
# Large enough that no concatenation joins a batch of small ops.
IMAGE = (2, 19, 23, 12)


def pointwise(x, filters):
    g = x.graph
    weight = g.weight(filters, 1, 1, x.shape[3], scale=0.3)
    return ew.relu(conv2d(x, weight, g.weight(filters), Window()))


def depthwise(x):
    g = x.graph
    return depthwise_conv2d(x, g.weight(3, 3, x.shape[3], 1), g.weight(x.shape[3]), SAME)


def branches(x):
    """As in Inception and SqueezeNet."""
    return concat([pointwise(x, 20), max_pool2d(x, (3, 3), SAME), ew.relu(x)], 3), 3


def ghost(x):
    """One input is computed from the other."""
    first = pointwise(x, 9)
    return concat([first, depthwise(first)], 3), 2


def dense(x):
    """Each layer reads all earlier ones."""
    features = [pointwise(x, 16)]
    for _ in range(3):
        features.append(pointwise(concat(features, 3), 8))
    return concat(features, 3), 4


def nested(x):
    x = pointwise(x, 16)
    for _ in range(3):
        x = concat([x, pointwise(x, 8)], 3)
    return x, 4


def split(x):
    """As in YOLO, both halves of a tensor come together again."""
    whole = pointwise(x, 32)
    left, right = (slice_(whole, (0, 0, 0, start), (*IMAGE[:3], 16)) for start in (0, 16))
    return concat([left, right, depthwise(right) + right], 3), 2


def outer_axes(x):
    first = pointwise(x, 12)
    images = concat([first, depthwise(first)], 0)
    return concat([images, depthwise(images)], 1), 4


def fire(x):
    """As in SqueezeNet, with enough channels for Winograd to read and write columns."""
    g, squeezed = x.graph, pointwise(x, 32)
    wide = conv2d(squeezed, g.weight(32, 3, 3, 32, scale=0.1), g.weight(32), SAME)
    return concat([squeezed, wide], 3), 2


def with_an_input(x):
    return concat([x, pointwise(x, 8)], 3), 2


@pytest.mark.parametrize(
    "build", [branches, ghost, dense, nested, split, outer_axes, fire, with_an_input]
)
def test_inputs_are_computed_in_place(harness, build):
    g = Graph()
    result, dispatches = build(g.random(*IMAGE))
    g.output("y", result)
    report = harness.check_tuned(g)
    if harness.target != CUDA:
        assert report["dispatches"] == dispatches


def test_inputs_that_have_to_be_copied(harness):
    g = Graph()
    x = g.random(*IMAGE)
    a, b, c, d, e = (pointwise(x, 8 + index) for index in range(5))
    g.output("twice", concat([a, b, a], 3))
    g.output("in two places", concat([c, b], 3))
    g.output("also a result", concat([d, pointwise(d, 8)], 3))
    g.output("that result", d)
    g.output("read across its rows", concat([e, pointwise(x, 3), pointwise(x, 16)], 3))
    g.output("that reader", reshape(e, 2, 19 * 23 * 3, 4) + g.weight(1, 19 * 23 * 3, 4))
    square = pointwise(g.random(1, 24, 24, 5), 24)
    g.output("transposed", concat([transpose(square, 0, 3, 2, 1), depthwise(square)], 3))
    harness.check_tuned(g)


def test_a_dynamic_batch_and_a_branch(harness):
    model = onnx_models.build(
        """(float[n, 6, 17, 19] x, bool flag) => (float[n, 24, 17, 19] y, float[n, 12, 17, 19] z) {
            a = Conv(x, first)
            b = Conv<pads = [1, 1, 1, 1], group = 12>(a, second)
            y = Concat<axis = 1>(a, b)
            both = If(flag) <
                then_branch = taken() => (float[n, 12, 17, 38] joined) {
                    p = Conv(y, third)
                    q = Sigmoid(p)
                    r = Conv(y, fourth)
                    joined = Concat<axis = 3>(q, r)
                },
                else_branch = other() => (float[n, 12, 17, 38] rows) {
                    s = Conv(y, fourth)
                    t = Conv(y, third)
                    rows = Concat<axis = 3>(s, t)
                }>
            z = MaxPool<kernel_shape = [1, 2], strides = [1, 2]>(both)
        }""",
        first=(12, 6, 1, 1),
        second=(12, 1, 3, 3),
        third=(12, 24, 1, 1),
        fourth=(12, 24, 1, 1),
    )
    calls = [{"n": n, "flag": np.array(flag)} for n, flag in [(1, True), (3, False)]]
    assert onnx_models.check(harness, model, calls)["fallback_kernels"] == 0


def test_a_cache_grows_head_by_head(harness):
    model = onnx_models.build(
        """(float[n, 3, past, 40] cache, float[n, length, 3, 40] x) => (float[n, 3, total, 40] y) {
            heads = Transpose<perm = [0, 2, 1, 3]>(x)
            y = Concat<axis = 2>(cache, heads)
        }"""
    )
    sizes = [(2, 70, 1), (1, 0, 5), (3, 9, 0)]
    onnx_models.check(harness, model, [{"n": n, "past": p, "length": m} for n, p, m in sizes])
