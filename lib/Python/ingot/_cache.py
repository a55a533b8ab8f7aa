"""Keeps compiled libraries between runs, for any number of processes at once.

Only the compiler knows which files of external data a model refers to. So a *request* digests the
compiler, the options and the model's own file, and REQUEST.json lists those files. The digest of
the request and of their contents then names the library. Files appear by renaming, complete, and
never change, so that reading takes no lock.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from ingot import _native
from ingot._compiler import run_compiler
from ingot._elf import find_descriptor
from ingot._errors import LoadError
from ingot._install import find_compiler

_DEFAULT_MEGABYTES = 8192
_ENTRY = re.compile(r"[0-9a-f]{64}\.(so|json)")
_WORK_PREFIX = "ingot-compiling-"

# A process that has just found a library is about to load it.
_SPARED_SECONDS = 60
# No compilation lasts this long, so its process was killed.
_ABANDONED_SECONDS = 24 * 3600


def _get_folder() -> Path:
    if chosen := os.environ.get("INGOT_CACHE_DIR"):
        return Path(chosen).absolute()
    try:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    except RuntimeError as error:
        raise FileNotFoundError("this user has no home folder; set INGOT_CACHE_DIR") from error
    return caches.absolute() / "ingot/compiled"


def _get_limit() -> int:
    megabytes = os.environ.get("INGOT_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise ValueError(f"INGOT_CACHE_MB must be a whole number, but is {megabytes!r}")
    return int(megabytes) << 20


def _describe_host() -> list[str]:
    """Machines that share a home folder may differ in what `--target host` means."""
    with contextlib.suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        return next((line.split() for line in lines if line.startswith("flags")), [])
    return []


def _digest(facts: object, files: Sequence[Path]) -> str:
    digest = hashlib.sha256(json.dumps(facts).encode())
    for path in files:
        if not path.is_file():
            raise FileNotFoundError(path)
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _prune(folder: Path, limit: int) -> None:
    """Removes the entries that were used longest ago, until the rest fit in `limit` bytes."""
    entries = []
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            age = time.time() - status.st_mtime
            if _ENTRY.fullmatch(path.name):
                entries.append((age, status.st_size, path))
            elif path.name.startswith(_WORK_PREFIX) and age > _ABANDONED_SECONDS:
                shutil.rmtree(path, ignore_errors=True)
    for age, size, path in sorted(entries):
        limit -= size
        if limit < 0 and age > _SPARED_SECONDS:
            path.unlink(missing_ok=True)


def _publish(file: Path, destination: Path) -> None:
    with file.open("rb") as written:
        os.fsync(written.fileno())
    file.replace(destination)


class Request:
    """One model with one set of options."""

    def __init__(self, model: Path, options: Sequence[str]) -> None:
        self._model = model
        self._options = options
        self._folder = _get_folder()
        self._limit = _get_limit()
        self._started = time.time_ns()
        # Two builds of one version may generate different code.
        program = find_compiler().stat()
        compiler = _native.VERSION, program.st_size, program.st_mtime_ns
        self._digest = _digest([compiler, _describe_host(), options, model.suffix], [model])
        self._listing = self._folder / f"{self._digest}.json"

    def _name_library(self, external: Sequence[str | Path]) -> Path:
        digest = _digest(self._digest, [self._model.parent / name for name in external])
        return self._folder / f"{digest}.so"

    def find(self) -> Path | None:
        """Returns the library, unless it is missing or damaged."""
        try:
            library = self._name_library(json.loads(self._listing.read_bytes()))
            find_descriptor(library)
        except (OSError, TypeError, ValueError, LoadError):
            return None
        with contextlib.suppress(OSError):  # A read-only cache still serves.
            os.utime(self._listing)
            os.utime(library)
        return library

    @contextlib.contextmanager
    def lock(self) -> Iterator[Path]:
        """Waits for any other compilation of this request, and yields a folder to work in."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A lock's file cannot be removed safely, so requests share a few.
        (self._folder / "locks").mkdir(exist_ok=True)
        with (self._folder / "locks" / self._digest[:2]).open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                with tempfile.TemporaryDirectory(prefix=_WORK_PREFIX, dir=self._folder) as work:
                    yield Path(work)
            finally:
                # Closing would not do if another thread had forked meanwhile.
                fcntl.flock(file, fcntl.LOCK_UN)

    def compile(self, work: Path) -> Path:
        """Returns the library, which stays in `work` if the model changed meanwhile."""
        library = work / "model.so"
        external = run_compiler(self._model, self._options, library)
        entry = self._name_library(external)
        sources = self._model, *(self._model.parent / name for name in external)
        changes = [status.st_ctime_ns for path in sources for status in (path.stat(), path.lstat())]
        if any(self._started < change <= time.time_ns() for change in changes):
            return library

        listing = work / "listing.json"
        listing.write_text(json.dumps(list(map(str, external))))
        _publish(library, entry)
        _publish(listing, self._listing)
        _prune(self._folder, self._limit)
        return entry
