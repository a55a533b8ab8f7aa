"""Reads cases.toml, and makes the files that a case runs from."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.models.catalog import CATALOG, Size
from benchmarks.workloads import WORKLOADS
from devtools.graph import Array
from devtools.locations import DATA, unpacked


@dataclass(frozen=True)
class Peer:
    model: str | None = None
    target: float | dict[str, float] | None = None

    def target_on(self, threads: int) -> float | None:
        return self.target.get(str(threads)) if isinstance(self.target, dict) else self.target


@dataclass(frozen=True)
class Files:
    """One model, in Ingot's format and in each peer's."""

    model: Path
    peer_models: dict[str, Path]
    inputs: list[Array]


@dataclass(frozen=True)
class Case:
    name: str
    peers: dict[str, Peer]
    model: str | None = None
    inputs: list[str | list[int]] = field(default_factory=list)
    workload: dict[str, Any] = field(default_factory=dict)
    exported: dict[str, Any] = field(default_factory=dict)
    tolerance: float = 1e-4
    flops: float | None = None
    streams: bool = False
    compile_seconds: float | None = None

    def absent_file(self) -> Path | None:
        if self.exported:
            path = CATALOG[self.exported["name"]].path
            return None if path.exists() else path
        names = [self.model, *self.inputs, *(peer.model for peer in self.peers.values())]
        paths = (DATA / name for name in names if isinstance(name, str))
        return next((path for path in paths if not path.exists()), None)

    def prepare(self, folder: Path) -> Files:
        if self.exported:
            size = dict(self.exported)
            model = CATALOG[size.pop("name")]
            inputs = list(model.inputs(Size(**size)).values())
            return Files(model.path, dict.fromkeys(self.peers, model.path), inputs)
        if self.model is None:
            return self._generate(folder)
        random = np.random.default_rng(0)
        return Files(
            unpacked(DATA / self.model, folder),
            {
                name: unpacked(DATA / (peer.model or self.model), folder)
                for name, peer in self.peers.items()
            },
            [
                np.load(DATA / x) if isinstance(x, str) else random.random(x, np.float32)
                for x in self.inputs
            ],
        )

    def _generate(self, folder: Path) -> Files:
        parameters = dict(self.workload)
        graph, peer_bytes = WORKLOADS[parameters.pop("name")](**parameters)
        mlir, peer_model = folder / "model.mlir", folder / "peer-model"
        mlir.write_text(graph.mlir())
        peer_model.write_bytes(peer_bytes)
        return Files(mlir, dict.fromkeys(self.peers, peer_model), graph.input_arrays())


def load_cases() -> dict[str, Case]:
    tables = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())
    cases = {}
    for name, table in tables.items():
        peers = {peer: Peer(**settings) for peer, settings in table.pop("peers").items()}
        cases[name] = Case(name, peers, **table)
    return cases
