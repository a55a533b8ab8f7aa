"""What the benchmarks run on."""

import json
import os
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.peers import PEERS
from devtools.driver import ingot

_PEAK_TRIALS = 5


def _cpu_facts() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def processor() -> str:
    facts = _cpu_facts()
    vectors = "AVX-512" if "avx512f" in facts["flags"].split() else "AVX2"
    return (
        f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']}, {vectors})"
    )


def describe() -> str:
    installed = {distribution.name: distribution.version for distribution in distributions()}
    packages = {peer.title: peer.package for peer in PEERS.values() if peer.package}
    versions = [f"{title} {installed[p]}" for title, p in packages.items() if p in installed]
    cores = "virtual cores" if "hypervisor" in _cpu_facts()["flags"].split() else "cores"
    return f"{len(os.sched_getaffinity(0))} {cores} of {processor()}, against {', '.join(versions)}"


def peak_gigaflops(model: Path, threads: int) -> float:
    """The roof that `ingot profile` measures, whatever the model."""
    options = "--json", "--seconds=0", f"--threads={threads}"
    profiles = (json.loads(ingot("profile", model, *options)) for _ in range(_PEAK_TRIALS))
    return max(float(profile["peak_gflops"]) for profile in profiles)
