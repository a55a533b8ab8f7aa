"""What a GPU's host decides, what it leaves to kernels, and what it refuses."""

import re
from pathlib import Path

import numpy as np
import pytest

from devtools.driver import RefusedError, compile_model, ingot
from devtools.gpu import cuda_environment


@pytest.fixture
def build(tmp_path, monkeypatch):
    for name, value in cuda_environment().items():
        monkeypatch.setenv(name, value)

    def compile_text(text: str):
        (tmp_path / "model.mlir").write_text(text)
        return compile_model(tmp_path / "model.mlir", tmp_path, "--target", "cuda")

    return compile_text


def tosa_loop(limit: str) -> str:
    """Doubles %x while a counter is below the tensor %limit, which `limit` defines."""
    return f"""
    func.func @main(%x: tensor<?xf32>, %n: tensor<i32>) -> (tensor<?xf32>, tensor<i32>) {{
      {limit}
      %zero = "tosa.const"() {{values = dense<0> : tensor<i32>}} : () -> tensor<i32>
      %one = "tosa.const"() {{values = dense<1> : tensor<i32>}} : () -> tensor<i32>
      %r:2 = "tosa.while_loop"(%x, %zero) ({{
      ^bb0(%y: tensor<?xf32>, %i: tensor<i32>):
        %less = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
        tosa.yield %less : tensor<i1>
      }}, {{
      ^bb0(%y: tensor<?xf32>, %i: tensor<i32>):
        %twice = tosa.add %y, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
        tosa.yield %twice, %next : tensor<?xf32>, tensor<i32>
      }}) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<i32>)
      return %r#0, %r#1 : tensor<?xf32>, tensor<i32>
    }}"""


