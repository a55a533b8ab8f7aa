//===- CallArguments.h - Checking what a C caller passes --------*- C++ -*-===//
//
// Each function builds the checks on one argument of an entry point, and
// supplies what the host functions take of it.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_HOST_CALLARGUMENTS_H
#define INGOT_LIB_HOST_CALLARGUMENTS_H

#include "EntryPoint.h"

namespace mlir::ingot {

/// Supplies the dimensions at `dims`, or the stored ones if that is null, and
/// returns them.
SmallVector<Value> supplyDimensions(EntryPoint &b, ModuleOp module,
                                    InterfaceAttr interface, Value dims);

/// Supplies and returns the `i32` number of `workers`, but at least one.
Value supplyWorkers(EntryPoint &b, Value workers);

/// Supplies the workers of `executor`, and the executor if it has several.
void supplyExecutor(EntryPoint &b, Value executor);

/// Supplies all but the first `reserved` bytes of the `needed` that an `arena`
/// of so many `bytes` must have.
void supplyArena(EntryPoint &b, Value arena, Value bytes, Value needed,
                 int64_t reserved);

void supplyInputs(EntryPoint &b, InterfaceAttr interface, Value pointers,
                  ArrayRef<Value> dimensions);

/// Supplies the outputs that the caller allocates. `sizes` are those of all
/// axes of all outputs.
void supplyOutputs(EntryPoint &b, ModuleOp module, InterfaceAttr interface,
                   Value pointers, ArrayRef<Value> sizes);

/// Declares the weights before `host`, and returns their address.
Value buildWeightsAddress(EntryPoint &b, func::FuncOp host);

/// Supplies the weights at `address` for the argument with `role`.
void supplyWeights(EntryPoint &b, Role role, Value address);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_CALLARGUMENTS_H
