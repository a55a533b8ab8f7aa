//===- BodyEvaluator.h - Scalar code on vectors -----------------*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_BODYEVALUATOR_H
#define INGOT_LIB_VECTORIZE_BODYEVALUATOR_H

#include "VectorMemory.h"

namespace mlir::ingot {

/// Builds the scalar `body` of a generic for one strip, and returns what it
/// yields.
///
/// `getArgument` is called where an argument is first needed. It gives a
/// vector, or a scalar if that is the same in every lane; code on scalars alone
/// stays scalar. `indices` has each loop's index, which for `vectorLoop` is
/// that of the first lane.
SmallVector<Value> evaluateBody(ImplicitLocOpBuilder &b, Block &body,
                                function_ref<Value(unsigned)> getArgument,
                                ArrayRef<Offset> indices, int64_t vectorLoop,
                                Lanes lanes);

/// Returns the first op of `body` that `evaluateBody` cannot take, or null.
Operation *findUnvectorizableOp(Block &body);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_BODYEVALUATOR_H
