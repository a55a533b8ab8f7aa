"""Sizes and offsets that would take a kernel out of its buffers are errors."""

import numpy as np
import pytest

from devtools.driver import RefusedError
from harness import TARGETS, Harness

HUGE = 2**62

# Each has %x with 6 elements, %y with 4, and the indices %a and %b. Then come the answer for a=1
# and b=2, and other values of them, which must be refused.
X, Y = np.arange(6, dtype=np.float32), np.arange(10, 14, dtype=np.float32)
T = "tensor<?xf32>"
CASES = {
    "slice": (
        f"%r = tensor.extract_slice %x[%a] [%b] [1] : {T} to {T}",
        X[1:3],
        [(5, 2), (-1, 2), (0, 7), (3, -1), (HUGE, HUGE)],
    ),
    "slice at a fixed place": (
        f"%r = tensor.extract_slice %x[3] [%b] [%a] : {T} to {T}",
        X[3:5],
        [(1, 4), (3, 2), (-2, 3), (HUGE, 5)],
    ),
    "slice with a step": (
        f"%r = tensor.extract_slice %x[%a] [%b] [4] : {T} to {T}",
        X[1::4],
        [(0, 3), (0, 6), (2, 2)],
    ),
    "slice of a fixed size": (
        f"""%head = tensor.extract_slice %x[0] [%b] [1] : {T} to {T}
        %all = tensor.concat dim(0) %head, %head : ({T}, {T}) -> {T}
        %part = tensor.extract_slice %all[%a] [3] [1] : {T} to tensor<3xf32>
        %r = tensor.cast %part : tensor<3xf32> to {T}""",
        [1, 0, 1],
        [(0, 0), (0, 1), (2, 2)],
    ),
    "insertion": (
        f"""%part = tensor.extract_slice %y[0] [%b] [1] : {T} to {T}
        %n = arith.addi %a, %c1 : index
        %r = tensor.insert_slice %part into %x[2] [%n] [1] : {T} into {T}""",
        [0, 1, 10, 11, 4, 5],
        [(2, 2), (0, 2), (4, 4)],
    ),
    "reshape": (
        f"""%n = arith.addi %a, %b : index
        %rows = tensor.expand_shape %x [[0, 1]] output_shape [%b, %n] : {T} into tensor<?x?xf32>
        %r = tensor.extract_slice %rows[1, 0] [1, %n] [1, 1] : tensor<?x?xf32> to {T}""",
        X[3:],
        # The product of the last is 6, but for an overflow.
        [(2, 2), (-1, -2), (HUGE - 3, 2 + HUGE), (-2 * HUGE + 1, 2)],
    ),
    "pad": (
        f"""%r = tensor.pad %y low[%a] high[%b] {{
        ^bb0(%i: index):
          tensor.yield %zero : f32
        }} : {T} to {T}""",
        np.pad(Y, (1, 2)),
        [(-1, 2), (2, -1), (2 * HUGE - 1, 2 * HUGE - 1), (2**46, 0)],
    ),
    "division": (
        f"""%n = arith.divsi %b, %a : index
        %r = tensor.splat %zero[%n] : {T}""",
        [0, 0],
        [(0, 2), (-1, -2 * HUGE), (-1, 2)],
    ),
    "operands in a loop": (
        f"""%r = scf.for %i = %c0 to %a step %c1 iter_args(%all = %x) -> {T} {{
          %left = tensor.extract_slice %all[%i] [%c2] [1] : {T} to {T}
          %right = tensor.extract_slice %y[0] [%b] [1] : {T} to {T}
          %sum = arith.addf %left, %right : {T}
          %next = tensor.insert_slice %sum into %all[%i] [%c2] [1] : {T} into {T}
          scf.yield %next : {T}
        }}""",
        [10, 12, 2, 3, 4, 5],
        [(1, 1), (1, 3), (6, 2)],
    ),
    "an index that divides": (
        f"""%part = tensor.extract_slice %y[0] [%b] [1] : {T} to {T}
        %r = linalg.generic {{iterator_types = ["parallel"],
            indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>]}}
            ins(%part : {T}) outs(%x : {T}) {{
        ^bb0(%element: f32, %unused: f32):
          linalg.yield %element : f32
        }} -> {T}""",
        [10, 10, 10, 11, 11, 11],
        [(0, 1), (0, 0)],
    ),
    "axis": (
        f"""%table = tensor.empty(%b) : tensor<5x?xf32>
        %n = tensor.dim %table, %a : tensor<5x?xf32>
        %r = tensor.splat %zero[%n] : {T}""",
        [0, 0],
        [(2, 2), (-1, 2)],
    ),
    "forall": (
        f"""%r = scf.forall (%i) in (%b) shared_outs(%all = %x) -> {T} {{
          %part = tensor.extract_slice %y[0] [1] [1] : {T} to tensor<1xf32>
          %at = arith.addi %i, %a : index
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %part into %all[%at] [1] [1] : tensor<1xf32> into {T}
          }}
        }}""",
        [0, 10, 10, 3, 4, 5],
        [(5, 2), (-1, 2)],
    ),
    "store": (
        f"""%buffer = bufferization.to_buffer %x : {T} to memref<?xf32>
        memref.store %zero, %buffer[%a] : memref<?xf32>
        %lanes = arith.constant dense<7.0> : vector<8xf32>
        vector.store %lanes, %buffer[%b] : memref<?xf32>, vector<8xf32>
        %r = bufferization.to_tensor %buffer : memref<?xf32> to {T}""",
        [0, 0, 7, 7, 7, 7],
        [(6, 2), (1, -1)],
    ),
}

