"""Compiles a graph for one target, runs it, and compares it with its float64 answer."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import pytest

import gpu_gates
from cores import CORES, Core
from devtools.compare import mismatch
from devtools.driver import Library, compile_model
from devtools.gpu import Counts, compile_for_64_lanes, cuda_environment, run_counting
from devtools.graph import Array, Graph
from devtools.graph.core import DTYPES

TARGETS = ("x86-64-v3", "x86-64-v4")
RISCV = "riscv64"
CUDA = "cuda"

_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
_FLAGS_BEYOND_AVX2 = {
    "x86-64": _AVX512,
    "x86-64-v3": set(),
    "x86-64-v4": _AVX512,
    "x86-64-v3-vnni": {"avx_vnni", "gfni"},
    "x86-64-v4-vnni": _AVX512 | {"avx512_vnni"},
}

# Three workers do not divide most trip counts, which two often would.
THREADS = 3

# Around the widths of a vector (8, 16) and of a register tile (16, 24, 64).
AWKWARD_SIZES = (1, 2, 7, 8, 9, 15, 17, 31, 33, 63, 65, 131)


def missing_tool(name: str) -> NoReturn:
    """Skips the test, except in CI, where a skip would hide that nothing ran."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{name} is missing")
    pytest.skip(f"{name} is missing")


def require_tool(name: str) -> str:
    """Returns the path of the program `name`."""
    return shutil.which(name) or missing_tool(name)


def target_options(target: str) -> list[str]:
    """A level that this processor lacks still runs its schedules, compiled for AVX2."""
    if target == RISCV:
        require_tool("qemu-riscv64")
    if target in (RISCV, CUDA):
        return ["--target", target]
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if not {"avx2", "fma"} <= flags:
        missing_tool("a CPU with AVX2")
    native = _FLAGS_BEYOND_AVX2[target] <= flags
    return ["--target", target, *([] if native else ["--cpu", "x86-64-v3"])]


def run(library: Library, inputs: list[Array], results: int) -> list[Array]:
    """Returns the results, which must not depend on the order of the work in any bit."""
    backwards = replace(library, environment={**library.environment, "INGOT_GPU_REVERSE": "1"})
    serial, parallel = library.run(inputs, results, 1), backwards.run(inputs, results, THREADS)
    differing = [i for i in range(results) if serial[i].tobytes() != parallel[i].tobytes()]
    assert not differing, f"results {differing} of {library.path} depend on the order of work"
    return serial


def _compare(graph: Graph, library: Library, results: list[Array], tolerance: dict) -> None:
    problems = []
    for (label, value), actual in zip(graph.outputs.items(), results, strict=True):
        if actual.dtype != DTYPES[value.element]:
            problems.append(f"{label}: type {actual.dtype}, expected {value.element}")
        elif problem := mismatch(actual, value.data, **tolerance):
            problems.append(f"{label}: {problem}")
    if problems:
        where = " ".join([str(library.path.parent), *library.core])
        pytest.fail("\n".join([f"in {where}:", *problems]), pytrace=False)


class Harness:
    def __init__(self, target: str, folder: Path, cores: Sequence[Core] = CORES[:2]) -> None:
        """For RISC-V, `check` runs on each of `cores`, and a library on the first."""
        self.target = target
        self.cores = [core.options for core in cores] if target == RISCV else [()]
        self.options = target_options(target)
        self.folder = folder
        self._libraries: dict[tuple[str | Path, ...], Library] = {}

    def compile(self, model: str | Path, *options: str) -> Library:
        """Compiles MLIR text or a file, once however often it is asked for."""
        key = (model, *options)
        if key not in self._libraries:
            folder = self.folder / str(len(self._libraries))
            folder.mkdir(exist_ok=True)
            if isinstance(model, str):
                (folder / "model.mlir").write_text(model)
                model = folder / "model.mlir"
            library = compile_model(model, folder, *self.options, *options)
            self._libraries[key] = self._prepare(library, model, options)
        return self._libraries[key]

    def _prepare(self, library: Library, model: Path, options: Sequence[str]) -> Library:
        return replace(library, core=self.cores[0])

    def _variants(self, library: Library) -> list[Library]:
        """The same model at other widths."""
        return [replace(library, core=core) for core in self.cores[1:]]

    def check(
        self, graph: Graph, *options: str, model: str | Path | None = None, **tolerance
    ) -> dict:
        """Checks every result and returns the report. `model` is another spelling of `graph`."""
        library = self.compile(model or graph.mlir(), *options)
        inputs, count = graph.input_arrays(), len(graph.outputs)
        _compare(graph, library, run(library, inputs, count), tolerance)
        # Sums are in another order at another vector length, so each has to match the answer.
        for other in self._variants(library):
            _compare(graph, other, other.run(inputs, count, THREADS), tolerance)
        return library.report

    def check_tuned(self, graph: Graph, *options: str, **tolerance) -> dict:
        """As `check`, and no kernel may take the generic path."""
        report = self.check(graph, *options, **tolerance)
        assert report["fallback_kernels"] == 0
        return report


class GpuHarness(Harness):
    """Runs on a GPU if there is one, and otherwise in the executor."""

    def __init__(self, folder: Path, *, has_gates: bool = True) -> None:
        """With `has_gates`, each model also has to pass the static gates for both vendors, and
        `check` runs AMD's schedules in the executor too."""
        super().__init__(CUDA, folder)
        self.has_gates = has_gates
        self._sources: dict[Path, tuple[Path, Sequence[str]]] = {}
        self._wide: dict[Path, Library] = {}

    def _prepare(self, library: Library, model: Path, options: Sequence[str]) -> Library:
        self._sources[library.path] = model, options
        folder = library.path.parent
        if self.has_gates and (ptx := gpu_gates.embedded_ptx(library.path)):
            (folder / "model.ptx").write_bytes(ptx)
            problems = gpu_gates.check_ptx(folder / "model.ptx") if gpu_gates.PTXAS else []
            (folder / "amd").mkdir(exist_ok=True)
            amd = compile_model(model, folder / "amd", "--target=amdgpu", *options)
            problems += gpu_gates.check_code_object(gpu_gates.embedded_code_object(amd.path))
            if problems:
                pytest.fail("\n".join([f"in {folder}:", *problems]), pytrace=False)
        return replace(library, environment=cuda_environment())

    def _variants(self, library: Library) -> list[Library]:
        if not self.has_gates:
            return []
        if library.path not in self._wide:
            model, options = self._sources[library.path]
            folder = library.path.parent / "64-lanes"
            folder.mkdir(exist_ok=True)
            self._wide[library.path] = compile_for_64_lanes(model, folder, *options)
        return [self._wide[library.path]]

    def count(
        self, graph: Graph, *options: str, model: str | Path | None = None, **tolerance
    ) -> Counts:
        """Checks every result of one run in the executor, and returns what that counted."""
        library = self.compile(model or graph.mlir(), *options)
        results, counts = run_counting(library, graph.input_arrays(), len(graph.outputs))
        _compare(graph, library, results, tolerance)
        return counts
