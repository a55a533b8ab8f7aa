"""Where things are, and the environment variables that move them."""

import lzma
import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

INGOT = Path(os.environ.get("INGOT", ROOT / "build/bin/ingot")).resolve()
"""The compiler under test."""

DATA = Path(os.environ.get("INGOT_DATA", ROOT.parent / "shared")).resolve()
"""Outside models and conformance cases, which are not part of the project."""

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
MODELS = Path(os.environ.get("INGOT_MODELS", _CACHE / "ingot/models")).resolve()
"""The full-size ONNX models that `tools/dev models` has exported or downloaded."""


def unpacked(path: Path, folder: Path) -> Path:
    """Returns `path`, or if it is an .xz file, a copy unpacked into `folder`."""
    if path.suffix != ".xz":
        return path
    with lzma.open(path) as source, (folder / path.stem).open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return folder / path.stem
