"""Layer and RMS normalisation."""

import pytest

from devtools.graph import Graph
from devtools.graph.elementwise import unary
from devtools.graph.layers import affine, layer_norm, rms_norm
from devtools.graph.reduction import mean, reduce


@pytest.mark.parametrize("norm", [layer_norm, rms_norm])
def test_each_is_one_dispatch(harness, norm):
    g = Graph()
    for n in (7, 16, 33, 769):
        g.output(f"length {n}", affine(norm(g.random(5, n))))
    g.output("down columns", norm(g.random(3, 11, 19), 1))
    g.output("after a residual", affine(norm(g.random(67, 131) + g.random(67, 131))))
    g.output("large epsilon", norm(g.random(5, 33), epsilon=0.5))
    assert harness.check_tuned(g)["dispatches"] == len(g.outputs)


def test_near_misses(harness):
    g = Graph()

    def scaled(x, variance):
        return x * unary("rsqrt", variance + 1e-5)

    x = g.random(19, 19)
    g.output("mean over another axis", rms_norm(x - mean(x, 0)))
    g.output("sum, not mean", scaled(x, reduce("sum", x * x)))
    g.output("another tensor's scale", scaled(g.random(19, 19), mean(x * x)))
    centred = x - mean(x)
    g.output("unbiased variance", scaled(centred, reduce("sum", centred * centred) * (1 / 18)))
    g.output("not centred", scaled(x, mean(centred * centred)))
    g.output("centred is a result", centred)
    g.output("beside it", rms_norm(centred))
    harness.check(g)
