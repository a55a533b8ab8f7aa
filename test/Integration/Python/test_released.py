"""Libraries that earlier compilers wrote still load and run, from the command and from Python."""

from pathlib import Path

import numpy as np
import pytest

from devtools.driver import Library

RELEASED = Path(__file__).parents[1] / "Inputs/released"
VERSIONS = [2, 3]


@pytest.fixture(params=["command", "python"])
def call(request):
    if request.param == "command":
        return lambda path, inputs, results: Library(path, {}).run(inputs, results, threads=2)
    ingot = request.getfixturevalue("ingot")

    def through_python(path, inputs, results):
        outputs = ingot.load(path, threads=2)(*inputs)
        return [outputs] if results == 1 else outputs

    return through_python


@pytest.mark.parametrize("version", VERSIONS)
def test_weights_and_a_dimension(call, version):
    x = np.random.default_rng(0).standard_normal((1, 5000, 3), np.float32)
    (y,) = call(RELEASED / f"dense-{version}.so", [x], 1)
    w = np.array([[1, 0.5], [-2, 1], [0.25, -1]])
    np.testing.assert_allclose(y, 1 / (1 + np.exp(-x @ w)), atol=1e-6)


@pytest.mark.parametrize("version", VERSIONS)
def test_an_allocator(call, version):
    inputs = [np.float32([1, 2, 3]), np.int64(2), np.int64(4), np.int64([2])]
    results = call(RELEASED / f"grow-{version}.so", inputs, 3)
    assert [r.tolist() for r in results] == [[2, 4, 6, 2], [6], [1, 2, 3, 1, 2, 3, 2, 3, 4]]
