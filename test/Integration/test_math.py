"""The error bounds and special cases that docs/numerics.md promises."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from devtools.graph import Graph
from devtools.graph.core import DTYPES, tensor_type
from harness import run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# References are computed in a wider type. On x86-64 a long double has 11 more bits than f64.
WIDER = {"f16": np.float64, "f32": np.float64, "f64": np.longdouble}


def lanewise(function):
    return lambda x: np.vectorize(function)(x.astype(np.float64))


UNARY = {
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "erf": lanewise(math.erf),
    "erfc": lanewise(math.erfc),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "cbrt": np.cbrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def documented_bound(function, element):
    """Reads the table of the docs, so that it cannot go stale."""
    page = (Path(__file__).parents[2] / "docs/numerics.md").read_text()
    row = re.search(rf"^\|[^|]*`{function}`[^|]*\| ([\d.]+) \| ([\d.]+) \|", page, re.MULTILINE)
    return float(row[1 if element == "f32" else 2])


def special_values(element):
    limits = np.finfo(DTYPES[element])
    edges = [limits.smallest_subnormal, limits.tiny, limits.max, np.inf, np.nan]
    values = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, 1000, *edges], DTYPES[element])
    return np.concatenate([values, -values])


def sweep(element, count=4000):
    """Special values, random bit patterns, and dense samples at the scales that matter."""
    random, dtype = np.random.default_rng(0), DTYPES[element]
    patterns = np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    dense = [random.uniform(-s, s, count) for s in (0.3, 1, 3, 10, 30, 110, 800, 2e4)]
    return np.concatenate([special_values(element), patterns, *dense], dtype=dtype)


def ulps(actual, expected):
    """Returns each error, infinite if a NaN, an infinity or the sign of a zero is wrong."""
    rounded = expected.astype(actual.dtype)
    unit = np.spacing(np.minimum(np.abs(rounded), np.finfo(actual.dtype).max / 1.5))
    errors = np.nan_to_num(np.abs(actual - expected) / unit, nan=np.inf, posinf=np.inf)
    errors[np.isinf(rounded)] = np.inf
    errors[~np.isfinite(rounded) & (actual == rounded) | np.isnan(actual) & np.isnan(rounded)] = 0
    errors[(actual == 0) & (rounded == 0) & (np.signbit(actual) != np.signbit(rounded))] = np.inf
    return errors


class Model:
    """Many elementwise results in one compilation, each with a bound in ulps."""

    def __init__(self):
        self.graph = Graph()
        self.expectations = []

    def apply(self, op, *operands, attributes=""):
        names = ", ".join(x.name for x in operands)
        x = operands[0]
        types = ", ".join(x.type for x in operands) if op == "math.fpowi" else x.type
        return self.graph.emit(f"{op} {names} {attributes} : {types}", x.data, x.shape, x.element)

    def cast(self, op, x, element, via=None):
        """Applies `op`. NumPy has no bf16, so such a result is returned as its bits."""
        first = tensor_type(x.shape, via or element)
        text = f"arith.{op} {x.name} : {x.type} to {first}"
        if via:
            result = tensor_type(x.shape, element)
            text = f"arith.bitcast {self.graph.define(text)} : {first} to {result}"
        return self.graph.emit(text, np.zeros(x.shape), x.shape, element)

    def splat(self, number, x):
        text = f"arith.constant dense<{number}> : {x.type}"
        return self.graph.emit(text, np.full(x.shape, number), x.shape, x.element)

    def expect(self, label, value, expected, bound=0.0):
        self.graph.output(label, value)
        self.expectations.append((label, expected, bound))

    def check(self, harness):
        """Returns the results by label. With a bound of 0, either zero is accepted for 0."""
        graph, results, problems = self.graph, {}, []
        arrays = run(harness.compile(graph.mlir()), graph.input_arrays(), len(graph.outputs))
        for (label, expected, bound), actual in zip(self.expectations, arrays, strict=True):
            results[label] = actual
            if bound:
                errors = ulps(actual, expected)
            else:
                errors = (actual != expected) & ~(np.isnan(actual) & np.isnan(expected))
            if errors[i := np.argmax(errors)] > bound:
                problems.append(f"{label}[{i}]: {actual[i]!r}, not {expected[i]!r} ({errors[i]})")
        assert not problems, "\n".join(problems)
        return results


def wide(x):
    return x.data.astype(WIDER[x.element])


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_functions_of_one_operand(harness, element):
    m = Model()
    x = angle = m.graph.input(sweep(element), element)
    if element == "f64":
        is_huge = np.isfinite(x.data) & (np.abs(x.data) > 2.0**45)
        angle = m.graph.input(np.where(is_huge, x.data % 2.0**45, x.data), element)
    for name, reference in UNARY.items():
        operand = angle if name in ("sin", "cos", "tan") else x
        bound = documented_bound(name, element)
        m.expect(name, m.apply(f"math.{name}", operand), reference(wide(operand)), bound)
    whole = np.trunc(x.data)
    away = np.where(np.abs(x.data - whole) >= 0.5, whole + np.sign(x.data), whole)
    m.expect("round", m.apply("math.round", x), away)
    m.expect("roundeven", m.apply("math.roundeven", x), np.rint(x.data))
    results = m.check(harness)

    # GELU is x (1 + erf(x)) / 2, so its negative tail is zero only if erf saturates exactly.
    for name in ("tanh", "erf"):
        assert np.nanmax(np.abs(results[name])) == 1
        assert np.all(results[name][x.data < -20] == -1)


def test_huge_f64_angles_move_by_less_than_an_ulp(harness):
    m = Model()
    x = m.graph.input(np.geomspace(2.0**46, 1e308, 200), "f64")
    expected = np.sin(np.fmod(wide(x), 2 * np.pi))
    m.expect("sin", m.apply("math.sin", x), expected, documented_bound("sin", "f64"))
    m.check(harness)


def test_exp_of_a_nonpositive_operand(harness):
    m = Model()
    values = -np.abs(sweep("f32"))
    vanishing = np.append(np.linspace(-87.7, -110, 500), values[values < -87.7])
    for label, data, expected, bound in [
        ("large", large := values[~(values < -10)], np.exp(large.astype(float)), 3),
        ("normal", rest := values[~(values < -87.6)], np.exp(rest.astype(float)), 6.5),
        ("flushed", vanishing, np.zeros_like(vanishing), 0),
        ("one", [0.0, -0.0], np.ones(2), 0),
    ]:
        marked = m.apply("math.exp", m.graph.input(data), attributes="{ingot.nonpositive}")
        m.expect(label, marked, expected, bound)
    m.check(harness)


def test_sigmoid(harness):
    m = Model()
    x = m.graph.input(sweep("f32"))
    expected = np.where(x.data < -88.7228, 0, 1 / (1 + np.exp(-x.data)))
    m.expect("sigmoid", m.graph.tosa("sigmoid", [x], expected, x.shape, "f32"), expected, 3)
    m.check(harness)


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_functions_of_two_operands(harness, element):
    m, random = Model(), np.random.default_rng(1)
    special, values = special_values(element), sweep(element, 2000)
    # Exponents that spread the powers over the whole range of the type.
    spread = np.log(np.finfo(values.dtype).max) / np.log(np.abs(values))
    spread = spread * random.uniform(-1, 1, values.size)
    left = [np.repeat(special, special.size), values, np.abs(values)]
    right = [np.tile(special, special.size), random.permutation(values), spread]
    x, y = (m.graph.input(np.concatenate(side), element) for side in (left, right))
    n = m.graph.input(random.integers(-40, 40, x.shape), "i32")
    for name, operand, reference in [
        ("powf", y, np.power(wide(x), wide(y))),
        ("fpowi", n, np.power(wide(x), n.data)),
        ("atan2", y, np.arctan2(wide(x), wide(y))),
    ]:
        bound = documented_bound(name, element)
        m.expect(name, m.apply(f"math.{name}", x, operand), reference, bound)
    for exponent in (2.0, 3.0, -1.0, 0.5, -0.5):
        power = m.apply("math.powf", x, m.splat(exponent, x))
        m.expect(f"x^{exponent}", power, np.power(wide(x), np.full(x.shape, exponent)), 1.5)
    m.expect("remf", m.apply("arith.remf", x, y), np.fmod(wide(x), wide(y)), 1e-9)
    m.expect("max", m.apply("arith.maximumf", x, y), np.maximum(x.data, y.data))
    m.expect("min", m.apply("arith.minimumf", x, y), np.minimum(x.data, y.data))
    m.expect("maxnum", m.apply("arith.maxnumf", x, y), np.fmax(x.data, y.data))
    m.expect("minnum", m.apply("arith.minnumf", x, m.splat(2.0, x)), np.fmin(x.data, 2))
    relu = m.apply("arith.maximumf", m.splat(0.0, x), x)
    m.expect("relu6", m.apply("arith.minimumf", relu, m.splat(6.0, x)), np.clip(x.data, 0, 6))
    m.check(harness)


def test_whole_powers_are_exact(harness):
    m = Model()
    base, exponent = (grid.ravel() for grid in np.mgrid[-10:11, 0:8])
    for element in ("f32", "f64"):
        x, y = m.graph.input(base, element), m.graph.input(exponent, element)
        m.expect(element, m.apply("math.powf", x, y), base**exponent)
    x = m.graph.input([*base, 1, -1, -1, 2, 3], "i32")
    n = m.graph.input([*exponent, -3, -3, -4, -1, 2**30 + 1], "i32")
    wrapped = np.uint32(pow(3, 2**30 + 1, 2**32)).view(np.int32)
    m.expect("i32", m.apply("math.ipowi", x, n), np.array([*base**exponent, 1, -1, 1, 0, wrapped]))
    m.check(harness)


def test_every_f16(harness):
    m = Model()
    x = m.graph.input(np.arange(2**16, dtype=np.uint16).view(np.float16), "f16")
    for name in ("exp", "log", "tanh", "erf", "sin"):
        m.expect(name, m.apply(f"math.{name}", x), UNARY[name](x.data), 0.501)
    m.expect("square", m.apply("arith.mulf", x, x), (x.data**2).astype(np.float16))
    m.expect("maxnum", m.apply("arith.maxnumf", x, m.apply("arith.negf", x)), np.abs(x.data))
    m.expect("to f64", m.cast("extf", x, "f64"), x.data)
    m.check(harness)


def test_conversions_round_once(harness):
    """Each input is a tie between two results, or so near one that f32 cannot tell."""
    m = Model()
    # The bits of the lower result, and the way from the tie.
    bits, nudge = (grid.ravel() for grid in np.mgrid[1:0x7F80:37, -1:2])
    rounded = np.where(nudge == 0, bits + bits % 2, bits + (nudge > 0))

    def bf16_tie(bits):
        return ((bits << 16) + 0x8000).astype(np.uint32).view(np.float32).astype(np.float64)

    def expect_bf16(label, op, data, element, expected):
        result = m.cast(op, m.graph.input(data, element), "i16", via="bf16")
        m.expect(label, result, np.asarray(expected).astype(np.int16))

    ties = bf16_tie(bits)
    expect_bf16("f64", "truncf", ties * (1 + nudge * 2.0**-40), "f64", rounded)
    expect_bf16("f32", "truncf", ties[nudge == 0], "f32", rounded[nudge == 0])
    expect_bf16("limits", "truncf", [np.nan, 1e300, -1e-300], "f64", [0x7FC0, 0x7F80, 0x8000])
    for width in (32, 64):
        fits = (ties > 2**10) & (ties < 2.0 ** (width - 1))
        integers = ties[fits].astype(np.int64) + nudge[fits]
        expect_bf16(f"u{width}", "uitofp", integers, f"i{width}", rounded[fits])
        expect_bf16(f"i{width}", "sitofp", -integers, f"i{width}", rounded[fits] | 0x8000)

    below, above = ((bits + i).astype(np.uint16).view(np.float16).astype(float) for i in (0, 1))
    x = m.graph.input((below + above) / 2 * (1 + nudge * 2.0**-40), "f64")
    m.expect("f64 to f16", m.cast("truncf", x, "f16"), x.data.astype(np.float16))
    n = m.graph.input([0, -2049, 2051, 65519, 65520, 2**60], "i64")
    m.expect("i64 to f16", m.cast("sitofp", n, "f16"), n.data.astype(np.float16))
    m.check(harness)


def test_bf16_is_moved_and_computed_without_a_library(harness):
    """Every compilation fails if its object needs a helper such as __truncsfbf2."""
    x = np.arange(-16, 17, dtype=np.float32).reshape(3, 11) / 4
    model = """
    func.func @main(%x: tensor<3x11xf32>) -> tensor<11x6xf32> {
      %0 = tosa.cast %x : (tensor<3x11xf32>) -> tensor<3x11xbf16>
      %1 = arith.mulf %0, %0 : tensor<3x11xbf16>
      %2 = arith.cmpf olt, %0, %1 : tensor<3x11xbf16>
      %3 = arith.select %2, %0, %1 : tensor<3x11xi1>, tensor<3x11xbf16>
      %4 = tosa.concat %3, %1 {axis = 0 : i32}
          : (tensor<3x11xbf16>, tensor<3x11xbf16>) -> tensor<6x11xbf16>
      %5 = tosa.transpose %4 {perms = array<i32: 1, 0>} : (tensor<6x11xbf16>) -> tensor<11x6xbf16>
      %6 = tosa.cast %5 : (tensor<11x6xbf16>) -> tensor<11x6xf32>
      return %6 : tensor<11x6xf32>
    }"""
    (actual,) = run(harness.compile(model), [x], 1)
    np.testing.assert_array_equal(actual, np.concatenate([np.minimum(x, x * x), x * x]).T)
