"""TOSA's floating-point profile and its extensions, where no other test reaches."""

import re

import numpy as np

from devtools.graph import Dynamic, Graph, layers, window
from devtools.graph import elementwise as ew
from devtools.graph.movement import concat, transpose
from devtools.graph.reduction import argmax, matmul, reduce
from devtools.graph.window import Window

IGNORE = "nan_mode = IGNORE"


def holed(g, *shape):
    """Few distinct values, many NaNs, and a first row of nothing else."""
    data = np.random.default_rng(shape).choice([np.nan, -np.inf, -1, 0, 2], shape)
    data[0] = np.nan
    return g.input(data)


def test_nan_ignored(harness):
    g = Graph()
    x, y, image = holed(g, 5, 19), holed(g, 1, 19), holed(g, 2, 4, 5, 9)
    for name, function in [("max", np.fmax), ("min", np.fmin)]:
        z = transpose(holed(g, 19, 5), 1, 0)
        g.output(
            name, g.tosa(f"{name}imum", [x, z], function(x.data, z.data), x.shape, "f32", IGNORE)
        )
        for axis, source in [(0, x), (1, x), (1, y)]:
            data = function.reduce(source.data, axis, keepdims=True)
            attributes = f"axis = {axis} : i32, {IGNORE}"
            g.output(
                f"{name} over {axis} of {source.shape}",
                g.tosa(f"reduce_{name}", [source], data, data.shape, "f32", attributes),
            )
    bounds = f"min_val = -0.5 : f32, max_val = 1.0 : f32, {IGNORE}"
    clipped = np.fmin(np.fmax(x.data, -0.5), 1)
    g.output("clamp", g.tosa("clamp", [x], clipped, x.shape, "f32", bounds))
    data = np.fmax.reduce(Window(pad=(1, 0, 0, 1)).patches(image.data, (2, 2), np.nan), (4, 5))
    geometry = "kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>"
    g.output(
        "pool", g.tosa("max_pool2d", [image], data, data.shape, "f32", f"{geometry}, {IGNORE}")
    )
    harness.check(g, absolute=0)


def test_argmax_with_nan(harness):
    g = Graph()
    x = holed(g, 7, 5, 19)
    for axis in range(3):
        g.output(f"first NaN along {axis}", argmax(x, axis))
        # -inf beats NaN, and a row with nothing but NaN gives 0.
        data = np.nan_to_num(x.data, nan=-20, neginf=-10).argmax(axis)
        attributes = f"axis = {axis} : i32, {IGNORE}"
        g.output(
            f"ignored along {axis}", g.tosa("argmax", [x], data, data.shape, "i32", attributes)
        )
    harness.check(g)


def test_transposed_convolutions(harness):
    g = Graph()
    for kernel, stride, pad in [
        ((2, 2), (2, 2), (0, 0, 0, 0)),
        ((3, 3), (1, 1), (-1, -1, -2, 2)),
        ((3, 5), (2, 3), (-1, 0, 1, -2)),
        ((1, 2), (3, 4), (2, 1, 0, 3)),
    ]:
        x = g.random(2, Dynamic(4) if stride == (2, 3) else 4, 5, 3)
        x.data[1, 2, 2, 0] = np.inf
        y = window.transpose_conv2d(x, g.weight(7, *kernel, 3), g.weight(7), stride, pad)
        g.output(f"{kernel} by {stride}", y)
    harness.check_tuned(g)


def test_groups_and_shared_batches(harness):
    g = Graph()
    x, weight, zero = g.random(2, 5, 6, 12), g.weight(9, 2, 2, 4), g.constant([0])
    patches = Window().patches(x.data, (2, 2)).reshape(2, 4, 5, 3, 4, 2, 2)
    data = np.einsum("nhwgcyx,gfyxc->nhwgf", patches, weight.data.reshape(3, 3, 2, 2, 4))
    operands, attributes = [x, weight, zero, zero, zero], f"acc_type = f32, {Window().attributes()}"
    g.output(
        "groups",
        g.tosa("conv2d", operands, data.reshape(2, 4, 5, 9), (2, 4, 5, 9), "f32", attributes),
    )
    g.output("one right operand", matmul(g.random(3, 5, 7), g.weight(1, 7, 9)))
    g.output("one left operand", matmul(g.random(Dynamic(1), 5, 7), g.random(3, 7, 9)))
    harness.check_tuned(g)


def test_bf16(harness):
    """NumPy lacks bf16, so the graph is written in f16, on values that both types hold."""
    g = Graph()

    def operand(*shape):
        return ew.cast(g.input(np.round(g.random(*shape).data * 16) / 16), "f16")

    x, image, same = operand(1, 5, 19), operand(1, 4, 5, 9), Window(pad=(1, 1, 1, 1))
    results = {
        "elementwise": ew.maximum(ew.unary("tanh", x) * x, operand(1, 1, 19)),
        "product": matmul(x, operand(1, 19, 7)),
        "convolution": window.conv2d(image, operand(5, 3, 3, 9), operand(5), same),
        "pools": window.avg_pool2d(window.max_pool2d(image, (3, 3), same), (2, 2), Window()),
        "softmax": layers.softmax(x),
        "movement": concat([transpose(x, 0, 2, 1)] * 2, 2),
        "sum beyond 256": reduce("sum", ew.cast(g.input(np.ones((2, 1024))), "f16")),
    }
    for label, y in results.items():
        g.output(label, ew.cast(y, "f32"))
    g.output("to i8", ew.cast(x, "i8"))
    g.output("argmax", argmax(x, 2))
    harness.check_tuned(g, model=re.sub("f16", "bf16", g.mlir()), relative=2e-2)


def test_fourier_transforms(harness):
    g = Graph()

    def transform(label, op, operands, answer, shape, attributes=""):
        like = g.input(answer.real, shape=shape)
        names, types = (", ".join(getattr(x, key) for x in operands) for key in ("name", "type"))
        text = f"tosa.{op} {names} {{{attributes}}} : ({types}) -> ({like.type}, {like.type})"
        real, imaginary = g.emit_many(text, [like, like], [answer.real, answer.imag])
        g.output(f"{label}, real", real)
        g.output(f"{label}, imaginary", imaginary)

    x, y, signal = g.random(2, 4, 16), g.random(2, 4, 16), g.random(1, 2, Dynamic(32))
    z = x.data + 1j * y.data
    transform("forward", "fft2d", [x, y], np.fft.fft2(z), x.shape, "inverse = false")
    transform("inverse", "fft2d", [x, y], np.fft.ifft2(z) * 64, x.shape, "inverse = true")
    transform("of reals", "rfft2d", [signal], np.fft.rfft2(signal.data), signal.shape)
    harness.check(g)
