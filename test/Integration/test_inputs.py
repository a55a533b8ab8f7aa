"""Files as people save them, and files that went wrong."""

import gzip
import io
import lzma
import resource
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

from devtools.driver import compile_model
from devtools.graph import Graph, layers
from devtools.locations import INGOT

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 4096\n"
MATRIX = np.arange(12, dtype=np.float32).reshape(4, 3)
VECTOR = np.int32([5, -6])


def identity(ports):
    """Returns a model that returns its inputs, given the type of each by its name."""
    types = ", ".join(f"tensor<{t}>" for t in ports.values())
    arguments = ", ".join(
        f'%a{i}: tensor<{t}> {{ml_program.identifier = "{name}"}}'
        for i, (name, t) in enumerate(ports.items())
    )
    values = ", ".join(f"%a{i}" for i in range(len(ports)))
    return f"func.func @main({arguments}) -> ({types}) {{\n  return {values} : {types}\n}}\n"


def ingot(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([INGOT, *arguments], timeout=60, check=False, **options)


def refusal(*arguments, **options):
    done = ingot(*arguments, **options)
    assert done.returncode == 1
    return done.stderr.decode()


class Echo:
    """A compiled identity, which shows what was read."""

    def __init__(self, folder, ports):
        (folder / "model.mlir").write_text(identity(ports))
        self.library = compile_model(folder / "model.mlir", folder).path
        self.outputs = [f"out{i}.npy" for i in range(len(ports))]
        self.notes = ""

    def check(self, inputs, *expected):
        options = [f"--input={i}" for i in inputs] + [f"--output={o}" for o in self.outputs]
        done = ingot("run", self.library, *options)
        self.notes = done.stderr.decode()
        assert done.returncode == 0, self.notes
        for output, array in zip(self.outputs, expected, strict=True):
            actual = np.load(output)
            np.testing.assert_array_equal(actual, array, strict=True)
            assert actual.tobytes() == array.tobytes()

    def refusal(self, *inputs, **options):
        return refusal("run", self.library, *(f"--input={i}" for i in inputs), **options)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return Echo(tmp_path_factory.mktemp("pair"), {"x": "?x3xf32", "größe/ids:0": "2xi32"})


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_fortran_order_and_big_endian(pair, version):
    with Path("my größe.npy").open("wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(MATRIX.astype(">f4")), version)
    np.save("ids.npy", VECTOR.astype(">i4"))
    pair.check(["my größe.npy", "ids.npy"], MATRIX, VECTOR)
    assert not pair.notes


def test_scalar_and_empty(tmp_path):
    scalar, empty = np.array(2.5, np.float32), np.zeros((0, 3), np.float32)
    np.savez("in.npz", s=scalar, e=empty)
    Echo(tmp_path, {"s": "f32", "e": "0x3xf32"}).check(["in.npz"], scalar, empty)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("zip64", [False, True])
def test_archives(pair, save, zip64, monkeypatch):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 0)
    # Noise, few values and zeros make each kind of deflate block, and far and long matches.
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 2**32, (9000, 3), np.uint32).view(np.float32)
    few = rng.geometric(0.1, (20000, 3)).astype(np.float32)
    x = np.concatenate([noise, noise[-2600:], few, np.zeros_like(few)])
    save("in.npz", **{"größe/ids:0": VECTOR, "unused": np.array(["text"]), "x": x})
    pair.check(["in.npz"], x, VECTOR)


def test_choosing_arrays(pair):
    np.savez("numbered.npz", MATRIX, VECTOR)
    np.savez("a:b.npz", **{"p:0": MATRIX + 1, "q": VECTOR + 1})
    np.savez("one.npz", anything=MATRIX + 2)
    np.savez("x.npz", x=MATRIX + 3, other=MATRIX)
    np.save("ids.npy", VECTOR + 4)
    pair.check(["numbered.npz"], MATRIX, VECTOR)
    pair.check(["größe/ids:0=a:b.npz:q", "a:b.npz:p:0"], MATRIX + 1, VECTOR + 1)
    pair.check(["one.npz", "ids.npy"], MATRIX + 2, VECTOR + 4)
    pair.check(["ids.npy", "x.npz"], MATRIX + 3, VECTOR + 4)
    pair.check(["numbered.npz", "x=x.npz"], MATRIX + 3, VECTOR)
    assert "no array has the name of an input ('x', " in pair.refusal("a:b.npz")
    assert "no array 'y'; the archive's arrays are 'x', 'other'" in pair.refusal("x.npz:y")
    assert "no --input gives 'größe/ids:0'" in pair.refusal("x.npz")
    assert "has no named arrays" in pair.refusal("ids.npy:x")
    options = "--input=numbered.npz", "--output=numbered.npz"
    assert "would overwrite the input" in refusal("run", pair.library, *options)


