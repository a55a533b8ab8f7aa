"""Rows on a GPU: every size of team, both directions, and what the executor counts."""

import numpy as np
import pytest

from devtools.driver import ingot
from devtools.graph import Dynamic, Graph
from devtools.graph.layers import affine, gelu, layer_norm, log_softmax, rms_norm, softmax
from devtools.graph.movement import transpose
from devtools.graph.reduction import argmax, matmul, reduce

ACCURATE = {"per_element": True, "relative": 1e-5}

# A few lanes, a subgroup, a block, the largest block, and a walk of several steps.
SHAPES = [(4300, 6), (70, 100), (5, 2052), (64, 20_000), (64, 20_001)]


def test_every_team(gpu):
    g = Graph()
    for shape in SHAPES:
        g.output(f"{shape}", softmax(g.random(*shape, scale=3)))
    g.output("columns", softmax(g.random(2, 37, 1100, scale=3), 1))
    g.output("long columns", softmax(g.random(9001, 3, scale=3), 0))
    assert gpu.check_tuned(g, **ACCURATE)["dispatches"] == len(g.outputs)


def test_rows_longer_than_the_registers(gpu):
    """Their summaries merge from step to step, also where a step holds only -inf."""
    g = Graph()
    rows = g.random(8, 16_001, scale=3).data.copy()
    rows[0, :12_000] = -np.inf
    rows[1] = np.linspace(-30, 30, 16_001)
    rows[2] += 1e6
    rows[3] = -np.inf
    rows[4, 9000] = np.inf
    rows[5, -1] = np.nan
    rows[6, 9000] = 30
    for axis, x in enumerate([g.input(rows.T), g.input(rows)]):
        g.output(f"softmax over {axis}", softmax(x, axis))
    with np.errstate(invalid="ignore"):
        g.output("logarithm", log_softmax(g.input(rows)))
    gpu.check_tuned(g, **ACCURATE)


@pytest.mark.full
def test_norms(gpu):
    g = Graph()
    # The graph divides by a constant, which is only exact for a power of two.
    for shape in [(33, 64), (3, 8192)]:
        g.output(f"{shape} far from zero", layer_norm(g.input(g.random(*shape).data + 1e6)))
    g.output("columns", layer_norm(g.input(g.random(4096, 12).data + 1e6), 0))
    g.output("affine", affine(layer_norm(g.random(7, 770) + g.random(7, 770))))
    g.output("long", affine(layer_norm(g.random(3, 15_003))))
    g.output("long tail", gelu(affine(layer_norm(g.random(2, 15_000)))))
    g.output("rms", affine(rms_norm(g.random(3, 15_004))))
    assert gpu.check_tuned(g, relative=1e-5)["dispatches"] == len(g.outputs)


@pytest.mark.full
@pytest.mark.parametrize("element", ["f16", "f64"])
def test_other_floats(gpu, element):
    g = Graph()
    for axis, shape in [(1, (9, 776)), (1, (3, 9002)), (0, (40, 2200))]:
        x = g.random(*shape, element=element)
        g.output(f"softmax of {shape}", softmax(x, axis))
        g.output(f"norm of {shape}", rms_norm(x, axis))
    gpu.check_tuned(g)


@pytest.mark.full
def test_reductions(gpu):
    g = Graph()
    for axis, shape in [(1, (5, 3000)), (0, (300, 44))]:
        g.output(f"sum over {axis}", reduce("sum", g.random(*shape), axis))
        g.output(f"argmax over {axis}", argmax(g.random(*shape), axis))
        g.output(f"i8 over {axis}", reduce("min", g.random(*shape, element="i8"), axis))
        g.output(f"f64 over {axis}", reduce("max", g.random(*shape, element="f64"), axis))
        g.output(f"i1 over {axis}", reduce("any", g.input(g.random(*shape).data > 3.3, "i1"), axis))
    x = g.random(1, 1, 520)
    g.output("vector by matrix", matmul(x, g.random(1, 520, 2200)) + g.random(1, 1, 2200))
    g.output("matrix by vector", matmul(x, transpose(g.random(1, 70, 520), 0, 2, 1)))
    gpu.check_tuned(g)


@pytest.mark.full
def test_a_dynamic_length_chooses_its_team(gpu):
    for length in [1, 128, 129, 512, 513, 2048, 2049, 4099]:
        g = Graph()
        x = g.random(Dynamic(35), Dynamic(length))
        g.output("softmax", softmax(x))
        g.output("sum", reduce("sum", x))
        g.output("columns", softmax(x, 0))
        gpu.check_tuned(g, "--dim", "input0.0=1:99", "--dim", "input0.1=1:9999")


@pytest.mark.full
def test_a_small_team_on_long_rows(gpu, tmp_path):
    """Its sums start afresh many times, and it merges a split row's summaries in a loop."""
    g = Graph()
    for length in (8192, 262_144):
        x = g.input(g.random(2, length, scale=3).data + 1e4)
        for layer in (softmax, log_softmax, layer_norm):
            g.output(f"{layer.__name__} of {length}", layer(x))
    g.output("sum", reduce("sum", g.input(g.random(2, 9001).data + 1)))
    model, fused = tmp_path / "model.mlir", tmp_path / "fused.mlir"
    model.write_text(g.mlir())
    ingot("compile", model, *gpu.options, "--stop-after", "fuse", "-o", fused)
    schedule = "schedule <kind = row, vector_loop = 1, task_rows = 8, threads = 64>"
    text = fused.read_text().replace("ingot.fused {", f"ingot.fused {schedule} {{")
    # IR for one vendor cannot pass the other's gates.
    gpu.has_gates = False
    gpu.check_tuned(g, model=text, relative=1e-5)


def test_a_masked_softmax_moves_each_score_once(gpu):
    g = Graph()
    mask = g.input(np.where(np.arange(384) < 300, 0, -1e4)[None, None])
    g.output("y", softmax(g.random(4, 384, 384, scale=2) + mask))
    (launch,) = gpu.count(g, **ACCURATE).launches
    scores = 4 * 384 * 384
    # Each score is loaded with its element of the mask.
    assert launch["global_load_elements"] == 2 * scores
    assert launch["global_store_elements"] == scores
    assert launch["global_load_sectors"] * 32 == launch["global_load_bytes"]
    assert launch["global_store_wide_accesses"] * 16 == launch["global_store_bytes"]


def test_rows_along_an_outer_axis_are_coalesced(gpu):
    g = Graph()
    g.output("y", softmax(g.random(64, 4096), 0))
    (launch,) = gpu.count(g, **ACCURATE).launches
    assert (
        launch["global_load_sectors"] * 32 == launch["global_store_sectors"] * 32 == 64 * 4096 * 4
    )


@pytest.mark.parametrize(
    "shape", [(1, 1 << 23), pytest.param((8, 1 << 20), marks=pytest.mark.full)]
)
def test_long_rows_fill_the_device(gpu, shape):
    g = Graph()
    g.output("y", softmax(g.random(*shape, scale=3)))
    counts = gpu.count(g, **ACCURATE)
    assert len(counts.launches) == 2
    assert min(launch["blocks"] for launch in counts.launches) >= 264
    (y,) = gpu.compile(g.mlir()).run(g.input_arrays(), 1, 1)
    assert np.abs(y.sum(1, dtype=np.float64) - 1).max() <= 1e-5
