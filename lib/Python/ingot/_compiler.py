"""Runs the `ingot` program. A process of its own returns all of its memory when it ends."""

import os
import re
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path

from ingot._errors import CompileError
from ingot._install import find_compiler


def _read_sources(depfile: Path) -> list[Path]:
    """Undoes the escapes of `--depfile`, which gives each source a line after the target's."""
    lines = os.fsdecode(depfile.read_bytes()).split("\n")[1:-1]
    names = (line.removeprefix("  ").removesuffix(" \\").replace("$$", "$") for line in lines)
    return [Path(re.sub(r"(\\*)\1\\([ \t#])", r"\1\2", name)) for name in names]


def run_compiler(model: Path, options: Sequence[str], library: Path) -> list[Path]:
    """Writes `library`, and returns the model's external data, relative to its folder."""
    depfile = library.with_suffix(".d")
    done = subprocess.run(
        [find_compiler(), "compile", model, "-o", library, "--depfile", depfile, *options],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    messages = done.stderr.decode(errors="replace").strip()
    if done.returncode == 1:
        raise CompileError(messages.removeprefix("error: "))
    if done.returncode != 0:
        raise CompileError(f"{model}: the compiler ended with status {done.returncode}\n{messages}")
    if messages:
        warnings.warn(messages, stacklevel=1)
    # Nothing writes to it again, so the loader may map it.
    library.chmod(0o444)
    return [source.relative_to(model.parent) for source in _read_sources(depfile)[1:]]
