"""`ingot inspect`, on models that compile, on those that do not, and on libraries."""

import json
import re
import subprocess
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import tflite_models
from devtools.driver import RefusedError, compile_model, ingot
from devtools.locations import INGOT
from harness import require_tool
from onnx_models import build, save

RELEASED = Path(__file__).parent / "Inputs/released"
HOSTILE = '</title></style><script>alert("x")</script><img src=x>&amp;\x1b[2J\u202e'
SHOWN = HOSTILE.replace("\x1b", "?").replace("\u202e", "?")

GRAPH = """(float[rows, 32] x) => (float[rows, 32] y, float[rows, 32] total) {
    product = MatMul(x, w)
    biased = Add(product, b)
    hidden = Relu(biased)
    flipped = Transpose(v)
    logits = MatMul(hidden, flipped)
    top = ReduceMax(logits, axes)
    shifted = Sub(logits, top)
    e = Exp(shifted)
    sum = ReduceSum(e, axes)
    y = Div(e, sum)
    total = CumSum(hidden, one)
}"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    made = build(GRAPH, w=(32, 32), v=(32, 32), b=(32,), axes=np.array([1]), one=np.array(1))
    made.graph.node[1].name = made.graph.node[-1].name = HOSTILE
    made.graph.node[-1].name += "2"
    return save(made, tmp_path_factory.mktemp("inspect"))


def inspect(*arguments) -> dict:
    return json.loads(ingot("inspect", *arguments, "--json"))


def inspect_refused(path) -> tuple[dict, str]:
    """Returns the JSON and the text."""
    runs = [
        subprocess.run([INGOT, "inspect", path, *more], capture_output=True, text=True, check=False)
        for more in (["--json"], [])
    ]
    assert all(done.returncode == 1 and "cannot be compiled" in done.stderr for done in runs)
    return json.loads(runs[0].stdout), runs[1].stdout


def test_a_model(model, tmp_path):
    found = inspect(model, "--dim=rows=1:10")
    assert found["format"] == "ONNX opset 20"
    assert found["inputs"] == [{"name": "x", "type": "float32", "shape": ["rows", 32]}]
    assert [port["shape"] for port in found["outputs"]] == [["rows", 32]] * 2
    assert found["dimensions"] == [{"name": "rows", "low": 1, "high": 10, "stored": None}]
    assert (found["ops"]["MatMul"], sum(found["ops"].values())) == (2, 11)
    assert found["errors"] == found["unsupported_ops"] == []
    assert found["file_bytes"] == model.stat().st_size
    report = compile_model(model, tmp_path, "--dim=rows=1:10").report
    assert {key: found[key] for key in report} == report

    plan = found["plan"]
    nodes = [dispatch["nodes"] for dispatch in plan["dispatches"]]
    start = nodes.index(["product", HOSTILE, "hidden"])
    assert nodes[start + 1 : start + 3] == [["logits"], ["top", "shifted", "e", "sum", "y"]]
    profile = json.loads(ingot("profile", model, "--dim=rows=1:10", "--json", "--seconds=0"))
    assert [(d["node"], d["kernel"], d["loops"]) for d in plan["dispatches"]] == [
        (d["node"], d["kernel"], d["loops"]) for d in profile["dispatches"]
    ]
    (fallback,) = [kernel for kernel in plan["kernels"] if "fallback" in kernel]
    assert "each step may depend on the one before" in fallback["fallback"]

    # `hidden` lasts until the running sum, and `logits` only until the softmax.
    lives = {(b["first"], b["last"]) for b in plan["buffers"] if b["bytes"] == 10 * 32 * 4}
    assert {(start, len(nodes) - 1), (start + 1, start + 2)} <= lives
    for a, b in combinations(plan["buffers"], 2):
        if a["first"] <= b["last"] and b["first"] <= a["last"]:
            assert (
                a["offset"] + a["bytes"] <= b["offset"] or b["offset"] + b["bytes"] <= a["offset"]
            )
    assert max(b["offset"] + b["bytes"] for b in plan["buffers"]) <= report["arena_bytes"]


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("target", ["x86-64", "riscv64", "cuda"])
def test_the_page_and_the_text_keep_names_as_text(model, tmp_path, target):
    text = ingot("inspect", model, "--html", tmp_path / "m.html", f"--target={target}")
    assert re.search(r"x +float32\[rows, 32\]", text)
    assert f"{SHOWN}2  It is a loop" in text

    page = Page(tmp_path / "m.html")
    assert f"Add {SHOWN}Relu hidden" in page.text
    assert "It is a loop" in page.text
    tags = {tag for tag, _ in page.tags}
    assert "rect" in tags
    assert not tags & {"script", "img", "link", "iframe"}
    places = {f"#{attributes.get('id')}" for _, attributes in page.tags}
    assert all(attributes["href"] in places for tag, attributes in page.tags if tag == "a")
    assert "url(" not in page.text


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            """%r:2 = linalg.reduce ins(%x, %x : tensor<8xf32>, tensor<8xf32>)
                outs(%s, %s : tensor<f32>, tensor<f32>) dimensions = [0]
                (%a: f32, %b: f32, %p: f32, %q: f32) {
              %0 = arith.addf %a, %p : f32
              %1 = arith.mulf %0, %q : f32
              linalg.yield %0, %1 : f32, f32
            }
            %y = tosa.add %r#0, %r#1 : (tensor<f32>, tensor<f32>) -> tensor<f32>""",
            "one reduction with several results",
        ),
        (
            """%y = linalg.map ins(%s : tensor<f32>) outs(%s : tensor<f32>) (%a: f32, %b: f32) {
              %c0 = arith.constant 0 : index
              %c1 = arith.constant 1 : index
              %c9 = arith.constant 9 : index
              %0 = scf.for %i = %c0 to %c9 step %c1 iter_args(%v = %a) -> f32 {
                %1 = math.sin %v : f32
                scf.yield %1 : f32
              }
              linalg.yield %0 : f32
            }""",
            "has scf.for, which has no vector form",
        ),
    ],
)
def test_reasons_for_the_generic_path(tmp_path, body, reason):
    (tmp_path / "m.mlir").write_text(
        "func.func @main(%x: tensor<8xf32>, %s: tensor<f32>) -> tensor<f32> {\n"
        f"{body}\nreturn %y : tensor<f32>\n}}"
    )
    assert re.search(f"generic_\\d+ +line 2 .*{reason}", ingot("inspect", tmp_path / "m.mlir"))