def test_floats_round_once(tmp_path):
    rng = np.random.default_rng(0)
    ties = [1 + 2.0**-p + nudge for p in (11, 24) for nudge in (0, 2.0**-40, 2.0 ** (1 - p))]
    edges = [0.0, -0.0, np.inf, -np.inf, np.nan, 65519.9, 65520, 2.0**-25, 2.0**-150, 5e-324]
    x = np.concatenate(
        [ties, edges, np.ldexp(rng.normal(size=9000), rng.integers(-160, 135, 9000))]
    )
    with np.errstate(over="ignore"):
        single, half = x.astype(np.float32), x.astype(np.float16)
    np.savez("in.npz", x, x, np.array([1 + 2**-8, 1 + 2**-8 + 2**-40, -1e39]))
    echo = Echo(tmp_path, {"a": "?xf32", "b": "?xf16", "c": "3xbf16"})
    echo.check(["in.npz"], single, half, np.uint16([0x3F80, 0x3F81, 0xFF80]))
    assert "note: in.npz:arr_0: converted float64 to float32 for the input 'a'" in echo.notes
    assert "bfloat16 for the input 'c'; 1 of its elements became infinite" in echo.notes


def test_integers_must_fit(tmp_path):
    echo = Echo(tmp_path, {"int32": "1x2xi32", "uint8": "1x2xui8", "bool": "1x2xi1"})
    limits = {"int32": (-(2**31), 2**31 - 1), "uint8": (0, 255), "bool": (0, 1)}
    np.savez("in.npz", **{name: np.int64([ends]) for name, ends in limits.items()})
    echo.check(["in.npz"], *(np.array([ends], name) for name, ends in limits.items()))
    assert "converted int64 to int32" in echo.notes
    for name, (low, high) in limits.items():
        for value in (low - 1, high + 1):
            np.save("bad.npy", np.int64([[0, value]]))
            message = f"bad.npy: the element at [0, 1] is {value}, which does not fit in {name}"
            assert message in echo.refusal("in.npz", f"{name}=bad.npy")
    np.save("float.npy", np.zeros((1, 2)))
    assert "but this file holds float64[1, 2]" in echo.refusal("in.npz", "int32=float.npy")


def saved(save, *arguments):
    file = io.BytesIO()
    save(file, *arguments)
    return file.getvalue()


def header(*shape):
    fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, fields)


