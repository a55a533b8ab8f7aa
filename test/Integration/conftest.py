import re
from dataclasses import replace

import pytest

from cores import COVERAGES, Coverage
from harness import CUDA, RISCV, TARGETS, GpuHarness, Harness

# Of the tests, as the executor and the static gates take several compilations each.
GPU_SHARES = {"quick": 0.08, "full": 0.2, "all": 1}


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")
    parser.addoption(
        "--riscv",
        choices=COVERAGES,
        help="how much runs under qemu; see docs/development.md",
    )
    parser.addoption("--riscv-seed", type=int, default=0, help="picks other tests and cores")
    parser.addoption("--cuda", choices=GPU_SHARES, help="how much runs on a GPU or the executor")
    parser.addoption(
        "--no-gpu-gates", action="store_true", help="leave out ptxas and everything for AMD"
    )


def coverage(config) -> Coverage:
    default = "full" if config.getoption("--full") else "quick"
    if RISCV in config.getoption("keyword"):
        default = "wide"
    name = config.getoption("--riscv") or default
    return replace(COVERAGES[name], seed=config.getoption("--riscv-seed"))


def runs_on_cuda(config, item) -> bool:
    if item.get_closest_marker("cpu") or item.get_closest_marker("native"):
        return False
    default = "full" if config.getoption("--full") else "quick"
    if re.search(f"(?<!not ){CUDA}", config.getoption("keyword")):
        default = "all"
    sample = Coverage(GPU_SHARES[config.getoption("--cuda") or default], cores=0)
    return bool(item.get_closest_marker("executed")) or sample.includes(item.nodeid)


def is_selected(config, item) -> bool:
    if item.get_closest_marker("full") and not config.getoption("--full"):
        return False
    target = item.callspec.params.get("harness") if hasattr(item, "callspec") else None
    if target == CUDA:
        return runs_on_cuda(config, item)
    if target != RISCV or item.get_closest_marker("emulated"):
        return True
    return not item.get_closest_marker("native") and coverage(config).includes(item.nodeid)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[i for i in items if not is_selected(config, i)])
    items[:] = [item for item in items if is_selected(config, item)]


@pytest.fixture(params=(*TARGETS, RISCV, CUDA))
def harness(request, tmp_path):
    """Runs the test once for each target."""
    if request.param == CUDA:
        return request.getfixturevalue("gpu")
    return Harness(request.param, tmp_path, coverage(request.config).cores_for(request.node.nodeid))


@pytest.fixture(params=(TARGETS[0], pytest.param(RISCV, marks=pytest.mark.full)))
def first_harness(request, tmp_path):
    """For a test of many kernels, little in which depends on the target."""
    return Harness(request.param, tmp_path, coverage(request.config).cores_for(request.node.nodeid))


@pytest.fixture
def riscv(request, tmp_path):
    """For a test of RISC-V alone, which always runs."""
    return Harness(RISCV, tmp_path, coverage(request.config).cores_for(request.node.nodeid))


@pytest.fixture
def gpu(request, tmp_path):
    """For a test of GPUs alone, which always runs."""
    return GpuHarness(tmp_path, has_gates=not request.config.getoption("--no-gpu-gates"))