MODEL = """func.func @main(%x: {T}, %y: {T}, %words: tensor<2xi64>) -> {T} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %first = tensor.extract %words[%c0] : tensor<2xi64>
  %second = tensor.extract %words[%c1] : tensor<2xi64>
  %a = arith.index_cast %first : i64 to index
  %b = arith.index_cast %second : i64 to index
  {body}
  return %r : {T}
}}"""


@pytest.mark.parametrize("name", CASES)
def test_out_of_bounds_is_an_error(tmp_path, name):
    body, answer, refused = CASES[name]
    library = Harness(TARGETS[0], tmp_path).compile(MODEL.format(T=T, body=body))

    def run(*words):
        return library.run([X, Y, np.array(words, np.int64)], 1, 1)[0]

    assert np.array_equal(run(1, 2), answer)
    for words in refused:
        with pytest.raises(RefusedError, match="the model failed"):
            run(*words)


@pytest.mark.parametrize(
    ("op", "answer"),
    [
        ("divsi", [5, -(2**31), -3]),
        ("floordivsi", [5, -(2**31), -4]),
        ("remsi", [0, 0, -1]),
        ("divui", [5, 0, 2**31 - 4]),
    ],
)
def test_an_integer_division_never_traps(tmp_path, op, answer):
    library = Harness(TARGETS[0], tmp_path).compile(
        f"""func.func @main(%x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {{
          %r = arith.{op} %x, %y : tensor<3xi32>
          return %r : tensor<3xi32>
        }}"""
    )
    inputs = [np.int32([5, -(2**31), -7]), np.int32([0, -1, 2])]
    assert library.run(inputs, 1, 1)[0].tolist() == answer


@pytest.mark.executed
def test_a_float_out_of_range_still_indexes_a_table_of_every_byte(harness):
    """No check guards this index, since its type cannot leave the table."""
    x = np.resize(np.float32([7, 6e4, -6e4, 2e9, np.inf, np.nan]), 35)
    table = np.arange(1000, 1256, dtype=np.float32)
    library = harness.compile("""
      func.func @main(%x: tensor<35xf32>, %table: tensor<256xf32>) -> tensor<35xf32> {
        %empty = tensor.empty() : tensor<35xf32>
        %y = linalg.map ins(%x : tensor<35xf32>) outs(%empty : tensor<35xf32>) (%a: f32, %o: f32) {
          %byte = arith.fptoui %a : f32 to i8
          %index = arith.index_castui %byte : i8 to index
          %entry = tensor.extract %table[%index] : tensor<256xf32>
          linalg.yield %entry : f32
        }
        return %y : tensor<35xf32>
      }""")
    (y,) = library.run([x, table], 1, 1)
    assert np.isin(y, table).all()
    assert (y[x == 7] == 1007).all()
