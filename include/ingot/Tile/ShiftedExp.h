//===- ShiftedExp.h - The exponential of a softmax --------------*- C++ -*-===//

#ifndef INGOT_TILE_SHIFTEDEXP_H
#define INGOT_TILE_SHIFTEDEXP_H

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::ingot {

/// Builds `exp(x - maximum)`, for an `x` that is known not to exceed `maximum`.
inline Value buildShiftedExp(ImplicitLocOpBuilder &b, Value x, Value maximum) {
  auto exp = math::ExpOp::create(b, arith::SubFOp::create(b, x, maximum));
  getIngotDialect(b.getContext())
      .getNonpositiveAttrHelper()
      .setAttr(exp, b.getUnitAttr());
  return exp;
}

} // namespace mlir::ingot

#endif // INGOT_TILE_SHIFTEDEXP_H
