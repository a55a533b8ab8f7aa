"""Finds the loops in the RISC-V assembly that `ingot compile --emit asm` writes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from devtools.driver import ingot

_FUNCTION = re.compile(r"^(\w+):.*?^\.Lfunc_end", re.MULTILINE | re.DOTALL)
_VECTOR_SPILL = re.compile(r"v(s\dr|l\dr(e\d+)?)\.v\b.*\b(Spill|Reload)")


@dataclass(frozen=True)
class Loop:
    """A loop with no branch inside it."""

    function: str
    lines: list[str]
    """The instructions, up to the branch back."""
    group: int
    """The registers in one of its vectors of 32-bit elements, which RISC-V calls LMUL."""

    def count(self, pattern: str) -> int:
        return sum(bool(re.match(pattern, line)) for line in self.lines)


def emit_assembly(model: Path, *options: str) -> str:
    output = model.with_suffix(".s")
    ingot("compile", model, "--emit=asm", "-o", output, *options)
    return output.read_text()


def vector_spills(assembly: str) -> list[str]:
    return [found[0] for found in _VECTOR_SPILL.finditer(assembly)]


def _last_group(code: str) -> int:
    *_, (bits, fraction, size) = ("32", "", "1"), *re.findall(r"\be(\d+), m(f?)(\d)", code)
    return max(int(32 / int(bits) * int(size) ** (-1 if fraction else 1)), 1)


def innermost_loops(assembly: str) -> Iterator[Loop]:
    for function in _FUNCTION.finditer(assembly):
        before, *blocks = re.split(r"^(\.LBB\w+):", function[0], flags=re.MULTILINE)
        for label, text in zip(blocks[::2], blocks[1::2], strict=True):
            lines = [" ".join(line.partition("#")[0].split()) for line in text.splitlines()]
            lines = [line for line in lines if line and not line.startswith(".")]
            branch = next((i for i, line in enumerate(lines) if ".LBB" in line), None)
            if branch is not None and lines[branch].endswith(label):
                body = lines[: branch + 1]
                yield Loop(function[1], body, _last_group(before + "\n".join(body)))
            before += text
