"""Compiles a case, checks every contender's outputs, and times the contenders in turns."""

import resource
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median, median_low

import numpy as np

from benchmarks import iree_cache, machine
from benchmarks.cases import Case, Files
from benchmarks.contender import Contender, ContenderError, started
from benchmarks.peers import PEERS
from benchmarks.results import OURS, Result, Start, Timing
from devtools.compare import mismatch
from devtools.driver import compile_model, save_arrays
from devtools.graph import Array

_PEER_TOLERANCE = 0.25
"""Of the largest element. A peer may round as it likes, but has to compute the model."""

_LEAST_ROUNDS = 2
_BEHIND_A_PEER, _BEHIND_INGOT = 1.4, 10
"""After those rounds, a peer is dropped if its best turn is this many times another's."""

_STARTS, _STARTS_MILLISECONDS = 5, 1500
"""A contender starts that often, or until its starts have taken that long."""


class WrongResultError(Exception):
    pass


@dataclass(frozen=True)
class _Field:
    """The contenders of one case, and the file that each of them loads."""

    case: Case
    models: dict[str, Path]
    inputs: list[Path]

    def start(self, name: str, threads: int, stack: ExitStack) -> Contender:
        return stack.enter_context(started(name, self.models[name], self.inputs, threads))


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

        modules, refusals = compile_for_peers(case, files)
        models = dict.fromkeys(PEERS, files.peer_model) | modules | {OURS: library.path}
        field = _Field(case, models, save_arrays(files.inputs, folder))
        timings = [Timing(threads, left_out=dict(refusals)) for threads in self.threads]
        for timing in timings:
            with ExitStack() as stack:
                self._take_turns(_start_checked(field, timing, stack), timing)
            if case.featured:
                _measure_starts(field, timing)
            if case.flops:
                timing.peak_gigaflops = machine.peak_gigaflops(files.model, timing.threads)

        model_format = "tensorflow_lite" if files.model.suffix == ".tflite" else "onnx"
        shipped = {name: PEERS[name].shipped_bytes(model_format) for name in timings[0].peers}
        shipped[OURS] = library.path.stat().st_size - library.report["weight_bytes"]
        input_bytes = files.inputs[0].nbytes
        facts = machine.describe(), library.report, compile_seconds, input_bytes, shipped
        return Result(*facts, timings)

    def _take_turns(self, contenders: dict[str, Contender], timing: Timing) -> None:
        """Short turns spread a shared machine's slow spells over every contender."""
        turns = {OURS: timing.ingot, "copy": timing.copy, **timing.peers}
        for number in range(1, self.rounds + 1):
            for name in reversed(contenders) if number % 2 else contenders:
                turns[name].append(contenders[name].take_turn(self.seconds))
            if number >= _LEAST_ROUNDS:
                behind = far_behind(timing)
                contenders = {name: c for name, c in contenders.items() if name not in behind}


def far_behind(timing: Timing) -> set[str]:
    best = {name: min(turns) for name, turns in timing.peers.items()}
    limit = min([_BEHIND_INGOT * min(timing.ingot), *(_BEHIND_A_PEER * ms for ms in best.values())])
    return {name for name, milliseconds in best.items() if milliseconds > limit}


def compile_for_peers(case: Case, files: Files) -> tuple[dict[str, Path], dict[str, str]]:
    """Returns the module of each peer that compiles ahead of time, or else why it has none."""
    modules, refusals = {}, {}
    for name in filter(iree_cache.FLAG_SETS.__contains__, case.peers):
        try:
            shapes = [x.shape for x in files.inputs]
            modules[name] = iree_cache.compiled(files.peer_model, shapes, name)
        except iree_cache.IreeError as error:
            refusals[name] = str(error)
    return modules, refusals


def _start_checked(field: _Field, timing: Timing, stack: ExitStack) -> dict[str, Contender]:
    """Ingot and the first peer have to work. Another peer that does not is left out."""
    case, threads = field.case, timing.threads
    contenders = {name: field.start(name, threads, stack) for name in [OURS, *case.peers[:1]]}
    if not case.peers:
        return contenders
    name = case.reference or case.peers[0]
    expected = (contenders.get(name) or field.start(name, threads, stack)).outputs()
    absolute = None if case.exported else case.tolerance
    _check(contenders[OURS].outputs(), expected, name, case.tolerance, absolute)

    for peer in (peer for peer in case.peers if peer not in timing.left_out):
        try:
            contender = contenders.pop(peer, None) or field.start(peer, threads, stack)
            _check(contender.outputs(), expected, name, _PEER_TOLERANCE, None)
        except (ContenderError, WrongResultError) as error:
            if peer == case.peers[0]:
                raise WrongResultError(f"{peer}: {error}") from None
            timing.left_out[peer] = str(error)
        else:
            contenders[peer], timing.peers[peer] = contender, []
    if case.streams:
        contenders["copy"] = field.start("copy", threads, stack)
    return contenders


def _check(
    outputs: list[Array], expected: list[Array], name: str, relative: float, absolute: float | None
) -> None:
    if len(outputs) != len(expected):
        raise WrongResultError(f"there are {len(outputs)} outputs, and {name} has {len(expected)}")
    for index, (x, y) in enumerate(zip(outputs, expected, strict=True)):
        # `mismatch` allows integers no tolerance.
        floats = x if x.dtype.kind == "f" else x.astype(np.float64)
        if problem := mismatch(floats, y, relative=relative, absolute=absolute):
            raise WrongResultError(f"output {index} differs from {name}'s: {problem}")


def _measure_starts(field: _Field, timing: Timing) -> None:
    starts: dict[str, list[Start]] = {name: [] for name in [OURS, *timing.peers]}
    for _ in range(_STARTS):
        for name, found in starts.items():
            if sum(start.milliseconds for start in found) > _STARTS_MILLISECONDS:
                continue
            with ExitStack() as stack:
                found.append(field.start(name, timing.threads, stack).start)
    for name, found in starts.items():
        peak_bytes = median_low(start.peak_bytes for start in found)
        timing.starts[name] = Start(median(start.milliseconds for start in found), peak_bytes)


def _child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
