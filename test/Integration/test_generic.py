"""Control flow, and ops that have no tuned kernel."""

from string import Template

import numpy as np
import pytest

from devtools.graph import Graph, layers

BRANCH = Template("""tosa.cond_if $flag : tensor<i1> -> $type {
    %then = tosa.add $x, $x : ($type, $type) -> $type
    tosa.yield %then : $type
  } else {
    tosa.yield $x : $type
  }""")

# The body reads all of the old value while it writes the new one.
LOOP = Template("""scf.for %i = $zero to $count step $one iter_args(%x = $x) -> $type {
    %flipped = tosa.reverse %x {axis = 1 : i32} : ($type) -> $type
    %bent = tosa.tanh %flipped : ($type) -> $type
    %next = tosa.add %bent, %x : ($type, $type) -> $type
    scf.yield %next : $type
  }""")


@pytest.mark.cpu
def test_branch(harness):
    for taken in (True, False):
        g = Graph()
        flag, x = g.input(taken, "i1"), layers.linear(g.random(1, 5, 7), 19)
        text = BRANCH.substitute(flag=flag.name, x=x.name, type=x.type)
        y = g.emit(text, x.data * (2 if taken else 1), x.shape, "f32")
        g.output("y", layers.softmax(y) + x)
        harness.check(g)


@pytest.mark.cpu
def test_loop_with_a_run_time_count(harness):
    for count in (0, 1, 4):
        g = Graph()
        x, trips = g.random(3, 19) * 0.5, g.input(count, "i32")
        scalar = g.define(f"tensor.extract {trips.name}[] : {trips.type}")
        text = LOOP.substitute(
            zero=g.define("arith.constant 0 : index"),
            one=g.define("arith.constant 1 : index"),
            count=g.define(f"arith.index_cast {scalar} : i32 to index"),
            x=x.name,
            type=x.type,
        )
        answer = x.data
        for _ in range(count):
            answer = answer + np.tanh(answer[:, ::-1])
        g.output("y", g.emit(text, answer, x.shape, "f32") - x)
        harness.check(g)


def test_scatter_leaves_its_input_alone(harness):
    g = Graph()
    table, rows, updates = g.random(1, 7, 9), g.input([[5, 0, 2]], "i32"), g.random(1, 3, 9)
    answer = table.data.copy()
    answer[0, rows.data[0]] = updates.data[0]
    g.output("y", g.tosa("scatter", [table, rows, updates], answer, table.shape, "f32") - table)
    harness.check(g)


def test_tensor_ops(harness):
    g = Graph()
    x, patch = g.random(6, 19), g.random(3, 7)
    text = f"tensor.extract_slice {x.name}[1, 2] [3, 6] [2, 3] : {x.type} to tensor<3x6xf32>"
    g.output("strided slice", g.emit(text, x.data[1::2, 2::3], (3, 6), "f32"))
    answer = x.data.copy()
    answer[2:5, 4:18:2] = patch.data
    place = f"{x.name}[2, 4] [3, 7] [1, 2]"
    text = f"tensor.insert_slice {patch.name} into {place} : {patch.type} into {x.type}"
    g.output("insertion", g.emit(text, answer, x.shape, "f32") + x)
    harness.check(g)
