"""Compiles random graphs, compares them with NumPy, and prints each failure at its smallest."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from devtools.driver import compile_model, save_arrays
from devtools.fuzz import GENERATORS, Finding, search, without_branches
from devtools.gpu import cuda_environment
from devtools.graph import Array
from devtools.locations import INGOT

_THREADS = 3


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    seeds = range(int(first), int(end) if end else int(first) + 1)
    if not seeds or seeds.start < 0:
        raise ValueError(text)
    return seeds


def save(finding: Finding, folder: Path) -> None:
    for seed, sample in finding.samples.items():
        place = folder / str(seed)
        place.mkdir(parents=True, exist_ok=True)
        (place / "model.mlir").write_text(sample.mlir())
        save_arrays(sample.input_arrays(), place)
        save_arrays([y.data for y in sample.outputs], place, "expected")
        print(f"saved in {place}\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/dev fuzz", description=__doc__, epilog="Other options go to `ingot compile`."
    )
    parser.add_argument("generator", choices=GENERATORS)
    parser.add_argument("seeds", type=seed_range, help="N, or FIRST:END without END itself")
    arguments, options = parser.parse_known_args()
    if {"cuda", "--target=cuda"} & set(options):
        os.environ.update(cuda_environment())
        arguments.seeds = without_branches(arguments.generator, arguments.seeds)

    def run(model: str, inputs: list[Array], results: int) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.mlir")
            path.write_text(model)
            return compile_model(path, Path(folder), *options).run(inputs, results, _THREADS)

    failures = 0
    for finding in search(arguments.generator, arguments.seeds, run):
        print(finding)
        save(finding, INGOT.parents[1] / "fuzz" / arguments.generator)
        failures += 1
    print(f"{len(arguments.seeds)} graphs, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
