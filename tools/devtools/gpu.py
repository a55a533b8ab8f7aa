"""Runs GPU code in the executor, the stand-in for NVIDIA's driver in test/GpuDrivers."""

import ctypes
import functools
import os
from pathlib import Path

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
