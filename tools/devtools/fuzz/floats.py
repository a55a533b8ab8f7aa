"""Steps that compute with floats. All are continuous, except on exact operands."""

import numpy as np

from devtools.fuzz.pool import Pool
from devtools.fuzz.shapes import Step, as_image, choose_window, from_image
from devtools.graph import Value, layers, movement, window
from devtools.graph import elementwise as ew
from devtools.graph.reduction import argmax, matmul, mean


def unary(pool: Pool, x: Value) -> Value:
    op = pool.random.choice(["abs", "erf", "sigmoid", "tanh", "sin", "relu", "clamp", "cast"])
    if op == "relu":
        return pool.picked(ew.relu(x), x)
    if op == "clamp":
        return pool.picked(ew.clamp(x, -0.5, 1), x)
    if op == "cast":
        return pool.picked(ew.cast(x, pool.random.choice(pool.floats)), x)
    return ew.unary(op, x)


def binary(pool: Pool, x: Value) -> Value:
    op = pool.random.choice([Value.__add__, Value.__sub__, Value.__mul__])
    return op(*pool.random.sample([x, pool.partner(x)], 2))


def row(pool: Pool, x: Value) -> Value:
    axis = pool.random.randrange(3)
    match pool.random.randrange(4):
        case 0:
            # `arith.divf` does not broadcast a dynamic size.
            spellings = [s for s in layers.SOFTMAX_SPELLINGS if s != "divide" or all(x.shape)]
            return layers.softmax(x, axis, pool.random.choice(spellings))
        case 1:
            return layers.log_softmax(x, axis)
        case 2:
            return pool.random.choice([layers.layer_norm, layers.rms_norm])(x, axis, 0.25)
    return x - mean(x, axis)


def product(pool: Pool, x: Value) -> Value:
    (batch, _, depth), size, element = x.data.shape, pool.size(), x.element
    if pool.chance(0.25):
        key, value = (pool.operand(batch, size, n, element=element) for n in (depth, pool.size()))
        return layers.attention(x, key, value)
    shared = pool.random.choice([1, batch])
    return matmul(x, pool.operand(shared, depth, size, element=element, scale=depth**-0.5))


def slide(pool: Pool, x: Value) -> Value:
    image, channels, element = as_image(x), x.data.shape[2], x.element
    kind = pool.random.choice(["dense", "depthwise", "transposed", "average"])
    kernel, how = choose_window(pool, x, kind != "average")
    if kind == "average":
        return from_image(window.avg_pool2d(image, kernel, how))
    if kind == "depthwise":
        copies = pool.random.choice([1, 1, 2])
        weight = pool.parameter(*kernel, channels, copies, element=element, scale=1 / 3)
        bias = pool.parameter(channels * copies, element=element)
        return from_image(window.depthwise_conv2d(image, weight, bias, how))
    filters, scale = pool.size(), (9 * channels) ** -0.5
    weight = pool.parameter(filters, *kernel, channels, element=element, scale=scale)
    bias = pool.parameter(filters, element=element)
    if kind == "transposed":
        return from_image(window.transpose_conv2d(image, weight, bias, how.stride, how.pad))
    return from_image(window.conv2d(image, weight, bias, how))


def quantise(pool: Pool, x: Value) -> Value:
    """A power of two scales exactly. TOSA does not say what integer a NaN becomes."""
    numbers = ew.select(ew.equal(x, x), x, 0) if np.isnan(x.data).any() else x
    return ew.cast(numbers * 64, pool.random.choice(["i8", "i8", "i16", "i32"]))


def locate(pool: Pool, x: Value) -> Value:
    positions = argmax(x, pool.random.randrange(3))
    return movement.reshape(positions, 1, -1, positions.data.shape[1])


STEPS: list[Step] = [unary, unary, binary, binary, binary, row, product, slide]
QUANTISING_STEPS: list[Step] = [quantise, quantise, quantise, quantise, locate]
