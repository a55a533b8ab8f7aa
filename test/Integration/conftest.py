import pytest

from harness import TARGETS, Harness


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(params=TARGETS)
def harness(request, tmp_path):
    """Runs the test once for each target."""
    return Harness(request.param, tmp_path)
