"""ONNX files that are unusual, incomplete or damaged."""

import contextlib
import random

import numpy as np
import onnx
import pytest

from devtools.driver import RefusedError, compile_model, ingot
from onnx_models import build, save

WEIGHT = np.arange(600, dtype="f").reshape(2, 300)


def refusal(path) -> str:
    with pytest.raises(RefusedError) as error:
        ingot("compile", path, "-o", path.with_suffix(".so"))
    assert not path.with_suffix(".so").exists()
    assert str(error.value).startswith(f"{path}: error: ")
    return str(error.value)


def adder():
    return build("(float[2, 300] x) => (float[2, 300] y) { y = Add(x, w) }", w=WEIGHT)


def with_external_data(folder, **fields):
    model = adder()
    weight = model.graph.initializer[0]
    weight.ClearField("raw_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in fields.items():
        weight.external_data.add(key=key, value=str(value))
    folder.mkdir(exist_ok=True)
    return save(model, folder)


def assert_adds(path, folder):
    (result,) = compile_model(path, folder).run([WEIGHT], 1, 1)
    np.testing.assert_array_equal(result, 2 * WEIGHT)


def test_external_data_past_four_gigabytes(tmp_path):
    offset = 2**32 + 3
    (tmp_path / "data").mkdir()
    with (tmp_path / "data/w.bin").open("wb") as sparse:
        sparse.seek(offset)
        sparse.write(WEIGHT.tobytes())
    assert_adds(with_external_data(tmp_path, location="data/w.bin", offset=offset), tmp_path)


def test_links_into_a_download_cache(tmp_path):
    stored = with_external_data(tmp_path / "blobs", location="w.bin")
    (tmp_path / "blobs/5f3a").write_bytes(WEIGHT.tobytes())
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/model.onnx").symlink_to(stored)
    (tmp_path / "snapshot/w.bin").symlink_to("../blobs/5f3a")
    assert_adds(tmp_path / "snapshot/model.onnx", tmp_path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"location": "../other.bin"}, "outside the model's folder"),
        ({"location": "{root}/other.bin"}, "outside the model's folder"),
        ({"location": "link.bin"}, "outside the model's folder"),
        ({"location": "absent.bin"}, "'absent.bin' is missing"),
        ({"location": "."}, "folder"),
        ({}, "no valid location"),
        ({"location": "w.bin", "offset": 1}, "truncated"),
        ({"location": "w.bin", "offset": 2**64 - 1}, "truncated"),
        ({"location": "w.bin", "offset": "-4"}, "not a number"),
        ({"location": "w.bin", "length": 8}, "needs 2400 bytes, but it has 8"),
    ],
)
def test_bad_external_data(tmp_path, fields, message):
    fields = {key: str(value).format(root=tmp_path) for key, value in fields.items()}
    path = with_external_data(tmp_path / "model", **fields)
    for name in ("other.bin", "model/w.bin"):
        (tmp_path / name).write_bytes(WEIGHT.tobytes())
    (tmp_path / "model/link.bin").symlink_to("../other.bin")
    assert message in refusal(path)


def test_elements_in_typed_fields(tmp_path):
    text = """() => (int8[2] a, uint64[1] b, double[2] c, bool[2] d)
    <int8[2] a = {-128, 5}, uint64[1] b = {18446744073709551615}, double[2] c = {0.1, -2},
     bool[2] d = {0, 1}> {}"""
    results = compile_model(save(build(text), tmp_path), tmp_path).run([], 4, 1)
    assert [r.tolist() for r in results] == [[-128, 5], [2**64 - 1], [0.1, -2], [False, True]]


def test_all_unsupported_ops_are_listed_at_once(tmp_path):
    text = """(float[2, 2] x, bool c) => (float[] y) {
      [one] a = Det(x)  [two] b = Det(x)  [mine] d = local.Magic(x)  [early] e = Gelu(x)
      y = If(c) <then_branch = t () => (float[] r) { [deep] r = Bernoulli(x) },
                 else_branch = e () => (float[] s) { s = Relu(x) }>
    }"""
    assert refusal(save(build(text, 17), tmp_path)).endswith(
        "Bernoulli (1, node 'deep'), Det (2, first node 'one'), "
        "Gelu of opset 17 (1, node 'early'), local.Magic (1, node 'mine')"
    )


