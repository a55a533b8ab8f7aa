"""Layers with large images, which run band by band as one kernel."""

import pytest

import onnx_models
from devtools.graph import Graph
from devtools.graph import elementwise as ew
from devtools.graph.movement import reshape, reverse, slice_
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d
from harness import CUDA

SAME = Window(pad=(1, 1, 1, 1))
# With 40 channels, two such images are over twice the size of any target's L2.
IMAGE = (2, 83, 101, 3)
CHANNELS = 40


def convolve(x, filters, kernel=(1, 1), window=None):
    g = x.graph
    weight = g.weight(filters, *kernel, x.shape[3], scale=0.3)
    return ew.clamp(conv2d(x, weight, g.weight(filters), window or Window()), 0, 6)


def depthwise(x, kernel, window):
    g = x.graph
    return depthwise_conv2d(x, g.weight(*kernel, x.shape[3], 1), g.weight(x.shape[3]), window)


def inverted_residual(x):
    return convolve(depthwise(convolve(x, CHANNELS), (3, 3), SAME), 3) + x


def stride_two(x):
    return depthwise(convolve(x, CHANNELS), (5, 5), Window((2, 2), (2, 2, 2, 2)))


def first_layer_and_pool(x):
    wide = convolve(x, CHANNELS, (3, 3), SAME)
    return max_pool2d(wide, (3, 3), Window((2, 2)))


def two_windows(x):
    once = depthwise(convolve(x, CHANNELS), (2, 3), Window(pad=(6, 0, 0, 2)))
    return depthwise(once, (2, 2), Window(pad=(0, 3, 1, 0), dilation=(2, 1)))


def cropped(x):
    part = slice_(convolve(x, CHANNELS), (0, 3, 2, 8), (2, 77, 98, 24))
    return depthwise(part, (3, 3), Window())


@pytest.mark.parametrize(
    "build", [inverted_residual, stride_two, first_layer_and_pool, two_windows, cropped]
)
def test_chains(harness, build):
    g = Graph()
    g.output("y", build(g.random(*IMAGE)))
    report = harness.check_tuned(g)
    if harness.target != CUDA:
        assert report["dispatches"] == 1


def test_layers_that_must_stay_apart(harness):
    g = Graph()
    x = g.random(*IMAGE)
    g.output("upside down", depthwise(reverse(convolve(x, CHANNELS), 1), (3, 3), SAME))
    wide = convolve(x, CHANNELS)
    g.output("read twice", convolve(depthwise(wide, (3, 3), SAME) + wide, 2))
    harness.check_tuned(g)


def test_a_dynamic_batch(harness):
    model = onnx_models.build(
        """(float[n, 3, 101, 131] x) => (float[n, 4, 51, 66] y) {
            wide = Conv<pads = [1, 1, 1, 1]>(x, expand)
            filtered = Conv<pads = [1, 1, 1, 1], strides = [2, 2], group = 48>(wide, filter)
            y = Conv(filtered, project)
        }""",
        expand=(48, 3, 3, 3),
        filter=(48, 1, 3, 3),
        project=(4, 48, 1, 1),
    )
    report = onnx_models.check(harness, model, [{"n": 1}, {"n": 3}])
    if harness.target != CUDA:
        assert report["arena_bytes"] < 101 * 131 * 48 * 4


def test_a_padded_sequence_that_is_folded_into_an_image(harness):
    """The slice puts other data where the padding would be."""
    g = Graph()
    sequence = slice_(g.random(1, 1, 128 * 105 + 2, 4), (0, 0, 1, 0), (1, 1, 128 * 105, 4))
    wide = convolve(sequence, CHANNELS, (1, 3), Window(pad=(0, 0, 1, 1)))
    g.output("y", depthwise(reshape(wide, 1, 128, 105, CHANNELS), (3, 3), SAME))
    harness.check_tuned(g)
