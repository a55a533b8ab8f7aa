"""Compiles a case, checks its outputs, and times the contenders in turns."""

import resource
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.cases import Case, Files
from benchmarks.peers import PeerRun, copy_milliseconds
from devtools.compare import mismatch
from devtools.driver import Library, compile_model


class WrongResultError(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    """Milliseconds of a call, in each round."""

    threads: int
    ingot: list[float]
    peers: dict[str, list[float]]
    copy: list[float]
    """Of a copy of the first input, if the case streams it."""

    def speedup(self, peer: str) -> float:
        """Compares within each round, as a shared machine's speed drifts between them."""
        rounds = zip(self.peers[peer], self.ingot, strict=True)
        return statistics.median(theirs / ours for theirs, ours in rounds)


@dataclass(frozen=True)
class Result:
    case: Case
    library: Library
    compile_seconds: float
    input_bytes: int
    timings: list[Timing]


@dataclass(frozen=True)
class Method:
    threads: list[int]
    rounds: int
    seconds: float

    def measure(self, case: Case, folder: Path) -> Result:
        files = case.prepare(folder)
        before = _child_cpu_seconds()
        library = compile_model(files.model, folder)
        compile_seconds = _child_cpu_seconds() - before
        timings = [self._time(case, files, library, threads) for threads in self.threads]
        return Result(case, library, compile_seconds, files.inputs[0].nbytes, timings)

    def _time(self, case: Case, files: Files, library: Library, threads: int) -> Timing:
        peers = [PeerRun(n, model, files.inputs, threads) for n, model in files.peer_models.items()]
        for peer in peers:
            _check(library, peer, case)
        ours: list[float] = []
        copy: list[float] = []
        theirs: dict[str, list[float]] = {peer.name: [] for peer in peers}
        # Taking turns spreads a shared machine's slow spells over every contender.
        for _ in range(self.rounds):
            ours.append(library.bench(files.inputs, threads, self.seconds))
            for peer in peers:
                theirs[peer.name].append(peer.milliseconds(self.seconds))
            if case.streams:
                copy.append(copy_milliseconds(files.inputs[0], self.seconds))
        return Timing(threads, ours, theirs, copy)


def peak_gigaflops(folder: Path) -> float:
    source, program = Path(__file__).with_name("peak.c"), folder / "peak"
    flags = ["-O2", "-march=native", "-ffp-contract=fast"]
    subprocess.run(["clang-22", *flags, source, "-o", program], check=True)
    return float(subprocess.check_output([program]))


def _check(library: Library, peer: PeerRun, case: Case) -> None:
    absolute = None if case.exported else case.tolerance
    expected = peer.outputs()
    for index, actual in enumerate(library.run(peer.inputs, len(expected), peer.threads)):
        if problem := mismatch(actual, expected[index], relative=case.tolerance, absolute=absolute):
            raise WrongResultError(f"output {index} differs from {peer.name}'s: {problem}")


def _child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
