"""Sums of products of bytes, which x86 takes two or four at a time, are exact."""

import re

import numpy as np
import pytest

import onnx_models
from devtools.driver import ingot
from devtools.graph import Dynamic, Graph, integer, linalg, tensor, window
from devtools.graph.window import Window
from harness import Harness

SAME = Window(pad=(1, 1, 1, 1))
VNNI_TARGETS = ("x86-64-v3-vnni", "x86-64-v4-vnni")


def matmul(x, weight, zero, unsigned=False):
    """`zero` is a number, or an input that holds one."""
    g = x.graph
    zero = g.constant(np.int64(zero).astype(np.int8), "i8") if isinstance(zero, int) else zero
    extend, stored = ("extui", np.uint8) if unsigned else ("extsi", np.int8)
    centered = x.data.view(stored).astype(np.int64) - zero.data.view(stored)
    sums = centered @ weight.data.astype(np.int64)
    rows = tensor.sizes_of(x)[0]
    start = linalg.fill(g.constant([0], "i32"), 0, [rows, sums.shape[1]])
    body = f"""%x = arith.{extend} %x0 : i8 to i32
    %zero = arith.{extend} %x2 : i8 to i32
    %centered = arith.subi %x, %zero : i32
    %weight = arith.extsi %x1 : i8 to i32
    %product = arith.muli %weight, %centered : i32
    %sum = arith.addi %y0, %product : i32
    linalg.yield %sum : i32"""
    operands = [(x, "m, K"), (weight, "K, n"), (zero, "")]
    return linalg.generic("mnK", operands, [(start, "m, n")], body, sums)[0]


def narrow_weight(g, *shape):
    """Weights of 7 bits, which no pair can saturate."""
    return g.constant(np.random.default_rng(shape).integers(-64, 65, shape), "i8")


def matmuls():
    g = Graph()
    x = g.random(Dynamic(7), 40, element="i8")
    zero = g.input(-37, "i8")
    g.output("full range", matmul(x, g.weight(40, 19, element="i8"), 5))
    g.output("narrow", matmul(x, narrow_weight(g, 40, 3), 5))
    g.output("narrow, zero at run time", matmul(x, narrow_weight(g, 40, 9), zero))
    g.output("unsigned", matmul(x, narrow_weight(g, 40, 8), zero, unsigned=True))
    row = g.random(1, 67, element="i8")
    g.output("one row, odd depth", matmul(row, g.weight(67, 131, element="i8"), zero))
    short = g.random(3, 2, element="i8")
    g.output("one pair", matmul(short, g.weight(2, 5, element="i8"), 255, unsigned=True))
    return g


def convolutions():
    g = Graph()

    def add(label, x, weight, geometry, zero_points):
        bias = g.weight(weight.data.shape[0], element="i32")
        g.output(label, window.conv2d(x, weight, bias, geometry, zero_points))

    x, rgb, grey = (g.random(1, 5, 7, channels, element="i8") for channels in (8, 3, 1))
    add("padded", x, g.weight(17, 3, 3, 8, element="i8"), SAME, (11, 0))
    add("dilated", x, g.weight(4, 2, 2, 8, element="i8"), Window(dilation=(2, 3)), (0, 0))
    add("after a ReLU", x, narrow_weight(g, 8, 3, 3, 8), SAME, (-128, 0))
    add("weights' zero point", x, g.weight(8, 1, 1, 8, element="i8"), Window((2, 2)), (127, -128))
    add("three channels", rgb, g.weight(8, 3, 3, 3, element="i8"), SAME, (-3, 0))
    add("odd, weights' zero point", rgb, g.weight(4, 1, 1, 3, element="i8"), Window(), (-3, 9))
    add("one channel", grey, g.weight(8, 3, 4, 1, element="i8"), SAME, (83, 0))
    return g


def network():
    """Each layer stores its result for the next, and the first is read twice."""
    g = Graph()

    def requantize(sums, zero):
        scale = g.constant([3 << 29], "i32"), g.constant([39], "i8")
        return integer.rescale(sums, "i8", *scale, (0, zero), "DOUBLE_ROUND")

    def convolve(op, x, zero, *shape):
        weight, bias = g.weight(*shape, element="i8"), g.weight(6, element="i32")
        return op(x, weight, bias, SAME, (zero, 0))

    x = g.random(Dynamic(2), 4, 5, 4, element="i8")
    first = requantize(convolve(window.conv2d, x, 0, 6, 3, 3, 4), 7)
    second = requantize(convolve(window.conv2d, first, 7, 6, 3, 3, 6), -128)
    third = requantize(convolve(window.depthwise_conv2d, second, -128, 3, 3, 6, 1), -128)
    g.output("first", first)
    g.output("last", convolve(window.conv2d, third, -128, 6, 3, 3, 6))
    return g


def extremes():
    """The largest inputs meet pairs of weights at the limit of an i16, and just past it."""
    g = Graph()
    x = g.input(np.full((2, 8), 127), "i8")
    for pair in (64, 64), (-128, 0), (127, -128), (64, 65), (-65, -64), (-128, -128):
        weight = np.zeros((8, 4))
        weight[6:, 3] = pair
        g.output(str(pair), matmul(x, g.constant(weight, "i8"), -128))
    return g


GRAPHS = pytest.mark.parametrize("build", [matmuls, convolutions, network, extremes])


