//===- LoadModel.h - Reading a model from a file ----------------*- C++ -*-===//

#ifndef INGOT_IMPORT_LOADMODEL_H
#define INGOT_IMPORT_LOADMODEL_H

#include "ingot/Lowering/Survey.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::ingot {

/// Reads and verifies the ONNX model, MLIR text or MLIR bytecode at `path`, or
/// on the standard input if that is "-". Weights files that it mentions are
/// looked for beside it. `dimensions` are those that the pipeline will get,
/// since ONNX's shapes fold as they are read. Returns null after reporting an
/// error to the diagnostic handler of `context`. An ONNX or TFLite model is
/// described in `survey`, even then.
OwningOpRef<ModuleOp> loadModel(StringRef path, MLIRContext &context,
                                ArrayRef<std::string> dimensions,
                                Survey *survey = nullptr);

/// Returns whether a model in MLIR may have the op `name`, once its buffers and
/// calls are gone.
bool isSupportedOp(OperationName name);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_LOADMODEL_H
