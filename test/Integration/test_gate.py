"""The regression gate of benchmarks/gate.py."""

import pytest

from benchmarks.gate import WORKLOADS, Workload, find_growth, read_table
from devtools.graph import layers
from devtools.graph.elementwise import unary
from harness import require_tool


@pytest.fixture(autouse=True)
def _emulators():
    require_tool("qemu-riscv64")
    require_tool("qemu-riscv32")


@pytest.mark.parametrize("name", WORKLOADS)
def test_nothing_has_grown(tmp_path, name):
    growth = find_growth(read_table().get(name, {}), WORKLOADS[name].measure(tmp_path))
    assert not growth, "if that is meant, run `tools/dev gate --update`"


def test_a_softmax_that_does_more_work_fails(tmp_path):
    def build():
        graph = WORKLOADS["softmax-stable"].build()
        scores, mask = graph.inputs
        graph.outputs["y"] = layers.softmax(unary("tanh", scores) + mask)
        return graph

    growth = find_growth(read_table()["softmax-stable"], Workload(build).measure(tmp_path))
    assert {"instructions_256", "instructions_512", "code_bytes"} <= {g.split()[0] for g in growth}


def test_the_limit_is_three_percent():
    stored = {"same": 1000, "within": 1000, "over": 1000, "smaller": 1000, "none": 0}
    measured = {"same": 1000, "within": 1030, "over": 1031, "smaller": 1, "none": 64, "new": 5}
    assert [g.split()[0] for g in find_growth(stored, measured)] == ["over", "none", "new"]
