"""Rows so long that they are cut into chunks."""

import re

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import ingot
from devtools.graph import Dynamic, Graph
from devtools.graph.elementwise import cast, unary
from devtools.graph.layers import SOFTMAX_SPELLINGS, layer_norm, log_softmax, rms_norm, softmax
from devtools.graph.movement import reshape, transpose
from devtools.graph.reduction import argmax, matmul, mean, reduce
from harness import CUDA, TARGETS, THREADS, Harness

# The shortest row that is split, and a prime that no chunk divides.
EVEN, RAGGED = 65_536, 65_537

ACCURATE = {"per_element": True, "relative": 1e-5}


def test_every_spelling(harness):
    g = Graph()
    x = g.random(1, RAGGED, scale=3)
    for offset, spelling in enumerate(SOFTMAX_SPELLINGS):
        g.output(spelling, softmax(g.input(x.data + 100 * offset), spelling=spelling))
    report = harness.check_tuned(g, **ACCURATE)
    assert (report["kernels"], report["dispatches"]) == (2, 2 * len(SOFTMAX_SPELLINGS))


def test_neighbours_fuse(harness):
    g = Graph()
    mask = g.input(np.where(np.arange(EVEN) < 40_000, 0, -np.inf)[None])
    x = g.random(2, EVEN)
    weights = softmax(x * 0.125 + mask)
    g.output("weights", weights)
    g.output("consumer", weights * g.random(1, EVEN))
    report = harness.check_tuned(g, **ACCURATE)
    assert report["dispatches"] == 2
    assert report["arena_bytes"] < 1024


def extreme_rows(g):
    rows = g.random(9, RAGGED, scale=3).data.copy()
    rows[0, :50_000] = -np.inf
    rows[1, 1:] = -np.inf
    rows[2] += 1e6
    rows[3] = np.linspace(-30, 30, RAGGED)
    rows[4] = -3.4e38
    rows[5, ::2], rows[5, 1::2] = 3.4e38, -1e30
    rows[6] = -np.inf
    rows[7, 30_000] = np.inf
    rows[8, -1] = np.nan
    return rows


def test_extreme_rows(harness):
    g = Graph()
    rows = extreme_rows(g)
    for first in range(0, 9, 3):
        g.output(f"from row {first}", softmax(g.input(rows[first : first + 3])))
    g.output("down columns", softmax(g.input(rows.T), 0))
    assert harness.check_tuned(g, **ACCURATE)["dispatches"] == 2 * len(g.outputs)


@pytest.mark.cpu
def test_rows_that_stay_whole_are_as_accurate(harness):
    g = Graph()
    g.output("rows", softmax(g.input(g.random(4, EVEN, scale=3).data + 1e6)))
    g.output("columns", softmax(g.input(g.random(16_384, 5, scale=3).data + 1e6), 0))
    assert harness.check_tuned(g, **ACCURATE)["dispatches"] == 2


def test_large_products_are_rounded_alike(harness):
    """Fused with the subtraction of the maximum in one pass only, they would be far off."""
    g = Graph()
    x = g.input(g.random(1, RAGGED, scale=10).data + 3e6)
    scale = np.float32(0.3)
    logits = x * scale
    logits.data[:] = x.data.astype(np.float32) * scale
    g.output("y", softmax(logits))
    harness.check_tuned(g, **ACCURATE)


def test_log_softmax_and_log_sum_exp(harness):
    g = Graph()
    x = g.input(g.random(2, RAGGED, scale=5).data + 1e6)
    g.output("log-softmax", log_softmax(x))
    x = g.random(2, RAGGED, scale=5)
    top = reduce("max", x)
    g.output("log-sum-exp", top + unary("log", reduce("sum", unary("exp", x - top))))
    harness.check_tuned(g, relative=1e-6)


def test_norms(harness):
    g = Graph()
    drifting = g.random(2, RAGGED).data + np.linspace(0, 20, RAGGED)
    # The graph divides by a constant, which is only exact for a power of two.
    g.output("far from zero", layer_norm(g.input(drifting[:, :EVEN] + 1e6)))
    g.output("drifting", layer_norm(g.input(drifting)))
    g.output("affine", layer_norm(g.random(2, EVEN) + 3) * g.random(1, EVEN))
    g.output("rms", rms_norm(g.input(drifting)))
    g.output("down columns", layer_norm(g.input(g.random(RAGGED, 3).data + 1e4), 0))
    assert harness.check_tuned(g, relative=1e-5)["dispatches"] == 2 * len(g.outputs)
    g = Graph()
    g.output("constant", layer_norm(g.input(np.full((2, EVEN), 1234.567))))
    harness.check_tuned(g, absolute=1e-6)


@pytest.mark.parametrize("element", ["f16", "f64"])
def test_other_types(harness, element):
    g = Graph()
    x = g.random(1, RAGGED, element=element, scale=3)
    g.output("softmax", softmax(x))
    g.output("norm", layer_norm(x))
    g.output("sum", reduce("sum", x))
    harness.check_tuned(g)