BAD_FILES = {
    "the file is empty": b"",
    "this is a Git LFS pointer": LFS_POINTER.encode(),
    "the file is truncated: float32[4, 3] takes 48 bytes": saved(np.save, MATRIX)[:-1],
    "takes 12000000000000000 bytes, and it has 0": header(10**15, 3),
    "is too large for memory": header(2**62, 3),
    "the archive is truncated": saved(np.savez, MATRIX)[:-30],
    "fails its checksum": saved(np.savez, MATRIX).replace(MATRIX.tobytes(), bytes(48)),
    "the element type '|O' is not supported": saved(np.save, np.array([None])),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_input(pair, tmp_path, message):
    (tmp_path / "bad").write_bytes(BAD_FILES[message])
    assert message in pair.refusal("bad")


def test_pipes(pair):
    np.save("ids.npy", VECTOR)
    options = "run", pair.library, "--input=/dev/stdin", "--input=ids.npy"
    assert b"[4, 3] = 0 1 2 3 4" in ingot(*options, input=saved(np.save, MATRIX)).stdout
    assert "truncated" in refusal(*options, input=saved(np.save, MATRIX)[:-1])
    assert "not a pipe" in refusal(*options, input=saved(np.savez, MATRIX))


def test_a_full_disk(pair, tmp_path):
    np.savez("in.npz", MATRIX, VECTOR)
    options = "run", pair.library, "--input=in.npz"
    message = refusal(*options, "--output=first.npy", "--output=/dev/full")
    assert "/dev/full: cannot write it: No space left on device" in message
    assert [path.name for path in tmp_path.iterdir()] == ["in.npz"]
    with Path("/dev/full").open("wb") as full:
        assert "No space left on device" in refusal(*options, stdout=full)


MODEL = identity({"x": "3xf32"})


def with_op(op):
    return MODEL.replace("return", f"%0 = {op} : (tensor<3xf32>) -> tensor<3xf32>\n  return")


def nested(depth, opening, closing):
    return MODEL.replace("return", f"{opening * depth}{closing * depth}return")


BAD_MODELS = {
    "lfs.mlirbc": (LFS_POINTER, "this is a Git LFS pointer"),
    "lfs.onnx": (LFS_POINTER, "this is a Git LFS pointer"),
    "packed.mlirbc": (lzma.compress(MODEL.encode()), "unpack it with xz"),
    "packed.onnx": (gzip.compress(MODEL.encode()), "unpack it with gzip"),
    "powershell.mlir": (MODEL.encode("utf-16"), "save it as UTF-8"),
    "page.onnx": ("<!doctype html><html></html>", "this is a web page"),
    "array.mlir": (saved(np.save, MATRIX), "this is a NumPy array"),
    "flat.tosa": (b"\x0c\0\0\0TOSA", "convert it with tosa-translate"),
    "cut.mlir": (MODEL[:-3], "the file is truncated"),
    "cut-in-string.mlir": (MODEL[: MODEL.index('x"')], "the file is truncated"),
    "huge.mlir": (identity({"x": "4000000000x4000000000xf32"}), "too large"),
    "sparse.mlir": (
        MODEL.replace(
            "return", "%0 = arith.constant sparse<[0], 1.0> : tensor<9000000000xf32> return"
        ),
        "too large",
    ),
    "unknown.mlir": (with_op('"mine.magic"(%a0)'), "cannot be compiled: mine.magic (1)"),
    "unknown-tosa.mlir": (with_op("tosa.magic %a0"), "'tosa.magic' is unknown"),
    "newer.mlir": (with_op("tosa.reverse %a0 axis(0)"), "TOSA of a newer MLIR"),
    "newer-clamp.mlir": (with_op("tosa.clamp %a0 min_val(0.0 : f32)"), "TOSA of a newer MLIR"),
    "older.mlir": (with_op("tosa.reshape %a0 {new_shape = array<i64: 3>}"), "TOSA 0.80"),
    "older-clamp.mlir": (with_op("tosa.clamp %a0 {max_fp = 6.0, min_fp = 0.0}"), "TOSA 0.80"),
    "older-tile.mlir": (with_op("tosa.tile %a0 {multiples = array<i64: 1>}"), "TOSA 0.80"),
    "deep-attribute.mlir": (f"#a = {'[' * 100_000}{']' * 100_000}\n{MODEL}", "nested too deeply"),
    "deep-map.mlir": (f"#a = affine_map<(i) -> ({'-' * 500_000}i)>\n{MODEL}", "nested too deeply"),
    "deep-regions.mlir": (nested(100_000, '"a.b"() ({', "}) : () -> ()\n"), "nested too deeply"),
    "regions.mlir": (nested(200, "scf.execute_region {", "scf.yield }"), "nested too deeply"),
}


@pytest.mark.parametrize("name", BAD_MODELS)
def test_a_bad_model(tmp_path, name):
    text, message = BAD_MODELS[name]
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    assert message in refusal("compile", name, "-o", "m.so")


@pytest.mark.parametrize("limit", [100, 3000, 12000])
def test_a_limit_on_file_sizes(tmp_path, limit):
    """Each limit stops another of the files that a compilation writes."""
    (tmp_path / "m.mlir").write_text(MODEL)
    (tmp_path / "m.so").write_text("as it was")

    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert "File too large" in refusal("compile", "m.mlir", "-o", "m.so", preexec_fn=set_limit)
    assert {path.name for path in tmp_path.iterdir()} == {"m.mlir", "m.so"}
    assert (tmp_path / "m.so").read_text() == "as it was"


def bytecode(text):
    command = [INGOT.with_name("ingot-opt"), "--emit-bytecode"]
    return bytearray(subprocess.check_output(command, input=text.encode()))


def test_damaged_bytecode_never_crashes(tmp_path):
    g = Graph()
    g.output("y", layers.softmax(layers.fully_connected(g.random(2, 3), 4)))
    whole, random = bytecode(g.mlir()), np.random.default_rng(0)
    refused = 0
    for at in random.integers(4, len(whole), 40):
        data = whole.copy()
        data[at] ^= random.integers(1, 256)
        (tmp_path / "m").write_bytes(data)
        done = ingot("compile", "m", "--stop-after=fuse", "-o", "out.mlir")
        assert done.returncode == 0 or (done.returncode == 1 and b"error" in done.stderr), at
        refused += done.returncode
    assert refused > 10


def test_bytecode_that_asks_for_all_memory(tmp_path):
    """The string section, which is first read, claims 2^29 strings in its few bytes."""
    data = bytecode(MODEL)
    at = data.index(0, 4) + 1
    while True:
        # The trailing zeros of a number's first byte count its further bytes.
        width = (data[at + 1] & -data[at + 1]).bit_length()
        is_strings, start = data[at] == 0, at + 1 + width
        if is_strings:
            break
        at = start + (int.from_bytes(data[at + 1 : start], "little") >> width)
    data[start : start + 9] = bytes([0]) + (2**29).to_bytes(8, "little")
    (tmp_path / "m").write_bytes(data)
    assert "asks for too much memory" in refusal("compile", "m", "-o", "m.so")


def test_a_whole_model_is_not_called_truncated(tmp_path):
    (tmp_path / "m.mlir").write_text('// ("\n' + identity({'{\\"': "3xf33"}))
    assert "truncated" not in refusal("compile", "m.mlir", "-o", "m.so")


def test_a_model_from_windows(tmp_path):
    (tmp_path / "mein größtes.mlir").write_text(MODEL, encoding="utf-8-sig", newline="\r\n")
    np.save("x.npy", MATRIX[1])
    assert b"= 3 4 5" in ingot("run", "mein größtes.mlir", "--input=x.npy").stdout
