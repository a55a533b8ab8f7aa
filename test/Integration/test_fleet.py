"""One library for AVX2 and AVX-512.

A processor with AVX-512 runs that level as it is, and qemu runs the other. One without runs the
AVX2 level as it is, and the other with `--cpu x86-64-v3`, which splits each vector in two.
"""

import subprocess

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import compile_model, ingot, save_arrays
from devtools.graph import Dynamic, Graph, layers
from devtools.graph.networks import int8_classifier
from devtools.graph.window import Window, conv2d
from devtools.locations import INGOT
from harness import TARGETS, Harness, require_tool, target_options
from test_data_sizes import add_sizes_from_data, with_functions

FLEET = "x86-64"
AVX2, AVX512 = TARGETS


def floats() -> Graph:
    """Its widths fill whole panels, parts of panels, and less than a vector."""
    g = Graph()
    x = g.random(1, Dynamic(13), 48)
    g.output("block", layers.transformer_block(x, heads=2))
    for width in (5, 40, 200):
        g.output(f"{width} wide", layers.linear(x, width))
    g.output("one row", layers.linear(g.random(1, 1, 70), 300))
    same = Window(pad=(1, 1, 1, 1))
    g.output("direct", conv2d(g.random(1, 5, 3, 3), g.weight(72, 3, 3, 3), g.weight(72), same))
    filters = g.weight(80, 3, 3, 64)
    g.output("Winograd", conv2d(g.random(1, 14, 14, 64), filters, g.weight(80), same))
    return g


def with_an_allocator() -> Graph:
    g = Graph()
    add_sizes_from_data(g, 37)
    return g


@pytest.fixture
def fleet(tmp_path):
    harness = Harness(AVX2, tmp_path)
    harness.options = ["--target", FLEET]
    return harness


def run_without_avx512(library, graph) -> list[np.ndarray]:
    folder = library.path.parent
    command = [require_tool("qemu-x86_64"), "-cpu", "Haswell", INGOT, "run", library.path]
    outputs = [folder / f"y{i}.npy" for i in range(len(graph.outputs))]
    command += [f"--input={path}" for path in save_arrays(graph.input_arrays(), folder)]
    subprocess.run([*command, *(f"--output={path}" for path in outputs)], check=True)
    return [np.load(path) for path in outputs]


@pytest.mark.parametrize(
    "build",
    [floats, lambda: int8_classifier(2, 8, 40), with_an_allocator],
    ids=["f32", "int8", "allocator"],
)
def test_each_level(fleet, build):
    g = build()
    model = with_functions(g) if build is with_an_allocator else g.mlir()
    report = fleet.check_tuned(g, model=model)
    assert report["target"] == FLEET
    if narrowing := target_options(AVX512)[2:]:
        fleet.check_tuned(g, *narrowing, model=model)
        return
    results = run_without_avx512(fleet.compile(model), g)
    for actual, expected in zip(results, g.outputs.values(), strict=True):
        assert not mismatch(actual, expected.data)


def test_the_best_level_runs(fleet):
    """The sum of a row is in another order at each width of vector, so its bits tell them apart."""
    g = Graph()
    g.output("y", layers.softmax(g.random(16, 333)))

    def get_bits(*options: str) -> bytes:
        return fleet.compile(g.mlir(), *options).run(g.input_arrays(), 1, threads=1)[0].tobytes()

    narrowing = target_options(AVX512)[2:]
    narrow, wide = get_bits("--target", AVX2), get_bits("--target", AVX512, *narrowing)
    assert narrow != wide
    assert get_bits(*narrowing) == wide
    assert get_bits() == (narrow if narrowing else wide)


def test_weights_are_stored_once(tmp_path):
    g = Graph()
    x = g.random(1, 64, 128)
    for width in (384, 256, 1000):
        x = layers.linear(x, width)
    g.output("y", x)
    (tmp_path / "model.mlir").write_text(g.mlir())
    both = compile_model(tmp_path / "model.mlir", tmp_path, "--target", FLEET).report
    assert both["weight_bytes"] == both["shared_weight_bytes"] > 0


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--sanitize=address"]], ids=["plain", "sanitized"])
def test_a_program(fleet, tmp_path, options):
    g = Graph()
    g.output("y", layers.linear(layers.linear(g.random(1, 13, 48), 200), 5))
    model, program, result = (tmp_path / name for name in ("model.mlir", "model.exe", "y.npy"))
    model.write_text(g.mlir())
    ingot("compile", model, "-o", program, *fleet.options, *options)
    (x,) = save_arrays(g.input_arrays(), tmp_path)
    subprocess.run([program, "--input", x, "--output", result], check=True)
    assert not mismatch(np.load(result), g.outputs["y"].data)
