"""`ingot check` finds and names real differences, and is silent about rounding."""

import json
import os
import subprocess

import numpy as np
import pytest

from devtools.driver import RefusedError, ingot
from devtools.gpu import cuda_environment
from devtools.locations import DATA, INGOT, MODELS
from harness import target_options
from onnx_models import build, save

AGREES, DIFFERS = 0, 2


def rng() -> np.random.Generator:
    return np.random.default_rng(0)


def run_check(*arguments) -> subprocess.CompletedProcess:
    environment = {**os.environ, **(cuda_environment() if "cuda" in arguments else {})}
    return subprocess.run(
        [INGOT, "check", *arguments], capture_output=True, text=True, env=environment, check=False
    )


def check(status: int, *arguments) -> dict:
    done = run_check(*arguments, "--json")
    assert done.returncode == status, done.stdout + done.stderr
    findings = json.loads(done.stdout)
    assert findings["agrees"] == (status == AGREES)
    return findings


def stored(folder, name, array):
    np.save(folder / f"{name}.npy", array)
    return folder / f"{name}.npy"


def faulty_layers(folder, faults, *, is_chaotic=False):
    """Four layers, each with an exp that overflows. In those among `faults` the exp carries the
    compiler's own promise that it cannot, so the tuned kernel, and only that, computes nonsense."""
    kind = "tensor<?x8xf32>"
    weights = rng().uniform(-1, 1, (8, 8)).round(3)
    lines = [
        f"func.func @main(%x0: {kind}) -> {kind} {{",
        f"%w = arith.constant dense<{weights.tolist()}> : tensor<8x8xf32>",
        "%c0 = arith.constant 0 : index",
        "%zero = arith.constant 0.0 : f32",
        "%far = arith.constant 150.0 : f32",
        f"%n = tensor.dim %x0, %c0 : {kind}",
        f"%e = tensor.empty(%n) : {kind}",
        f"%z = linalg.fill ins(%zero : f32) outs(%e : {kind}) -> {kind}",
    ]
    for i in range(4):
        promise = "{ingot.nonpositive}" if i in faults else ""
        lines += [
            f"%p{i} = linalg.matmul ins(%x{i}, %w : {kind}, tensor<8x8xf32>) outs(%z : {kind})"
            f' -> {kind} loc("product{i}")',
            f"%q{i} = linalg.map ins(%p{i} : {kind}) outs(%e : {kind}) (%v: f32, %unused: f32) {{",
            "  %0 = arith.addf %v, %far : f32",
            f"  %1 = math.exp %0 {promise} : f32",
            "  %2 = arith.divf %far, %1 : f32",
            "  %3 = math.tanh %2 : f32",
            "  %4 = arith.addf %v, %3 : f32",
            "  linalg.yield %4 : f32",
            f'}} loc("gate{i}\\1B[2J")',
            f'%x{i + 1} = tosa.tanh %q{i} : ({kind}) -> {kind} loc("squash{i}")',
        ]
    gain = "1.0e7" if is_chaotic else "1.0"
    lines += [
        f"%y = linalg.map ins(%x4 : {kind}) outs(%e : {kind}) (%v: f32, %unused: f32) {{",
        f"  %gain = arith.constant {gain} : f32",
        "  %0 = arith.mulf %v, %gain : f32",
        "  %1 = math.sin %0 : f32",
        "  linalg.yield %1 : f32",
        "}",
        f"return %y : {kind}",
    ]
    path = folder / "layers.mlir"
    path.write_text("\n".join([*lines, "}"]))
    return path


@pytest.mark.parametrize(
    ("faults", "target"),
    [
        ((1, 3), "x86-64-v3"),
        pytest.param((0,), "x86-64", marks=pytest.mark.full),
        pytest.param((3,), "riscv64", marks=pytest.mark.full),
        pytest.param((2,), "cuda", marks=pytest.mark.full),
    ],
)
def test_names_the_first_faulty_node(tmp_path, faults, target):
    findings = check(DIFFERS, faulty_layers(tmp_path, faults), *target_options(target))
    node = findings["first_node"]
    assert (node["name"], node["op"]) == (f"gate{faults[0]}\x1b[2J", "linalg.map")
    assert node["tensor"] == "float32[19, 8]"


def test_a_fault_that_noise_hides_in_the_outputs(tmp_path):
    check(AGREES, faulty_layers(tmp_path, (), is_chaotic=True))
    findings = check(DIFFERS, faulty_layers(tmp_path, (0,), is_chaotic=True))
    assert findings["outputs"][0]["agrees"]
    assert findings["first_node"]["name"].startswith("gate0")


