"""Finds what was installed with this package."""

import functools
import shutil
from pathlib import Path

from ingot._errors import Error


@functools.cache
def find_compiler() -> Path:
    """Returns the `ingot` program of the same installation, or else the one on the path."""
    # This file is at most as deep as PREFIX/lib/pythonX.Y/site-packages/ingot.
    for prefix in Path(__file__).absolute().parents[1:5]:
        if (program := prefix / "bin/ingot").is_file():
            return program
    if found := shutil.which("ingot"):
        return Path(found).resolve()
    raise Error("the ingot program is neither installed with this package nor on the path")


def get_cmake_dir() -> Path:
    """Returns the value of `Ingot_DIR` with which CMake finds this installation."""
    return find_compiler().parents[1] / "share/cmake/Ingot"
