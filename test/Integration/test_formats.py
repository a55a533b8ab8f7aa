"""One model in each form that converters write."""

import re
import shutil
import subprocess

import pytest

from devtools.graph import Graph, layers
from devtools.locations import INGOT
from harness import missing_tool


@pytest.fixture
def graph():
    g = Graph()
    g.output("y", layers.softmax(layers.linear(layers.linear(g.random(1, 5, 19), 33), 7)))
    return g


def with_resources(text):
    """Moves each float constant into a `dense_resource` blob, as torch-mlir does."""
    blobs = []

    def move(match):
        # A blob starts with its alignment.
        blobs.append(f'blob{len(blobs)}: "0x04000000{match[1]}"')
        return f"dense_resource<blob{len(blobs) - 1}>"

    text = re.sub(r'dense<"0x(\w{16,})">', move, text)
    assert blobs
    return f"{text}{{-# dialect_resources: {{ builtin: {{ {', '.join(blobs)} }} }} #-}}\n"


def test_dense_resources(harness, graph):
    harness.check_tuned(graph, model=with_resources(graph.mlir()))


@pytest.mark.parametrize("spell", [str, with_resources], ids=["inline", "resources"])
def test_bytecode(harness, graph, spell, tmp_path):
    opt = shutil.which("ingot-opt", path=INGOT.parent) or missing_tool("ingot-opt")
    model = tmp_path / "model.mlirbc"
    subprocess.run(
        [opt, "--emit-bytecode", "-o", model], input=spell(graph.mlir()), text=True, check=True
    )
    harness.check_tuned(graph, model=model)


def test_the_only_public_function_is_the_entry(harness, graph):
    x, y = graph.inputs[0].type, graph.outputs["y"].type
    caller = f"""func.func @forward(%x: {x}) -> {y} {{
      %y = call @layers(%x) : ({x}) -> {y}
      return %y : {y}
    }}"""
    harness.check_tuned(graph, model=graph.mlir().replace("@main", "private @layers") + caller)
