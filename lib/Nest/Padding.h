//===- Padding.h - Read a padded operand without a copy ---------*- C++ -*-===//

#ifndef INGOT_LIB_NEST_PADDING_H
#define INGOT_LIB_NEST_PADDING_H

#include "ingot/Nest/Nest.h"

namespace mlir::linalg {
class GenericOp;
} // namespace mlir::linalg

namespace mlir::ingot {

/// If `input` of the reduction `op` is a `tensor.pad` whose padding adds
/// nothing to the result, returns an access to the unpadded tensor that skips
/// it.
std::optional<Access> getUnpaddedAccess(linalg::GenericOp op, OpOperand &input);

} // namespace mlir::ingot

#endif // INGOT_LIB_NEST_PADDING_H
