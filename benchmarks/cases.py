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
class Suite:
    name: str
    title: str
    mean_target: float | None = None
    mean_peer: str | None = None
    """What the mean is taken against, if not each case's fastest peer."""
    charted: bool = False


@dataclass(frozen=True)
class Files:
    """One model, as Ingot reads it and as the peers do."""

    model: Path
    peer_model: Path
    inputs: list[Array]


@dataclass(frozen=True)
class Case:
    name: str
    suite: Suite
    peers: list[str]
    title: str = ""
    model: str | None = None
    inputs: list[str | list[int]] = field(default_factory=list)
    element: str = "float32"
    workload: dict[str, Any] = field(default_factory=dict)
    exported: dict[str, Any] = field(default_factory=dict)
    reference: str | None = None
    tolerance: float = 1e-4
    target: float | dict[str, float] | None = None
    flops: float | None = None
    peak_share: float | None = None
    streams: bool = False
    featured: bool = False
    start_speedup: dict[str, float] = field(default_factory=dict)
    compile_seconds: float | None = None

    def target_on(self, threads: int) -> float | None:
        return self.target.get(str(threads)) if isinstance(self.target, dict) else self.target

    def absent_file(self) -> Path | None:
        if self.exported:
            path = CATALOG[self.exported["name"]].path
            return None if path.exists() else path
        paths = (DATA / name for name in [self.model, *self.inputs] if isinstance(name, str))
        return next((path for path in paths if not path.exists()), None)

    def prepare(self, folder: Path) -> Files:
        if self.exported:
            size = dict(self.exported)
            model = CATALOG[size.pop("name")]
            return Files(model.path, model.path, list(model.inputs(Size(**size)).values()))
        if self.model is None:
            return self._generate(folder)
        path = unpacked(DATA / self.model, folder)
        inputs = [np.load(DATA / x) if isinstance(x, str) else self._draw(x) for x in self.inputs]
        return Files(path, path, inputs)

    def _draw(self, shape: list[int]) -> Array:
        unit = np.random.default_rng(0).random(shape, np.float32)
        return (255 * unit - 128).astype(np.int8) if self.element == "int8" else unit

    def _generate(self, folder: Path) -> Files:
        parameters = dict(self.workload)
        graph, peer_bytes = WORKLOADS[parameters.pop("name")](**parameters)
        mlir, peer_model = folder / "model.mlir", folder / "peer-model"
        mlir.write_text(graph.mlir())
        peer_model.write_bytes(peer_bytes)
        return Files(mlir, peer_model, graph.input_arrays())


def load_cases() -> dict[str, Case]:
    cases: dict[str, Case] = {}
    for name, table in tomllib.loads(Path(__file__).with_name("cases.toml").read_text()).items():
        defaults, members = table.pop("defaults"), table.pop("cases")
        suite = Suite(name, **table)
        cases |= {case: Case(case, suite, **defaults | keys) for case, keys in members.items()}
    return cases