SIZE_OF_X = """%c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<?xf32>"""
LIMITS = {
    "constant": '%limit = "tosa.const"() {values = dense<3> : tensor<i32>} : () -> tensor<i32>',
    "size": f"""{SIZE_OF_X}
      %narrow = arith.index_cast %size : index to i32
      %limit = tensor.from_elements %narrow : tensor<i32>""",
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_counter_in_a_tensor(build, limit):
    library = build(tosa_loop(LIMITS[limit]))
    for size in (0, 5):
        x, steps = np.arange(size, dtype=np.float32), 3 if limit == "constant" else size
        y, count = library.run([x, np.int32(0)], 2, 1)
        assert (y.tolist(), count) == ((x * 2**steps).tolist(), steps)


def test_a_branch_on_a_size_and_a_table(build):
    library = build(f"""
    func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {{
      {SIZE_OF_X}
      %table = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
      %negate = tensor.extract %table[%size] : tensor<4xi1>
      %y = scf.if %negate -> tensor<?xf32> {{
        %negated = arith.negf %x : tensor<?xf32>
        scf.yield %negated : tensor<?xf32>
      }} else {{
        scf.yield %x : tensor<?xf32>
      }}
      return %y : tensor<?xf32>
    }}""")
    assert library.run([np.float32([1, 2])], 1, 1)[0].tolist() == [1, 2]
    assert library.run([np.float32([1, 2, 3])], 1, 1)[0].tolist() == [-1, -2, -3]
    with pytest.raises(RefusedError, match="an index is out of range"):
        library.run([np.zeros(4, np.float32)], 1, 1)


def test_an_offset_and_a_factor_from_data(build):
    library = build("""
    func.func @main(%x: tensor<16xf32>, %at: tensor<1xi64>) -> tensor<4xf32> {
      %c0 = arith.constant 0 : index
      %wide = tensor.extract %at[%c0] : tensor<1xi64>
      %start = arith.index_cast %wide : i64 to index
      %part = tensor.extract_slice %x[%start] [4] [1] : tensor<16xf32> to tensor<4xf32>
      %factor = tensor.extract %x[%start] : tensor<16xf32>
      %factors = tensor.splat %factor : tensor<4xf32>
      %y = arith.mulf %part, %factors : tensor<4xf32>
      return %y : tensor<4xf32>
    }""")
    x = np.arange(16, dtype=np.float32)
    for start in (3, 12):
        assert library.run([x, np.int64([start])], 1, 1)[0].tolist() == list(x[start:][:4] * start)
    for start in (-1, 13):
        with pytest.raises(RefusedError, match="an index is out of range"):
            library.run([x, np.int64([start])], 1, 1)


@pytest.mark.parametrize(("real", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_the_host_rounds_without_a_library(build, real, dtype):
    """Baseline x86-64 has no instruction for any of these."""
    roundings = {
        "math.floor": np.floor,
        "math.ceil": np.ceil,
        "math.trunc": np.trunc,
        "math.roundeven": np.rint,
        "math.round": lambda v: np.trunc(v + np.copysign(0.5, v)),
    }
    lines = [f"%r{i} = {op} %v : {real}" for i, op in enumerate(roundings)]
    widen = "arith.extf %single : f32 to f64" if real == "f64" else "arith.negf %minus : f32"
    library = build(f"""
    func.func @main(%x: tensor<?xf32>) -> tensor<6x{real}> {{
      {SIZE_OF_X}
      %integer = arith.index_cast %size : index to i64
      %n = arith.sitofp %integer : i64 to {real}
      %quarter = arith.constant 0.25 : {real}
      %start = arith.constant -2.5 : {real}
      %v = math.fma %n, %quarter, %start : {real}
      {" ".join(lines)}
      %count = arith.sitofp %integer : i64 to f32
      %third = arith.constant -0.3333 : f32
      %scaled = arith.mulf %count, %third : f32
      %half = arith.truncf %scaled : f32 to f16
      %single = arith.extf %half : f16 to f32
      %minus = arith.negf %single : f32
      %r5 = {widen}
      %y = tensor.from_elements %r0, %r1, %r2, %r3, %r4, %r5 : tensor<6x{real}>
      return %y : tensor<6x{real}>
    }}""")
    for size in (0, 1, 4, 9, 10, 12, 16, 21, 200_000):
        v = size / 4 - 2.5
        with np.errstate(over="ignore"):
            half = np.float16(np.float32(size) * np.float32(-0.3333))
        expected = np.array([*(f(v) for f in roundings.values()), half], dtype)
        assert library.run([np.zeros(size, np.float32)], 1, 1)[0].tobytes() == expected.tobytes()


def test_a_loop_on_data_is_refused(build):
    limit = "%limit = tosa.abs %n : (tensor<i32>) -> tensor<i32>"
    with pytest.raises(RefusedError, match=r"model.mlir:\d+.*length of a loop depends on a tensor"):
        build(tosa_loop(limit))


def test_a_size_from_data_is_refused(build):
    with pytest.raises(RefusedError, match="a size depends on a tensor's elements"):
        build("""
        func.func @main(%n: tensor<i64>, %x: tensor<8xf32>) -> tensor<?xf32> {
          %wide = tensor.extract %n[] : tensor<i64>
          %size = arith.index_cast %wide : i64 to index
          %y = tensor.extract_slice %x[0] [%size] [1] : tensor<8xf32> to tensor<?xf32>
          return %y : tensor<?xf32>
        }""")


def test_a_tensor_that_grows_is_refused(build):
    with pytest.raises(RefusedError, match="size varies with control flow"):
        build(f"""
        func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {{
          {SIZE_OF_X}
          %c1 = arith.constant 1 : index
          %y = scf.for %i = %c0 to %size step %c1 iter_args(%old = %x) -> tensor<?xf32> {{
            %new = tensor.concat dim(0) %old, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
            scf.yield %new : tensor<?xf32>
          }}
          return %y : tensor<?xf32>
        }}""")


@pytest.mark.parametrize("option", [("--sanitize", "address"), ("--cpu", "x86-64-v3")])
def test_options_of_cpus_are_refused(option, tmp_path):
    model = Path(__file__).parent / "Inputs/gpu-lookup.mlir"
    with pytest.raises(RefusedError, match=re.escape(f"{option[0]} is for CPUs")):
        ingot("compile", model, "--target", "cuda", *option, "-o", tmp_path / "model.so")
    assert not list(tmp_path.iterdir())
