"""Neither the thread count nor the compilation changes a bit."""

import os
import re
import subprocess

import pytest

from devtools.driver import ingot
from devtools.graph import Dynamic, Graph, layers, movement, window
from devtools.graph import elementwise as ew
from devtools.graph.reduction import argmax, matmul, reduce
from devtools.locations import INGOT, ROOT

SAME = window.Window(pad=(1, 1, 1, 1))


def every_kind_of_kernel():
    """Each has enough work to be shared out, and sums whose order would show."""
    g = Graph()
    x, image, long = g.random(1, Dynamic(203), 131), g.random(1, 29, 31, 19), g.random(2, 300_007)
    g.output("elementwise", layers.gelu(x) + x)
    g.output("assembly", movement.concat([x, movement.pad(x, [(0, 0), (0, 0), (1, 2)])], 2))
    g.output("contraction", layers.linear(x, 77))
    g.output("deep contraction", matmul(g.random(1, 2, 20_011), g.random(1, 20_011, 3)))
    g.output("convolution", window.conv2d(image, g.weight(21, 3, 3, 19), g.weight(21), SAME))
    wide = window.conv2d(
        g.random(1, 83, 201, 3), g.weight(40, 1, 1, 3), g.weight(40), window.Window()
    )
    g.output("chain", window.max_pool2d(wide, (3, 3), window.Window((2, 2))))
    g.output("window", window.avg_pool2d(image, (3, 3), SAME))
    g.output("sum down columns", reduce("sum", x, 1))
    g.output("rows", layers.softmax(layers.layer_norm(x)))
    g.output("long softmax", layers.softmax(long))
    g.output("long sum", reduce("sum", long))
    g.output("long argmax", argmax(long, 1))
    g.output("attention", layers.attention(*(g.random(3, 101, 24) for _ in range(3))))
    rows, updates = g.input([[5, 0]], "i32"), g.random(1, 2, 131)
    scattered = x.data.copy()
    scattered[0, [5, 0]] = updates.data[0]
    g.output("generic", g.tosa("scatter", [x, rows, updates], scattered, x.shape, "f32"))
    blocks = [movement.transpose(g.random(5, rows), 1, 0) * 0.5 for rows in range(3, 99)]
    g.output("batch", movement.concat(blocks, 0))
    return g


def test_any_thread_count_gives_the_same_bits(harness):
    g = every_kind_of_kernel()
    harness.check(g, relative=1e-4)
    library = harness.compile(g.mlir())
    one, two, seven = (library.run(g.input_arrays(), len(g.outputs), n) for n in (1, 2, 7))
    for label, *results in zip(g.outputs, one, two, seven, strict=True):
        assert len({result.tobytes() for result in results}) == 1, label


def test_that_model_has_every_kind_of_kernel(tmp_path):
    definitions = (ROOT / "include/ingot/Dialect/IngotAttrs.td").read_text()
    kinds = re.search(r'"KernelKind".*?\]>', definitions, re.DOTALL)[0]
    (tmp_path / "m.mlir").write_text(every_kind_of_kernel().mlir())
    ingot("compile", tmp_path / "m.mlir", "--stop-after=schedule", "-o", tmp_path / "out.mlir")
    used = re.findall(r"schedule <(?:kind = )?(\w+)", (tmp_path / "out.mlir").read_text())
    assert set(used) == set(re.findall(r'\d, "(\w+)">', kinds))


@pytest.mark.parametrize(
    "options",
    [
        "-o net.so",
        "-o net.o",
        "-o net.o --target riscv64",
        pytest.param("-o net --emit exe", marks=pytest.mark.full),
    ],
)
def test_compiling_twice_gives_the_same_files(tmp_path, options):
    """The second time has another folder, name for the model, environment and number of cores."""
    g = Graph()
    x = layers.softmax(layers.linear(g.random(1, Dynamic(5), 16), 8))
    g.output("y", ew.relu(x) * g.random(1, Dynamic(5), 1))
    written = []
    for place, cores in [("a", None), ("größer/still longer", {min(os.sched_getaffinity(0))})]:
        out, model = tmp_path / place / "out", tmp_path / f"{place}.mlir"
        out.mkdir(parents=True)
        model.write_text(g.mlir())
        subprocess.run(
            [INGOT, "compile", model, *options.split(), "--report=report.json"],
            cwd=out,
            env=os.environ | {"TMPDIR": str(out.parent)},
            preexec_fn=lambda cores=cores: cores and os.sched_setaffinity(0, cores),
            check=True,
        )
        written.append({path.name: path.read_bytes() for path in out.iterdir()})
    assert len(written[0]) >= 2
    assert [name for name in written[0] if written[0][name] != written[1][name]] == []
