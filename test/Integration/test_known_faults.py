"""Kinds of fault that were reported against other compilers, with one test for each.

Elsewhere: a million calls from C are test/Driver/million-calls.test, and the faults of compile
time and of RISC-V's vectors are with the other tests of those.
"""

import ctypes
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from devtools import suites
from devtools.driver import compile_model
from devtools.graph import Dynamic, Graph, integer, layers
from devtools.graph import elementwise as ew
from devtools.graph.linalg import accumulate
from devtools.graph.movement import pad, transpose
from devtools.graph.reduction import matmul, reduce
from devtools.graph.window import Window, avg_pool2d, max_pool2d
from harness import missing_tool


def expect(label, value, answer):
    """Adds a result, after checking that the oracle gives the reported right answer."""
    np.testing.assert_allclose(value.data, np.broadcast_to(answer, value.data.shape), 2e-4, 1e-9)
    value.graph.output(label, value)


def test_tail_lanes_enter_a_maximum(harness):
    g = Graph()
    x = g.input(np.full((2, 1178), -200))
    expect("maximum", reduce("max", x), -200)
    expect("softmax", layers.softmax(g.input(x.data)), 1 / 1178)
    harness.check_tuned(g)


def test_a_finite_seed_for_a_maximum(harness):
    g = Graph()
    expect("y", layers.softmax(g.input(np.full((1, 100), -3.4e38))), 0.01)
    harness.check_tuned(g)


def test_a_finite_seed_at_infinity(harness):
    g = Graph()
    for axis in range(2):
        expect(f"max {axis}", reduce("max", g.input(np.full((3, 19), -np.inf)), axis), -np.inf)
        expect(f"min {axis}", reduce("min", g.input(np.full((3, 19), np.inf)), axis), np.inf)
    image = g.input(np.full((1, 4, 4, 9), -np.inf))
    expect("pool", max_pool2d(image, (3, 3), Window(pad=(1, 1, 1, 1))), -np.inf)
    harness.check(g)


def test_an_attention_row_wholly_masked(harness):
    """The first query sees no key, and the second has a score of NaN."""
    g = Graph()
    mask = np.where(np.tri(13, 19, -1, dtype=bool), 0, -np.inf)[None]
    mask[0, 1, 0] = np.nan
    for label, first_row in [("as PyTorch exports it", 0), ("plain", np.nan)]:
        query, key, value = g.random(2, 13, 9), g.random(2, 19, 9), g.random(2, 19, 17)
        value.data[1, 2, 3] = np.nan
        weights = layers.softmax(matmul(query, transpose(key, 0, 2, 1)) + g.input(mask))
        if first_row == 0:
            weights = ew.select(ew.equal(weights, weights), weights, 0)
        g.output(label, matmul(weights, value))
        np.testing.assert_equal(g.outputs[label].data[0, 0], np.full(17, first_row))
    assert harness.check_tuned(g)["dispatches"] == 2


def test_padding_counted_in_a_dynamic_row(harness):
    for n in (1, 10):
        g = Graph()
        expect("y", layers.softmax(g.input(np.ones((2, n)), "f16", (2, None))), 1 / n)
        harness.check_tuned(g)


def test_another_spelling_of_softmax(harness):
    g = Graph()
    g.output("y", layers.softmax(g.random(5, 37), spelling="log-sum-exp"))
    assert "math.exp" in g.mlir()
    assert harness.check_tuned(g, per_element=True)["dispatches"] == 1


def test_nan_lost(harness):
    g = Graph()
    special = [np.nan, -np.inf, -1, 0, 2, np.inf]
    a, b = (g.input(grid.ravel()) for grid in np.meshgrid(special, special))
    g.output("maximum", ew.maximum(a, b))
    g.output("minimum", ew.minimum(a, b))
    g.output("maximum with a constant", ew.maximum(a, 0))
    g.output("maximum of a constant", ew.maximum(a.lift(0), a))
    g.output("maximum with constant NaN", ew.maximum(a, np.nan))
    g.output("relu", ew.relu(a))
    g.output("clip", ew.clamp(a, 0, 6))
    g.output("times zero", a * 0)
    g.output("minus itself", a - a)
    harness.check_tuned(g, per_element=True)


def test_variance_by_cancellation(harness):
    g = Graph()
    expect("constant row", layers.layer_norm(g.input(np.full((2, 256), 1234))), 0)
    g.output("far from zero", layers.layer_norm(g.input(g.random(3, 256).data + 1234)))
    g.output("one element", layers.layer_norm(g.random(3, 1)))
    harness.check_tuned(g, absolute=1e-3)


def test_squares_summed_in_f16(harness):
    g = Graph()
    expect("y", layers.rms_norm(g.input(np.full((2, 768), 8000), "f16")), 1)
    harness.check_tuned(g)


def test_power_through_log_and_exp(harness):
    g = Graph()
    base = g.input([-2, -2, -2, 2, 0])
    expect("given", base.combine("pow", g.input([3, 2, 0, -1, 2]), np.power), [-8, 4, 1, 0.5, 0])
    expect("constant", base.combine("pow", 3, np.power), [-8, -8, -8, 8, 0])
    harness.check(g)


def test_overflow_inside_tanh(harness):
    g = Graph()
    expect("y", layers.tanh_gelu(g.input([-13.24, -100, -1e4])), 0)
    harness.check(g, absolute=1e-5)


def test_broadcast_with_size_1(harness):
    g = Graph()
    x, row = g.random(1, 1, 768), g.random(768)
    g.output("y", g.tosa("add", [x, row], x.data + row.data, x.shape, "f32"))
    harness.check_tuned(g)


