"""`ingot profile`: its names and counts are exact, whatever its times are."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from devtools.driver import RefusedError, ingot

ODD_NAME = 'second "layer"\x1b[2J'


@pytest.fixture
def model(tmp_path):
    """Two layers that share a kernel, and a softmax, over any number of rows."""
    weights = [
        numpy_helper.from_array(np.full((32, 32), i, np.float32) + np.eye(32, dtype="f"), f"w{i}")
        for i in (1, 2)
    ]
    nodes = [
        helper.make_node("MatMul", ["x", "w1"], ["a"], "first"),
        helper.make_node("Relu", ["a"], ["positive a"]),
        helper.make_node("MatMul", ["positive a", "w2"], ["b"], ODD_NAME),
        helper.make_node("Relu", ["b"], ["positive b"]),
        helper.make_node("Softmax", ["positive b"], ["y"], "head"),
    ]
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ["rows", 32]) for n in "xy")
    onnx.save(
        helper.make_model(helper.make_graph(nodes, "g", [x], [y], weights)), tmp_path / "m.onnx"
    )
    np.save(tmp_path / "x.npy", np.ones((10, 32), np.float32))
    return [tmp_path / "m.onnx", "--input", tmp_path / "x.npy", "--seconds=0", "--threads=1"]


def test_counts_and_trace(model, tmp_path):
    profile = json.loads(ingot("profile", *model, "--json", "--trace", tmp_path / "trace.json"))
    dispatches = profile["dispatches"]
    activations = 2 * 10 * 32 * 4
    assert [(d["node"], d["operations"], d["bytes"]) for d in dispatches] == [
        ("first", 2 * 10 * 32 * 32, activations + 32 * 32 * 4),
        (ODD_NAME, 2 * 10 * 32 * 32, activations + 32 * 32 * 4),
        ("head", 0, activations),
    ]
    assert profile["total_ms"] == pytest.approx(sum(d["ms"] for d in dispatches))
    assert all(d["ms"] > 0 and d["roofline_ms"] > 0 for d in dispatches)

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == ["first", ODD_NAME, "head"]
    assert events[2]["ts"] == pytest.approx(events[0]["dur"] + events[1]["dur"])


def test_table_groups_dispatches_of_one_kernel(model):
    rows = [line.split() for line in ingot("profile", *model).splitlines()]
    assert sorted((row[2], row[-1]) for row in rows[1:4]) == [
        ("1", "head"),
        ("2", "first"),
        ("3", "total"),
    ]


def test_refusals(model, tmp_path):
    before = model[0].read_bytes()
    with pytest.raises(RefusedError, match=r"m\.onnx"):
        ingot("profile", *model, "--trace", model[0])
    assert model[0].read_bytes() == before
    with pytest.raises(RefusedError, match="only x86 code"):
        ingot("profile", *model, "--target=riscv64")
    ingot("compile", model[0], "-o", tmp_path / "m.so")
    with pytest.raises(RefusedError, match="give the model"):
        ingot("profile", tmp_path / "m.so")
