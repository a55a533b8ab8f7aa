"""Compile time follows the model. Work is counted in instructions, never in seconds."""

import os
import pty
import subprocess

import pytest

from devtools.driver import ingot
from devtools.families import FAMILIES
from devtools.locations import INGOT
from devtools.networks import resnet, vision_transformer
from harness import Harness, require_tool
from work import WorkCounter

FULL = pytest.mark.full


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    counter = WorkCounter(require_tool("qemu-x86_64"), tmp_path_factory.mktemp("work"))
    yield counter
    counter.close()


def find_quadratic(counter, write, sizes=(64, 256, 1024)):
    """Describes the blocks of code whose work grows with the square of the model, if any do.

    With four times the ops, a linear block does four times the work and a quadratic one sixteen.
    Each block is judged alone, so a cheap quadratic loop cannot hide behind the linear work.
    Collisions among hashed addresses can look the same, but differ from run to run. So a suspect
    has to grow at every step, and again when all are repeated.
    """
    suspects = True
    for _ in range(2):
        smaller = counter.compile(write(sizes[0]))
        for ops in sizes[1:]:
            larger = counter.compile(write(ops))
            grown = larger.outgrowing(smaller, 8)
            suspects &= grown.blocks > 2 * ops**2
            if not suspects.any():
                return None
            smaller = larger
    return counter.describe(grown)


@pytest.mark.parametrize(
    "family",
    [
        "elementwise-chain",
        "many-inputs",
        "scalar-conditions",
        *(
            pytest.param(name, marks=FULL)
            for name in (
                "constant-chain",
                "dynamic-chain",
                "dynamic-concat",
                "dynamic-layers",
                "insertion-chain",
                "many-live-buffers",
                "many-outputs",
                "reshape-chain",
                "size-chain",
                "tensor-conditions",
                "wide-dynamic-concat",
            )
        ),
    ],
)
def test_no_pass_is_quadratic(counter, family):
    found = find_quadratic(counter, lambda ops: FAMILIES[family](ops).mlir())
    assert not found, found


def test_quadratic_work_is_found(counter):
    """A model whose ops grow with the square of its nominal size must be caught."""

    def squared(size):
        dead = "".join(f"%{i} = arith.constant 0 : index\n" for i in range(size**2))
        return f"func.func @main(%x: tensor<f32>) -> tensor<f32> {{{dead}return %x : tensor<f32>}}"

    assert find_quadratic(counter, squared, (8, 32))


@pytest.mark.parametrize(
    "models",
    [
        pytest.param(lambda: [(resnet(1, n), "x86-64-v3") for n in (1, 256)], id="batch"),
        pytest.param(
            lambda: [(vision_transformer(1), f"x86-64-v{level}") for level in (3, 4)],
            id="vector-width",
        ),
    ],
)
def test_time_follows_neither_batch_nor_vector_width(models, tmp_path):
    """Every step from vectorizing on takes time by the amount of code."""
    lines = []
    for model, target in models():
        (tmp_path / "model.mlir").write_text(model)
        options = "--target", target, "--stop-after", "llvm", "-o", "-"
        lines.append(ingot("compile", tmp_path / "model.mlir", *options).count("\n"))
    assert max(lines) < 1.5 * min(lines), lines


@pytest.mark.parametrize(
    ("family", "target"),
    [
        ("branch-chain", "x86-64-v3"),
        pytest.param("many-outputs", "x86-64-v3", marks=FULL),
        pytest.param("dynamic-concat", "riscv64", marks=FULL),
    ],
)
def test_oversized_host_skips_the_optimiser(family, target, tmp_path):
    graph = FAMILIES[family](600)
    Harness(target, tmp_path).check(graph)
    options = "--target", target, "--emit=llvm", "-o", "-"
    assert "optnone" in ingot("compile", tmp_path / "0/model.mlir", *options)


@pytest.mark.parametrize("family", ["dim-chain", "in-place-chain", "wide-dynamic-concat"])
def test_results_survive_what_bounds_the_work(family, tmp_path):
    Harness("x86-64-v3", tmp_path).check(FAMILIES[family](130))


def test_output_does_not_depend_on_the_cores(tmp_path):
    graph = FAMILIES["distinct-kernels"](320)
    harness = Harness("x86-64-v3", tmp_path)
    harness.check(graph)
    model, one_core = tmp_path / "0/model.mlir", str(min(os.sched_getaffinity(0)))
    command = [INGOT, "compile", model, "-o", tmp_path / "model.so", *harness.options]
    timed = subprocess.run(
        ["taskset", "-c", one_core, *command, "--time-passes"],
        check=True,
        capture_output=True,
        text=True,
    )
    assert (tmp_path / "model.so").read_bytes() == (tmp_path / "0/model.so").read_bytes()
    steps = [line.split("%")[-1].strip() for line in timed.stderr.splitlines()]
    assert {"load", "fuse", "FusePass", "optimize", "join", "weights", "link"} <= set(steps)


def test_progress_shows_on_a_terminal(tmp_path):
    """The model comes through a pipe, and only once the compiler has said that it is waiting."""
    terminal, stderr = pty.openpty()
    with subprocess.Popen(
        [INGOT, "compile", "-", "-o", tmp_path / "model.so"],
        stdin=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | {"TERM": "xterm"},
    ) as compiler:
        os.close(stderr)
        with os.fdopen(terminal, "rb", buffering=0) as screen:
            assert b" s: load" in screen.read(100)
            compiler.communicate(FAMILIES["elementwise-chain"](2).mlir().encode())
            assert screen.read(1 << 16).endswith(b"\r\x1b[K")
    assert compiler.returncode == 0
