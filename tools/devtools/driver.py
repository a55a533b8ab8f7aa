"""Calls the `ingot` command as a user does."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from devtools.graph import Array
from devtools.locations import INGOT

_TIMEOUT_SECONDS = 600


class RefusedError(Exception):
    """`ingot` reported an error in the orderly way: status 1 and a message."""


def ingot(*arguments: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Returns the command's output. A crash is never a RefusedError."""
    done = subprocess.run(
        [INGOT, *arguments],
        env={**os.environ, **(environment or {})},
        capture_output=True,
        text=True,
        timeout=_TIMEOUT_SECONDS,
        check=False,
    )
    # A diagnostic may quote a line of the model that holds all of a weight.
    message = "\n".join(line[:300] for line in done.stderr.splitlines()[:40])
    if done.returncode == 1 and message:
        raise RefusedError(message)
    if done.returncode != 0:
        raise RuntimeError(f"ingot {arguments[0]} ended with status {done.returncode}\n{message}")
    return done.stdout


def save_arrays(arrays: Sequence[Array], folder: Path, stem: str = "input") -> list[Path]:
    paths = [folder / f"{stem}_{i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, np.asarray(array, order="C"))
    return paths


def _repeat(option: str, paths: Sequence[Path]) -> list[str | Path]:
    return [word for path in paths for word in (option, path)]


@dataclass(frozen=True)
class Library:
    """A compiled model, and the compiler's report on it."""

    path: Path
    report: dict[str, Any]
    core: tuple[str, ...] = ()
    """For RISC-V, the options that say which core to emulate."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """For CUDA, the variables that choose the executor and set it up."""

    def run(self, inputs: Sequence[Array], results: int, threads: int) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, f"output_{i}.npy") for i in range(results)]
            files = _repeat("--input", save_arrays(inputs, Path(folder)))
            files += _repeat("--output", outputs)
            options = f"--threads={threads}", *self.core
            ingot("run", self.path, *files, *options, environment=self.environment)
            return [np.load(path) for path in outputs]

    def bench(self, inputs: Sequence[Array], threads: int, seconds: float = 1) -> float:
        """Returns the median milliseconds of a call."""
        options = f"--threads={threads}", f"--seconds={seconds}"
        with tempfile.TemporaryDirectory() as folder:
            files = _repeat("--input", save_arrays(inputs, Path(folder)))
            timing = json.loads(ingot("bench", self.path, "--json", *files, *options))
        return float(timing["median_ms"])

    def count_instructions(self, vlen: int, inputs: Sequence[Array] = ()) -> int:
        """Returns what one call of RISC-V code executes."""
        with tempfile.TemporaryDirectory() as folder:
            files = _repeat("--input", save_arrays(inputs, Path(folder)))
            count = json.loads(ingot("bench", self.path, "--json", f"--vlen={vlen}", *files))
        return int(count["instructions"])


def compile_model(model: Path, folder: Path, *options: str) -> Library:
    library, report = folder / "model.so", folder / "report.json"
    ingot("compile", model, "-o", library, "--report", report, *options)
    return Library(library, json.loads(report.read_text()))
