"""Many small computations, which run from one table."""

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.graph import Dynamic, Graph, blocks, layers, linalg, tensor
from devtools.graph.elementwise import cast, greater, maximum, select, unary
from devtools.graph.movement import concat, reshape, reverse, slice_, transpose
from devtools.graph.reduction import matmul
from harness import CUDA, TARGETS, THREADS, Harness

MAX_CODE_BYTES = 8192

# All that the arena may hold, with no temporary in it.
STATUS_BYTES = 64


def assert_small(harness, report, limit):
    """The limits are for machine code, and PTX is text."""
    assert harness.target == CUDA or report["code_bytes"] <= limit


def assert_one_dispatch(report):
    assert report["dispatches"] == 1
    assert report["arena_bytes"] <= STATUS_BYTES


def permutation(count, sizes, largest_group, order, element="f64"):
    g, groups = Graph(), blocks.draw_groups(count, sizes, len(order), largest_group)
    x = g.random(blocks.total_length(groups), element=element)
    g.output("y", blocks.permute(x, groups, order))
    return g


@pytest.mark.parametrize(
    "arguments",
    [
        (42, [1, 2], 3, (2, 3, 0, 1)),
        (30, [2, 3, 5], 5, (4, 1, 0, 3, 2), "f32"),
        pytest.param((70, [2, 3], 1, (0, 2, 3, 1)), marks=pytest.mark.full),
        pytest.param((12, [7, 16, 33], 3, (2, 0, 1), "f32"), marks=pytest.mark.full),
    ],
    ids=lambda arguments: str(arguments[0]),
)
def test_block_permutation(harness, arguments):
    report = harness.check_tuned(permutation(*arguments))
    assert_one_dispatch(report)
    assert_small(harness, report, MAX_CODE_BYTES)


def test_more_blocks_are_more_table_and_no_more_code(tmp_path):
    few, many = (
        Harness(TARGETS[0], tmp_path).check_tuned(permutation(count, [2], 3, (2, 3, 0, 1)))
        for count in (30, 150)
    )
    assert many["code_bytes"] <= 1.25 * few["code_bytes"]
    assert 120 * 2 <= many["table_bytes"] - few["table_bytes"] <= 120 * 16


class RandomBlocks:
    """Draws blocks of any shape, and spells each of their steps in any way."""

    def __init__(self, seed):
        self.random, self.graph = np.random.default_rng(seed), Graph(seed)
        self.element = self.pick("f32", "f64")
        self.inputs = [self.graph.random(900, element=self.element) for _ in range(3)]

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def shape(self):
        return [self.pick(1, 2, 2, 3, 4, 5) for _ in range(self.pick(1, 2, 3, 4))]

    def read(self, shape):
        """A block that is stored in any order of axes, or backwards."""
        order = self.random.permutation(len(shape))
        stored = [shape[axis] for axis in np.argsort(order)]
        x, length = self.pick(*self.inputs), int(np.prod(shape))
        start = int(self.random.integers(900 - length))
        if self.pick(True, False):
            return blocks.transpose(blocks.read_block(x, start, stored), order)
        block = transpose(reshape(slice_(x, [start], [length]), *stored), *order)
        return self.pick(lambda: block, lambda: block, lambda: reverse(block, 0))()

    def term(self, shape):
        x, factor = reshape(self.read(shape), -1), self.random.standard_normal()
        return self.pick(
            lambda: x,
            lambda: x * factor,
            lambda: blocks.arith("mulf", blocks.splat(x, factor), x),
            lambda: x * slice_(self.inputs[0], [int(self.random.integers(900))], [1]),
        )()

    def weighted_sum(self):
        """Some terms have another shape than the rest, which no loop may be able to split."""
        shape = self.shape()
        total = self.term(shape)
        for _ in range(self.pick(0, 1, 2, 4)):
            term = self.term(self.pick(shape, shape, shape, shape[::-1]))
            total = self.pick(total.__add__, total.__sub__, term.__sub__)(
                term if self.pick(True, True, False) else term * 2
            )
        return total

    def product(self):
        rows, depth, columns = (self.pick(1, 2, 3, 5, 9, 17) for _ in range(3))
        left = self.read([rows, depth])
        right = self.pick(
            lambda: self.read([depth, columns]),
            lambda: self.graph.weight(depth, columns, element=self.element),
        )()
        start = self.pick(lambda: None, lambda: self.read([rows, columns]))()
        result = linalg.einsum("mk,kn->mn", left, right, start)
        return reshape(self.pick(lambda: result, lambda: transpose(result, 1, 0))(), -1)

    def block(self):
        x = self.pick(self.weighted_sum, self.weighted_sum, self.product)()
        return self.pick(lambda: x, lambda: x, lambda: maximum(x, self.random.random()))()

    def inserted(self, count):
        """Blocks overlap each other at random, and leave some of the destination."""
        result = self.pick(*self.inputs, linalg.fill(self.inputs[0], 3))
        for _ in range(count):
            block = self.block()
            step = self.pick(1, 1, 2) if block.data.size < 400 else 1
            start = int(self.random.integers(900 - step * block.data.size))
            result = tensor.insert_slice(block, result, [start], [step])
        return result

    def concatenated(self, count):
        parts = [self.block() for _ in range(count)]
        join = self.pick(concat, tensor.concat)
        return join([*parts[:2], join(parts[2:], 0)], 0)


