//===- ImportOnnx.h - Reading an ONNX model ---------------------*- C++ -*-===//

#ifndef INGOT_ONNX_IMPORTONNX_H
#define INGOT_ONNX_IMPORTONNX_H

#include "ingot/Lowering/Survey.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::ingot {

/// Translates the ONNX model in `file` to a function of linalg, tensor and
/// ingot ops. Its weights refer to `file`, and to the external data beside
/// `path`. Each of `dimensions` that says `NAME=N` makes that size static.
/// Fills in `survey` as far as it gets. Returns null after reporting an error.
OwningOpRef<ModuleOp> importOnnx(std::unique_ptr<llvm::MemoryBuffer> file,
                                 StringRef path,
                                 ArrayRef<std::string> dimensions,
                                 MLIRContext &context, Survey &survey);

} // namespace mlir::ingot

#endif // INGOT_ONNX_IMPORTONNX_H
