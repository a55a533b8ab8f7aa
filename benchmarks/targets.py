"""Holds results to the targets of their cases and suites."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.cases import Case, Suite
from benchmarks.peers import PEERS
from benchmarks.results import OURS, Result, Timing

Measured = list[tuple[Case, Result]]


@dataclass(frozen=True)
class Finding:
    """A figure that has to reach its target."""

    subject: str
    threads: int
    figure: float
    target: float

    @property
    def met(self) -> bool:
        return self.figure >= self.target


def by_suite(measured: Measured) -> dict[Suite, Measured]:
    suites: dict[Suite, Measured] = {}
    for case, result in measured:
        suites.setdefault(case.suite, []).append((case, result))
    return suites


def share_of_peak(case: Case, timing: Timing) -> float:
    """The peak is the best of its trials, so it is set against the best turn."""
    return (case.flops or 0) / (1e6 * min(timing.ingot) * timing.peak_gigaflops)


def suite_means(suite: Suite, members: Measured) -> Iterator[Finding]:
    speedups: dict[int, list[float]] = {}
    for timing in (timing for _, result in members for timing in result.timings):
        speedup = timing.speedup(suite.mean_peer or timing.fastest_peer())
        speedups.setdefault(timing.threads, []).append(speedup)
    peer = PEERS[suite.mean_peer].title if suite.mean_peer else "the fastest peer"
    for threads, found in speedups.items():
        subject = f"{suite.title}: geometric mean of {len(found)} speedups over {peer}"
        yield Finding(subject, threads, geometric_mean(found), suite.mean_target or 0)


def _case_findings(case: Case, timing: Timing) -> Iterator[Finding]:
    if case.peak_share:
        share = share_of_peak(case, timing)
        yield Finding(f"{case.name}: share of the peak", timing.threads, share, case.peak_share)
    for peer, target in case.start_speedup.items():
        ours, theirs = timing.starts[OURS], timing.starts[peer]
        whose = f"{case.name}: {PEERS[peer].title}'s"
        sooner = theirs.milliseconds / ours.milliseconds
        yield Finding(
            f"{whose} time to a first result, over Ingot's", timing.threads, sooner, target
        )
        smaller = theirs.peak_bytes / ours.peak_bytes
        yield Finding(f"{whose} peak memory, over Ingot's", timing.threads, smaller, 1)


def findings(measured: Measured) -> Iterator[Finding]:
    """All but each case's speedup and compile time, which stand in their own tables."""
    for suite, members in by_suite(measured).items():
        if suite.mean_target:
            yield from suite_means(suite, members)
    for case, result in measured:
        for timing in result.timings:
            yield from _case_findings(case, timing)