@GRAPHS
def test_exact(harness, build):
    harness.check_tuned(build())


@GRAPHS
@pytest.mark.parametrize(
    "target", [VNNI_TARGETS[0], pytest.param(VNNI_TARGETS[1], marks=pytest.mark.full)]
)
def test_vnni(tmp_path, target, build):
    """Without VNNI, its kernels run with each `vpdpbusd` replaced by its definition."""
    Harness(target, tmp_path).check_tuned(build())


def matmul_assembly(folder, target, weight) -> str:
    g = Graph()
    g.output("y", matmul(g.random(60, len(weight), element="i8"), g.constant(weight, "i8"), 3))
    (folder / "model.mlir").write_text(g.mlir())
    ingot("compile", folder / "model.mlir", "--target", target, "-o", folder / "model.s")
    return (folder / "model.s").read_text()


def multiplications(assembly: str) -> set[str]:
    return set(re.findall(r"\bvp(?:madd|dp|mull)\w+", assembly))


@pytest.mark.parametrize(
    ("target", "largest", "expected"),
    [
        ("x86-64-v3", 64, {"vpmaddubsw", "vpmaddwd"}),
        ("x86-64-v3", 65, {"vpmaddwd"}),
        ("x86-64-v4", 64, {"vpmaddubsw", "vpmaddwd"}),
        *((target, 127, {"vpdpbusd"}) for target in VNNI_TARGETS),
    ],
)
def test_instructions(tmp_path, target, largest, expected):
    """Each target multiplies with its widest exact instruction, and its tile does not spill."""
    weight = np.random.default_rng(0).integers(-largest, largest + 1, (256, 192))
    weight[:2] = largest
    text = matmul_assembly(tmp_path, target, weight)
    assert multiplications(text) == expected
    assert not re.search(r"[yz]mm\d+, .*Spill", text)


def test_vnni_adds_pairs_in_one_instruction(tmp_path):
    """Four terms need a depth that four divides."""
    weight = np.random.default_rng(0).integers(-128, 128, (254, 192))
    assert multiplications(matmul_assembly(tmp_path, "x86-64-v4-vnni", weight)) == {"vpdpwssd"}


@pytest.mark.parametrize("zeros", [[0] * 5, [3, -128, 0, 127, 9]])
def test_planar_convolution(harness, zeros):
    """ONNX's channels come first, and here its padding is known only at run time."""
    weight = np.random.default_rng(0).integers(-128, 128, (5, 6, 3, 3)).astype(np.int8)
    model = onnx_models.build(
        """(uint8[1, 6, 4, 5] x, uint8 zero) => (int32[1, 5, 4, 5] y) {
            y = ConvInteger <pads = [1, 1, 1, 1]> (x, weight, zero, zeros)
        }""",
        weight=weight,
        zeros=np.array(zeros, np.int8),
    )
    x = np.random.default_rng(1).integers(0, 256, (1, 6, 4, 5)).astype(np.uint8)
    patches = SAME.patches(x.transpose(0, 2, 3, 1) - 200.0, (3, 3))
    library = harness.compile(onnx_models.save(model, harness.folder))
    (y,) = library.run([x, np.array(200, np.uint8)], 1, 1)
    filters = weight - np.reshape(zeros, (5, 1, 1, 1))
    np.testing.assert_array_equal(y, np.einsum("nhwcyx,fcyx->nfhw", patches, filters))


def test_asymmetric_weights(harness):
    """Each column of these weights has a zero point of its own."""
    rng = np.random.default_rng(0)
    weight, zeros, x = (rng.integers(0, 256, n).astype(np.uint8) for n in [(10, 9), 9, (2, 3, 10)])
    model = onnx_models.build(
        """(uint8[2, rows, 10] x, uint8 zero) => (int32[2, rows, 9] y) {
            y = MatMulInteger(x, weight, zero, zeros)
        }""",
        weight=weight,
        zeros=zeros,
    )
    library = harness.compile(onnx_models.save(model, harness.folder))
    (y,) = library.run([x, np.array(200, np.uint8)], 1, 1)
    np.testing.assert_array_equal(y, (x - 200.0) @ (weight.astype(int) - zeros))


@pytest.mark.parametrize("rounding", ["SINGLE_ROUND", "DOUBLE_ROUND"])
def test_requantisation(harness, rounding):
    """Every long shift, on sums at the ends of i32, at ties, and beside them."""
    g = Graph()
    shift = np.arange(32, 63)
    ties = np.outer([1, -1, 3, -3], np.minimum(1 << (shift - 31), 1 << 29))
    ends = np.outer([-(2**31), 2**31 - 1, 0], np.ones_like(shift))
    random = np.random.default_rng(0).integers(-(2**31), 2**31, (8, 31))
    x = g.input(np.vstack([ties - 2, ties - 1, ties, ties + 1, ends, random]), "i32")
    for multiplier in 2**30, 2**31 - 1:
        scale = g.constant(multiplier - (multiplier & 1) * shift, "i32"), g.constant(shift, "i8")
        g.output(f"{multiplier}", integer.rescale(x, "i32", *scale, rounding=rounding))
        g.output(f"{multiplier}, ReLU", integer.rescale(x, "i8", *scale, (0, -128), rounding))
    harness.check_tuned(g)