def test_unsupported_onnx(tmp_path):
    graph = """(string[n] words, float[n, ?] x) => (int64[n] y) {
        a = Relu(x)
        b = local.Mystery(a, words)
        y = local.Mystery(b)
    }"""
    found, text = inspect_refused(save(build(graph), tmp_path))
    assert [(port["type"], port["shape"]) for port in found["inputs"]] == [
        ("string", ["n"]),
        ("float32", ["n", "x.1"]),
    ]
    assert found["ops"] == {"Relu": 1, "local.Mystery": 2}
    assert found["unsupported_ops"] == ["local.Mystery"]
    assert "local.Mystery" in found["errors"][0]
    assert "local.Mystery  2  not supported; first at 'b'" in text


def test_unsupported_tflite_and_mlir(tmp_path):
    model = tflite_models.Model()
    model.op("Mystery", model.op("ABS", model.input((2, 3), dynamic=[0])))
    found, _ = inspect_refused(model.save(tmp_path))
    assert found["inputs"] == [{"name": "x0", "type": "float32", "shape": ["x0.0", 3]}]
    assert found["ops"] == {"ABS": 1, "custom op Mystery": 1}

    (tmp_path / "m.mlir").write_text("""func.func @main(%x: tensor<?xui8>) -> tensor<2xf16> {
        %y = "tf.Mystery"(%x) : (tensor<?xui8>) -> tensor<2xf16>
        return %y : tensor<2xf16>
    }""")
    found, _ = inspect_refused(tmp_path / "m.mlir")
    assert found["inputs"] == [{"name": "input0", "type": "uint8", "shape": ["input0.0"]}]
    assert found["unsupported_ops"] == ["tf.Mystery"]