def random_graph(seed):
    draw = RandomBlocks(seed)
    draw.graph.output("inserted", draw.inserted(7))
    draw.graph.output("concatenated", draw.concatenated(5))
    draw.graph.output("alone", draw.block())
    return draw.graph


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 6))]
)
def test_random_blocks(harness, seed):
    harness.check_tuned(random_graph(seed))


def overlapping_boxes():
    g, random = Graph(), np.random.default_rng(0)
    x, result = g.random(30, 40), g.random(23, 37)
    for _ in range(25):
        rows, columns = (int(n) for n in random.integers(1, 20, 2))
        part = transpose(slice_(x, [3, 5], [columns, rows]), 1, 0) * random.standard_normal()
        start = [int(random.integers(24 - rows)), int(random.integers(38 - columns))]
        result = tensor.insert_slice(part, result, start)
    g.output("y", result)
    return g


def test_later_insertions_win(harness):
    assert_one_dispatch(harness.check_tuned(overlapping_boxes()))


def test_small_matmuls_with_inputs_and_outputs_of_their_own(harness):
    g, random = Graph(), np.random.default_rng(0)
    for index in range(18):
        rows, depth, columns = (int(n) for n in random.integers(2, 20, 3))
        product = matmul(g.random(1, rows, depth), g.weight(1, depth, columns, scale=0.3))
        g.output(str(index), unary("tanh", product + g.weight(1, 1, columns)))
    report = harness.check_tuned(g)
    assert_one_dispatch(report)
    # Each width of tile has its own tanh, and each of 36 tensors a few instructions.
    assert_small(harness, report, 2 * MAX_CODE_BYTES)


def test_chained_products_take_one_batch_for_each_level(harness):
    g, parts = Graph(), []
    for n in range(2, 12):
        inner = matmul(g.random(1, n, 3), g.weight(1, 3, n + 1))
        parts.append(reshape(matmul(inner, g.random(1, n + 1, 4)), -1))
    g.output("y", concat(parts, 0))
    assert harness.check_tuned(g)["dispatches"] == 2


def test_blocks_accumulate_into_a_running_result(harness):
    """Each product starts from a slice of the result so far, and some slices come up again."""
    g, random = Graph(), np.random.default_rng(0)
    x, result = g.random(40, 40), g.random(24, 30)
    for step in range(14):
        row, column = divmod(step % 9, 3)
        start, sizes = [8 * row, 10 * column], [8 - row, 10 - 3 * column]
        depth = int(random.integers(2, 9))
        left = tensor.extract_slice(x, [step, 0], [sizes[0], depth])
        right = tensor.extract_slice(x, [0, step], [depth, sizes[1]])
        old = tensor.extract_slice(result, start, sizes)
        result = tensor.insert_slice(linalg.einsum("mk,kn->mn", left, right, old), result, start)
    g.output("y", result)
    assert_one_dispatch(harness.check_tuned(g))


def test_groups_mixed_by_a_matrix_product(harness):
    """Each group is stacked by one batch, and multiplied and put in place by the next."""
    g, groups = Graph(), blocks.draw_groups(36, [2, 3], 3, 4)
    x = g.random(blocks.total_length(groups))
    result = tensor.empty(x)
    for group in groups:
        moved = [transpose(blocks.read_block(x, at, group.shape), 2, 0, 1) for at in group.reads]
        stack = concat([reshape(block, 1, 1, -1) for block in moved], 1)
        mixed = matmul(g.constant(group.weights[None]), stack)
        for row, start in enumerate(group.writes):
            block = reshape(slice_(mixed, [0, row, 0], [1, 1, group.length]), -1)
            result = tensor.insert_slice(block, result, [start])
    g.output("y", result)
    assert harness.check_tuned(g)["dispatches"] == 2


