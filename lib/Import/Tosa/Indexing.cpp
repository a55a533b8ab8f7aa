//===- Indexing.cpp - Ops whose indices come from data --------------------===//
//
// `ingot-guard-indices` later keeps each of these indices in range.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// An i16 table has an entry for every 2^7 inputs, and one more at the end.
static constexpr int64_t kTableFractionBits = 7;

FailureOr<Value> from_tosa::lower(tosa::GatherOp op, TosaBuilder &b) {
  Shape values = getShape(op.getValues());
  Shape indices = getShape(op.getIndices());
  if (failed(b.sizes.unify(values[0], indices[0],
                           "the batch sizes of the values and the indices")))
    return failure();
  return b.buildMap(
      {indices[0], indices[1], values[2]}, getElementTypeOrSelf(op.getValues()),
      Access{op.getIndices(), b.getLoops(2)}, [&](ValueRange x) -> Value {
        Value batch = linalg::IndexOp::create(b, 0);
        Value row = arith::IndexCastOp::create(b, b.getIndexType(), x[0]);
        Value column = linalg::IndexOp::create(b, 2);
        return tensor::ExtractOp::create(b, op.getValues(),
                                         ValueRange{batch, row, column});
      });
}

FailureOr<Value> from_tosa::lower(tosa::ScatterOp op, TosaBuilder &b) {
  Shape values = getShape(op.getValuesIn());
  Shape indices = getShape(op.getIndices());
  Shape updates = getShape(op.getInput());
  auto agree = [&](const Extent &lhs, const Extent &rhs, StringRef what) {
    return succeeded(b.sizes.unify(lhs, rhs, "the operands' " + what));
  };
  if (!agree(values[0], updates[0], "batch sizes") ||
      !agree(indices[0], updates[0], "batch sizes") ||
      !agree(indices[1], updates[1], "numbers of updates") ||
      !agree(values[2], updates[2], "channels"))
    return failure();

  Location loc = b.getLoc();
  SmallVector<Value> zeros(2, b.getConstant(b.getIndexType(), 0));
  SmallVector<Value> ones(2, b.getConstant(b.getIndexType(), 1));
  SmallVector<Value> ends{updates[0].buildValue(b, loc),
                          updates[1].buildValue(b, loc)};
  SmallVector<OpFoldResult> sizes = buildExtents(b, loc, {1, 1, updates[2]});
  SmallVector<OpFoldResult> steps(3, b.getIndexAttr(1));
  auto update = [&](OpBuilder &, Location, ValueRange at, ValueRange result) {
    Value row = arith::IndexCastOp::create(
        b, b.getIndexType(), tensor::ExtractOp::create(b, op.getIndices(), at));
    SmallVector<OpFoldResult> start{at[0], at[1], b.getIndexAttr(0)};
    Value slice =
        tensor::ExtractSliceOp::create(b, op.getInput(), start, sizes, steps);
    start[1] = row;
    return scf::ValueVector{tensor::InsertSliceOp::create(b, slice, result[0],
                                                          start, sizes, steps)};
  };
  return scf::buildLoopNest(b, loc, zeros, ends, ones,
                            ValueRange(op.getValuesIn()), update)
      .results.front();
}

/// Returns the entry of `table` that is `distance` after the i32 `position`.
static Value readEntry(TosaBuilder &b, Value table, Value position,
                       int64_t distance) {
  Value index = arith::AddIOp::create(b, position,
                                      b.getConstant(b.getI32Type(), distance));
  index = arith::IndexCastOp::create(b, b.getIndexType(), index);
  return tensor::ExtractOp::create(b, table, index);
}

/// Interpolates between two entries. The result is left scaled by 2^7.
static Value interpolateEntries(TosaBuilder &b, Value table, Value x,
                                int64_t middle) {
  Type i32 = x.getType();
  Value bits = b.getConstant(i32, kTableFractionBits);
  Value position = arith::ShRSIOp::create(b, x, bits);
  Value fraction = arith::AndIOp::create(
      b, x, b.getConstant(i32, (1 << kTableFractionBits) - 1));
  Value base = b.convert(readEntry(b, table, position, middle), i32);
  Value next = b.convert(readEntry(b, table, position, middle + 1), i32);
  Value rise =
      arith::MulIOp::create(b, arith::SubIOp::create(b, next, base), fraction);
  return arith::AddIOp::create(b, arith::ShLIOp::create(b, base, bits), rise);
}

FailureOr<Value> from_tosa::lower(tosa::TableOp op, TosaBuilder &b) {
  Value table = op.getTable();
  Type source = getElementTypeOrSelf(op.getInput1());
  Type element = getElementTypeOrSelf(op.getType());
  bool interpolates = source.isInteger(16);
  if (b.isUnsigned() || getElementTypeOrSelf(table) != source ||
      !(interpolates ? element.isInteger(32)
                     : source.isInteger(8) && element == source))
    return b.refuse() << "expected signed i8 throughout, or an i16 input and "
                         "table with an i32 result";
  int64_t entries = interpolates ? 513 : 256;
  if (failed(b.sizes.unify(Extent::of(table, 0), entries,
                           "the table's size and the one for its type")))
    return failure();

  Shape shape = getShape(op.getInput1());
  return b.buildMap(
      shape, element, Access{op.getInput1(), b.getLoops(shape.size())},
      [&](ValueRange x) {
        Value wide = b.convert(x[0], b.getI32Type());
        return interpolates ? interpolateEntries(b, table, wide, entries / 2)
                            : readEntry(b, table, wide, entries / 2);
      });
}