@pytest.mark.parametrize(
    ("node", "opset", "message"),
    [
        ("Add(x, x)", 6, "Add of opset 6 (1, node 'n')"),
        ("Relu(x)", 30, "uses opset 30"),
        ("Relu(z)", 20, "node 'n': Relu: 'z' is read, but nothing before defines it"),
        ("Relu<leak = 1>(x)", 20, "node 'n': Relu: the attribute 'leak' is not supported"),
        ("Add(x, i)", 20, "expected operands of one type, found f32 and i64"),
        ("MatMul(x, x)", 20, "must be equal, found 2 and 3"),
        ("Softmax<axis = 2>(x)", 20, "axis 2 is out of range for rank 2"),
        ("ReduceSum<axes = [0]>(x)", 13, "an attribute before opset 13"),
        ("Squeeze(x, i)", 20, "input 1 must be constant"),
        ("Cast<to = 17>(x)", 20, "tensors of float8e4m3fn are not supported"),
        ("local.Again(x)", 20, "nest too deeply"),
    ],
)
def test_a_bad_node(tmp_path, node, opset, message):
    again = """<domain: "local", opset_import: ["local" : 1]>
    Again (x) => (y) { y = local.Again(x) }"""
    text = f"(float[2, 3] x, int64[1] i) => (float[] y) {{ [n] y = {node} }}"
    assert message in refusal(save(build(text, opset, again), tmp_path))


@pytest.mark.parametrize("length", [1, 30, 1000, -1])
def test_a_truncated_file(tmp_path, length):
    (tmp_path / "m.onnx").write_bytes(adder().SerializeToString()[:length])
    assert "truncated" in refusal(tmp_path / "m.onnx")


def test_the_name_of_a_dimension_is_only_text(tmp_path):
    text = """(float[n] a, float["n + 1"] b, float[n, ?] c) => (float[] y) {
      y = Concat<axis = 0>(a, b) }"""
    library = compile_model(save(build(text), tmp_path), tmp_path, "--dim=c.1=2")
    a, b = np.ones(3, "f"), np.zeros(9, "f")
    assert library.run([a, b, np.ones((3, 2), "f")], 1, 1)[0].tolist() == [*a, *b]
    with pytest.raises(RefusedError, match="'n'"):
        library.run([a, b, np.ones((4, 2), "f")], 1, 1)


VARIED = """(float[n, 2, 4, 4] x, int64[3] i, bool c) => (float[] y, float[] z)
<int64[2] two = {1, -1}, int64[1] one = {1}, float[4] scales = {1, 1, 2, 1.5}> {
  a = Conv<pads = [1, 0, 1, 0], strides = [1, 2], group = 2>(x, w)
  b = AveragePool<kernel_shape = [2, 1], ceil_mode = 1>(a)  d = Resize<mode = "linear">(b, , scales)
  s = Shape<end = 1>(d)  t = Concat<axis = 0>(s, two)  e = Reshape(d, t)
  f = Slice(e, one, s, one)  g = Gather<axis = 2>(e, i)  h, j = TopK(g, one)
  k = Einsum<equation = "abc,adc->abd">(e, e)  l, m = Split<num_outputs = 2, axis = 2>(g)
  y = If(c) <then_branch = p () => (float[] q) { q = Softmax<axis = 1>(k) },
             else_branch = r () => (float[] u) { u = ReduceMax(h, one) }>
  z = Transpose<perm = [2, 0, 1]>(l)
}"""


@pytest.mark.parametrize("count", [80, pytest.param(800, marks=pytest.mark.full)])
def test_mutations_never_crash(tmp_path, count):
    """A crash raises another error than a refusal."""
    original = build(VARIED, w=(2, 1, 2, 1)).SerializeToString()
    rng = random.Random(count)
    accepted = []
    for changes in [0, *(rng.choice([1, 1, 2]) for _ in range(count))]:
        data = bytearray(original)
        # Small bytes are mostly numbers, tags and lengths; changing text only renames.
        for place in rng.sample([p for p, byte in enumerate(data) if byte < 9], changes):
            data[place] = rng.choice([0, 1, 2, 3, 7, 127, rng.randrange(256)])
        (tmp_path / "m.onnx").write_bytes(data)
        with contextlib.suppress(RefusedError):
            ingot("compile", tmp_path / "m.onnx", "--stop-after=tile", "-o", tmp_path / "m.mlir")
            accepted.append(changes)
    assert accepted[0] == 0
    assert count / 20 < len(accepted) < count
