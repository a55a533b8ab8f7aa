"""Models that use memrefs and vectors themselves."""

import numpy as np

from devtools.graph import Dynamic, Graph
from functions import call, with_functions
from harness import CUDA


def add_masked_products(g, *sizes):
    m, k, n = map(Dynamic, sizes)
    a, b, c = g.random(m, k), g.random(k, n), g.random(m, n)
    for name in ("masked_on_tensors", "masked_on_memrefs"):
        g.output(name, call(name, [a, b, c], c.data + a.data @ b.data, [None, None]))


def add_buffers(g, *, with_data_sizes=True):
    x, frame = g.random(4, 3), np.ones((6, 4))
    frame[1:5, 1:3] += x.data @ np.arange(1, 7).reshape(3, 2)
    g.output("framed", call("framed_product", [x], frame, frame.shape))
    if with_data_sizes:
        x = g.random(Dynamic(19))
        g.output("positives", call("positives", [x], x.data[x.data > 0], [None]))
    x = g.input([3, 0, 3, 1, -1, 2], "i32", [None])
    g.output("histogram", call("histogram", [x], [1, 1, 0, 2], [4], "i32"))
    x = g.input(-np.arange(3, 14) * 0.5)
    answer = np.concatenate([x.data[:5] - x.data[:5].max(), x.data[5:]])
    g.output("head", call("shift_head", [x], answer, [11]))


def test_masked_products(harness):
    for sizes in [(5, 7, 19), (2, 4, 8), (1, 0, 3)]:
        g = Graph()
        add_masked_products(g, *sizes)
        harness.check(g, model=with_functions(g), absolute=1e-5)


def test_buffers(harness):
    g = Graph()
    add_buffers(g, with_data_sizes=harness.target != CUDA)
    harness.check(g, model=with_functions(g), absolute=1e-5)
