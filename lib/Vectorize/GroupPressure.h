//===- GroupPressure.h - The registers that a loop leaves free --*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_GROUPPRESSURE_H
#define INGOT_LIB_VECTORIZE_GROUPPRESSURE_H

#include "mlir/IR/Block.h"

namespace mlir::ingot {

/// Returns how many more of its widest scalable vectors fit RISC-V's registers
/// all through the `body` of a loop. It is 0 if the body holds another loop.
int64_t countFreeGroups(Block &body);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_GROUPPRESSURE_H
