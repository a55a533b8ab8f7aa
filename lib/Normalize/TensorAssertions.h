//===- TensorAssertions.h - What tensor ops assume of sizes -----*- C++ -*-===//

#ifndef INGOT_LIB_NORMALIZE_TENSORASSERTIONS_H
#define INGOT_LIB_NORMALIZE_TENSORASSERTIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::ingot {

/// If `op` is a slice, a reshape, a cast, a pad, a concatenation or a softmax,
/// asserts what its verifier could not check for lack of static sizes.
void assertTensorSizes(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_NORMALIZE_TENSORASSERTIONS_H
