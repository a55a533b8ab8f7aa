//===- Conform.h - Meeting TOSA's verifiers ---------------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_CONFORM_H
#define INGOT_LIB_IMPORT_CONFORM_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Respells what converters write but TOSA's verifiers refuse or abort on.
/// `module` is not verified yet, which is why this cannot be a pass.
LogicalResult conformToVerifiers(ModuleOp module);

} // namespace mlir::ingot

#endif // INGOT_LIB_IMPORT_CONFORM_H