@pytest.mark.parametrize(
    ("target", "suffix"),
    [("x86-64", "so"), ("x86-64-v4", "o"), ("riscv32", "o"), ("riscv64", "so"), ("amdgpu", "so")],
)
def test_a_compiled_model_says_what_its_source_does(tmp_path, target, suffix):
    model = tflite_models.Model()
    kind = tflite_models.Kind("int8", 0.5, -3)
    model.op("ADD", model.input((2, 64), kind, dynamic=[0]), model.constant((1, 64), kind))
    source, compiled = model.save(tmp_path), tmp_path / f"net.{suffix}"
    ingot("compile", source, "-o", compiled, f"--target={target}")
    found, wanted = inspect(compiled), inspect(source, f"--target={target}")
    assert found["inputs"][0]["quantization"] == {"axis": -1, "scales": [0.5], "zero_points": [-3]}
    assert found["dimensions"] == [{"name": "x0.0", "low": 0, "high": None, "stored": 2}]
    for key in "inputs", "outputs", "dimensions", "target", "weight_bytes", "uses_allocator":
        assert found[key] == wanted[key], key
    assert found["name"] == "net"
    if target == "amdgpu":
        assert found["instructions"] == "gfx90a"
    else:
        assert found["plan"]["kernels"] == wanted["plan"]["kernels"]


def test_an_earlier_library_is_read_and_not_run(tmp_path):
    found = inspect(RELEASED / "grow-2.so")
    assert (found["abi_version"], found["uses_allocator"]) == (2, True)
    assert found["outputs"][0]["allocated"]

    # Every instruction becomes a trap. The file's .text is at this offset, with this size.
    image = bytearray((RELEASED / "dense-2.so").read_bytes())
    image[0x880 : 0x880 + 0xED8] = b"\xcc" * 0xED8
    (tmp_path / "traps.so").write_bytes(image)
    found = inspect(tmp_path / "traps.so")
    assert found == inspect(RELEASED / "dense-2.so")
    assert (found["name"], found["code_bytes"], found["weight_bytes"]) == ("dense_2", 0xED8, 64)


def test_a_library_that_the_user_linked(model, tmp_path):
    code, library = tmp_path / "net.o", tmp_path / "mine.so"
    ingot("compile", model, "-o", code)
    subprocess.run([require_tool("cc"), "-shared", code, "-o", library], check=True)
    assert inspect(library)["outputs"] == inspect(code)["outputs"]
    with pytest.raises(RefusedError, match="one model that Ingot compiled, but it has 0"):
        inspect(require_tool("true"))


def test_a_damaged_library_is_never_a_crash(tmp_path):
    whole = (RELEASED / "dense-2.so").read_bytes()
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(40):
        image = np.frombuffer(whole, np.uint8).copy()
        # The code is never read, so damage goes before and after it.
        places = rng.choice(np.r_[20:0x880, 0x1760 : len(whole)], 12)
        image[places] = rng.integers(0, 256, len(places))
        image.tofile(tmp_path / "damaged.so")
        try:
            outcomes.add(inspect(tmp_path / "damaged.so")["format"])
        except RefusedError as error:
            outcomes.add(str(error).split(": ")[1])
    assert outcomes == {"shared library", str(tmp_path / "damaged.so")}


def test_refusals(model, tmp_path):
    before = model.read_bytes()
    (tmp_path / "junk.onnx").write_text("junk")
    for arguments, message in [
        ((model, "--html", model), model.name),
        ((model, "--dim=cols=3", "--html", tmp_path / "m.html"), "no such dimension"),
        ((tmp_path / "junk.onnx",), "junk.onnx: error"),
        ((RELEASED / "dense-2.so", "--html", tmp_path / "m.html"), "give the model"),
        ((RELEASED / "dense-2.so", "--target=riscv64"), "already compiled"),
    ]:
        with pytest.raises(RefusedError, match=message):
            ingot("inspect", *arguments)
    assert model.read_bytes() == before
    assert not (tmp_path / "m.html").exists()
