"""Reads a library's symbols, which keeps a foreign or truncated file away from `dlopen`."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ingot._errors import LoadError

_MAGIC = b"\x7fELF"
_TYPE_SHARED = 3
_MACHINE_X86_64 = 62
_MACHINE_RISCV = 243
_SECTION_DYNAMIC_SYMBOLS = 11
_SECTION_NO_BYTES = 8


class _Section(NamedTuple):
    type: int
    offset: int
    size: int
    link: int


def _check_header(image: mmap.mmap) -> None:
    if image[:4] != _MAGIC:
        raise LoadError("this is not a compiled library; give a model to ingot.compile")
    kind, machine = struct.unpack_from("<HH", image, 16)
    if kind != _TYPE_SHARED:
        raise LoadError("only a shared library can be loaded; compile the model to a .so")
    if machine == _MACHINE_RISCV:
        raise LoadError("this is RISC-V code; `ingot run` runs it under qemu")
    if machine != _MACHINE_X86_64:
        raise LoadError("this library is for another processor")


def _read_symbols(image: mmap.mmap) -> Iterator[bytes]:
    table, stride, count = struct.unpack_from("<Q10xHH", image, 40)
    sections = [
        _Section(*struct.unpack_from("<4xI16xQQI20x", image, table + i * stride))
        for i in range(count)
    ]
    if any(s.type != _SECTION_NO_BYTES and s.offset + s.size > len(image) for s in sections):
        raise IndexError("a section lies beyond the end")
    for section in sections:
        if section.type == _SECTION_DYNAMIC_SYMBOLS:
            names = sections[section.link].offset
            symbols = image[section.offset : section.offset + section.size]
            for (name,) in struct.iter_unpack("<I20x", symbols):
                yield image[names + name : image.find(b"\0", names + name)]


def find_descriptor(library: Path) -> bytes:
    """Returns the symbol of the one descriptor in `library`."""
    if library.exists() and not library.is_file():
        raise LoadError("expected a library, but this is not a regular file")
    try:
        with (
            library.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image,
        ):
            _check_header(image)
            symbols = set(_read_symbols(image))
    except OSError as error:
        raise LoadError(f"cannot read the library: {error.strerror}") from None
    except (IndexError, OverflowError, ValueError, struct.error):
        raise LoadError("the library is truncated or damaged") from None

    if symbols & {b"__asan_init", b"__tsan_init"}:
        raise LoadError("sanitized code works only with `ingot run`")
    found = [
        name
        for name in symbols
        if name.endswith(b"_descriptor")
        and name.removesuffix(b"_descriptor") + b"_arena_bytes" in symbols
    ]
    if len(found) != 1:
        raise LoadError(
            f"expected a library with one model that Ingot compiled, but it has {len(found)}"
        )
    return found[0]
