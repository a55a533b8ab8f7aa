"""The tensor and scf dialects as people write them by hand."""

import numpy as np
import pytest

from devtools.graph import Dynamic, Graph, tensor
from devtools.graph import elementwise as ew
from devtools.graph.linalg import einsum, fill, softmax
from devtools.graph.movement import reverse, transpose
from devtools.graph.tensor import concat, extract_slice, index_input, insert_slice, pad, sizes_of


def indices(g, *values):
    return [g.define(f"arith.constant {value} : index") for value in values]


@pytest.mark.parametrize("zero", [0, Dynamic(0)], ids=["static", "dynamic"])
def test_nothing(harness, zero):
    g = Graph()
    wide, tall, x = g.random(5, zero), g.random(zero, 19), g.random(5, 19)
    g.output("an empty sum", einsum("mk,kn->mn", wide, tall, x))
    g.output("empty rows", einsum("mk,mk->m", wide, wide))
    g.output("no rows", einsum("mk,nk->mn", tall, x))
    g.output("softmax of no rows", softmax(tall, 1))
    g.output("softmax of empty rows", softmax(wide, 1))
    g.output("only padding", pad(tall, [1, 0], [2, 1], 3))
    g.output("concat", concat([tall, x, tall], 0))
    g.output("insertion", insert_slice(tall, x, [2, 0]))
    g.output("slice", extract_slice(x, [1, 0], sizes_of(tall)))
    harness.check(g)


def test_sizes_that_only_some_operands_know(harness):
    g = Graph()
    known, unknown = g.random(1, 5, 9), g.random(Dynamic(1), 5, 9)
    g.output("concat", concat([unknown, known], 2))
    g.output("concat, known first", concat([known, unknown], 1))
    hidden = tensor.cast(known, None, None, 9)
    g.output("hidden", concat([hidden, unknown], 2))
    g.output("padded", pad(hidden, [0, 1, 0], [0, 1, 2]) * 2)
    g.output("inserted", insert_slice(hidden, g.random(2, 7, 9), [1, 1, 0]))
    g.output("revealed", tensor.cast(ew.unary("tanh", unknown), 1, 5, 9) + known)
    g.output("product", einsum("bmk,bnk->bmn", hidden, unknown))
    harness.check(g)


def test_amounts_from_data(harness):
    for amount in (0, 3):
        g = Graph()
        x, n = g.random(Dynamic(6), 19), index_input(g, amount)
        g.output("slice", extract_slice(ew.relu(x), [n, n], [3, 5], [1, 3]) * 2)
        row = extract_slice(x, [0, 0], [1, 9])
        g.output("insertions", insert_slice(g.random(7), insert_slice(row, x, [n, 1]), [2, n]))
        rows = sizes_of(x)[0]
        g.output("padded by a size", pad(x, [rows, 1], [0, rows], 2) + 1)
        harness.check(g)


def test_padding_that_varies(harness):
    g = Graph()
    x = g.random(3, 9)
    text = f"""tensor.pad {x.name} low[1, 2] high[0, 1] {{
  ^bb0(%i: index, %j: index):
    %whole = arith.index_cast %j : index to i32
    %column = arith.sitofp %whole : i32 to f32
    tensor.yield %column : f32
  }} : {x.type} to tensor<4x12xf32>"""
    data = np.tile(np.arange(12.0), (4, 1))
    data[1:, 2:11] = x.data
    g.output("y", g.emit(text, data, data.shape, "f32"))
    harness.check_tuned(g)


def test_long_chains(harness):
    g = Graph()
    x = g.random(19, 19)
    y = x
    for step in range(60):
        y = y * 0.5 + (x if step % 7 else transpose(y, 1, 0))
    g.output("arithmetic", y)
    rows = [extract_slice(x, [i % 19, 0], [1, 19]) for i in range(40)]
    g.output("concat", concat(rows, 0))
    y = fill(x, 0, [20, 30])
    for i, row in enumerate(rows):
        y = insert_slice(row, y, [i % 17, i % 11])
        if i == 5:
            g.output("halfway", y)
    g.output("insertions", y)
    harness.check_tuned(g, absolute=1e-5)


