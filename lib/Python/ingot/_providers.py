"""ONNX Runtime's execution providers as Ingot's targets."""

import ctypes
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_TARGETS = {CPU: "host", CUDA: "cuda"}

Provider: TypeAlias = str | tuple[str, Mapping[str, Any]]


class Choice(NamedTuple):
    provider: str
    target: str
    device: int


def _has_cuda() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def get_available_providers() -> list[str]:
    """Returns the providers that can run on this machine."""
    return [CUDA, CPU] if _has_cuda() else [CPU]


def get_device() -> str:
    return "GPU" if _has_cuda() else "CPU"


def choose(
    providers: Sequence[Provider] | None, options: Sequence[Mapping[str, Any]] | None
) -> Choice:
    """Takes the first provider that is available, or else the CPU, as ONNX Runtime does."""
    if isinstance(providers, str):
        raise TypeError(f"providers must be a list, such as [{providers!r}]")
    if options and len(options) != len(providers or ()):
        raise ValueError("provider_options must have one entry for each of providers")
    for index, provider in enumerate(providers or ()):
        name, settings = (provider, {}) if isinstance(provider, str) else provider
        if name == CPU or name in get_available_providers():
            settings = options[index] if options else settings
            return Choice(name, _TARGETS[name], int(settings.get("device_id", 0)))
        warnings.warn(f"the provider {name!r} is not available", stacklevel=3)
    return Choice(CPU, _TARGETS[CPU], 0)
