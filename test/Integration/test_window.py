"""Convolutions and pools."""

import numpy as np
import pytest

from devtools.graph import Graph, layers
from devtools.graph import elementwise as ew
from devtools.graph.linalg import accumulate
from devtools.graph.movement import pad, transpose
from devtools.graph.window import Window, avg_pool2d, conv2d, depthwise_conv2d, max_pool2d

SAME = Window(pad=(1, 1, 1, 1))

# The image as NHWC, the kernel, and how it slides.
GEOMETRIES = {
    "valid": ((1, 7, 9, 5), (3, 3), Window()),
    "same": ((2, 9, 13, 17), (3, 3), SAME),
    "one channel": ((1, 11, 7, 1), (5, 5), Window(pad=(2, 2, 2, 2))),
    "stride 2": ((1, 16, 14, 3), (3, 3), Window((2, 2), (0, 1, 0, 1))),
    "pointwise stride 2": ((2, 7, 9, 16), (1, 1), Window((2, 2))),
    "lopsided": ((1, 10, 8, 9), (2, 4), Window((3, 1), (1, 0, 3, 2))),
    "kernel fills the image": ((3, 4, 5, 33), (4, 5), Window()),
    "one pixel": ((1, 1, 1, 8), (3, 3), SAME),
    "large": ((1, 37, 41, 24), (3, 3), SAME),
}
DILATED = {"dilated": ((1, 11, 13, 7), (3, 2), Window((1, 2), (2, 2, 1, 0), (2, 3)))}


def test_convolutions(harness):
    g = Graph()
    filter_counts = (1, 7, 16, 17, 33, 65, 10, 8, 24, 19)
    cases = zip((GEOMETRIES | DILATED).items(), filter_counts, strict=True)
    for (label, (image, kernel, window)), filters in cases:
        weight = g.weight(filters, *kernel, image[3])
        g.output(label, conv2d(g.random(*image), weight, g.weight(filters), window))
    harness.check_tuned(g)


def test_convolution_neighbours(harness):
    g = Graph()
    x = g.random(1, 9, 11, 10)

    def convolve(image, window=SAME, bias_size=10):
        return conv2d(image, g.weight(10, 3, 3, 10, scale=0.1), g.weight(bias_size), window)

    g.output("residual block", ew.relu(convolve(ew.relu(convolve(x))) + x))
    g.output("batch norm", ew.clamp(layers.affine(convolve(x)), 0, 6))
    g.output("shift before padding", convolve(layers.affine(x)))
    g.output("bias of one element", convolve(x, bias_size=1))
    g.output("padded with ones", convolve(pad(x, [(0, 0), (1, 1), (2, 0), (0, 0)], 1), Window()))
    g.output("from NCHW", convolve(transpose(g.random(1, 10, 9, 11), 0, 2, 3, 1)))
    g.output("weight is an input", conv2d(x, g.random(19, 3, 3, 10), g.random(19), SAME))
    harness.check(g)


def test_grouped_convolution(harness):
    g = Graph()
    x, weight = g.random(2, 7, 9, 3, 5), g.weight(3, 11, 3, 3, 5)
    patches = Window().patches(x.data.reshape(2, 7, 9, 15), (3, 3)).reshape(2, 5, 7, 3, 5, 3, 3)
    answer = np.einsum("nhwgcyx,gfyxc->nhwgf", patches, weight.data)
    g.output("y", accumulate("conv_2d_nhwgc_gfhwc", [x, weight], answer))
    harness.check(g)


def test_depthwise_convolutions(harness):
    g = Graph()
    for label, (image, kernel, window) in (GEOMETRIES | DILATED).items():
        weight, bias = g.weight(*kernel, image[3], 1), g.weight(image[3])
        g.output(label, ew.relu(depthwise_conv2d(g.random(*image), weight, bias, window)))
    harness.check_tuned(g)


def test_windows_that_slide_through_registers(harness):
    """Each leaves a narrower vector of channels, and has its filter as ONNX stores it."""
    g = Graph()
    for label, (image, kernel, window) in {
        "5x5": ((1, 6, 23, 20), (5, 5), Window(pad=(2, 2, 2, 2))),
        "5x5, stride 2": ((2, 7, 33, 10), (5, 5), Window((2, 2), (1, 1, 2, 2))),
        "7x7 over less than itself": ((1, 3, 5, 36), (7, 7), Window(pad=(3, 3, 3, 3))),
        "stride of two dilations": ((1, 5, 31, 4), (2, 4), Window((1, 4), (0, 0, 4, 3), (1, 2))),
        "rows of only padding": ((1, 4, 6, 16), (1, 2), Window(pad=(1, 0, 4, 3))),
    }.items():
        weight = transpose(g.weight(image[3], 1, *kernel), 2, 3, 0, 1)
        g.output(label, depthwise_conv2d(g.random(*image), weight, g.weight(image[3]), window))
    harness.check_tuned(g)


def test_long_activations_follow_a_stripe(harness):
    g = Graph()
    for channels in (16, 43, 72):
        wide = conv2d(
            g.random(1, 3, 15, 5), g.weight(channels, 1, 1, 5), g.weight(channels), Window()
        )
        wide = layers.gelu(wide)
        y = depthwise_conv2d(wide, g.weight(3, 3, channels, 1), g.weight(channels), SAME)
        g.output(f"{channels} channels", y * ew.unary("sigmoid", y))
    harness.check_tuned(g)


def test_prefetched_weights_of_a_padded_window(harness):
    """A batch and the rows of an image share weights that do not fit in L1."""
    g = Graph()
    window = Window(pad=(0, 0, 1, 1))
    g.output("y", conv2d(g.random(2, 4, 5, 32), g.weight(80, 2, 2, 32), g.weight(80), window))
    harness.check_tuned(g)


def test_depthwise_multiplier(harness):
    g = Graph()
    g.output("y", depthwise_conv2d(g.random(2, 5, 7, 9), g.weight(3, 3, 9, 3), g.weight(27), SAME))
    harness.check(g)


@pytest.mark.parametrize("pool", [max_pool2d, avg_pool2d])
def test_pools(harness, pool):
    g = Graph()
    for label, (image, kernel, window) in GEOMETRIES.items():
        # Below zero, so that padding with zeros would win a maximum.
        g.output(label, pool(g.input(g.random(*image).data - 9), kernel, window))
    harness.check_tuned(g)


def test_a_pool_keeps_nan(harness):
    g = Graph()
    holed = np.ones((1, 5, 5, 9))
    holed[0, 1, 1, 8] = holed[0, 4, 0, 0] = np.nan
    g.output("NaN", max_pool2d(g.input(holed), (3, 3), SAME))
    harness.check(g)