def test_scalars_and_bits(harness):
    g = Graph()
    x, at = g.random(3, 4) * 2, ", ".join(indices(g, 1, 2))
    old = g.define(f"tensor.extract {x.name}[{at}] : {x.type}")
    new, data = g.define(f"math.exp {old} : f32"), x.data.copy()
    data[1, 2] = np.exp(data[1, 2])
    text = f"tensor.insert {new} into {x.name}[{at}] : {x.type}"
    g.output("inserted", g.emit(text, data, x.shape, "f32") + x)
    text = f"tensor.from_elements {new}, {old} : tensor<2xf32>"
    g.output("listed", g.emit(text, [data[1, 2], x.data[1, 2]], (2,), "f32"))
    text = f"tensor.bitcast {x.name} : {x.type} to tensor<3x4xi32>"
    g.output("bits", g.emit(text, x.data.astype(np.float32).view(np.int32), x.shape, "i32"))
    harness.check(g)


def test_reshape_to_computed_sizes(harness):
    g = Graph()
    x = g.random(Dynamic(5), 6)
    rows = g.define(f"arith.index_cast {sizes_of(x)[0].name} : index to i64")
    two, three = (g.define(f"arith.constant {n} : i64") for n in (2, 3))
    shape = g.define(f"tensor.from_elements {two}, {rows}, {three} : tensor<3xi64>")
    text = f"tensor.reshape {x.name}({shape}) : ({x.type}, tensor<3xi64>) -> tensor<2x?x3xf32>"
    g.output("y", g.emit(text, x.data.reshape(2, 5, 3), (2, None, 3), "f32") * 2)
    harness.check_tuned(g)


@pytest.mark.parametrize("size", [int, Dynamic], ids=["static", "dynamic"])
def test_loops_over_slices(harness, size):
    g = Graph()
    x = reverse(ew.unary("tanh", g.random(size(6), 9)), 1)
    zero, one = indices(g, 0, 1)
    rows = g.define(f"tensor.dim {x.name}, {zero} : {x.type}")
    row, steps = "tensor<9xf32>", np.arange(9.0)
    text = f"""scf.for %i = {one} to {rows} step {one} iter_args(%sums = {x.name}) -> {x.type} {{
    %h = arith.subi %i, {one} : index
    %above = tensor.extract_slice %sums[%h, 0] [1, 9] [1, 1] : {x.type} to {row}
    %here = tensor.extract_slice %sums[%i, 0] [1, 9] [1, 1] : {x.type} to {row}
    %sum = arith.addf %above, %here : {row}
    %next = tensor.insert_slice %sum into %sums[%i, 0] [1, 9] [1, 1] : {row} into {x.type}
    scf.yield %next : {x.type}
  }}"""
    g.output("running sum", g.emit(text, x.data.cumsum(0), x.shape, "f32") - x)
    text = f"""scf.forall (%i) in ({rows}) shared_outs(%all = {x.name}) -> {x.type} {{
    %here = tensor.extract_slice %all[%i, 0] [1, 9] [1, 1] : {x.type} to {row}
    %steps = arith.constant dense<{steps.tolist()}> : {row}
    %sum = arith.addf %here, %steps : {row}
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %sum into %all[%i, 0] [1, 9] [1, 1] : {row} into {x.type}
    }}
  }}"""
    g.output("forall", g.emit(text, x.data + steps, x.shape, "f32"))
    text = f"""scf.for %i = {zero} to {rows} step {one} iter_args(%all = {x.name}) -> {x.type} {{
    %head = tensor.extract_slice %all[%i, 0] [1, 8] [1, 1] : {x.type} to tensor<8xf32>
    %next = tensor.insert_slice %head into %all[%i, 1] [1, 8] [1, 1] : tensor<8xf32> into {x.type}
    scf.yield %next : {x.type}
  }}"""
    g.output("shifted", g.emit(text, x.data[:, [0, *range(8)]], x.shape, "f32"))
    four = "tensor<4xf32>"
    text = f"""scf.for %i = {zero} to {rows} step {one} iter_args(%all = {x.name}) -> {x.type} {{
    %even = tensor.extract_slice {x.name}[%i, 0] [1, 4] [1, 2] : {x.type} to {four}
    %last = tensor.extract_slice {x.name}[%i, 5] [1, 4] [1, 1] : {x.type} to {four}
    %first = arith.cmpi eq, %i, {zero} : index
    %either = scf.if %first -> {four} {{ scf.yield %even : {four} }}
                                 else {{ scf.yield %last : {four} }}
    %pair = tensor.extract_slice %either[1] [2] [1] : {four} to tensor<2xf32>
    %next = tensor.insert_slice %pair into %all[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into {x.type}
    scf.yield %next : {x.type}
  }}"""
    data = x.data[:, [6, 7, *range(2, 9)]]
    data[0, :2] = x.data[0, [2, 4]]
    g.output("a slice of either slice", g.emit(text, data, x.shape, "f32"))
    harness.check(g)