def test_text_and_status(tmp_path):
    done = run_check(faulty_layers(tmp_path, ()))
    assert (done.returncode, done.stderr) == (AGREES, "")
    assert "input  input0: float32[19, 8], made up" in done.stdout
    assert done.stdout.endswith("The tuned build agrees with the generic path.\n")

    done = run_check(faulty_layers(tmp_path, (2,)), "--dim=input0.0=5:5")
    assert (done.returncode, done.stderr) == (DIFFERS, "")
    assert "differs is 'gate2?[2J' (linalg.map):\n  float32[5, 8] DIFFERS" in done.stdout


LAYERS = """(float[n, 16] x) => (float[n, 16] last, float[n, 16] middle, float[n, 16] early) {
    early = MatMul(x, a)
    middle = MatMul(early, b)
    last = Tanh(middle)
}"""


def test_given_outputs(tmp_path):
    a, b = rng().standard_normal((2, 16, 16), "f") / 4
    x = rng().standard_normal((5, 16), "f")
    model = save(build(LAYERS, a=a, b=b), tmp_path)
    given = model, "--input", stored(tmp_path, "x", x), "--expect", tmp_path / "y.npz"

    def expect(b):
        early = x.astype(float) @ a
        np.savez(tmp_path / "y.npz", early=early, middle=early @ b, last=np.tanh(early @ b))

    expect(b)
    assert check(AGREES, *given)["reference"] == "expected"

    # One weight of the second layer is off by a hundredth.
    changed = b.copy()
    changed[3, 7] += 0.01
    expect(changed)
    findings = check(DIFFERS, *given)
    assert [output["agrees"] for output in findings["outputs"]] == [False, False, True]
    node = findings["first_node"]
    assert (node["name"], node["op"], node["reference"]) == ("middle", "MatMul", "expected")
    assert ", 7] is " in node["worst"]
    check(AGREES, *given, "--tolerance=0.1")


def test_a_library_with_a_damaged_weight(tmp_path):
    table = np.arange(1000, 1016, dtype=np.int64) << 50
    model = save(build("(int64[16] x) => (int64[16] y) { y = Add(x, w) }", w=table), tmp_path)
    library = tmp_path / "m.so"
    ingot("compile", model, "-o", library)
    x = np.arange(16)
    given = "--input", stored(tmp_path, "x", x), "--expect", stored(tmp_path, "y", x + table)
    check(AGREES, library, *given)

    # No double tells these two apart.
    library.write_bytes(library.read_bytes().replace(table[5].tobytes(), (table[5] + 1).tobytes()))
    (output,) = check(DIFFERS, library, *given)["outputs"]
    assert output["worst"] == f"element [5] is {table[5] + 6}, not {table[5] + 5}"


def test_made_up_tokens_span_their_tables(tmp_path):
    """A token below 2 would give NaN, and one past its table an error."""
    graph = """(int64[batch, new] ids, int32[batch, new] kinds, float[batch, past] cache,
                float[batch, all] mask) => (float[batch, all] y) {
        word = Gather(words, ids)
        kind = Gather(two, kinds)
        sum = Add(word, kind)
        logs = Log(sum)
        joined = Concat<axis = 1>(cache, logs)
        y = Add(joined, mask)
    }"""
    words = np.where(np.arange(5000) < 2, -9, 1).astype("f")
    findings = check(AGREES, save(build(graph, words=words, two=np.ones(2, "f")), tmp_path))
    assert [port["tensor"] for port in findings["inputs"]] == [
        "int64[2, 19]",
        "int32[2, 19]",
        "float32[2, 19]",
        "float32[2, 38]",
    ]
    assert findings["outputs"][0]["nans"] == 0


def test_a_made_up_count_lets_a_loop_run(tmp_path):
    graph = """(float[8] x, int64 count) => (float[8] y, float[?, 8] steps) {
        y, steps = Loop(count, "", x) <body = b (int64 i, bool c, float[8] h)
                                                => (bool d, float[8] next, float[8] step) {
            d = Identity(c)
            next = Tanh(h)
            step = Neg(h)
        }>
    }"""
    assert "output steps: float32[1, 8] agrees" in run_check(save(build(graph), tmp_path)).stdout


def test_tamer_integers_follow_a_refusal(tmp_path):
    graph = "(int64[64] i) => (float[64] y) { j = Mul(i, i) \n y = Gather(table, j) }"
    check(AGREES, save(build(graph, table=(50,)), tmp_path))


def test_other_sizes_follow_a_refusal(tmp_path):
    """No shape tells that the mask must be longer than the tokens."""
    graph = """(float[new] x, float[total] mask) => (float[1] y) {
        end = Shape(x)
        count = ReduceSum(x)
        found = Gather(mask, end)
        y = Add(found, count)
    }"""
    findings = check(AGREES, save(build(graph), tmp_path))
    assert [port["tensor"] for port in findings["inputs"]] == ["float32[19]", "float32[38]"]


