//===- Constants.h - Kernels that differ only in constants ------*- C++ -*-===//

#ifndef INGOT_LIB_OUTLINE_CONSTANTS_H
#define INGOT_LIB_OUTLINE_CONSTANTS_H

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ingot {

/// Makes the constant terms and factors of `kernel` its last arguments, so that
/// it equals the kernels that have other values. Returns the values.
SmallVector<TypedAttr> liftConstants(func::FuncOp kernel);

/// Puts back those of the last `count` arguments of `kernel` that all of its
/// `dispatches` agree on.
void restoreConstants(func::FuncOp kernel, size_t count,
                      ArrayRef<DispatchOp> dispatches);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTLINE_CONSTANTS_H