def test_a_loop_whose_last_tile_is_short(harness):
    g = Graph()
    a, b, c = g.random(10, 8), g.weight(8, 8), g.random(10, 8)
    zero, four, ten = indices(g, 0, 4, 10)
    tile, place = "tensor<?x8xf32>", "[%i, 0] [%n, 8] [1, 1]"
    text = f"""scf.for %i = {zero} to {ten} step {four} iter_args(%c = {c.name}) -> {c.type} {{
    %n = affine.min affine_map<(i) -> (4, 10 - i)>(%i)
    %rows = tensor.extract_slice {a.name}{place} : {a.type} to {tile}
    %old = tensor.extract_slice %c{place} : {c.type} to {tile}
    %new = linalg.matmul ins(%rows, {b.name} : {tile}, {b.type}) outs(%old : {tile}) -> {tile}
    %next = tensor.insert_slice %new into %c{place} : {tile} into {c.type}
    scf.yield %next : {c.type}
  }}"""
    g.output("y", g.emit(text, c.data + a.data @ b.data, c.shape, "f32"))
    harness.check(g)


@pytest.mark.cpu
@pytest.mark.parametrize("size", [int, Dynamic], ids=["static", "dynamic"])
def test_control_flow(harness, size):
    for count in (0, 1, 3):
        g = Graph()
        x, n = g.random(size(5), 19), index_input(g, count)
        y, t = reverse(x * 2, 1), x.type
        zero, one = indices(g, 0, 1)
        text = f"""scf.index_switch {n.name} -> {t}
  case 0 {{ scf.yield {y.name} : {t} }}
  case 1 {{
    %product = arith.mulf {x.name}, {y.name} : {t}
    scf.yield %product : {t}
  }}
  default {{ scf.yield {x.name} : {t} }}"""
        data = {0: y.data, 1: x.data * y.data}.get(count, x.data)
        g.output("switch", g.emit(text, data, x.shape, "f32") + x)

        text = f"""scf.for %i = {zero} to {n.name} step {one}
      iter_args(%a = {x.name}, %b = {y.name}) -> ({t}, {t}) {{
    %sum = arith.addf %a, %b : {t}
    scf.yield %sum, %a : {t}, {t}
  }}"""
        a, b = x.data, y.data
        for _ in range(count):
            a, b = a + b, a
        g.output("swapping", ew.maximum(*g.emit_many(text, [x, x], [a, b])))

        text = f"""scf.while (%a = {y.name}, %i = {zero}) : ({t}, index) -> ({t}, index) {{
    %more = arith.cmpi ult, %i, {n.name} : index
    scf.condition(%more) %a, %i : {t}, index
  }} do {{
  ^bb0(%b: {t}, %j: index):
    %sum = arith.addf %b, {x.name} : {t}
    %next = arith.addi %j, {one} : index
    scf.yield %sum, %next : {t}, index
  }}"""
        g.output("while", g.emit_many(text, [x, x], [y.data + count * x.data] * 2)[0])
        harness.check(g, absolute=1e-5)
