"""Fills a wheel with what `cmake --install` installs. Hatchling runs this.

INGOT_BUILD_DIR names a finished build to pack. Without it this makes one, and gives CMake the
options in CMAKE_ARGS.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_NEEDS = """\
Building Ingot takes CMake, a C++20 compiler, and the development files of LLVM, MLIR and lld 22.
docs/install.md has the command that installs them."""


def _cmake(*arguments: str | Path) -> None:
    if not shutil.which("cmake"):
        sys.exit(f"cmake is missing.\n{_NEEDS}")
    if subprocess.run(["cmake", *arguments], check=False).returncode != 0:
        sys.exit(f"cmake failed; its messages are above.\n{_NEEDS}")


def _build(source: Path, build: Path) -> None:
    options = [
        "-DINGOT_STANDALONE=ON",
        f"-DPython3_EXECUTABLE={sys.executable}",
        "-DCMAKE_UNITY_BUILD=ON",
        "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0",
    ]
    if shutil.which("ninja"):
        options.append("-GNinja")
    if shutil.which("clang++-22") and not {"CC", "CXX"} & set(os.environ):
        options += ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"]
        if shutil.which("ld.lld-22"):
            options.append("-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-22")
    _cmake("-S", source, "-B", build, *options, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    _cmake("--build", build, "--parallel", jobs, "--target", "ingot", "IngotPython")


def _is_standalone(build: Path) -> bool:
    settings = (build / "CMakeCache.txt").read_text().upper().splitlines()
    return any(f"INGOT_STANDALONE:BOOL={true}" in settings for true in ("ON", "1", "TRUE", "YES"))


class WheelHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if given := os.environ.get("INGOT_BUILD_DIR"):
            build = Path(given)
        else:
            build = Path(self.root, "build-wheel")
            _build(Path(self.root), build)
        if not _is_standalone(build):
            sys.exit(f"a wheel must carry LLVM, so configure {build} with -DINGOT_STANDALONE=ON")

        self._scratch = tempfile.TemporaryDirectory()
        prefix = Path(self._scratch.name)
        _cmake("--install", build, "--prefix", prefix, "--strip")
        modules = list(prefix.rglob("_native.abi3.so"))
        if not modules:
            sys.exit(
                f"{build} has no Python module, which needs the headers of Python 3.11 or newer"
            )
        build_data["force_include"][str(modules[0].parent)] = "ingot"
        # These land beside the environment's own bin, so CMake finds the package by the path.
        build_data["shared_scripts"][str(prefix / "bin/ingot")] = "ingot"
        for file in filter(Path.is_file, (prefix / "share").rglob("*")):
            build_data["shared_data"][str(file)] = str(file.relative_to(prefix))
        glibc = platform.libc_ver()[1].replace(".", "_")
        build_data["tag"] = f"cp311-abi3-manylinux_{glibc}_{platform.machine()}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
