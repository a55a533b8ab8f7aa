//===- IngotOps.h - Operations of the ingot dialect -------------*- C++ -*-===//

#ifndef INGOT_DIALECT_INGOTOPS_H
#define INGOT_DIALECT_INGOTOPS_H

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "ingot/Dialect/IngotOps.h.inc"

namespace mlir::ingot {

/// Returns the type in which sums and row statistics of the float type
/// `storage` are computed: f32, unless `storage` is wider.
FloatType getAccumulatorType(Type storage);

} // namespace mlir::ingot

#endif // INGOT_DIALECT_INGOTOPS_H
