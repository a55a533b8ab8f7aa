"""Compiles pairs of models that differ in one way, and prints their CPU time and peak memory."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from benchmarks.tables import table, verdict
from devtools.families import FAMILIES, Family
from devtools.locations import INGOT
from devtools.networks import resnet, vision_transformer

GROWTH = 10


@dataclass(frozen=True)
class Model:
    write: Callable[[], str]
    target: str = "host"


@dataclass(frozen=True)
class Pair:
    """The second model may take `limit` times the time and the memory of the first."""

    first: Model
    second: Model
    limit: float


def _pairs(ops: int) -> dict[str, Pair]:
    def grown(family: Family) -> Pair:
        return Pair(
            Model(lambda: family(ops).mlir()), Model(lambda: family(GROWTH * ops).mlir()), 13
        )

    def vit() -> str:
        return vision_transformer(12)

    return {name: grown(family) for name, family in FAMILIES.items()} | {
        "batch": Pair(Model(lambda: resnet(4, 1)), Model(lambda: resnet(4, 256)), 1.5),
        "vector-width": Pair(Model(vit, "x86-64-v3"), Model(vit, "x86-64-v4"), 1.5),
    }


def _measure(model: Model, rounds: int, folder: Path) -> tuple[float, float]:
    """Returns the least CPU seconds of any round, and the peak megabytes."""
    path = folder / "model.mlir"
    # A child's peak memory starts at its parent's, which writing a large model would raise.
    writer = get_context("fork").Process(target=lambda: path.write_text(model.write()))
    writer.start()
    writer.join()
    if writer.exitcode != 0:
        sys.exit("the model could not be written")
    command = [INGOT, "compile", path, "-o", folder / "model.so", "--target", model.target]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    seconds, megabytes = [], []
    for _ in range(rounds):
        child = os.posix_spawn(INGOT, list(map(str, command)), os.environ, file_actions=quiet)
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            sys.exit(f"ingot ended with status {os.waitstatus_to_exitcode(status)}")
        seconds.append(usage.ru_utime + usage.ru_stime)
        megabytes.append(usage.ru_maxrss / 1024)
    return min(seconds), max(megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.compile_time", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(_pairs(0)))
    parser.add_argument("--ops", type=int, default=2000, help="of the smaller; default 2000")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts; default 3")
    arguments = parser.parse_args()
    pairs = _pairs(arguments.ops)
    if unknown := [name for name in arguments.cases if name not in pairs]:
        parser.error(f"no case is named {unknown[0]}; there are {', '.join(pairs)}")
    if arguments.ops < 64 or arguments.rounds < 1:
        parser.error("expected at least 64 ops and one round")

    rows = []
    for name in arguments.cases or pairs:
        print(f"{name}: measuring", file=sys.stderr)
        pair = pairs[name]
        with tempfile.TemporaryDirectory() as folder:
            (time, memory), (more_time, more_memory) = (
                _measure(model, arguments.rounds, Path(folder))
                for model in (pair.first, pair.second)
            )
        ratios = more_time / time, more_memory / memory
        times = f"{time:.2f}", f"{more_time:.2f}", f"{ratios[0]:.1f}x"
        memories = f"{memory:.0f}", f"{more_memory:.0f}", f"{ratios[1]:.1f}x"
        rows.append(
            [name, *times, *memories, f"{pair.limit}x {verdict(max(ratios) <= pair.limit)}"]
        )
    print(table(["Case", "CPU s", "Then", "Ratio", "Peak MB", "Then", "Ratio", "Target"], rows))


if __name__ == "__main__":
    main()