def test_a_dynamic_size_that_may_be_1(harness):
    for a, b in [(3, 3), (1, 3), (3, 1), (1, 1)]:
        g = Graph()
        g.output("against a static size", g.random(Dynamic(a), 4, 5) + g.random(3, 4, 5))
        g.output("outer", g.random(Dynamic(a), 19) - g.random(Dynamic(b), 19))
        g.output("inner", g.random(2, Dynamic(a**3)) - g.random(2, Dynamic(b**3)))
        harness.check(g)


def test_an_empty_reduction(harness):
    """Adding 1 tells zeros that were written from fresh memory."""
    g = Graph()
    expect(
        "linalg", accumulate("matmul", [g.random(4, 0), g.random(0, 4)], np.zeros((4, 4))) + 1, 1
    )
    expect("tosa", matmul(g.random(1, 4, 0), g.random(1, 0, 4)) + 1, 1)
    expect("dynamic", matmul(g.random(1, 4, Dynamic(0)), g.random(1, Dynamic(0), 4)) + 1, 1)
    harness.check(g)


def test_an_empty_batch(harness):
    for rows in (0, 13):
        g = Graph()
        g.output("y", layers.linear(g.random(1, Dynamic(rows), 1030), 768))
        harness.check_tuned(g)


def test_a_result_that_depends_on_vector_width(harness):
    """Each target has another width, and all must match one answer."""
    g = Graph()
    g.output("y", reduce("sum", ew.unary("exp", g.random(7, 625) * g.random(1, 625))))
    assert harness.check_tuned(g, per_element=True)["dispatches"] == 1


def test_two_dynamic_sizes_in_a_product(harness):
    for m, n in [(1, 1), (0, 5), (13, 0), (13, 67), (67, 17)]:
        g = Graph()
        g.output("y", matmul(g.random(32, Dynamic(m), 64), g.random(32, 64, Dynamic(n))))
        assert harness.check_tuned(g)["stack_bytes"] < 64 * 1024


def test_a_stride_that_does_not_divide(harness):
    g = Graph()
    x = g.input(np.abs(g.random(1, 60, 59, 3).data))
    pooled = max_pool2d(x, (2, 2), Window((2, 2)))
    assert pooled.shape == (1, 30, 29, 3)
    g.output("tosa", pooled)
    op = "pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}"
    g.output("linalg", accumulate(op, [x, g.weight(2, 2)], pooled.data))
    harness.check(g)


def test_padding_in_an_average(harness):
    g = Graph()
    padded = pad(g.input(np.ones((1, 2, 2, 3))), [(0, 0), (1, 1), (1, 1), (0, 0)])
    expect("y", avg_pool2d(padded, (3, 3), Window()), 4 / 9)
    harness.check(g)


def test_a_resize_that_reads_before_the_start(harness):
    """Half-pixel centres, rounded down: result i is source floor((2i - 1) / 4)."""
    g = Graph()
    x = g.random(1, 1, 4, 3)
    answer = x.data[:, :, [0, 0, 0, 1, 1, 2, 2, 3]]
    # TOSA rounds to nearest, so the offset takes a further half, or 2/4, off.
    operands = x, (1, 1, 4, 2), (0, -3), (0, -1)
    g.output(
        "y", g.tosa("resize", operands, answer, answer.shape, "f32", "mode = NEAREST_NEIGHBOR")
    )
    harness.check(g)


def test_an_unsigned_zero_point(harness):
    g = Graph()
    x = g.input(np.array([200, 0, 128, 255], np.uint8).view(np.int8), "i8")
    one = g.constant([1 << 30], "i32"), g.constant([30], "i8")
    expect(
        "y", integer.rescale(x, "i8", *one, (128, 0), unsigned=(True, False)), [72, -128, 0, 127]
    )
    harness.check(g)


def test_a_leak_through_a_binding(tmp_path):
    """One byte lost in each call would take 16 MB, since malloc gives no less than 16."""
    g = Graph()
    g.output("y", layers.softmax(layers.linear(g.random(1, 2, 8), 8)))
    (tmp_path / "m.mlir").write_text(g.mlir())
    library = compile_model(tmp_path / "m.mlir", tmp_path)
    run = ctypes.CDLL(str(library.path)).model_run
    run.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_void_p] * 4]
    size = library.report["arena_bytes"]
    arena, (x,), y = (
        np.empty(size + 64, np.uint8),
        g.input_arrays(),
        np.empty((1, 2, 8), np.float32),
    )
    inputs, outputs = ((ctypes.c_void_p * 1)(array.ctypes.data) for array in (x, y))
    arguments = arena.ctypes.data + -arena.ctypes.data % 64, size, None, inputs, outputs, None

    def resident_bytes_after(calls):
        assert not any(run(*arguments) for _ in range(calls))
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_bytes_after(1000)
    assert resident_bytes_after(1_000_000) - before < 1 << 20
    np.testing.assert_allclose(y, g.outputs["y"].data, rtol=1e-5)


@pytest.mark.parametrize(
    ("cases", "failed"),
    [("", 1), ("<testcase><skipped/></testcase>", 1), ("<testcase/>", 0)],
    ids=["none", "skipped", "passed"],
)
def test_tests_that_run_nothing(cases, failed, tmp_path, monkeypatch):
    def suite(path, results, full):
        results.write_text(f"<testsuite>{cases}</testsuite>")
        return [sys.executable, "-c", ""]

    assert suites.run_suite(suite, tmp_path, False)["failed"] == failed
    monkeypatch.setenv("CI", "true")
    with pytest.raises(pytest.fail.Exception, match="an emulator is missing"):
        missing_tool("an emulator")
