"""Dynamic sizes that are only known to broadcast against each other."""

import pytest

from devtools.driver import ingot
from devtools.graph import Dynamic, Graph, layers


@pytest.mark.parametrize("heads", [(2, 2, 2, 2), (2, 2, 2, 1), (1, 3, 1, 1), (1, 1, 1, 3)])
@pytest.mark.parametrize("mask", [(7, 19), (1, 19), (7, 1)])
def test_attention_whose_every_size_has_another_name(harness, heads, mask):
    g = Graph()
    query, key, value = (
        g.random(Dynamic(count), Dynamic(tokens), 24)
        for count, tokens in zip(heads[:3], (7, 19, 19), strict=True)
    )
    g.output("y", layers.attention(query, key, value, g.random(*map(Dynamic, (heads[3], *mask)))))
    harness.check_tuned(g)
    raised = ingot("compile", harness.folder / "0/model.mlir", "--stop-after=raise", "-o", "-")
    assert "ingot.attention" in raised


def test_the_bounded_arena_covers_a_broadcast(harness):
    def arena_bytes(rows_of_a):
        g = Graph()
        total = g.random(Dynamic(1), 64) + g.random(Dynamic(50), 64)
        g.output("y", layers.softmax(layers.softmax(total), 0))
        options = ["--dim", f"input0.0=1:{rows_of_a}", "--dim", "input1.0=1:50"]
        return harness.check(g, *options)["arena_bytes"]

    assert arena_bytes(2) == arena_bytes(50) >= 50 * 64 * 4
