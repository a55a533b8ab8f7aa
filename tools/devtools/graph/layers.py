"""Layers of neural networks, decomposed as converters write them."""

import math
from dataclasses import replace

import numpy as np

from devtools.graph import linalg, tensor
from devtools.graph.core import Value
from devtools.graph.elementwise import divide, unary
from devtools.graph.movement import reshape, transpose
from devtools.graph.reduction import matmul, mean, reduce
from devtools.graph.window import Window, conv2d

SOFTMAX_SPELLINGS = ("stable", "naive", "divide", "log-sum-exp", "linalg", "reshaped")


def softmax(x: Value, axis: int = -1, spelling: str = "stable") -> Value:
    """However it is spelled, the answer is the stable one."""
    axis %= x.rank
    with np.errstate(invalid="ignore"):
        powers = np.exp(x.data - x.data.max(axis, keepdims=True))
    answer = powers / powers.sum(axis, keepdims=True)

    def fold(kind: str, value: Value) -> Value:
        folded = reduce(kind, value, axis)
        if spelling != "reshaped":
            return folded
        kept = folded.data.shape
        return reshape(reshape(folded, *kept[:axis], *kept[axis + 1 :]), *kept)

    if spelling == "linalg":
        return linalg.named(f"softmax dimension({axis})", [x], tensor.empty(x), answer)
    if spelling == "log-sum-exp":
        top = fold("max", x)
        exponent = x - (top + unary("log", fold("sum", unary("exp", x - top))))
        return x.graph.emit(f"math.exp {exponent.name} : {x.type}", answer, x.shape, x.element)
    exp = unary("exp", x if spelling == "naive" else x - fold("max", x))
    total = fold("sum", exp)
    y = divide(exp, total) if spelling == "divide" else exp * unary("reciprocal", total)
    return replace(y, data=answer)


def log_softmax(x: Value, axis: int = -1) -> Value:
    shifted = x - reduce("max", x, axis)
    return shifted - unary("log", reduce("sum", unary("exp", shifted), axis))


def rms_norm(x: Value, axis: int = -1, epsilon: float = 1e-5) -> Value:
    return x * unary("rsqrt", mean(x * x, axis) + epsilon)


def layer_norm(x: Value, axis: int = -1, epsilon: float = 1e-5) -> Value:
    return rms_norm(x - mean(x, axis), axis, epsilon)


def channel_weight(x: Value) -> Value:
    """A random constant that varies along the last axis of `x`."""
    return x.graph.weight(*[1] * (x.rank - 1), x.data.shape[-1], element=x.element)


def affine(x: Value) -> Value:
    return x * channel_weight(x) + channel_weight(x)


def gelu(x: Value) -> Value:
    return x * 0.5 * (unary("erf", x * math.sqrt(0.5)) + 1)


def tanh_gelu(x: Value) -> Value:
    return x * 0.5 * (unary("tanh", (x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)) + 1)


def linear(x: Value, features: int) -> Value:
    """Multiplies [1, M, K] by random weights, and adds a bias."""
    depth = x.data.shape[-1]
    y = matmul(x, x.graph.weight(1, depth, features, element=x.element, scale=depth**-0.5))
    return y + channel_weight(y)


def fully_connected(x: Value, features: int) -> Value:
    """A linear layer on [M, K] as TFLite's converter writes it: a 1x1 convolution."""
    depth = x.data.shape[-1]
    weight = x.graph.weight(features, 1, 1, depth, scale=depth**-0.5)
    y = conv2d(reshape(x, -1, 1, 1, depth), weight, x.graph.weight(features), Window())
    return reshape(y, -1, features)


def attention(query: Value, key: Value, value: Value, mask: Value | None = None) -> Value:
    """Operands are [heads, tokens, features], and `mask` is added to the scores."""
    scores = matmul(query, transpose(key, 0, 2, 1)) * query.data.shape[-1] ** -0.5
    return matmul(softmax(scores if mask is None else scores + mask), value)


def transformer_block(x: Value, heads: int, mask: Value | None = None) -> Value:
    """A pre-norm encoder block on [1, tokens, width]."""
    width = x.data.shape[-1]
    normal = affine(layer_norm(x))
    query, key, value = (
        transpose(reshape(linear(normal, width), -1, heads, width // heads), 1, 0, 2)
        for _ in range(3)
    )
    mixed = transpose(attention(query, key, value, mask), 1, 0, 2)
    x = x + linear(reshape(mixed, 1, -1, width), width)
    return x + linear(gelu(linear(affine(layer_norm(x)), 4 * width)), width)
