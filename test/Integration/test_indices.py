"""Arithmetic on indices, which the compiler evaluates into tables."""

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.driver import RefusedError
from devtools.graph import Dynamic, Graph, linalg, tensor
from devtools.graph.gradients import CUBIC, LINEAR, NEAREST, SPELLINGS, resize_gradient
from devtools.graph.scalars import Body
from harness import CUDA, THREADS


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_resize_gradient_in_each_spelling(harness, spelling):
    g = Graph()
    g.output("dx", resize_gradient(g.random(3, 5, 41, 22), {2: 19, 3: 23}, CUBIC, spelling))
    harness.check_tuned(g)


def test_resize_gradient_in_each_layout(harness):
    g = Graph()
    g.output("channels last", resize_gradient(g.random(2, 30, 17, 9), {1: 12, 2: 34}, LINEAR))
    g.output("one image", resize_gradient(g.random(37, 50), {0: 11, 1: 21}, LINEAR))
    g.output("one axis", resize_gradient(g.random(7, 90), {1: 31}) * 2)
    g.output("volume", resize_gradient(g.random(4, 12, 9, 14), {1: 5, 2: 9, 3: 6}, NEAREST))
    harness.check_tuned(g)


def test_resize_gradient_of_a_dynamic_batch(harness):
    for batch in (0, 1, 7):
        g = Graph()
        g.output("dx", resize_gradient(g.random(Dynamic(batch), 3, 24, 20), {2: 12, 3: 9}, LINEAR))
        harness.check_tuned(g)


@pytest.mark.full
@pytest.mark.parametrize("resized", [448, 501], ids=["periodic", "irregular"])
def test_large_resize_gradient_has_small_tables(harness, resized):
    """All its terms are ten billion for each image, so it ends only if most are skipped."""
    g = Graph()
    g.output("dx", resize_gradient(g.random(1, 3, resized, resized), {2: 224, 3: 224}))
    assert harness.check_tuned(g)["weight_bytes"] < 1 << 20


def resize(x, scale, offset, mode):
    """`tosa.resize` by `scale`, a fraction, with as many pixels as fit."""
    (up, down), data = scale, x.data
    for axis in (1, 2):
        size = data.shape[axis]
        position = (np.arange(((size - 1) * up - offset) // down + 1) * down + offset) / up
        if mode == "NEAREST_NEIGHBOR":
            position = np.floor(position + 0.5)
        matrix = np.array([np.interp(position, np.arange(size), row) for row in np.eye(size)])
        data = np.moveaxis(np.tensordot(data, matrix, (axis, 0)), -1, axis)
    borders = [(data.shape[a] - 1) * down + offset - (x.data.shape[a] - 1) * up for a in (1, 2)]
    operands = [x, [up, down] * 2, [offset] * 2, borders]
    return x.graph.tosa("resize", operands, data, data.shape, "f32", f"mode = {mode}")


def test_tosa_resize_reads_its_positions_from_tables(harness):
    g = Graph()
    g.output("up", resize(g.random(2, 7, 9, 19), (7, 3), -2, "BILINEAR"))
    g.output("down", resize(g.random(1, 23, 31, 1), (3, 5), 1, "NEAREST_NEIGHBOR"))
    assert 0 < harness.check_tuned(g)["weight_bytes"] < 2048


def test_tables_stay_in_bounds(harness):
    g = Graph()
    g.output("batch", resize_gradient(g.random(Dynamic(3), 3, 24, 20), {2: 12, 3: 9}, LINEAR))
    g.output("gathers", resize_gradient(g.random(90, 70), {0: 45, 1: 35}))
    g.output("resize", resize(g.random(1, 5, 6, 3), (5, 2), -3, "BILINEAR"))
    # The executor checks every access of a GPU's code.
    options = [] if harness.target == CUDA else ["--sanitize", "address"]
    library = harness.compile(g.mlir(), *options)
    results = library.run(g.input_arrays(), len(g.outputs), THREADS)
    for (label, value), actual in zip(g.outputs.items(), results, strict=True):
        assert mismatch(actual, value.data) is None, label


def random_guard(body: Body, rng: np.random.Generator):
    """A condition on the loops i, j, K and L that few iterations meet."""
    i, j, k, m = (body.index(loop) for loop in range(1, 5))

    def near(a, b):
        distance = a - b * int(rng.integers(1, 3)) - int(rng.integers(-2, 3))
        return (distance * distance).compare("le", int(rng.choice([0, 1, 4])))

    def sparse(a, b):
        choices = [
            lambda: near(a, b),
            lambda: (a // int(rng.integers(2, 4))).compare("eq", b),
            lambda: (a + b * 3).apply("rems", 7).compare("eq", 0),
            lambda: (a.to("f32") * 0.3 + 0.1).floor().compare("eq", b.to("f32")),
            lambda: ~(b.compare("lt", a) | a.compare("lt", b - 1)),
            lambda: a.compare("lt", 0),
        ]
        return choices[rng.integers(len(choices))]()

    choices = [
        lambda: sparse(k, i) & sparse(m, j),
        lambda: sparse(k, j) & (sparse(m, i) | sparse(m, j)),
        lambda: sparse(k + m, i) & sparse(k, j),
        lambda: sparse(k, i).apply("xor", sparse(k, j)) & ~sparse(m, j),
        lambda: i.compare("lt", 3).where(sparse(k, i), sparse(k, j)) & near(m, k),
    ]
    return choices[rng.integers(len(choices))]()


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(2, 8))]
)
def test_random_guards(harness, seed):
    """A term that the guard drops never reaches the result, even if it is NaN."""
    rng, g = np.random.default_rng(seed), Graph(seed)
    for case in range(5):
        extents = [int(rng.choice([1, 2, 11])), *map(int, rng.integers([3, 3, 17, 17], 26))]
        data = rng.standard_normal([extents[0], *extents[3:]])
        data[0, rng.integers(17), rng.integers(17)] = np.nan
        x, body = g.input(data), Body(extents)
        guard, weight = random_guard(body, rng), (body.index(3) - body.index(2)).to("f32") * 0.25
        total, term = body.argument("%y0", "f32"), body.argument("%x0", "f32") * weight
        terms = np.broadcast_to(x.data[:, None, None] * weight.values(), extents)
        if case % 2:
            start, answer = 0.0, np.where(guard.values(), terms, 0).sum((3, 4))
            result = (
                total + guard.where(term, 0) if case == 1 else (~guard).where(total, total + term)
            )
        else:
            # The last term that passes, which holds only if the terms keep their order.
            start, result = -1.0, guard.where(term, total)
            passing = np.broadcast_to(guard.values(), extents).reshape(*extents[:3], -1)
            last = passing.shape[3] - 1 - passing[..., ::-1].argmax(3, keepdims=True)
            chosen = np.take_along_axis(terms.reshape(passing.shape), last, 3)[..., 0]
            answer = np.where(passing.any(3), chosen, start)
        out = linalg.fill(x, start, extents[:3])
        (y,) = linalg.generic(
            "nijKL", [(x, "n, K, L")], [(out, "n, i, j")], body.yields(result), answer
        )
        g.output(f"case {case}", y)
    harness.check_tuned(g)


