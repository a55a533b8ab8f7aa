//===- Scaling.h - Fixed-point multiplication -------------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_SCALING_H
#define INGOT_LIB_IMPORT_TOSA_SCALING_H

#include "TosaBuilder.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::ingot::from_tosa {

/// Builds `amount` modulo the width of its type. TOSA leaves a longer shift
/// unpredictable, but in `arith` it is poison, which no later check contains.
Value buildShiftAmount(TosaBuilder &b, Value amount);

/// Builds TOSA's `apply_scale`: the rounded `value * multiplier / 2^shift`, as
/// an integer of `type`.
Value buildScaled(TosaBuilder &b, Type type, Value value, Value multiplier,
                  Value shift,
                  tosa::RoundingMode mode = tosa::RoundingMode::SINGLE_ROUND);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_SCALING_H
