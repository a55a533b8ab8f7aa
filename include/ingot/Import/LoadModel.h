//===- LoadModel.h - Reading a model from a file ----------------*- C++ -*-===//

#ifndef INGOT_IMPORT_LOADMODEL_H
#define INGOT_IMPORT_LOADMODEL_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::ingot {

/// Reads and verifies the MLIR text or bytecode at `path`, or on the standard
/// input if that is "-". Weights files that it mentions are looked for beside
/// it. Returns null after reporting an error to the diagnostic handler of
/// `context`.
OwningOpRef<ModuleOp> loadModel(StringRef path, MLIRContext &context);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_LOADMODEL_H
