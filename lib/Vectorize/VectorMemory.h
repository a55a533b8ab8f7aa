//===- VectorMemory.h - Vectors to and from strided buffers -----*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_VECTORMEMORY_H
#define INGOT_LIB_VECTORIZE_VECTORMEMORY_H

#include "ingot/Analysis/Extent.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// The lanes that an operation covers.
struct Lanes {
  /// With 1, values are scalars.
  int64_t count;
  /// Whether `count` is for each 64 bits of a register.
  bool scalable = false;
  /// Which of them are active. Null means all, and the first always is. If
  /// they are scalable, it is a `vector.create_mask`.
  Value mask;

  Type getType(Type element) const {
    return count == 1 ? element : VectorType::get(count, element, scalable);
  }
};

/// Returns `value` as a vector, broadcasting it if it is a scalar.
Value spread(ImplicitLocOpBuilder &b, Value value, Lanes lanes);

/// Builds the vector of indices `0, stride, 2 * stride, ...`.
Value buildRamp(ImplicitLocOpBuilder &b, const Extent &stride, Lanes lanes);

/// Loads lanes that are `stride` apart from `position` of a flat buffer on.
/// With a stride of 0 the result is a scalar.
Value loadStrided(ImplicitLocOpBuilder &b, Value buffer, Value position,
                  const Extent &stride, Lanes lanes);

/// Loads one element for each of the vector `positions`.
Value loadGathered(ImplicitLocOpBuilder &b, Value buffer, Value positions,
                   Lanes lanes);

/// Stores a vector, or with a stride of 0 a scalar or the first lane.
void storeStrided(ImplicitLocOpBuilder &b, Value value, Value buffer,
                  Value position, const Extent &stride, Lanes lanes);

/// Transposes a square of vectors, whose number is a power of two.
void transposeVectors(ImplicitLocOpBuilder &b, MutableArrayRef<Value> rows);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_VECTORMEMORY_H