def test_sums(harness):
    g = Graph()
    for n in (EVEN, RAGGED):
        x = g.input(g.random(3, n).data + 1)
        g.output(f"root mean square of {n}", unary("rsqrt", mean(x * x) + g.random(3, 1) * 0.01))
    g.output("down columns", reduce("sum", g.input(g.random(2, 8209, 19).data + 1), 1))
    x = g.input(g.random(3, 7, 4001).data + 1)
    g.output("everything", reduce("sum", reshape(x, -1)))
    g.output("transposed", reduce("sum", transpose(g.input(g.random(RAGGED, 2).data + 1), 1, 0)))
    x = g.input(g.random(1, 2, RAGGED).data + 1)
    g.output("weighted", matmul(x, g.constant(g.weight(1, RAGGED, 3).data + 1)))
    g.output("integers", reduce("sum", cast(g.random(2, RAGGED, element="i8"), "i32")))
    report = harness.check_tuned(g, per_element=True, relative=1e-5)
    assert report["dispatches"] >= 2 * len(g.outputs)


def test_extremes(harness):
    """Each row has its extreme or its NaN in another place: first, last, or twice."""
    g = Graph()
    rows = np.clip(g.random(7, RAGGED).data, -2, 2) - 9
    rows[0, 0] = rows[1, -1] = rows[2, [20_000, 50_000]] = -1
    rows[3, [40_000, 60_000]] = rows[4, -1] = np.nan
    rows[5] = -np.inf
    for axis, x in enumerate([g.input(rows.T), g.input(rows)]):
        g.output(f"max over {axis}", reduce("max", x, axis))
        g.output(f"min over {axis}", reduce("min", x, axis))
        g.output(f"argmax over {axis}", argmax(x, axis))
    assert harness.check_tuned(g)["dispatches"] >= 2 * len(g.outputs)


def dynamic_rows(rows, length):
    g = Graph()
    x = g.random(Dynamic(rows), Dynamic(length), scale=3)
    g.output("softmax", softmax(softmax(x) * 100))
    answer = (x.data - x.data.mean(1, keepdims=True)) / x.data.std(1, keepdims=True)
    norm = f"ingot.norm centered {x.name} axis 1 epsilon 0.0 : {x.type}"
    g.output("norm", g.emit(norm, answer, x.shape, "f32"))
    g.output("sum", reduce("sum", x * x))
    g.output("argmax", argmax(x, 1))
    return g


def test_a_dynamic_length_chooses_at_run_time(harness):
    for rows, length in [(3, 5), (2, EVEN - 1), (1, EVEN), (2, 100_003)]:
        harness.check_tuned(dynamic_rows(rows, length))


def test_rows_that_cannot_be_long_stay_whole(harness):
    g = Graph()
    g.output("y", softmax(g.random(2, Dynamic(9))))
    assert harness.check_tuned(g, "--dim", "input0.1=1:4096")["kernels"] == 1
    report = harness.check_tuned(g, "--dim", "input0.1=1:1000000")
    assert (report["kernels"], report["dispatches"]) == (3, 2)
    # A GPU's chunks are a quarter as long.
    assert report["arena_bytes"] < 2048 * (4 if harness.target == CUDA else 1)
    g = Graph()
    g.output("y", layer_norm(g.random(Dynamic(9), 768)))
    assert harness.check_tuned(g)["kernels"] == 1


def test_short_last_chunks_run_clean_under_asan(tmp_path):
    g = Graph()
    g.output("rows", reduce("max", softmax(layer_norm(g.random(2, RAGGED)))))
    g.output("columns", softmax(g.random(Dynamic(RAGGED + 2), 3), 0))
    library = Harness(TARGETS[0], tmp_path).compile(g.mlir(), "--sanitize", "address")
    results = library.run(g.input_arrays(), len(g.outputs), THREADS)
    for (label, value), actual in zip(g.outputs.items(), results, strict=True):
        assert mismatch(actual, value.data) is None, label


@pytest.mark.parametrize("phase", ["summarize", "given"])
def test_either_phase_on_the_generic_path(tmp_path, phase):
    """The definitions in linalg and the tuned kernels understand each other's summaries."""
    g = Graph()
    for layer in (softmax, layer_norm, rms_norm):
        g.output(layer.__name__, layer(g.input(g.random(2, EVEN).data + 3)))
    model, fused = tmp_path / "model.mlir", tmp_path / "fused.mlir"
    model.write_text(g.mlir())
    harness = Harness(TARGETS[0], tmp_path)
    ingot("compile", model, *harness.options, "--stop-after", "fuse", "-o", fused)
    text = re.sub(
        rf"ingot\.fused (?=\{{\n.*{phase})",
        "ingot.fused schedule <kind = generic> ",
        fused.read_text(),
    )
    assert harness.check(g, model=text, relative=1e-3)["fallback_kernels"] == 3


@pytest.mark.full
@pytest.mark.parametrize("shape", [(1, 1 << 23), (8, 1 << 20), (16, 300_007), (32, 1 << 14)])
def test_accuracy_at_full_size(harness, shape):
    g = Graph()
    for scale in (0.01, 2, 5):
        g.output(f"scale {scale}", softmax(g.random(*shape, scale=scale)))
    harness.check_tuned(g, **ACCURATE)
