"""Loads what a library holds now, whatever was loaded from its path before."""

import contextlib
import itertools
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ingot import _native
from ingot._elf import find_descriptor
from ingot._errors import LoadError

_loads = itertools.count(1)


def _spell_anew(path: Path) -> bytes:
    """Returns a spelling of `path` that no earlier call has returned.

    `dlopen` returns the library that it once loaded under a name without looking at the file.
    """
    steps = "".join("./" if bit == "1" else "/" for bit in f"{next(_loads):b}")
    return os.fsencode(f"{path.absolute().parent}/{steps}{path.name}")


@contextlib.contextmanager
def _unchanging(library: Path) -> Iterator[Path]:
    """Yields a read-only `library` itself, and a private copy of any other.

    Loaded code is mapped from its file, and would crash once `cp` wrote over that. Nor can it be
    mapped from a file system that forbids execution, as a hardened server's /home and /tmp do.
    """
    is_writable = library.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    if not is_writable and not os.statvfs(library).f_flag & os.ST_NOEXEC:
        yield library
        return
    with contextlib.ExitStack() as stack:
        if Path("/proc/self/fd").is_dir() and hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("ingot")
            stack.callback(os.close, descriptor)
            copy = Path(f"/proc/self/fd/{descriptor}")
        else:
            copy = Path(stack.enter_context(tempfile.NamedTemporaryFile()).name)
        yield shutil.copyfile(library, copy)


def open_library(library: Path, threads: int, device: int) -> "_native._Library":
    """An error gives the cause, and leaves it to the caller to name the file."""
    symbol = find_descriptor(library)
    try:
        with _unchanging(library) as path:
            spelling = _spell_anew(path)
            return _native.load(spelling, symbol, threads, device)
    except OSError as error:
        raise LoadError(f"cannot read the library: {error.strerror}") from None
    except LoadError as error:
        raise LoadError(str(error).removeprefix(f"{os.fsdecode(spelling)}: ")) from None
