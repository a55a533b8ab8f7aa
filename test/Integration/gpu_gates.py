"""What can be checked of GPU code without running it. Each check returns its objections."""

import os
import re
import shutil
import struct
import subprocess
import sysconfig
from pathlib import Path

ARCHITECTURES = ("sm_80", "sm_90")

# The second place is where NVIDIA's wheel puts it.
PTXAS = shutil.which("ptxas") or shutil.which(
    "ptxas", path=Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin")
)

_EM_AMDGPU = 224
_SHT_DYNSYM = 11


def embedded_ptx(library: Path) -> bytes:
    """A model that only moves data has none."""
    found = re.search(rb"\.version \d+\.\d+\n\.target sm_[^\0]*", library.read_bytes())
    return found[0] if found else b""


def embedded_code_object(library: Path) -> bytes:
    """With whatever follows it in the library."""
    data = library.read_bytes()
    found = re.search(rb"\x7fELF.{14}" + struct.pack("<H", _EM_AMDGPU), data, re.DOTALL)
    return data[found.start() :] if found else b""


def check_ptx(ptx: Path) -> list[str]:
    """It has to assemble with no spills."""
    problems = []
    for architecture in ARCHITECTURES:
        command = [PTXAS, "-v", f"-arch={architecture}", ptx, "-o", os.devnull]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return [f"ptxas refuses {ptx} for {architecture}: {done.stderr}"]
        spills = re.findall(r"properties for (\S+)\n.*, (\d+) bytes spill stores", done.stderr)
        assert len(spills) >= ptx.read_text().count(".entry"), done.stderr
        problems += [f"{name} spills {n} bytes on {architecture}" for name, n in spills if int(n)]
    return problems


def _dynamic_symbols(elf: bytes) -> dict[str, int | None]:
    """The position of each symbol in the file, or None if it is undefined."""
    (table,), (count,) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<H", elf, 60)
    sections = [struct.unpack_from("<4xI8xQQQI", elf, table + 64 * i) for i in range(count)]
    _, _, first, size, link = next(s for s in sections if s[0] == _SHT_DYNSYM)
    symbols = {}
    for entry in range(first + 24, first + size, 24):
        name, section, address = struct.unpack_from("<I2xHQ", elf, entry)
        start = sections[link][2] + name
        position = None
        if section:
            # An absolute symbol has no section.
            _, base, offset, *_ = sections[section if section < count else 0]
            position = address - base + offset
        symbols[elf[start : elf.index(0, start)].decode()] = position
    return symbols


def _block_sizes(elf: bytes, key: bytes) -> list[int]:
    """For each kernel, the number that follows `key` in the MessagePack of the metadata."""
    numbers = re.findall(re.escape(key) + rb"(?:\xcd(..)|\xcc?(.))", elf, re.DOTALL)
    return [int.from_bytes(wide or narrow, "big") for wide, narrow in numbers]


def check_code_object(elf: bytes) -> list[str]:
    """It may have no undefined symbol. No kernel may use scratch memory, or need a larger block
    than it was compiled for."""
    needed = _block_sizes(elf, b".reqd_workgroup_size\x93")
    allowed = _block_sizes(elf, b".max_flat_workgroup_size")
    problems = [
        f"a kernel for {most} threads is launched with {threads} on AMD"
        for threads, most in zip(needed, allowed, strict=False)
        if threads > most
    ]
    for name, position in _dynamic_symbols(elf).items():
        if position is None:
            problems.append(f"{name} is undefined")
        # The second word of a kernel descriptor is its private segment's size.
        elif name.endswith(".kd") and (scratch := struct.unpack_from("<4xI", elf, position)[0]):
            problems.append(f"{name.removesuffix('.kd')} uses {scratch} bytes of scratch on AMD")
    return problems
