"""Element types other than f32."""

import numpy as np

from devtools.graph import Graph, layers
from devtools.graph import elementwise as ew
from devtools.graph.linalg import einsum
from devtools.graph.movement import concat, pad, transpose
from devtools.graph.reduction import matmul, reduce
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d

SAME = Window(pad=(1, 1, 1, 1))


def test_f16(harness):
    g = Graph()
    x, image = g.random(1, 7, 37, element="f16"), g.random(1, 5, 7, 9, element="f16")
    g.output("elementwise", layers.gelu(x) + x)
    g.output("transpose", transpose(x, 0, 2, 1))
    g.output("linear", layers.linear(x, 19))
    g.output("softmax", layers.softmax(x))
    g.output("layer norm", layers.layer_norm(x, epsilon=1e-3))
    weight, bias = g.weight(17, 3, 3, 9, element="f16"), g.weight(17, element="f16")
    g.output("convolution", conv2d(image, weight, bias, SAME))
    harness.check(g)


def test_f16_accumulates_in_f32(harness):
    """In f16, 2048 + 1 is 2048, and the square of 8000 is infinite."""
    g = Graph()
    ones = g.input(np.ones((1, 2, 40_000)), "f16")
    g.output("row sum", reduce("sum", ones))
    g.output("column sum", reduce("sum", transpose(ones, 0, 2, 1), 1))
    g.output("product", matmul(ones, transpose(ones, 0, 2, 1)))
    harness.check(g)


def test_f64(harness):
    g = Graph()
    a, b = g.random(7, 13, element="f64"), g.weight(13, 19, element="f64")
    g.output("product", einsum("mk,kn->mn", a, b))
    g.output(
        "square", g.emit(f"arith.mulf {a.name}, {a.name} : {a.type}", a.data**2, a.shape, "f64")
    )
    harness.check(g)


def test_casts(harness):
    g = Graph()
    x = g.input([-1e9, -128.5, -2.5, -1.5, -0.5, 0, 0.5, 1.5, 2.5, 126.6, 127.5, 4e4, 1e9])
    for element in ("i8", "i16", "i32"):
        g.output(f"f32 to {element}", ew.cast(x, element))
    for source, result in [
        ("f32", "f16"),
        ("f16", "f32"),
        ("i8", "f32"),
        ("i8", "i32"),
        ("i1", "i8"),
    ]:
        g.output(f"{source} to {result}", ew.cast(g.random(3, 37, element=source), result))
    g.output("rounded through f16", ew.cast(ew.cast(g.random(37), "f16"), "f32"))
    harness.check(g, absolute=0)


def test_integers_are_exact(harness):
    g = Graph()
    a, b = g.random(5, 37, element="i32"), g.random(1, 37, element="i32")
    g.output("beyond f32's precision", a * b * 1021 + (2**24 + 1))
    divisor = g.input(b.data | 1, "i32")
    g.output("division", a.combine("intdiv", divisor, lambda x, y: np.trunc(x / y)))
    g.output("max of negatives", reduce("max", a - 500))
    g.output("17 ones", reduce("sum", ew.cast(g.input(np.ones((3, 17)), "i8"), "i32")))
    x = g.random(2, 7, 35, element="i8")
    g.output("clamp", ew.clamp(x, -5, 100))
    g.output("movement", pad(concat([transpose(x, 0, 2, 1)] * 2, 2), [(0, 0), (1, 0), (0, 3)], -7))
    g.output("product", matmul(x, g.weight(2, 35, 19, element="i8"), (-3, 5)))
    image, bias = g.random(1, 6, 7, 9, element="i8"), g.weight(9, element="i32")
    g.output("convolution", conv2d(image, g.weight(9, 3, 3, 9, element="i8"), bias, SAME))
    g.output("depthwise", depthwise_conv2d(image, g.weight(3, 3, 9, 1, element="i8"), bias, SAME))
    g.output("pool", max_pool2d(image, (3, 3), SAME))
    harness.check(g)


def test_booleans_take_a_byte_each(harness):
    g = Graph()
    flags, x = g.random(5, 37, element="i1"), g.random(5, 37)
    positive = ew.greater(x, 0)
    g.output("comparison", positive)
    g.output("and", flags.combine("logical_and", positive, np.logical_and))
    g.output(
        "xor a constant",
        flags.combine("logical_xor", g.weight(1, 37, element="i1"), np.logical_xor),
    )
    g.output("select", ew.select(flags, x, 0))
    g.output("transpose", transpose(flags, 1, 0))
    g.output("any", reduce("any", ew.greater(x, 2)))
    g.output("all", reduce("all", flags, 0))
    harness.check(g)
