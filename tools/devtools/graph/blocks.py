"""Block-sparse tensors, stored as one flat tensor with their blocks in any order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from devtools.graph import linalg, tensor
from devtools.graph.core import Array, Value, tensor_type


@dataclass(frozen=True)
class Group:
    """Blocks of one shape. Result block `i` is the sum of its sources, weighed by `weights[i]`."""

    shape: tuple[int, ...]
    reads: list[int]
    writes: list[int]
    weights: Array

    @property
    def length(self) -> int:
        return math.prod(self.shape)


def draw_groups(blocks: int, sizes: Sequence[int], rank: int, largest_group: int) -> list[Group]:
    """Each axis has one of `sizes`. The result depends on the arguments alone."""
    random = np.random.default_rng(blocks)
    shapes, counts = [], list[int]()
    while sum(counts) < blocks:
        counts.append(min(int(random.integers(largest_group)) + 1, blocks - sum(counts)))
        shapes.append(tuple(int(n) for n in random.choice(sizes, rank)))
    lengths = np.repeat([math.prod(shape) for shape in shapes], counts)

    def shuffled_starts() -> list[list[int]]:
        order, starts = random.permutation(blocks), np.zeros(blocks, int)
        starts[order[1:]] = np.cumsum(lengths[order[:-1]])
        return [part.tolist() for part in np.split(starts, np.cumsum(counts[:-1], dtype=int))]

    return [
        Group(shape, reads, writes, random.standard_normal((len(reads), len(reads))))
        for shape, reads, writes in zip(shapes, shuffled_starts(), shuffled_starts(), strict=True)
    ]


def total_length(groups: Sequence[Group]) -> int:
    return sum(group.length * len(group.reads) for group in groups)


def read_block(x: Value, start: int, shape: Sequence[int]) -> Value:
    flat = tensor.extract_slice(x, [start], [math.prod(shape)])
    layout = f"[{list(range(len(shape)))}] output_shape {list(shape)}"
    types = f"{flat.type} into {tensor_type(shape, x.element)}"
    text = f"tensor.expand_shape {flat.name} {layout} : {types}"
    return x.graph.emit(text, flat.data.reshape(shape), shape, x.element)


def flatten(x: Value) -> Value:
    types = f"{x.type} into {tensor_type([x.data.size], x.element)}"
    text = f"tensor.collapse_shape {x.name} [{list(range(x.rank))}] : {types}"
    return x.graph.emit(text, x.data.ravel(), [x.data.size], x.element)


def transpose(x: Value, order: Sequence[int]) -> Value:
    data = x.data.transpose(order)
    suffix = f"permutation = {[int(axis) for axis in order]}"
    return linalg.named("transpose", [x], tensor.empty(x, data.shape), data, suffix)


def splat(like: Value, value: float) -> Value:
    text = f"arith.constant dense<{value:.17e}> : {like.type}"
    return like.graph.emit(text, np.full(like.data.shape, value), like.shape, like.element)


def arith(op: str, x: Value, y: Value) -> Value:
    """Applies `arith.addf`, `arith.subf` or `arith.mulf`."""
    data = {"addf": np.add, "subf": np.subtract, "mulf": np.multiply}[op](x.data, y.data)
    return x.graph.emit(f"arith.{op} {x.name}, {y.name} : {x.type}", data, x.shape, x.element)


def permute(x: Value, groups: Sequence[Group], order: Sequence[int]) -> Value:
    """Transposes each block and mixes each group, op by op as a tensor library would."""
    result = tensor.empty(x)
    for group in groups:
        moved = [flatten(transpose(read_block(x, at, group.shape), order)) for at in group.reads]
        for start, weights in zip(group.writes, group.weights, strict=True):
            total = arith("mulf", moved[0], splat(moved[0], weights[0]))
            for block, weight in zip(moved[1:], weights[1:], strict=True):
                total = arith("addf", total, arith("mulf", block, splat(block, weight)))
            result = tensor.insert_slice(total, result, [start])
    return result