def test_a_batch_reads_another(harness):
    g, groups = Graph(), blocks.draw_groups(20, [2, 3], 3, 3)
    x = g.random(blocks.total_length(groups), element="f64")
    g.output("y", blocks.permute(blocks.permute(x, groups, (1, 2, 0)), groups, (0, 2, 1)))
    assert harness.check_tuned(g)["dispatches"] == 2


def test_kernels_that_differ_in_a_constant_are_one(harness):
    g = Graph()
    for scale in (0.5, 3, -2):
        g.output(str(scale), layers.softmax(g.random(5, 33) * scale + 1))
    report = harness.check_tuned(g)
    assert (report["kernels"], report["dispatches"]) == (1, 3)


def test_large_and_dynamic_ops_keep_their_kernels(harness):
    g = Graph()
    x = g.random(64)
    parts = [slice_(x, [n], [n]) * n for n in range(1, 9)]
    parts.append(reshape(maximum(matmul(g.random(1, 40, 40), g.weight(1, 40, 40)), 0), -1))
    parts.append(reshape(transpose(g.random(300, 257), 1, 0), -1))
    g.output("y", layers.softmax(concat(parts, 0)))
    g.output("dynamic", g.random(Dynamic(5)) * 2)
    # The product with its tail, the transpose, the batch and the dynamic op, then the softmax.
    assert 5 <= harness.check_tuned(g)["dispatches"] <= 6


def test_narrow_types(harness):
    g = Graph()
    x, bytes_ = g.random(90), g.random(1, 9, 9, element="i8")
    parts = [slice_(x, [n], [3 * n]) for n in range(1, 7)]
    flags = [greater(transpose(reshape(part, 3, -1), 1, 0), 0.1) for part in parts]
    g.output("i1", concat(flags, 0))
    halves = [cast(select(greater(part, 0), part, n), "f16") for n, part in enumerate(parts)]
    g.output("f16", concat(halves, 0))
    corners = [slice_(bytes_, [0, 0, 0], [1, n, n]) for n in range(2, 8)]
    g.output("i32", concat([reshape(matmul(m, m, (3, -2)), -1) for m in corners], 0))
    assert_one_dispatch(harness.check_tuned(g))


def test_special_values_keep_their_meaning(harness):
    """Sums are rewritten, but no term is added, dropped or changed."""
    g = Graph()
    x = g.input([-0.0, 0.0, np.inf, -np.inf, np.nan, 1e-40, 1, -0.0])
    a, b = slice_(x, [0], [7]), slice_(x, [1], [7])
    g.output("y", concat([a * 2, a + a * 3, a - b, b * -0.0, a * 0.5 - b * 4, a], 0))
    assert_one_dispatch(harness.check_tuned(g))
    (actual,) = harness.compile(g.mlir()).run(g.input_arrays(), 1, 1)
    expected = g.outputs["y"].data
    zeros = expected == 0
    assert (np.signbit(actual[zeros]) == np.signbit(expected[zeros])).all()


@pytest.mark.parametrize(
    ("sanitizer", "make"),
    [
        ("address", lambda: random_graph(6)),
        pytest.param("address", overlapping_boxes, marks=pytest.mark.full),
        pytest.param("thread", overlapping_boxes, marks=pytest.mark.full),
        pytest.param(
            "thread", lambda: permutation(20, [5, 9], 3, (2, 0, 1)), marks=pytest.mark.full
        ),
    ],
    ids=["address-random", "address-boxes", "thread-boxes", "thread-permutation"],
)
def test_batches_run_clean(tmp_path, sanitizer, make):
    g = make()
    library = Harness(TARGETS[0], tmp_path).compile(g.mlir(), "--sanitize", sanitizer)
    results = library.run(g.input_arrays(), len(g.outputs), THREADS)
    for (label, value), actual in zip(g.outputs.items(), results, strict=True):
        assert mismatch(actual, value.data) is None, label


def test_the_table_does_not_grow_with_the_rows(harness):
    g = Graph()
    result = x = g.random(20_000, 16)
    for column in range(0, 8, 2):
        part = tensor.extract_slice(x, [0, column], [20_000, 1])
        result = tensor.insert_slice(part * part, result, [0, column + 1])
    g.output("y", result)
    assert harness.check_tuned(g)["table_bytes"] < 4096
