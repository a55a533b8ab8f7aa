"""Compiles linalg on tensors with upstream MLIR's own passes and `clang -O3`."""

import ctypes
import subprocess
from collections.abc import Callable
from pathlib import Path

from devtools.graph import Array

_PASSES = [
    "--one-shot-bufferize=bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map",
    "--buffer-results-to-out-params=hoist-static-allocs modify-public-functions",
    "--convert-linalg-to-loops",
    "--convert-scf-to-cf",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def load_upstream(model: Path, inputs: list[Array], result: Array) -> Callable[[], object]:
    """Returns what runs `model`, whose one result has a static shape, into `result`."""
    library = model.with_suffix(".upstream.so")
    if not library.exists():
        text = subprocess.check_output(["mlir-opt-22", model, *_PASSES])
        text = subprocess.check_output(["mlir-translate-22", "--mlir-to-llvmir"], input=text)
        flags = ["-O3", "-march=native", "-shared", "-fPIC", "-Wno-override-module", "-lm"]
        subprocess.run(["clang-22", "-xir", "-", *flags, "-o", library], input=text, check=True)
    function = ctypes.CDLL(str(library)).main
    return lambda: function(*(ctypes.c_void_p(x.ctypes.data) for x in [*inputs, result]))


def result_shape(model: Path) -> list[int]:
    returned = model.read_text().partition("-> (tensor<")[2].partition(">")[0]
    return [int(size) for size in returned.split("x")[:-1]]
