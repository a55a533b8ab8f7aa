//===- Pieces.h - The nests that a group is split into ----------*- C++ -*-===//

#ifndef INGOT_LIB_SPLIT_PIECES_H
#define INGOT_LIB_SPLIT_PIECES_H

#include "ingot/Nest/Nest.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// Builds scalar code outside the IR, for formulas to refer to.
class ScalarCode : public ImplicitLocOpBuilder {
public:
  explicit ScalarCode(Location loc)
      : ImplicitLocOpBuilder(loc, loc.getContext()) {
    setInsertionPointToEnd(&block);
  }

  Value addFreeScalar(Type type) { return block.addArgument(type, getLoc()); }
  Formula getFormula();

private:
  Block block;
};

/// Returns the access to a row-major tensor with an axis for each of `loops`.
Access getDenseAccess(const Nest &nest, Value tensor, ArrayRef<int64_t> loops);

/// Returns `nest` for `count` iterations of `loop`, from `first` on.
Nest getPart(Nest nest, int64_t loop, const Extent &first, const Extent &count);

/// Builds the reduction of `nest` without its tail, as ops and as a group.
Value writeTotals(OpBuilder &b, Location loc, Nest nest);
Value buildTotals(OpBuilder &b, Location loc, const Nest &nest);

/// Returns the result loops and the writes of `nest`, as a nest with no anchor.
Nest getResultNest(const Nest &nest);

/// Builds the tail of `nest`, with the scalar `element` of `code` in place of
/// the anchor's. `code` goes by the loops of `getResultNest`.
SmallVector<Value> writeTail(OpBuilder &b, Location loc, const Nest &nest,
                             Formula code, Value element);

} // namespace mlir::ingot

#endif // INGOT_LIB_SPLIT_PIECES_H
