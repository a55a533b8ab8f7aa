"""The lit suite. Run it through the build tree: `lit build/test/Raise`."""

import os
import shlex
from pathlib import Path

import lit.formats

config.name = "Ingot"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "Integration", "Unit"]

config.environment["PATH"] = os.pathsep.join(
    [config.ingot_tools_dir, config.llvm_tools_dir, os.environ["PATH"]]
)

# Runs the @main of the vector code on the standard input, with upstream's tools alone.
lowering = [
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
printing = Path(config.llvm_tools_dir).parent / "lib" / "libmlir_c_runner_utils.so"
runner = ["mlir-runner", "--entry-point-result=void", f"--shared-libs={printing}"]

config.substitutions += [
    ("%execute", f"mlir-opt {shlex.join(lowering)} | {shlex.join(runner)}"),
    ("%cc", shlex.quote(config.cc)),
    ("%cxx", shlex.quote(config.cxx)),
    ("%python", shlex.quote(config.python)),
]
