"""Fails if an exact figure of a workload has grown by over 3% since gate.csv was written."""

import argparse
import csv
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from devtools.compare import mismatch
from devtools.driver import compile_model
from devtools.graph import Dynamic, Graph, Value, layers
from devtools.graph.elementwise import relu
from devtools.graph.movement import transpose
from devtools.graph.networks import int8_classifier
from devtools.graph.reduction import reduce
from devtools.graph.window import Window, conv2d, depthwise_conv2d

TABLE = Path(__file__).with_suffix(".csv")
TOLERANCE = 0.03

_SIZES = ("code_bytes", "table_bytes", "arena_bytes", "stack_bytes")
_COUNTS = {f"instructions_{vlen}": vlen for vlen in (256, 512)}
_SAME = Window(pad=(1, 1, 1, 1))

Figures = Mapping[str, int]


def _graph(build: Callable[[Graph], Value]) -> Graph:
    g = Graph()
    g.output("y", build(g))
    return g


def _softmax(spelling: str) -> Graph:
    """The scores of attention with a padding mask, which must fuse however it is spelled."""
    mask = np.where(np.arange(384) < 300, 0, -1e4)[None, None]
    return _graph(lambda g: layers.softmax(g.random(2, 96, 384) + g.input(mask), -1, spelling))


def _convolution(g: Graph) -> Value:
    return relu(conv2d(g.random(1, 16, 16, 16), g.weight(32, 3, 3, 16), g.weight(32), _SAME))


def _depthwise(g: Graph) -> Value:
    return depthwise_conv2d(g.random(1, 24, 24, 48), g.weight(3, 3, 48, 1), g.weight(48), _SAME)


def _transformer() -> Graph:
    return _graph(lambda g: layers.transformer_block(g.random(1, 48, 64), heads=2))


@dataclass(frozen=True)
class Workload:
    build: Callable[[], Graph]
    target: str = "--target=riscv64"

    def measure(self, folder: Path) -> Figures:
        """Instructions are counted only on RISC-V, and only of code that gives the answer."""
        graph, model = self.build(), folder / "model.mlir"
        model.write_text(graph.mlir())
        library = compile_model(model, folder, self.target)
        figures = {name: library.report[name] for name in _SIZES}
        if not library.report["target"].startswith("riscv"):
            return figures
        inputs, (answer,) = graph.input_arrays(), graph.outputs.values()
        if problem := mismatch(library.run(inputs, 1, threads=1)[0], answer.data):
            raise ValueError(f"the result is wrong: {problem}")
        return figures | {
            name: library.count_instructions(n, inputs) for name, n in _COUNTS.items()
        }


WORKLOADS = {
    "softmax-stable": Workload(lambda: _softmax("stable")),
    "softmax-naive": Workload(lambda: _softmax("naive")),
    "linear": Workload(lambda: _graph(lambda g: layers.linear(g.random(1, 64, 128), 192))),
    "linear-dynamic": Workload(
        lambda: _graph(lambda g: layers.linear(g.random(1, Dynamic(45), 96), 100))
    ),
    "convolution": Workload(lambda: _graph(_convolution)),
    "depthwise": Workload(lambda: _graph(_depthwise)),
    "transpose": Workload(lambda: _graph(lambda g: transpose(g.random(4, 50, 70), 0, 2, 1))),
    "column-sum": Workload(lambda: _graph(lambda g: reduce("sum", g.random(6, 23, 500), 1))),
    "transformer": Workload(_transformer),
    "transformer-x86": Workload(_transformer, "--target=x86-64-v3"),
    "int8": Workload(lambda: int8_classifier(1, 16, 16)),
    "int8-rv32imc": Workload(lambda: int8_classifier(1, 16, 16), "--march=rv32imc"),
}


def read_table() -> dict[str, Figures]:
    with TABLE.open(newline="") as file:
        rows = {row.pop("workload"): row for row in csv.DictReader(file)}
    return {name: {key: int(n) for key, n in row.items() if n} for name, row in rows.items()}


def write_table(table: Mapping[str, Figures]) -> None:
    with TABLE.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["workload", *_COUNTS, *_SIZES], lineterminator="\n")
        writer.writeheader()
        writer.writerows({"workload": name, **figures} for name, figures in table.items())


def find_growth(stored: Figures, measured: Figures) -> list[str]:
    """A figure that was never stored counts as grown from 0."""
    return [
        f"{name} grew from {stored.get(name, 0):,} to {value:,}"
        for name, value in measured.items()
        if value > stored.get(name, 0) * (1 + TOLERANCE)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev gate", description=__doc__)
    parser.add_argument("--update", action="store_true", help="store today's figures")
    arguments = parser.parse_args()
    stored, measured, has_grown = read_table(), {}, False
    for name, workload in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            new = measured[name] = workload.measure(Path(folder))
        old = stored.get(name, {})
        changes = [f"{k} {old.get(k, 0):,} -> {n:,}" for k, n in new.items() if n != old.get(k)]
        print(f"{name}: {', '.join(changes) or 'unchanged'}")
        for growth in find_growth(old, new):
            print(f"  {growth}, which is over {TOLERANCE:.0%}")
            has_grown = True
    if arguments.update:
        write_table(measured)
    return int(has_grown and not arguments.update)


if __name__ == "__main__":
    sys.exit(main())
