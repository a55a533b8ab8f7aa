"""Families of models that grow in one direction, for measuring how compile time follows.

Each takes a number of ops, and gives a graph with about that many, not counting constants.
"""

import functools
import operator
from collections.abc import Callable

import numpy as np

from devtools.graph import Dynamic, Graph, Value, layers, linalg, tensor
from devtools.graph.elementwise import clamp, greater, select
from devtools.graph.movement import concat, reshape, slice_, transpose
from devtools.graph.reduction import matmul, reduce

Family = Callable[[int], Graph]

FAMILIES: dict[str, Family] = {}


def _family(build: Callable[[Graph, int], Value | list[Value]]) -> Family:
    def make(ops: int) -> Graph:
        g = Graph()
        results = build(g, ops)
        for i, result in enumerate(results if isinstance(results, list) else [results]):
            g.output(str(i), result)
        return g

    FAMILIES[build.__name__.replace("_", "-")] = make
    return make


def _repeat(count: int, x: Value, step: Callable[[Value], Value]) -> Value:
    for _ in range(count):
        x = step(x)
    return x


def _product(x: Value) -> Value:
    """One kernel that fuses with no other of its kind, and keeps the length of each row."""
    order = np.roll(np.eye(x.data.shape[-1]), 1, axis=0)
    return matmul(x, x.graph.constant(order[None]))


