"""Reduces a failing graph until no op can be taken out of it."""

from collections.abc import Iterator
from dataclasses import replace

from devtools.fuzz.sample import Runner, Sample, find_fault


def _smaller(sample: Sample) -> Iterator[Sample]:
    """Every value has its answer, so any of them can become the result, or an input."""
    outputs = list(sample.outputs)
    inner = [x for x in sample.computed() if x.name not in {y.name for y in outputs}]
    if len(outputs) > 1:
        yield from (replace(sample, outputs=[y]) for y in outputs)
        yield from (replace(sample, outputs=[y for y in outputs if y is not x]) for x in outputs)
    # Late cuts and early results remove the most.
    yield from (replace(sample, cuts=sample.cuts | {x.name}) for x in reversed(inner))
    defined = sample.graph.ops()
    for x in inner:
        if "tensor.empty" not in defined[x.name.partition("#")[0]]:
            yield replace(sample, outputs=[x])


def _candidates(samples: dict[int, Sample]) -> Iterator[dict[int, Sample]]:
    if len(samples) > 1:
        yield from ({seed: sample} for seed, sample in samples.items())
        yield from ({s: samples[s] for s in samples if s != dropped} for dropped in samples)
    for seed, sample in samples.items():
        yield from (samples | {seed: smaller} for smaller in _smaller(sample))


def shrink(samples: dict[int, Sample], fault: str, run: Runner) -> tuple[dict[int, Sample], str]:
    """Returns a part of `samples`, which are by seed, that still fails, and how it fails."""
    while True:
        for candidate in _candidates(samples):
            if found := find_fault(list(candidate.values()), run):
                samples, fault = candidate, found
                break
        else:
            return samples, fault
