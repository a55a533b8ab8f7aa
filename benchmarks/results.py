"""What was measured, and its file. A case that is measured again replaces only its own entry."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

OURS = "ingot"


@dataclass(frozen=True)
class Start:
    """What a new process takes to reach its first result."""

    milliseconds: float
    peak_bytes: int


@dataclass
class Timing:
    """One case on one number of threads."""

    threads: int
    ingot: list[float] = field(default_factory=list)
    """The milliseconds of a call, in each round."""
    peers: dict[str, list[float]] = field(default_factory=dict)
    """The same, for the rounds until the peer was dropped."""
    copy: list[float] = field(default_factory=list)
    """The same for a copy of the first input, if the case streams it."""
    starts: dict[str, Start] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why a peer has no figures."""
    peak_gigaflops: float = 0

    def milliseconds(self, name: str) -> float:
        return median(self.ingot if name == OURS else self.peers[name])

    def speedup(self, peer: str) -> float:
        """Compares within each round, as a shared machine's speed drifts between them."""
        rounds = zip(self.peers[peer], self.ingot, strict=False)
        return median(theirs / ours for theirs, ours in rounds)

    def fastest_peer(self) -> str:
        return min(self.peers, key=self.speedup)


@dataclass(frozen=True)
class Result:
    machine: str
    report: dict[str, Any]
    compile_seconds: float
    input_bytes: int
    shipped_bytes: dict[str, int]
    """Beyond the weights, for each contender."""
    timings: list[Timing]


def read_results(path: Path) -> dict[str, Result]:
    results = json.loads(path.read_text()) if path.exists() else {}
    for result in results.values():
        for timing in result["timings"]:
            timing["starts"] = {name: Start(**start) for name, start in timing["starts"].items()}
        result["timings"] = [Timing(**timing) for timing in result["timings"]]
    return {name: Result(**result) for name, result in results.items()}


def write_results(path: Path, results: dict[str, Result]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.new")
    draft.write_text(json.dumps({name: asdict(result) for name, result in results.items()}))
    draft.replace(path)
