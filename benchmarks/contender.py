"""A contender is a process that loads a model once, and is stopped between its turns.

So its spinning threads never compete with another's. It talks in lines:

    loading       it writes, if Python has first had to start; it goes on after an empty line
    ready         it writes, once it has its first result
    time SECONDS  it calls the model for that long, and writes the median milliseconds
    save STEM     it saves its outputs as STEM_0.npy and so on, and writes how many there are
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from benchmarks.results import OURS, Start
from devtools.graph import Array
from devtools.locations import INGOT, ROOT

PROGRAM = INGOT.with_name("ingot-contender")

_ENVIRONMENT = {
    "PYTHONPATH": f"{ROOT}:{ROOT / 'tools'}",
    # NumPy's own threads would spin for a while after they start.
    "OPENBLAS_NUM_THREADS": "1",
}


class ContenderError(Exception):
    pass


class Contender:
    def __init__(self, process: "subprocess.Popen[str]", log: IO[str], began: float) -> None:
        self._process, self._log = process, log
        interpreter_bytes = 0
        if self._read() == "loading":
            Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Forgets the peak so far.
            interpreter_bytes, began = self._peak_bytes(), time.perf_counter()
            self._ask("")
        milliseconds = 1000 * (time.perf_counter() - began)
        self.start = Start(milliseconds, self._peak_bytes() - interpreter_bytes)
        process.send_signal(signal.SIGSTOP)

    def take_turn(self, seconds: float) -> float:
        return float(self._order(f"time {seconds}"))

    def outputs(self) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            count = int(self._order(f"save {folder}/output"))
            return [np.load(f"{folder}/output_{i}.npy") for i in range(count)]

    def _order(self, line: str) -> str:
        self._process.send_signal(signal.SIGCONT)
        answer = self._ask(line)
        self._process.send_signal(signal.SIGSTOP)
        return answer

    def _ask(self, line: str) -> str:
        print(line, file=self._process.stdin, flush=True)
        return self._read()

    def _read(self) -> str:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return line.strip()
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().strip().splitlines()
        raise ContenderError(lines[-1][:200] if lines else f"ended with status {status}")

    def _peak_bytes(self) -> int:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


@contextmanager
def started(name: str, model: Path, inputs: list[Path], threads: int) -> Iterator[Contender]:
    """Starts Ingot on a library, or one of `benchmarks.peers` on its model."""
    program = [str(PROGRAM)] if name == OURS else [sys.executable, "-Pm", "benchmarks.serve", name]
    command = [*program, str(model), f"--threads={threads}", *(f"--input={x}" for x in inputs)]
    pipe, environment = subprocess.PIPE, os.environ | _ENVIRONMENT
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=log, text=True, env=environment
        ) as process:
            try:
                yield Contender(process, log, began)
            finally:
                process.kill()
