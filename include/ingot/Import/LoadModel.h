//===- LoadModel.h - Reading a model from a file ----------------*- C++ -*-===//

#ifndef INGOT_IMPORT_LOADMODEL_H
#define INGOT_IMPORT_LOADMODEL_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::ingot {

/// Reads and verifies the ONNX model, MLIR text or MLIR bytecode at `path`, or
/// on the standard input if that is "-". Weights files that it mentions are
/// looked for beside it. `dimensions` are those that the pipeline will get,
/// since ONNX's shapes fold as they are read. Returns null after reporting an
/// error to the diagnostic handler of `context`. The names of an ONNX model's
/// external data, relative to its folder, are added to `externalData`.
OwningOpRef<ModuleOp>
loadModel(StringRef path, MLIRContext &context,
          ArrayRef<std::string> dimensions,
          SmallVectorImpl<std::string> *externalData = nullptr);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_LOADMODEL_H