@_family
def elementwise_chain(g: Graph, ops: int) -> Value:
    x, y = g.random(4, 16), g.random(4, 16)
    return _repeat(ops // 2, x, lambda x: x * 0.5 + y)


@_family
def dynamic_chain(g: Graph, ops: int) -> Value:
    """Any operand may have one row, and be broadcast."""
    x, y = g.random(Dynamic(4), 16), g.random(Dynamic(4), 16)
    return _repeat(ops // 2, x, lambda x: x * 0.5 + y)


@_family
def in_place_chain(g: Graph, ops: int) -> Value:
    """Each op's destination is the result before, which is all that tells its size."""
    y = g.random(Dynamic(4), 16)
    return _repeat(ops, y, lambda x: linalg.named("max", [x, y], x, np.maximum(x.data, y.data)))


@_family
def dim_chain(g: Graph, ops: int) -> Value:
    """As PyTorch's exports do, each op asks the one before for the size of its destination."""
    y = g.random(Dynamic(4), 16)

    def step(x: Value) -> Value:
        return linalg.named("max", [x, y], tensor.empty(x), np.maximum(x.data, y.data))

    return _repeat(ops // 3, y, step)


@_family
def linear_layers(g: Graph, ops: int) -> Value:
    """Two weights of its own for every three ops."""
    return _repeat(ops // 3, g.random(1, 4, 8), lambda x: clamp(layers.linear(x, 8), -1, 1))


@_family
def dynamic_layers(g: Graph, ops: int) -> Value:
    x = g.random(1, Dynamic(4), 8)
    return _repeat(ops // 3, x, lambda x: clamp(layers.linear(x, 8), -1, 1))


@_family
def transformer(g: Graph, ops: int) -> Value:
    return _repeat(ops // 60, g.random(1, 4, 8), lambda x: layers.transformer_block(x, 2))


@_family
def reshape_chain(g: Graph, ops: int) -> Value:
    """No strides can say a flattened transpose, so each step copies."""
    return _repeat(ops // 2, g.random(4, 6), lambda x: reshape(transpose(x, 1, 0), 4, 6))


@_family
def insertion_chain(g: Graph, ops: int) -> Value:
    whole, row = g.random(ops, 4), g.random(1, 4)
    name, types = whole.name, f"{row.type} into {whole.type}"
    # An answer for each step would take memory that is quadratic in `ops`.
    for i in range(ops - 1):
        name = g.define(
            f"tensor.insert_slice {row.name} into {name}[{i}, 0] [1, 4] [1, 1] : {types}"
        )
    last = f"tensor.insert_slice {row.name} into {name}[{ops - 1}, 0] [1, 4] [1, 1] : {types}"
    return g.emit(last, np.tile(row.data, (ops, 1)), whole.shape, "f32")


@_family
def dynamic_concat(g: Graph, ops: int) -> Value:
    """Each piece starts at a sum of run-time sizes."""
    x = g.random(Dynamic(2), 16)
    return concat([x] * ops, 0)


@_family
def constant_chain(g: Graph, ops: int) -> Value:
    """All but the last op fold."""
    y = g.weight(4, 16)
    return g.random(4, 16) + _repeat(ops // 2, y, lambda x: x * 0.5 + y)


@_family
def size_chain(g: Graph, ops: int) -> Value:
    """The size of a slice comes from a long computation on indices."""
    x = g.random(Dynamic(4), 16)
    rows = tensor.sizes_of(x)[0]
    assert isinstance(rows, tensor.Index)
    size = rows
    for _ in range(ops // 2):
        size = tensor.index(g, f"arith.addi {size.name}, {rows.name} : index", 2 * rows)
        size = tensor.index(g, f"arith.minsi {size.name}, {rows.name} : index", rows)
    return tensor.extract_slice(x, [0, 0], [size, 16]) * 0.5


@_family
def many_readers(g: Graph, ops: int) -> Value:
    x = g.random(1, 4, 8)
    return _repeat(ops // 2, x, lambda total: total + matmul(x, g.weight(1, 8, 8)))


@_family
def many_scales(g: Graph, ops: int) -> Value:
    """The readers have the same operands, and differ only in a constant of their bodies."""
    x = g.random(4, 16)
    return functools.reduce(operator.add, [x * (1 / (i + 2)) for i in range(ops // 2)])


@_family
def many_live_buffers(g: Graph, ops: int) -> Value:
    """As in training, the way back reads every result of the way out."""
    stack = [g.random(1, Dynamic(4), 8)]
    for _ in range(ops // 3):
        stack.append(_product(stack[-1]))
    return functools.reduce(lambda x, saved: _product(x) + saved, reversed(stack))


@_family
def wide_concat(g: Graph, ops: int) -> Value:
    x = g.random(1, 4, 8)
    return concat([matmul(x, g.weight(1, 8, 8)) for _ in range(ops)], 1)


@_family
def wide_dynamic_concat(g: Graph, ops: int) -> Value:
    """With a dynamic size, the pieces are not batched."""
    x = g.random(1, Dynamic(4), 8)
    return concat([matmul(x, g.weight(1, 8, 8)) for _ in range(ops)], 2)


@_family
def many_slices(g: Graph, ops: int) -> Value:
    x = g.random(ops // 3, 16)
    rows = [reduce("max", slice_(x, [i, 0], [1, 16])) for i in range(ops // 3)]
    return functools.reduce(operator.add, rows)


@_family
def many_inputs(g: Graph, ops: int) -> Value:
    return functools.reduce(operator.add, [g.random(4, 16) for _ in range(ops)])


@_family
def many_small_outputs(g: Graph, ops: int) -> list[Value]:
    x = g.random(1, 4, 8)
    return [matmul(x, g.weight(1, 8, 8)) for _ in range(ops)]


@_family
def many_outputs(g: Graph, ops: int) -> list[Value]:
    results = [g.random(1, Dynamic(4), 8)]
    for _ in range(ops):
        results.append(_product(results[-1]))
    return results[1:]


@_family
def tensor_conditions(g: Graph, ops: int) -> Value:
    """Each condition reads the one before twice, so written as a tree it is exponential."""
    x, y = g.random(4, 16), g.random(4, 16)
    a, b = greater(x, 0), greater(y, 0)

    def step(c: Value) -> Value:
        both = c.combine("logical_and", a, np.logical_and)
        either = c.combine("logical_or", b, np.logical_or)
        return both.combine("logical_xor", either, np.logical_xor)

    return select(_repeat(ops // 3, greater(x, y), step), x, y)


@_family
def scalar_conditions(g: Graph, ops: int) -> Value:
    """The same in the body of one generic."""
    x, y = g.random(4, 16), g.random(4, 16)
    lines = ["%c0 = arith.cmpf ogt, %x0, %x1 : f32"]
    condition = x.data > y.data
    for i in range(ops // 5):
        limit = np.float32(np.cos(i))
        lines += [
            f"%limit{i} = arith.constant {limit:.9e} : f32",
            f"%a{i} = arith.cmpf ogt, %x0, %limit{i} : f32",
            f"%b{i} = arith.cmpf olt, %x1, %limit{i} : f32",
            f"%both{i} = arith.andi %c{i}, %a{i} : i1",
            f"%either{i} = arith.ori %c{i}, %b{i} : i1",
            f"%c{i + 1} = arith.xori %both{i}, %either{i} : i1",
        ]
        condition = (condition & (x.data > limit)) ^ (condition | (y.data < limit))
    lines += [f"%r = arith.select %c{ops // 5}, %x0, %x1 : f32", "linalg.yield %r : f32"]
    operands = [(x, "i, j"), (y, "i, j")], [(tensor.empty(x), "i, j")]
    answer = np.where(condition, x.data, y.data)
    return linalg.generic("ij", *operands, "\n".join(lines), answer)[0]


def _branch(condition: Value, taken: Callable[[], Value], otherwise: Value) -> Value:
    g = condition.graph
    flag = g.define(f"tensor.extract {condition.name}[] : {condition.type}")
    body, x = g.region(taken)
    text = f"""scf.if {flag} -> {x.type} {{
{body}    scf.yield {x.name} : {x.type}
  }} else {{
    scf.yield {otherwise.name} : {x.type}
  }}"""
    return g.emit(text, x.data if condition.data else otherwise.data, x.shape, x.element)


@_family
def branch_chain(g: Graph, ops: int) -> Value:
    x, condition = g.random(1, 4, 8), g.input(True, "i1")
    return _repeat(ops // 3, x, lambda x: _branch(condition, lambda: _product(x), x))


@_family
def nested_branches(g: Graph, ops: int) -> Value:
    """Each branch holds 126 ops, and the next branch."""
    conditions = g.input(np.ones(ops // 128 + 1), "i1")

    def nest(x: Value, depth: int) -> Value:
        if depth == len(conditions.data):
            return x
        condition = tensor.extract_slice(conditions, [depth], [1])
        return _branch(reshape(condition), lambda: nest(_repeat(126, x, _product), depth + 1), x)

    return nest(g.random(1, 4, 8), 0)


@_family
def distinct_kernels(g: Graph, ops: int) -> Value:
    """Every 40 ops have constants of their own, so nothing is shared and LLVM sees all."""
    x = g.random(1, 4, 8)
    for i in range(ops // 40):
        x = _product(x)
        for _ in range(20):
            x = x * 0.5 + 1 / (i + 3)
    return x
