import importlib

import pytest

from devtools.locations import INGOT
from harness import missing_tool
from onnx_models import build, save

PACKAGES = INGOT.parents[1] / "python"


@pytest.fixture(scope="session")
def ingot(tmp_path_factory):
    """The module of the build under test, here and in child processes, with an empty cache."""
    if not (PACKAGES / "ingot/_native.abi3.so").exists():
        missing_tool("Ingot's Python module")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PACKAGES)
        patch.setenv("PYTHONPATH", str(PACKAGES))
        patch.setenv("INGOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield importlib.import_module("ingot")


@pytest.fixture(scope="session")
def pair_path(tmp_path_factory):
    graph = """(float[n, 3] a, float[n, 3] b) => (float[n, 3] sum, float[n, 3] difference) {
        sum = Add(a, b)
        difference = Sub(a, b)
    }"""
    return save(build(graph), tmp_path_factory.mktemp("pair"))


@pytest.fixture(scope="session")
def pair(ingot, pair_path):
    return ingot.compile(pair_path, dims={"n": (0, 100_000)})
