"""Drives the CUDA driver with hand-written PTX, in a process of its own."""

import ctypes
import inspect
import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from devtools.gpu import executor_environment

HEADER = ".version 7.8\n.target sm_80\n.address_size 64\n"

# Starting BLAS's threads would take longer than the rest of a test.
_PYTHON_SETTINGS = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}


def kernel(body: str, name: str = "k") -> str:
    """`%in` and `%out` are the two parameters, and `%t` and `%t64` the thread's index."""
    return f""".visible .entry {name}(.param .u64 in, .param .u64 out) {{
  .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<32>, %t; .reg .b64 %d<8>, %in, %out, %t64;
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; cvt.u64.u32 %t64, %t;
  {body}
  ret;
}}
"""


class Driver:
    """`cuda.MemFree_v2(x)` calls `cuMemFree_v2`, and returns the name of its result."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.results: list[str] = []
        """Those that were not CUDA_SUCCESS."""
        self.Init(0)
        self.CtxPushCurrent_v2(self.create("DevicePrimaryCtxRetain", 0))

    def __getattr__(self, name: str):
        def call(*arguments) -> str:
            text = ctypes.c_char_p()
            words = [ctypes.c_uint64(x) if isinstance(x, int) else x for x in arguments]
            self.library.cuGetErrorName(self.library[f"cu{name}"](*words), ctypes.byref(text))
            if text.value != b"CUDA_SUCCESS":
                self.results.append(text.value.decode().removeprefix("CUDA_ERROR_"))
            return text.value.decode()

        return call

    def create(self, name: str, *arguments) -> int:
        handle = ctypes.c_uint64()
        getattr(self, name)(ctypes.byref(handle), *arguments)
        return handle.value

    def start(self, module: int, name: str, pointers, threads=32, blocks=1, stream=0) -> None:
        function = self.create("ModuleGetFunction", module, name.encode())
        words = [ctypes.c_uint64(pointer) for pointer in pointers]
        parameters = (ctypes.c_void_p * len(words))(*map(ctypes.addressof, words))
        self.LaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, None)

    def run(self, module: int, name: str, given: np.ndarray, like: np.ndarray, **shape):
        """Runs a `kernel` on `given`, and returns a result of the size and type of `like`."""
        result = np.zeros_like(like)
        pointers = [self.create("MemAlloc_v2", x.nbytes) for x in (given, result)]
        self.MemcpyHtoD_v2(pointers[0], given.ctypes.data, given.nbytes)
        self.start(module, name, pointers, **shape)
        self.MemcpyDtoH_v2(result.ctypes.data, pointers[1], result.nbytes)
        for pointer in pointers:
            self.MemFree_v2(pointer)
        return result


@dataclass
class Outcome:
    status: int
    report: str
    """What the executor printed."""
    value: object
    results: list[str]
    counts: dict


def drive(program, *arguments, executor: bool = True, **settings: int) -> Outcome:
    """Calls `program(Driver(), *arguments)`, a function that uses only this file's names."""
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder, "counts.json")
        environment = executor_environment(counts=counts, **settings) if executor else {}
        done = subprocess.run(
            [sys.executable, __file__],
            input=pickle.dumps((inspect.getsource(program), program.__name__, arguments)),
            env=os.environ | environment | _PYTHON_SETTINGS,
            capture_output=True,
            check=False,
        )
        value, results = pickle.loads(done.stdout) if done.stdout else (None, [])
        written = json.loads(counts.read_text()) if counts.exists() else {}
    return Outcome(done.returncode, done.stderr.decode(), value, results, written)


def run_kernels(cuda, text, calls):
    """A program for `drive`. Each call is the arguments of `Driver.run`, and then the shape."""
    module = cuda.create("ModuleLoadData", text.encode())
    if not module:
        return None
    values = [cuda.run(module, *arguments, **shape) for *arguments, shape in calls]
    cuda.ModuleUnload(module)
    return values


def main() -> None:
    source, name, arguments = pickle.load(sys.stdin.buffer)
    names = dict(globals())
    exec(inspect.cleandoc("\n" + source), names)
    cuda = Driver()
    value = names[name](cuda, *arguments)
    cuda.DevicePrimaryCtxRelease_v2(0)
    sys.stdout.buffer.write(pickle.dumps((value, cuda.results)))


if __name__ == "__main__":
    main()
