"""Counts the work of compiling, by running the compiler under qemu.

The counts take in MLIR, LLVM, lld and the C library, and do not depend on the machine's load.
"""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from devtools.graph import Array
from devtools.locations import INGOT

_ROW = np.dtype([("address", np.uint64), ("instructions", np.int64), ("runs", np.int64)])
_MOST_BLOCKS = 1 << 21


@dataclass(frozen=True)
class Work:
    """The instructions executed in each basic block, in the order of the counter's table."""

    blocks: Array

    @property
    def instructions(self) -> int:
        return int(self.blocks.sum())

    def outgrowing(self, smaller: "Work", factor: float) -> "Work":
        """Keeps the blocks that `smaller` ran too, and that do over `factor` times as much."""
        grew = (smaller.blocks > 0) & (self.blocks > factor * smaller.blocks)
        return Work(np.where(grew, self.blocks, 0))


class WorkCounter:
    def __init__(self, qemu: str, folder: Path) -> None:
        self._folder = folder
        self._table = np.memmap(folder / "table", _ROW, "w+", shape=_MOST_BLOCKS)
        with (folder / "table").open("r+b") as table:
            plugin = f"{INGOT.parent / 'ingot-block-counter.so'},table={table.fileno()}"
            self._process = subprocess.Popen(
                [qemu, "-plugin", plugin, INGOT.parent / "ingot-compile-each"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[table.fileno()],
                text=True,
            )
        # What a process does only once must not count against the first model.
        self.compile("func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }")

    def close(self) -> None:
        self._process.communicate()

    def compile(self, model: str, target: str = "x86-64-v3", with_llvm: bool = False) -> Work:
        """LLVM overflows qemu's cache of translations, which costs some ten seconds each time."""
        path = self._folder / "model.mlir"
        path.write_text(model)
        before = self._table["runs"].copy()
        extent = "library" if with_llvm else "passes"
        print(target, extent, path, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline(), "the compiler failed"
        return Work((self._table["runs"] - before) * self._table["instructions"])

    def describe(self, work: Work, count: int = 8) -> str:
        """Names the functions of the busiest blocks."""
        busiest = [row for row in np.argsort(-work.blocks)[:count] if work.blocks[row]]
        return "\n".join(
            f"{work.blocks[row]:>12,} in {self._locate(int(self._table['address'][row]))}"
            for row in busiest
        )

    def _locate(self, address: int) -> str:
        starts: dict[str, int] = {}
        for line in Path(f"/proc/{self._process.pid}/maps").read_text().splitlines():
            span, *_, file = line.split(maxsplit=5)
            low, high = (int(bound, 16) for bound in span.split("-"))
            offset = address - starts.setdefault(file, low)
            if low <= address < high:
                symbolizer = shutil.which("llvm-symbolizer-22") or "llvm-symbolizer"
                command = [symbolizer, f"--obj={file}", hex(offset)]
                name = subprocess.check_output(command, text=True).partition("\n")[0]
                return f"{Path(file).name}+{offset:#x} {name[:160]}"
        return hex(address)
