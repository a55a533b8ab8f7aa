"""Small whole models."""

import numpy as np

from devtools.graph.core import Graph, Value
from devtools.graph.integer import rescale
from devtools.graph.movement import reshape
from devtools.graph.reduction import matmul
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d


def _requantize(x: Value) -> Value:
    """Scales each channel of i32 sums by its own factor, into about the range of i8."""
    channels = x.data.shape[-1]
    multiplier = x.graph.constant(np.linspace(2**30, 2**31 - 1, channels), "i32")
    shift = x.graph.constant([40] * channels, "i8")
    return rescale(x, "i8", multiplier, shift, (0, -3), "DOUBLE_ROUND")


def int8_classifier(batch: int, size: int, channels: int) -> Graph:
    """A separable convolutional network as TFLite quantises it, which has no float in it."""
    g = Graph()

    def int8(*shape: int) -> Value:
        return g.weight(*shape, element="i8")

    def bias() -> Value:
        return g.weight(channels, element="i32")

    same = Window(pad=(1, 1, 1, 1))
    x = g.random(batch, size, size, 3, element="i8")
    x = _requantize(conv2d(x, int8(channels, 3, 3, 3), bias(), same))
    x = _requantize(depthwise_conv2d(x, int8(3, 3, channels, 1), bias(), same))
    x = _requantize(conv2d(x, int8(channels, 1, 1, channels), bias(), Window()))
    x = max_pool2d(x, (2, 2), Window(stride=(2, 2)))
    features = x.data[0].size
    g.output("scores", matmul(reshape(x, 1, -1, features), int8(1, features, 10)))
    return g
