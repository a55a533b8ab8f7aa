"""Each kind of kernel at awkward sizes, and control flow, under the sanitizers."""

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import ingot, save_arrays
from devtools.graph import Dynamic, Graph, layers
from devtools.graph.movement import concat, gather, pad, transpose
from devtools.graph.reduction import argmax, matmul, reduce
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d
from harness import RISCV, TARGETS, THREADS, Harness
from test_generic import BRANCH, LOOP


def control_flow(g, x):
    flag = g.input(True, "i1")
    text = BRANCH.substitute(flag=flag.name, x=x.name, type=x.type)
    x = g.emit(text, 2 * x.data, x.shape, "f32")
    zero, one, two = (g.define(f"arith.constant {n} : index") for n in range(3))
    text = LOOP.substitute(zero=zero, one=one, count=two, x=x.name, type=x.type)
    answer = x.data
    for _ in range(2):
        answer = answer + np.tanh(answer[:, ::-1])
    return g.emit(text, answer, x.shape, "f32")


def every_kernel():
    """Most values pass through the arena, and some kernels are large enough for threads."""
    g = Graph()
    x = matmul(g.random(1, 131, 67), g.random(1, 67, 33, scale=0.1))
    g.output("rows", layers.softmax(layers.linear(layers.layer_norm(x), 17)))
    g.output("columns", reduce("sum", transpose(x, 0, 2, 1), 1))
    g.output("argmax", argmax(g.random(3, 19), 1))
    heads = g.random(2, 13, 9), g.random(2, 19, 9), g.random(2, 19, 17)
    g.output("attention", layers.attention(*heads))
    same = Window(pad=(1, 1, 1, 1))
    image = conv2d(g.random(1, 9, 7, 3), g.weight(7, 3, 3, 3), g.weight(7), same)
    image = depthwise_conv2d(image, g.weight(3, 3, 7, 1), g.weight(7), same)
    g.output("windows", max_pool2d(image, (2, 2), Window()))
    rows = gather(x, g.input([[130, 0, 7]], "i32"))
    g.output("movement", pad(concat([rows, rows * 2], 2), [(0, 0), (1, 0), (2, 1)]))
    g.output("dynamic", layers.softmax(reduce("max", g.random(Dynamic(3), 5, Dynamic(9)), 1)))
    g.output("control flow", control_flow(g, g.random(3, 19) * 0.5))
    return g


@pytest.mark.parametrize(
    ("sanitizer", "target"),
    [
        ("address", TARGETS[0]),
        ("address", RISCV),
        pytest.param("address", TARGETS[1], marks=pytest.mark.full),
        pytest.param("thread", TARGETS[0], marks=pytest.mark.full),
        pytest.param("thread", TARGETS[1], marks=pytest.mark.full),
    ],
)
def test_every_kernel_runs_clean(tmp_path, sanitizer, target):
    """A report, of a leak too, fails the run."""
    g = every_kernel()
    library = Harness(target, tmp_path).compile(g.mlir(), "--sanitize", sanitizer)
    # `ingot run` builds a program each time, so there is only one run.
    results = library.run(g.input_arrays(), len(g.outputs), THREADS)
    for (label, value), actual in zip(g.outputs.items(), results, strict=True):
        assert mismatch(actual, value.data) is None, label


@pytest.mark.full
def test_run_compiles_a_model_with_the_sanitizer(tmp_path, monkeypatch):
    g = Graph()
    g.output("y", layers.softmax(g.random(3, 17)))
    model, result = tmp_path / "model.mlir", tmp_path / "y.npy"
    model.write_text(g.mlir())
    (x,) = save_arrays(g.input_arrays(), tmp_path)
    monkeypatch.setenv("ASAN_OPTIONS", "atexit=1:log_path=stdout")
    printed = ingot("run", model, "--sanitize", "address", "--input", x, "--output", result)
    assert "AddressSanitizer exit stats" in printed
    assert mismatch(np.load(result), g.outputs["y"].data) is None
