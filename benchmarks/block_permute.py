"""The permutation of a block-sparse tensor: as a model, and as a table for block_permute.c."""

import ctypes
import io
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

from devtools.graph import Array, Graph, blocks


def draw_groups(count: int, sizes: list[int], largest_group: int, rank: int) -> list[blocks.Group]:
    """The first two axes of each block have size 1, as the legs of an operator often do."""
    return [
        blocks.Group((1, 1, *group.shape), group.reads, group.writes, group.weights)
        for group in blocks.draw_groups(count, sizes, rank - 2, largest_group)
    ]


def build_graph(groups: list[blocks.Group], order: list[int]) -> Graph:
    g = Graph()
    x = g.random(blocks.total_length(groups), element="f64")
    g.output("y", blocks.permute(x, groups, order))
    return g


def workload(
    count: int, sizes: list[int], largest_group: int, order: list[int]
) -> tuple[Graph, bytes]:
    groups = draw_groups(count, sizes, largest_group, len(order))
    positions, firsts = list[int](), dict[tuple[int, ...], int]()
    for shape in dict.fromkeys(group.shape for group in groups):
        firsts[shape] = len(positions)
        positions += np.arange(np.prod(shape)).reshape(shape).transpose(order).ravel().tolist()
    table = io.BytesIO()
    np.savez(
        table,
        groups=np.array([(len(x.reads), x.length, firsts[x.shape]) for x in groups], np.int32),
        positions=np.array(positions, np.int32),
        reads=np.concatenate([x.reads for x in groups], dtype=np.int32),
        writes=np.concatenate([x.writes for x in groups], dtype=np.int32),
        weights=np.concatenate([x.weights.ravel() for x in groups]),
    )
    return build_graph(groups, order), table.getvalue()


def load_baseline(table: Path, x: Array, y: Array, calls: int) -> Callable[[], object]:
    """Returns a function that permutes `x` into `y`, `calls` times."""
    library = table.with_suffix(".baseline.so")
    if not library.exists():
        flags = ["-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC"]
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["clang-22", *flags, source, "-o", library], check=True)
    stored = np.load(table)
    arrays = [stored[name] for name in ("groups", "positions", "reads", "writes", "weights")]
    arrays.append(np.empty_like(x))
    plan = np.array([len(arrays[0]), *(array.ctypes.data for array in arrays)], np.int64)
    run = ctypes.CDLL(str(library)).run
    run.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_int64]

    def invoke(_kept: list[Array] = arrays) -> None:
        """The plan only points at the arrays, so this keeps them alive."""
        run(plan.ctypes.data, x.ctypes.data, y.ctypes.data, calls)

    return invoke
