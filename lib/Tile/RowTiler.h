//===- RowTiler.h - The passes over a row -----------------------*- C++ -*-===//
//
// Each pass over a row is one generic. A row's statistics pass between them in
// registers: a scalar if the row lies along the lanes, and otherwise a vector
// that serves one row in each lane.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TILE_ROWTILER_H
#define INGOT_LIB_TILE_ROWTILER_H

#include "KernelBuilder.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot {

/// Builds the work on the row, or the rows across the lanes, of one tile.
class RowTiler {
public:
  RowTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
           const Tile &tile);

  void buildReduction();
  void buildSoftmax();
  void buildLogSoftmax();
  void buildNorm(NormOp op);

  /// Builds the softmax of every row of the tile along `rows`. Each is scaled
  /// while the next is exponentiated, which leaves the memory ports idle.
  void buildOverlappedSoftmax(int64_t rows, bool prefetch);

protected:
  Access addStatistic(Value initial);

  /// Sets `statistic` from other statistics and, last, from itself.
  void addUpdate(ArrayRef<Access> inputs, const Access &statistic,
                 function_ref<Value(ValueRange)> build);

  /// Returns room for a row between passes: in a result if one has the right
  /// type, as the row is about to go there anyway.
  Access getRowBuffer();

  /// Accumulates the input into `statistic`, and returns where later passes
  /// find the input. The head runs only here.
  Access addFirstPass(const Access &statistic,
                      function_ref<Value(Value, Value)> accumulate);

  /// Returns where the input is, and its maximum.
  SmallVector<Access> addMaximumPass();

  /// Adds the exponentials of a row to `sum`, and stores them.
  void addExpPass(ArrayRef<Access> inputAndMaximum, const Access &sum);
  void addExpPassScaling(ArrayRef<Access> inputAndMaximum, const Access &sum,
                         int64_t rows, const Access &scale, bool prefetch);
  void addScalePass(const Access &scale);

  Value add(Value lhs, Value rhs) { return arith::AddFOp::create(b, lhs, rhs); }
  Value subtract(Value lhs, Value rhs) {
    return arith::SubFOp::create(b, lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) {
    return arith::MulFOp::create(b, lhs, rhs);
  }
  Value divide(Value lhs, Value rhs) {
    return arith::DivFOp::create(b, lhs, rhs);
  }

  KernelBuilder &b;
  const Nest &nest;
  Tile tile;
  VectorPlan plan;
  /// The vector loop, if each lane has a row of its own.
  SmallVector<Axis, 1> across;
  Type type;
  std::optional<Access> rowBuffer;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_ROWTILER_H
