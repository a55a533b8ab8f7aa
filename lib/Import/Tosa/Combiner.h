//===- Combiner.h - Operations that accumulate ------------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_COMBINER_H
#define INGOT_LIB_IMPORT_TOSA_COMBINER_H

#include "TosaBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::ingot::from_tosa {

/// An associative operation on scalars of one type.
struct Combiner {
  arith::AtomicRMWKind kind;
  Type type;

  /// Sums and products of floats that are narrower than f32 are taken in f32.
  static Combiner sum(Type element);
  static Combiner product(Type element);
  static Combiner maximum(Type element, tosa::NanPropagationMode nans,
                          bool isUnsigned);
  static Combiner minimum(Type element, tosa::NanPropagationMode nans,
                          bool isUnsigned);

  TypedAttr getIdentity(TosaBuilder &b) const;
  Value build(TosaBuilder &b, Value lhs, Value rhs) const;
};

/// Builds the nearest value to the wider `value` that the integer `type` holds.
Value buildSaturation(TosaBuilder &b, Value value, Type type, bool isUnsigned);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_COMBINER_H
