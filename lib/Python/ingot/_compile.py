"""From a model's file to a callable."""

import contextlib
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from ingot._cache import Request
from ingot._compiler import run_compiler
from ingot._errors import CompileError
from ingot._model import Model, load_as


def _spell_dimension(name: str, size: int | tuple[int, int]) -> str:
    bounds = size if isinstance(size, Sequence) and not isinstance(size, str) else [size]
    return f"--dim={name}={':'.join(map(str, bounds))}"


def _make_library(
    model: Path, options: Sequence[str], cache: bool, stack: contextlib.ExitStack
) -> Path:
    """Returns a library that lasts as long as `stack`."""
    # The compiler says best what is wrong with a file that cannot be read.
    if cache and os.access(model, os.R_OK) and model.is_file():
        try:
            request = Request(model, options)
            if library := request.find():
                return library
            work = stack.enter_context(request.lock())
        except OSError as error:
            warnings.warn(f"the compiled model is not cached: {error}", stacklevel=3)
        else:
            return request.find() or request.compile(work)
    library = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model.so")
    run_compiler(model, options, library)
    return library


def compile(
    model: str | os.PathLike[str] | bytes | bytearray | memoryview,
    *,
    target: str = "host",
    dims: Mapping[str, int | tuple[int, int]] | None = None,
    cpu: str | None = None,
    gpu_arch: str | None = None,
    threads: int = 0,
    device: int = 0,
    cache: bool = True,
) -> Model:
    """Compiles a model and loads it.

    Args:
        model: The path of an ONNX, TFLite or MLIR file, or its contents.
        target: As `ingot compile --target`.
        dims: Fixes a dynamic dimension to a size, or bounds it with `(low, high)`.
        cpu: As `--cpu`.
        gpu_arch: As `--gpu-arch`.
        threads: How many threads share one call; 0 is one for each core that may be used.
        device: The number of the GPU, if the target is one.
        cache: Whether to reuse an earlier compilation, and to keep this one.
    """
    flags = {"target": target, "cpu": cpu, "gpu-arch": gpu_arch}
    options = [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
    options += sorted(_spell_dimension(name, size) for name, size in (dims or {}).items())
    with contextlib.ExitStack() as stack:
        if isinstance(model, bytes | bytearray | memoryview):
            origin = "the model"
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
            path.write_bytes(model)
        else:
            origin = os.fspath(model)
            path = Path(model).absolute()
        try:
            library = _make_library(path, options, cache, stack)
        except CompileError as error:
            raise CompileError(str(error).replace(str(path), origin)) from None
        return load_as(origin, library, threads, device)
