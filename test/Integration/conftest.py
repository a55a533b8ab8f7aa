from dataclasses import replace

import pytest

from cores import COVERAGES, Coverage
from harness import RISCV, TARGETS, Harness


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")
    parser.addoption(
        "--riscv",
        choices=COVERAGES,
        help="how much runs under qemu; see docs/development.md",
    )
    parser.addoption("--riscv-seed", type=int, default=0, help="picks other tests and cores")


def coverage(config) -> Coverage:
    default = "full" if config.getoption("--full") else "quick"
    if RISCV in config.getoption("keyword"):
        default = "wide"
    name = config.getoption("--riscv") or default
    return replace(COVERAGES[name], seed=config.getoption("--riscv-seed"))


def is_selected(config, item) -> bool:
    if item.get_closest_marker("full") and not config.getoption("--full"):
        return False
    is_emulated = hasattr(item, "callspec") and item.callspec.params.get("harness") == RISCV
    if not is_emulated or item.get_closest_marker("emulated"):
        return True
    return not item.get_closest_marker("native") and coverage(config).includes(item.nodeid)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[i for i in items if not is_selected(config, i)])
    items[:] = [item for item in items if is_selected(config, item)]


@pytest.fixture(params=(*TARGETS, RISCV))
def harness(request, tmp_path):
    """Runs the test once for each target."""
    return Harness(request.param, tmp_path, coverage(request.config).cores_for(request.node.nodeid))


@pytest.fixture(params=(TARGETS[0], pytest.param(RISCV, marks=pytest.mark.full)))
def first_harness(request, tmp_path):
    """For a test of many kernels, little in which depends on the target."""
    return Harness(request.param, tmp_path, coverage(request.config).cores_for(request.node.nodeid))


@pytest.fixture
def riscv(request, tmp_path):
    """For a test of RISC-V alone, which always runs."""
    return Harness(RISCV, tmp_path, coverage(request.config).cores_for(request.node.nodeid))
