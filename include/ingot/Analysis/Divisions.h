//===- Divisions.h - The integer ops that divide ----------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_DIVISIONS_H
#define INGOT_ANALYSIS_DIVISIONS_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot {

/// Returns whether `op` also traps on the lowest number divided by -1.
inline bool dividesSignedIntegers(Operation *op) {
  return isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
             arith::FloorDivSIOp>(op);
}

/// Returns whether `op` traps where its second operand is zero.
inline bool dividesIntegers(Operation *op) {
  return dividesSignedIntegers(op) ||
         isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op);
}

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_DIVISIONS_H