def test_zero_weight_still_spreads_nan(harness):
    """With no guard, every term counts: 0 times NaN is NaN."""
    g, body = Graph(), Body([8, 64])
    x = g.input(np.where(np.arange(64) == 5, np.nan, 1))
    weight = (body.index(1) // 8).compare("eq", body.index(0)).where(body.constant(1, "f32"), 0)
    result = body.argument("%y0", "f32") + body.argument("%x0", "f32") * weight
    out, answer = linalg.fill(x, 0, [8]), np.full(8, np.nan)
    g.output("y", linalg.generic("iK", [(x, "K")], [(out, "i")], body.yields(result), answer)[0])
    harness.check_tuned(g)


def test_tables_round_each_step_as_written(harness):
    """In f32, 0.1 times 30 is 3; exactly, or fused with the subtraction, it is a little more."""
    g, body = Graph(), Body([5, 100])
    x = g.random(5, 100, element="i32")
    rest = (body.index(1).to("f32") * 0.1 - 3.0) * 1e7
    result = body.argument("%x0", "i32") + rest.to("i32")
    assert rest.values()[0, 30] == 0
    answer = x.data + rest.to("i32").values()
    ins, outs = [(x, "i, j")], [(tensor.empty(x), "i, j")]
    g.output("y", linalg.generic("ij", ins, outs, body.yields(result), answer)[0])
    assert harness.check_tuned(g)["weight_bytes"] in range(100 * 4, 2 * 100 * 4)


def shifted(g: Graph, guarded: bool):
    """Reads each element's left neighbour, which the first does not have."""
    x = g.random(3, 21)
    read = f"tensor.extract {x.name}[%row, %left] : {x.type}"
    if guarded:
        read = f"""scf.if %exists -> f32 {{ %read = {read}
        scf.yield %read : f32 }} else {{ scf.yield %x0 : f32 }}"""
    body = f"""%row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %one = arith.constant 1 : index
    %left = arith.subi %column, %one : index
    %exists = arith.cmpi sge, %column, %one : index
    %result = {read}
    linalg.yield %result : f32"""
    answer = np.concatenate([x.data[:, :1], x.data[:, :-1]], 1)
    return linalg.generic("ij", [(x, "i, j")], [(tensor.empty(x), "i, j")], body, answer)[0]


def test_branch_keeps_a_read_in_range(harness):
    g = Graph()
    g.output("y", shifted(g, guarded=True))
    harness.check_tuned(g)


def test_index_out_of_range_is_still_an_error(harness):
    g = Graph()
    g.output("y", shifted(g, guarded=False))
    with pytest.raises(RefusedError, match="out of range"):
        harness.check(g)


def test_terms_keep_their_order_around_a_loop_that_the_guard_ignores(harness):
    g, body = Graph(), Body([4, 16, 3, 16])
    x = g.random(16, 3, 16)
    guard = ((body.index(1) + body.index(3)) // 2).compare("eq", body.index(0) + 10)
    total = body.argument("%y0", "f32")
    result = guard.where(total * 0.5 + body.argument("%x0", "f32"), total)
    passing = np.broadcast_to(guard.values(), body.extents)
    answer = np.array([np.polyval(x.data[terms], 0.5) for terms in passing])
    ins, outs = [(x, "K, L, M")], [(linalg.fill(x, 0, [4]), "i")]
    g.output("y", linalg.generic("iKLM", ins, outs, body.yields(result), answer)[0])
    harness.check(g)
