"""Differential testing: seeded random graphs, compiled and compared with NumPy in float64."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from devtools.fuzz import linalg, tosa
from devtools.fuzz.sample import Runner, Sample, find_fault
from devtools.fuzz.shrink import shrink

GENERATORS: dict[str, Callable[[int], Sample]] = {"tosa": tosa.generate, "linalg": linalg.generate}

BATCH = 4
"""Graphs that share one compilation, and so the cost of starting the compiler and linking."""


@dataclass(frozen=True)
class Finding:
    """A fault, and the smallest graphs that show it: one, unless it takes several together."""

    samples: dict[int, Sample]
    """By seed."""
    fault: str

    def __str__(self) -> str:
        graphs = "".join(sample.mlir() for sample in self.samples.values())
        shortened = re.sub(r'("0x\w{32})\w+', r"\1...", graphs)
        return f"seed {', '.join(map(str, self.samples))}: {self.fault}\n{shortened}"


def without_branches(generator: str, seeds: Sequence[int]) -> list[int]:
    """The seeds that a GPU can run: a graph's branches depend on its inputs."""
    return [seed for seed in seeds if "scf.if" not in GENERATORS[generator](seed).mlir()]


def search(generator: str, seeds: Sequence[int], run: Runner) -> Iterator[Finding]:
    for start in range(0, len(seeds), BATCH):
        batch = {seed: GENERATORS[generator](seed) for seed in seeds[start : start + BATCH]}
        while batch and (fault := find_fault(list(batch.values()), run)):
            finding = Finding(*shrink(batch, fault, run))
            yield finding
            batch = {seed: batch[seed] for seed in batch if seed not in finding.samples}
