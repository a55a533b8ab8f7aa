"""Runs GPU code in the executor, the stand-in for NVIDIA's driver in test/GpuDrivers."""

import ctypes
import functools
import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from devtools.driver import Library, compile_model, ingot
from devtools.graph import Array
from devtools.locations import INGOT

DRIVERS = INGOT.parents[1] / "lib/gpu-drivers"


@functools.cache
def has_gpu() -> bool:
    """Whether programs find an NVIDIA driver with a device, with no help."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def executor_environment(**settings: int | Path) -> dict[str, str]:
    """The variables that make a program use the executor. `lanes=64` sets INGOT_GPU_LANES."""
    if not (DRIVERS / "libcuda.so.1").exists():
        raise FileNotFoundError(f"{DRIVERS} has no executor; build the target ingot-gpu-executor")
    folders = [str(DRIVERS), os.environ.get("LD_LIBRARY_PATH", "")]
    variables = {f"INGOT_GPU_{name.upper()}": str(value) for name, value in settings.items()}
    return variables | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}


def cuda_environment() -> dict[str, str]:
    """The variables with which CUDA code runs: on a GPU if there is one."""
    return {} if has_gpu() else executor_environment()


@dataclass(frozen=True)
class Counts:
    """What the executor counted in one call of a model."""

    launches: list[dict[str, Any]]
    allocations: int
    """In the whole process, so with those for the weights and the arguments."""

    def total(self, key: str) -> int:
        return sum(launch[key] for launch in self.launches)

    @property
    def worst_bank_conflict(self) -> int:
        return max((int(launch["worst_bank_conflict"]) for launch in self.launches), default=0)


def run_counting(
    library: Library, inputs: Sequence[Array], results: int
) -> tuple[list[Array], Counts]:
    """Runs `library` in the executor, even where there is a GPU."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "counts.json")
        counted = replace(library, environment=executor_environment(counts=path))
        arrays = counted.run(inputs, results, 1)
        written = json.loads(path.read_text())
    return arrays, Counts(written["launches"], written["allocations"])


def compile_for_64_lanes(model: Path, folder: Path, *options: str) -> Library:
    """Gives AMD's schedules to NVIDIA's back end, so that the executor can run them."""
    tiled = folder / "tiled.mlir"
    ingot("compile", model, "--target=amdgpu", "--stop-after=tile", "-o", tiled, *options)
    text = tiled.read_text().replace('ingot.target = "amdgpu"', 'ingot.target = "cuda"', 1)
    tiled.write_text(re.sub(r'(ingot.gpu_arch = )"\w+"', r'\1"sm_80"', text, count=1))
    library = compile_model(tiled, folder, "--target=cuda")
    return replace(library, environment=executor_environment(lanes=64))
