"""Packed, masked and growing tensors under AddressSanitizer and LeakSanitizer."""

import pytest

from devtools.compare import mismatch
from devtools.graph import Graph, layers
from functions import with_functions
from harness import TARGETS, THREADS, Harness
from test_buffers import add_buffers, add_masked_products
from test_data_sizes import add_nonzero, add_sizes_from_data, add_varying_sizes
from test_linalg import add_mmt4d


@pytest.mark.parametrize("target", [TARGETS[0], pytest.param(TARGETS[1], marks=pytest.mark.full)])
def test_nothing_leaks_or_overruns(tmp_path, target):
    """A report fails the run. `ingot run` builds a program each time, so there is only one."""
    g = Graph()
    add_mmt4d(g)
    add_masked_products(g, 5, 7, 19)
    g.output("fully connected", layers.fully_connected(g.random(7, 19), 33) * 2)
    add_buffers(g)
    add_sizes_from_data(g, 13)
    add_varying_sizes(g, 3)
    add_nonzero(g, 33)
    library = Harness(target, tmp_path).compile(with_functions(g), "--sanitize", "address")
    results = library.run(g.input_arrays(), len(g.outputs), THREADS)
    for (label, value), actual in zip(g.outputs.items(), results, strict=True):
        assert mismatch(actual, value.data, absolute=1e-5) is None, label
