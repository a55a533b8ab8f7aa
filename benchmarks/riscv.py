"""Counts RISC-V instructions under qemu, and has llvm-mca time the hot loops."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from devtools.assembly import Loop, emit_assembly, innermost_loops
from devtools.compare import mismatch
from devtools.driver import compile_model, ingot
from devtools.graph import Graph, Value, layers
from devtools.graph.window import Window, conv2d

_TARGET = "--target=riscv64"
_VLENS = (128, 256, 512, 1024)
# The first two run in order.
_CORES = ("spacemit-x60", "sifive-x280", "sifive-p670")
_TURNS = 100
_MULTIPLY_ADD = r"vfm(acc|add)"


@dataclass(frozen=True)
class Workload:
    build: Callable[[Graph], Value]
    limits: dict[int, int]
    """The most instructions that a call may take, by vector length."""
    rivals: tuple[tuple[int, int], ...] = ()
    """The lanes and rows of other schedules, to time beside the compiler's own."""


def _softmax(spelling: str) -> Workload:
    return Workload(
        lambda g: layers.softmax(g.random(4, 384, 384, scale=2), spelling=spelling),
        {256: 780_000, 512: 440_000},
    )


def _masked_softmax(g: Graph) -> Value:
    mask = np.where(np.arange(384) < 308, 0, -1e4)[None, None]
    return layers.softmax(g.random(4, 384, 384, scale=2) + g.input(mask))


def _convolution(g: Graph) -> Value:
    same = Window(pad=(1, 1, 1, 1))
    return conv2d(g.random(1, 32, 32, 16), g.weight(16, 3, 3, 16), g.weight(16), same)


WORKLOADS = {
    "softmax": replace(_softmax("stable"), rivals=((2, 1), (4, 1), (8, 1))),
    **{f"softmax-{s}": _softmax(s) for s in ("naive", "divide", "log-sum-exp", "linalg")},
    "softmax-masked": Workload(_masked_softmax, {256: 850_000, 512: 480_000}),
    "linear": Workload(
        lambda g: layers.linear(g.random(1, 384, 512), 128),
        {256: 2_300_000, 512: 1_150_000},
        rivals=((2, 12), (4, 12), (16, 3)),
    ),
    "conv": Workload(_convolution, {256: 370_000, 512: 370_000}, rivals=((2, 11), (8, 7))),
}


def _row(*cells: object) -> str:
    return f"| {' | '.join(f'{c:,}' if isinstance(c, int) else str(c) for c in cells)} |"


def _heading(*cells: str) -> str:
    return f"{_row(*cells)}\n|{'---|' * len(cells)}"


def _count(name: str, graph: Graph, model: Path) -> tuple[str, list[str]]:
    """Returns a row of the table, and what is wrong."""
    library = compile_model(model, model.parent, _TARGET)
    inputs, (answer,) = graph.input_arrays(), graph.outputs.values()
    counts, problems = [], []
    for vlen in _VLENS:
        (result,) = replace(library, core=(f"--vlen={vlen}",)).run(inputs, 1, threads=1)
        if problem := mismatch(result, answer.data):
            problems.append(f"{name} is wrong at VLEN {vlen}: {problem}")
        counts.append(library.count_instructions(vlen, inputs))
        if counts[-1] > (limit := WORKLOADS[name].limits.get(vlen, counts[-1])):
            problems.append(f"{name} takes over {limit:,} instructions at VLEN {vlen}")
    return _row(f"`{name}`", *counts, library.report["code_bytes"]), problems


def _cycles(loop: Loop, core: str) -> float:
    """Of one turn, with every load a hit in L1."""
    setting = [f"# LLVM-MCA-RISCV-LMUL M{loop.group}", "# LLVM-MCA-RISCV-SEW E32"]
    command = ["llvm-mca-22", "-mtriple=riscv64", f"-mcpu={core}", f"-iterations={_TURNS}"]
    text = "\n".join([*setting, *loop.lines])
    report = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / _TURNS


def _hot_loops(assembly: str) -> list[tuple[Loop, int]]:
    """Returns each with the registers of work that a turn does."""
    loops = [loop for loop in innermost_loops(assembly) if loop.count("v")]
    if loops[0].function.startswith("row"):
        return [(loop, loop.group) for loop in loops]
    tile = max(loops, key=lambda loop: loop.count(_MULTIPLY_ADD))
    return [(tile, tile.count(_MULTIPLY_ADD) * tile.group)]


def _reschedule(model: Path, lanes: int, rows: int) -> Path:
    """Writes the model with another register tile, in panels of the same width."""
    scheduled = model.with_name("scheduled.mlir")
    ingot("compile", model, _TARGET, "--stop-after=schedule", "-o", scheduled)
    text = re.sub(
        r"lanes = (\d+), vectors = (\d+)",
        lambda old: f"lanes = {lanes}, vectors = {int(old[1]) * int(old[2]) // lanes}",
        scheduled.read_text(),
    )
    scheduled.write_text(re.sub(r"\brows = \d+", f"rows = {rows}", text))
    return scheduled


def _time(name: str, model: Path, rivals: Iterable[tuple[int, int]]) -> Iterator[str]:
    for rival in (None, *rivals):
        loops = _hot_loops(emit_assembly(_reschedule(model, *rival) if rival else model, _TARGET))
        groups = ", ".join(str(loop.group) for loop, _ in loops)
        costs = [
            sum(len(loop.lines) / work for loop, work in loops),
            *(sum(_cycles(loop, core) / work for loop, work in loops) for core in _CORES),
        ]
        yield _row(f"`{name}`", groups if rival else f"**{groups}**", *(f"{c:.2f}" for c in costs))


def main() -> int:
    argparse.ArgumentParser(prog="tools/dev bench-riscv", description=__doc__).parse_args()
    counts = [_heading("Workload", *(f"VLEN {vlen}" for vlen in _VLENS), "Code bytes")]
    cycles = [_heading("Workload", "LMUL", "Instructions", *_CORES)]
    problems = []
    for name, workload in WORKLOADS.items():
        print(f"{name}: measuring", file=sys.stderr)
        graph = Graph()
        graph.output("y", workload.build(graph))
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.mlir")
            model.write_text(graph.mlir())
            row, found = _count(name, graph, model)
            counts.append(row)
            problems += found
            if workload.rivals:
                cycles += _time(name, model, workload.rivals)
    print("\n".join(counts), "\n".join(cycles), sep="\n\n")
    for problem in problems:
        print(f"FAILED: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