def test_cancellation_is_no_fault(tmp_path):
    """The mean of a normalised row is nothing but rounding."""
    graph = """(float[6, 1000] x) => (float[6, 1] y) {
        n = LayerNormalization(x, ones)
        y = ReduceMean(n, axes)
    }"""
    model = save(build(graph, ones=np.ones(1000, "f"), axes=np.array([1])), tmp_path)
    (output,) = check(AGREES, model)["outputs"]
    assert output["error"] > 1e-2
    check(DIFFERS, model, "--tolerance=1e-4")


def test_a_step_of_quantisation_is_no_fault(tmp_path):
    """The exact sums lie on the edges of steps, and the tuned ones on either side."""
    graph = """(float[64, 96] x) => (uint8[64, 1] y) {
        sums = ReduceSum(x, axes)
        y = QuantizeLinear(sums, one)
    }"""
    x = rng().uniform(-1, 1, (64, 96)).astype("f")
    x[:, -1] += 4.5 - x.sum(1, dtype=float)
    model = save(build(graph, axes=np.array([1]), one=np.float32(1)), tmp_path)
    given = model, "--input", stored(tmp_path, "x", x)
    assert check(AGREES, *given)["outputs"][0]["error"] > 0
    # Several steps are not excused, nor one step where no value is near an edge.
    check(DIFFERS, *given, "--expect", stored(tmp_path, "y", np.full((64, 1), 1, np.uint8)))
    x[:, -1] += 0.5
    given = model, "--input", stored(tmp_path, "x", x)
    check(DIFFERS, *given, "--expect", stored(tmp_path, "y", np.full((64, 1), 4, np.uint8)))


def test_a_softmax_that_overflows_as_written_is_no_fault(tmp_path):
    graph = """(float[2, 40] x) => (float[2, 40] y) {
        e = Exp(x)
        sum = ReduceSum(e, axes)
        y = Div(e, sum)
    }"""
    x = rng().standard_normal((2, 40), "f") + np.array([[0], [200]], "f")
    model = save(build(graph, axes=np.array([1])), tmp_path)
    assert check(AGREES, model, "--input", stored(tmp_path, "x", x))["outputs"][0]["nans"] == 40


def test_convolutions_halves_and_control_flow(tmp_path):
    graph = """(float[1, 64, 14, 14] x, bool flag) => (float16[1, 64, 14, 14] y, int64[4, ?] z) {
        c = Conv<pads = [1, 1, 1, 1]>(x, w)
        h = Cast<to = 10>(c)
        y = If(flag) <then_branch = a () => (float16[1, 64, 14, 14] s) { s = Softmax(h) },
                      else_branch = b () => (float16[1, 64, 14, 14] t) { t = Tanh(h) }>
        high = Greater(x, limit)
        z = NonZero(high)
    }"""
    model = build(graph, w=rng().standard_normal((64, 64, 3, 3), "f") / 24, limit=np.float32(0.9))
    check(AGREES, save(model, tmp_path))


def test_refusals(tmp_path):
    model = save(build("(float[4] x) => (float[4] y) { y = Neg(x) }"), tmp_path)
    x, wrong = stored(tmp_path, "x", np.ones(4, "f")), stored(tmp_path, "w", np.ones(3, "f"))
    ingot("compile", model, "-o", tmp_path / "m.so")
    ingot("compile", model, "-o", tmp_path / "m.mlir", "--stop-after=fuse")
    for arguments, message in [
        ((model, "--expect", x), "--expect needs the inputs, and no --input gives 'x'"),
        ((model, "--input", x, "--expect", wrong), r"the output 'y' is float32\[4\], but this"),
        ((model, "--tolerance=-1"), "--tolerance: expected a number of at least 0"),
        ((tmp_path / "m.so",), "a library has no generic path"),
        ((tmp_path / "m.mlir",), "already past the stage 'import'"),
    ]:
        with pytest.raises(RefusedError, match=message):
            ingot("check", *arguments)


@pytest.mark.full
@pytest.mark.parametrize(
    "model",
    [
        DATA / "models/mlperf-tiny/resnet8_f32.tflite",
        DATA / "models/mlperf-tiny/vww_int8.tflite",
        MODELS / "minilm/model.onnx",
        MODELS / "xenova-minilm-int8/model.onnx",
    ],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_real_models_agree(model):
    if not model.exists():
        pytest.skip(f"{model} is missing")
    assert all(output["nans"] == 0 for output in check(AGREES, model)["outputs"])
