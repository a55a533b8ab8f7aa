"""Sizes that depend on data or on control flow, and so need an allocator."""

import subprocess

import numpy as np
import pytest

from devtools.driver import ingot, save_arrays
from devtools.graph import Dynamic, Graph, tensor
from devtools.graph.linalg import einsum, softmax
from devtools.graph.tensor import extract_slice, index_input
from functions import call, with_functions
from harness import TARGETS, Harness


def add_sizes_from_data(g, count):
    x, n = g.random(40, 19), index_input(g, count)
    rows = softmax(einsum("mk,kn->mn", extract_slice(x, [1, 0], [n, 19]), g.weight(19, 33)), 1)
    g.output("rows", rows)
    g.output("a static result", einsum("mk,mn->kn", rows, rows))
    g.output("padded", tensor.pad(x, [n, 0], [1, n], 2))
    limit, step = g.input(count, "i32"), g.input(3, "i32")
    g.output("range", call("range", [limit, step], np.arange(0, count, 3), [None], "i32"))
    table, shape = g.random(4, 6), (3, 8) if count else (24, 1)
    answer = 2 * table.data.reshape(shape)
    g.output("reshape", call("reshape", [table, g.input(shape, "i64")], answer, [None, None]))


def add_varying_sizes(g, count):
    x, y, times = g.random(Dynamic(2), 5), g.random(Dynamic(7), 5), g.input(count, "i32")
    rows = x.data
    for _ in range(count):
        rows = np.concatenate([rows, np.tanh(rows)])
    grown = call("double_rows", [x, times], rows, [None, 5])
    g.output("grown", grown)
    g.output("the same again", grown)
    flag = g.input(count > 1, "i1")
    either = call("either", [flag, grown, y], np.exp(rows) if count > 1 else y.data, [None, 5])
    g.output("either", either * 2)
    a, b, c = x.data, x.data, y.data
    for _ in range(count):
        a, b, c = b, c, 2 * c
    g.output("rotated", call("rotate", [x, y, times], a, [None, 5]))
    terms = g.random(9)
    g.output("triangle", call("triangle", [terms], np.exp(terms.data).cumsum(), [9]))


def add_nonzero(g, size):
    x = g.random(Dynamic(size))
    g.output("nonzero", call("nonzero", [x], np.flatnonzero(x.data > 0), [None], "i64"))


@pytest.mark.cpu
def test_sizes_from_data(harness):
    for count in (0, 1, 37):
        g = Graph()
        add_sizes_from_data(g, count)
        report = harness.check_tuned(g, model=with_functions(g), absolute=1e-5)
        assert report["uses_allocator"]


@pytest.mark.cpu
def test_sizes_that_control_flow_varies(harness):
    for count in (0, 1, 4):
        g = Graph()
        add_varying_sizes(g, count)
        harness.check(g, model=with_functions(g))


@pytest.mark.cpu
def test_nonzero(harness):
    for size in (0, 131):
        g = Graph()
        add_nonzero(g, size)
        harness.check(g, model=with_functions(g))


@pytest.mark.cpu
def test_a_loop_of_steady_sizes_needs_no_allocator(harness):
    g = Graph()
    x = g.random(Dynamic(2), 5)
    g.output("y", call("rotate", [x, x, g.input(3, "i32")], 2 * x.data, [None, 5]))
    assert not harness.check(g, model=with_functions(g))["uses_allocator"]


@pytest.mark.full
def test_bench_and_a_program(tmp_path):
    g = Graph()
    add_nonzero(g, 50)
    library = Harness(TARGETS[0], tmp_path).compile(with_functions(g))
    assert library.bench(g.input_arrays(), 1, seconds=0.01) > 0
    program, result = tmp_path / "model.exe", tmp_path / "y.npy"
    ingot("compile", library.path.with_suffix(".mlir"), "-o", program)
    (x,) = save_arrays(g.input_arrays(), tmp_path)
    subprocess.run([program, "--input", x, "--output", result, "--repeat", "3"], check=True)
    assert np.array_equal(np.load(result), g.outputs["nonzero"].data)
