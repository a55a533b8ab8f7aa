"""Differential testing: seeded random graphs, compiled and compared with NumPy in float64."""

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

    seeds: Sequence[int]
    samples: Sequence[Sample]
    fault: str

    def __str__(self) -> str:
        graphs = "".join(sample.mlir() for sample in self.samples)
        return f"seed {', '.join(map(str, self.seeds))}: {self.fault}\n{graphs}"


def search(generator: str, seeds: Sequence[int], run: Runner) -> Iterator[Finding]:
    for start in range(0, len(seeds), BATCH):
        batch = {seed: GENERATORS[generator](seed) for seed in seeds[start : start + BATCH]}
        together = find_fault(list(batch.values()), run)
        if together is None:
            continue
        alone = {seed: fault for seed, one in batch.items() if (fault := find_fault([one], run))}
        for seed, fault in alone.items():
            small, remaining = shrink(batch[seed], fault, run)
            yield Finding([seed], [small], remaining)
        if not alone:
            yield Finding(list(batch), list(batch.values()), together)
