"""The emulated RISC-V cores that a test runs on, and which tests run on them."""

import zlib
from dataclasses import dataclass

VLENS = (128, 256, 512, 1024)


@dataclass(frozen=True)
class Core:
    vlen: int
    agnostic: str
    """Code that relies on a tail being kept fails with "ones"; code that relies on ones, with
    "keep". Real cores do either."""

    @property
    def options(self) -> tuple[str, str]:
        return f"--vlen={self.vlen}", f"--agnostic={self.agnostic}"


# Each pair differs in both ways, and two pairs in a row hold every length.
CORES = tuple(
    Core(vlen, ("keep", "ones")[(i + lap) % 2]) for lap in range(2) for i, vlen in enumerate(VLENS)
)


@dataclass(frozen=True)
class Coverage:
    """How much of the suite runs under qemu, which is a hundred times slower than the host."""

    share: float
    """Of the tests."""
    cores: int
    """For each test."""
    seed: int = 0

    def _draw(self, purpose: str, test: str) -> float:
        return zlib.crc32(f"{purpose} {self.seed} {test}".encode()) / 2**32

    def includes(self, test: str) -> bool:
        return self._draw("test", test) < self.share

    def cores_for(self, test: str) -> tuple[Core, ...]:
        first = int(self._draw("core", test) * len(CORES)) // 2 * 2
        return (CORES * 2)[first : first + self.cores]


COVERAGES = {
    "quick": Coverage(0.2, 2),
    "full": Coverage(0.3, 2),
    "wide": Coverage(1, 2),
    "all": Coverage(1, len(CORES)),
}
