"""What the code for RISC-V's vectors must be like, and the faults that others had there."""

from dataclasses import replace

import numpy as np
import pytest

from cores import CORES
from devtools.assembly import emit_assembly, innermost_loops, vector_spills
from devtools.graph import Dynamic, Graph, layers
from devtools.graph import elementwise as ew
from devtools.graph.core import DTYPES, tensor_type
from devtools.graph.linalg import einsum
from devtools.graph.movement import concat, gather, transpose
from devtools.graph.reduction import matmul, reduce
from devtools.graph.window import Window, conv2d, depthwise_conv2d, max_pool2d
from harness import RISCV, Harness

SAME = Window(pad=(1, 1, 1, 1))

KINDS = {
    "matmul with a long tail": lambda g: layers.gelu(layers.linear(g.random(1, 15, 24), 70)),
    "matmul of f64": lambda g: einsum(
        "mk,kn->mn", g.random(15, 24, element="f64"), g.weight(24, 70, element="f64")
    ),
    "matmul of i8": lambda g: matmul(
        g.random(1, 15, 24, element="i8"), g.weight(1, 24, 70, element="i8"), (3, 0)
    ),
    "matmul of f16": lambda g: layers.linear(g.random(1, 9, 24, element="f16"), 70),
    "convolution": lambda g: ew.relu(
        conv2d(g.random(1, 4, 16, 8), g.weight(32, 3, 3, 8), g.weight(32), SAME)
    ),
    "depthwise": lambda g: ew.clamp(
        depthwise_conv2d(g.random(1, 4, 24, 48), g.weight(3, 3, 48, 1), g.weight(48), SAME), 0, 6
    ),
    "pool": lambda g: max_pool2d(g.random(1, 8, 24, 64), (2, 2), Window(stride=(2, 2))),
    "layer norm": lambda g: layers.affine(layers.layer_norm(g.random(9, 384))),
    "softmax of f16": lambda g: layers.softmax(g.random(9, 185, element="f16")),
    "softmax over columns": lambda g: layers.softmax(g.random(30, 185), 0),
    "attention": lambda g: layers.attention(
        *(g.random(1, 40, 16) for _ in range(3)), mask=g.random(1, 1, 40)
    ),
    "sine": lambda g: ew.unary("sin", g.random(2000)),
    "tanh and log": lambda g: ew.unary("log", ew.unary("tanh", g.random(2000)) + 2),
    "transpose": lambda g: transpose(g.random(2, 70, 100), 0, 2, 1),
    "gather": lambda g: gather(g.random(1, 50, 200), g.input(np.arange(40)[None], "i32")),
    "concatenation": lambda g: concat([g.random(20, 100), g.random(20, 200)], 1),
}


def graph_of(build):
    g = Graph()
    g.output("y", build(g))
    return g


def assembly_of(graph, folder):
    model = folder / "model.mlir"
    model.write_text(graph.mlir())
    return emit_assembly(model, "--target", RISCV)


def count_beside_scalar_code(riscv, graph):
    """Returns the instructions of the vector code at VLEN 256, and of code for rv64gc."""
    inputs = graph.input_arrays()
    return [
        riscv.compile(graph.mlir(), *options).count_instructions(256, inputs)
        for options in ((), ("--march", "rv64gc"))
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_kernel_runs_on_vectors_with_no_spill(riscv, kind):
    graph = graph_of(KINDS[kind])
    riscv.check_tuned(graph)
    assembly = assembly_of(graph, riscv.folder)
    assert not vector_spills(assembly)
    # These two make a mask for a tail.
    assert "vid.v" not in assembly
    assert "vmsltu" not in assembly
    vector, scalar = count_beside_scalar_code(riscv, graph)
    assert vector < scalar / 3


@pytest.mark.parametrize(
    "build",
    [
        lambda g: layers.softmax(g.random(14, 185)),
        lambda g: reduce("sum", g.random(14, 23, 67, 99), 1),
    ],
    ids=["softmax", "sum"],
)
def test_vector_slower_than_scalar(riscv, build):
    vector, scalar = count_beside_scalar_code(riscv, graph_of(build))
    assert vector < scalar / 10


def test_a_short_last_step_clobbers_lanes(tmp_path):
    g = Graph()
    ones = ew.cast(g.input(np.ones((3, 17)), "i8"), "i32")
    g.output("17 channels", reduce("sum", ones))
    assert (g.outputs["17 channels"].data == 17).all()
    # One more than a vector of each length.
    for n in (33, 65, 129, 257):
        row = g.input(np.ones((2, Dynamic(n))), "i8", shape=(2, None))
        g.output(f"{n} channels", reduce("sum", ew.cast(row, "i32")))
    Harness(RISCV, tmp_path, CORES).check_tuned(g, absolute=0)


def test_a_masked_leftover_row(riscv):
    graph = graph_of(lambda g: matmul(g.random(1, 64, 4096), g.weight(1, 4096, 64, scale=1 / 64)))
    riscv.check_tuned(graph)
    assembly = assembly_of(graph, riscv.folder)
    assert "vslide" not in assembly
    assert "v0.t" not in assembly
    assert not vector_spills(assembly)
    tiles = [loop for loop in innermost_loops(assembly) if loop.count("vfm(acc|add)")]
    assert sorted(loop.count("vfm(acc|add)") // loop.count("vle") for loop in tiles) == [1, 7]


def test_panels_of_every_width(tmp_path):
    """One panel, and several of 128, 64 and 32 columns with a short last one."""
    g = Graph()
    x = g.random(1, 3, 5)
    for columns in (255, 500, 300, 257):
        g.output(f"{columns} columns", layers.linear(x, columns))
    Harness(RISCV, tmp_path, CORES[:4]).check_tuned(g)


def test_a_bound_keeps_nan_of_either_sign(riscv):
    g = Graph()
    values = np.tile([np.nan, -np.nan, np.inf, -np.inf, -0.0, -3, -2, 1], 5)
    x, y = g.input(values), g.input(np.roll(values, 1))
    for low in (0, -2.5, 1.5):
        g.output(f"input, {low}", ew.maximum(x, low))
        g.output(f"difference, {low}", ew.maximum(x - y, low))
        g.output(f"negation, {low}", ew.maximum(x * -1, low))
    riscv.check_tuned(g, absolute=0)


@pytest.mark.parametrize("source", ["f32", "f64"])
def test_conversions_to_integers_truncate(riscv, source):
    small = [0, 0.5, 0.999, 1.5, 2.5, 126.9]
    cases = {
        ("fptosi", "i8"): [*small, -0.5, -1.5, -127.9],
        ("fptosi", "i32"): [*small, -2.5, -(2**31), 2**31 - 128],
        ("fptosi", "i64"): [*small, -2.5, -(2**63), 2**62],
        ("fptoui", "i8"): [*small, 255.9],
        ("fptoui", "i32"): [*small, 2**31, 2**32 - 256],
        ("fptoui", "i64"): [*small, 2**63, 2**64 - 2**40],
    }
    g = Graph()
    for (op, result), values in cases.items():
        x = g.input(np.array(values, np.float64), source)
        bits = np.array([int(v) % 2**64 for v in values], np.uint64).astype(DTYPES[result])
        text = f"arith.{op} {x.name} : {x.type} to {tensor_type(x.shape, result)}"
        g.output(f"{op} to {result}", replace(g.emit(text, 0 * bits, x.shape, result), data=bits))
    riscv.check_tuned(g, absolute=0, relative=0)
