"""Runs one peer on one model, in a process of its own so that its threads end with it."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.block_permute import load_baseline
from benchmarks.upstream import load_upstream, result_shape
from devtools.graph import Array

_MINIMUM_CALLS = 5
_LONG_CALL_SECONDS = 1


@dataclass(frozen=True)
class Session:
    """A loaded model with its buffers bound, so that `invoke` copies and allocates nothing."""

    invoke: Callable[[], object]
    outputs: Callable[[], list[Array]]
    calls: int = 1
    """How often `invoke` runs the model."""


def litert(model: Path, inputs: list[Array], threads: int) -> Session:
    from ai_edge_litert.interpreter import Interpreter

    # The default resolver hands the model to XNNPACK.
    interpreter = Interpreter(str(model), num_threads=threads)
    interpreter.allocate_tensors()
    for details, x in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], x)
    results = [details["index"] for details in interpreter.get_output_details()]
    return Session(interpreter.invoke, lambda: [interpreter.get_tensor(i) for i in results])


def onnxruntime(model: Path, inputs: list[Array], threads: int) -> Session:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for details, x in zip(session.get_inputs(), inputs, strict=True):
        # Its own allocations are aligned for its kernels, which NumPy's need not be.
        value = ort.OrtValue.ortvalue_from_shape_and_type(x.shape, x.dtype.type)
        value.update_inplace(x)
        binding.bind_ortvalue_input(details.name, value)
    for details in session.get_outputs():
        binding.bind_output(details.name)
    session.run_with_iobinding(binding)
    for details, value in zip(session.get_outputs(), binding.get_outputs(), strict=True):
        binding.bind_ortvalue_output(details.name, value)
    return Session(lambda: session.run_with_iobinding(binding), binding.copy_outputs_to_cpu)


def c_loop(model: Path, inputs: list[Array], _threads: int) -> Session:
    """Has one thread. A call is too short to time from Python, so it repeats in C."""
    result, calls = np.empty_like(inputs[0]), 200
    return Session(load_baseline(model, inputs[0], result, calls), lambda: [result], calls)


def upstream(model: Path, inputs: list[Array], _threads: int) -> Session:
    """Has one thread."""
    result = np.empty(result_shape(model), inputs[0].dtype)
    return Session(load_upstream(model, inputs, result), lambda: [result])


PEERS = {"c-loop": c_loop, "litert": litert, "onnxruntime": onnxruntime, "upstream": upstream}


def _median_milliseconds(invoke: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < _MINIMUM_CALLS or time.perf_counter() < deadline:
        start = time.perf_counter()
        invoke()
        times.append(time.perf_counter() - start)
        if times[-1] > _LONG_CALL_SECONDS:
            break
    return statistics.median(times) * 1000


def copy_milliseconds(array: Array, seconds: float) -> float:
    """Times `memcpy` on one thread. A bytearray has ordinary pages, where NumPy asks for huge."""
    source, copy = (memoryview(bytearray(array.tobytes())) for _ in range(2))

    def invoke() -> None:
        copy[:] = source

    return _median_milliseconds(invoke, seconds)


@dataclass(frozen=True)
class PeerRun:
    name: str
    model: Path
    inputs: list[Array]
    threads: int

    def outputs(self) -> list[Array]:
        with _fresh_process() as process:
            return process.submit(self._outputs).result()

    def milliseconds(self, seconds: float) -> float:
        with _fresh_process() as process:
            return process.submit(self._milliseconds, seconds).result()

    def _warm_session(self) -> Session:
        session = PEERS[self.name](self.model, self.inputs, self.threads)
        session.invoke()
        return session

    def _outputs(self) -> list[Array]:
        return self._warm_session().outputs()

    def _milliseconds(self, seconds: float) -> float:
        session = self._warm_session()
        return _median_milliseconds(session.invoke, seconds) / session.calls


def _fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))
