"""What a model takes from Python, and what it returns."""

import array
import gc
import sys
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from devtools.locations import ROOT
from onnx_models import build, save

A = np.arange(12, dtype="f").reshape(4, 3)
B = np.sqrt(A)


class Foreign:
    """A tensor of another library, which offers only DLPack."""

    def __init__(self, values):
        self._values = values

    def __dlpack__(self, **options):
        return self._values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._values.__dlpack_device__()


def misaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


def test_by_position_and_by_name(pair):
    for results in pair(A, B), pair(A, b=B), pair(b=B, a=A):
        assert isinstance(results, tuple)
        assert_array_equal(results, (A + B, A - B))
    named = pair.run({"b": B, "a": A})
    assert list(named) == ["sum", "difference"]
    assert_array_equal(named["difference"], A - B)


def test_sizes_change_between_calls_and_results_stay(pair):
    inputs = [np.full((rows, 3), rows, "f") for rows in (1, 5000, 0, 7)]
    results = [pair(x, x)[0] for x in inputs]
    for x, result in zip(inputs, results, strict=True):
        assert_array_equal(result, 2 * x, strict=True)


def test_describes_itself(ingot, pair):
    assert [str(port) for port in pair.inputs] == ["a: float32[n, 3]", "b: float32[n, 3]"]
    assert pair.outputs[1] == ingot.TensorInfo("difference", "float32", A.dtype, (None, 3), None)
    assert pair.dimensions == (ingot.Dimension("n", 0, 100_000),)


@pytest.mark.parametrize(
    "spell",
    [
        Foreign,
        lambda x: Foreign(np.asfortranarray(x)),
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f4"),
        misaligned,
        memoryview,
        np.ndarray.tolist,
    ],
)
def test_any_layout(pair, spell):
    assert_array_equal(pair(spell(A), spell(B))[1], A - B)


@pytest.mark.parametrize("spell", [np.asarray, Foreign])
def test_only_the_outputs_are_allocated(pair, spell):
    x = np.ones((100_000, 3), "f")
    tracemalloc.start()
    results = pair(spell(x), spell(x))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 2 * x.nbytes <= peak < 2.1 * x.nbytes
    assert all(result.flags.writeable and result.flags.c_contiguous for result in results)


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ([A], {}, r"no value for 'b'; the model takes \(a: float32\[n, 3\], b: "),
        ([A, B, A], {}, "too many inputs, 3"),
        ([A], {"c": B}, "there is no input 'c'"),
        ([A], {"a": B}, "the input 'a' is given twice"),
        ([A, B.astype("d")], {}, "input 'b': expected float32, but found float64"),
        ([A, B.view("i")], {}, "input 'b': expected float32, but found int32"),
        ([A, None], {}, "input 'b': expected float32, but found NoneType"),
        ([A, [[1], [1, 2]]], {}, "input 'b': cannot read this list"),
        ([A, Foreign(B.astype(">f4"))], {}, "input 'b': cannot read this Foreign"),
        ([A.T, B], {}, r"input 'a': expected float32\[\?, 3\], but found float32\[3, 4\]"),
        ([A[0], B], {}, r"but found float32\[3\]"),
        ([A, B[:2]], {}, "input 'b': the dimension 'n' is 2 here, but 4 in input 'a'"),
        ([np.empty((100_001, 3), "f"), B], {}, "must be at most 100000"),
    ],
)
def test_bad_inputs(ingot, pair, args, kwargs, message):
    with pytest.raises(ingot.InputError, match=message):
        pair(*args, **kwargs)


def test_element_types(ingot, tmp_path):
    graph = """(bfloat16[2] half, int8[2] small, bool flag, float16[2] self)
        => (float[2] wide, bfloat16[2] negated, int8[2] chosen, float16[2] magnitude) {
        wide = Cast<to = 1>(half)
        negated = Neg(half)
        opposite = Neg(small)
        chosen = Where(flag, small, opposite)
        magnitude = Abs(self)
    }"""
    model = ingot.compile(save(build(graph), tmp_path))
    half = np.array([1.5, -3], ml_dtypes.bfloat16)
    for given in half, half.view("u2"):
        results = model(given, array.array("b", [5, -7]), False, self=[-1, 0.5])
        expected = half.astype("f"), (-half).view("u2"), np.int8([-5, 7]), np.float16([1, 0.5])
        for result, answer in zip(results, expected, strict=True):
            assert_array_equal(result, answer, strict=True)
    for first, second, message in [
        (half, [1, 128], "128 does not fit in int8"),
        (half, [1.5, 2], "expected int8, but found float64"),
        ([1, 2], [1, 2], "expected bfloat16, but found int64"),
    ]:
        with pytest.raises(ingot.InputError, match=message):
            model(first, second, np.True_, [0, 0])


def test_sizes_that_depend_on_data(ingot):
    model = ingot.compile(ROOT / "test/Driver/Inputs/grow.mlir")
    x = np.float32([1, 2, 3])
    with pytest.raises(ingot.RunError, match="an index is out of range"):
        model(x, 2, 4, [4])
    doubled, found, grown = model(x, 2, 4, [2])
    del model
    gc.collect()
    assert_array_equal(grown, np.concatenate([x, x, x + 1]), strict=True)
    assert_array_equal(doubled, 2 * grown[:4])
    assert_array_equal(found, [6])
    assert grown.flags.writeable


def test_no_reference_is_kept(ingot, pair):
    x = A.copy()
    before = sys.getrefcount(x)
    pair(x, Foreign(x))
    for wrong in B[:1], B.astype("d"):
        with pytest.raises(ingot.InputError):
            pair(x, wrong)
    gc.collect()
    assert sys.getrefcount(x) == before
