"""One model in each form that converters write."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph, layers, window
from devtools.graph.elementwise import unary
from devtools.graph.reduction import reduce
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


def test_unused_globals_and_initialisers(harness, graph):
    leftovers = """
      ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
      "tf_saved_model.session_initializer"() {initializers = []} : () -> ()
    """
    harness.check_tuned(graph, model=leftovers + graph.mlir())


def test_an_output_of_unknown_rank(harness):
    g = Graph()
    g.output("y", unary("tanh", g.random(Dynamic(3), 5)))
    model = """func.func @main(%x: tensor<?x5xf32>) -> tensor<*xf32> {
      %y = tosa.tanh %x : (tensor<?x5xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32>
    }"""
    harness.check_tuned(g, model=model)


def test_windows_that_stop_short_of_the_edge(harness):
    g = Graph()
    x = g.random(1, 60, 59, 3)
    bare, padded = window.Window((2, 2)), window.Window((3, 2), (1, 1, 1, 2))
    g.output("max", window.max_pool2d(x, (2, 2), bare))
    g.output("average", window.avg_pool2d(x, (3, 3), padded))
    g.output("convolution", window.conv2d(x, g.weight(5, 3, 3, 3), g.weight(5), padded))
    g.output("pointwise", window.conv2d(x, g.weight(5, 1, 1, 3), g.weight(5), bare))
    g.output("depthwise", window.depthwise_conv2d(x, g.weight(3, 3, 3, 1), g.weight(3), bare))
    harness.check_tuned(g)


def test_a_mean_that_divides_before_it_sums(harness):
    g = Graph()
    x = g.random(5, 24)
    centred = x - reduce("sum", x * (1 / 24))
    g.output("y", centred * unary("rsqrt", reduce("sum", centred * centred * (1 / 24)) + 1e-5))
    assert harness.check_tuned(g)["dispatches"] == 1


@pytest.mark.cpu
@pytest.mark.parametrize(("case", "answer"), [(1, np.abs), (5, np.positive), (-1, np.exp)])
def test_a_switch(harness, case, answer):
    g = Graph()
    g.input(case, "i32")
    x = g.random(19)
    g.output("y", g.emit("", answer(x.data), x.shape, "f32"))
    model = """func.func @main(%case: tensor<i32>, %x: tensor<19xf32>) -> tensor<19xf32> {
      %number = tensor.extract %case[] : tensor<i32>
      %index = arith.index_cast %number : i32 to index
      %y = scf.index_switch %index -> tensor<19xf32>
      case 1 {
        %abs = tosa.abs %x : (tensor<19xf32>) -> tensor<19xf32>
        scf.yield %abs : tensor<19xf32>
      }
      case 5 {
        scf.yield %x : tensor<19xf32>
      }
      default {
        %exp = tosa.exp %x : (tensor<19xf32>) -> tensor<19xf32>
        scf.yield %exp : tensor<19xf32>
      }
      return %y : tensor<19xf32>
    }"""
    harness.check_tuned(g, model=model)


def test_a_sparse_constant(harness):
    g = Graph()
    g.output("y", g.random(2, 3) + g.constant([[0, 5, 0], [0, 0, -7]]))
    sparse = "sparse<[[1, 2], [0, 1]], [-7.0, 5.0]>"
    model, count = re.subn(r'dense<"0x\w+">', sparse, g.mlir())
    assert count == 1
    harness.check_tuned(g, model=model)


def test_attributes_as_other_versions_of_mlir_spell_them(harness):
    g = Graph()
    x, y, byte = g.input([np.nan, 1]), g.input([2, np.nan]), g.input([-56, 1], "i8")
    g.output("custom", g.tosa("maximum", [x, y], [2, 1], x.shape, "f32", 'nan_mode="IGNORE"'))
    types = f"({x.type}, {y.type}) -> {x.type}"
    text = f'"tosa.minimum"({x.name}, {y.name}) <{{nan_mode = "IGNORE"}}> : {types}'
    g.output("generic", g.emit(text, [2, 1], x.shape, "f32"))
    text = f'"tosa.cast"({byte.name}) <{{input_unsigned = true}}> : ({byte.type}) -> {x.type}'
    g.output("unsigned", g.emit(text, [200, 1], x.shape, "f32"))
    harness.check(g)
