//===- ImportTfLite.h - Reading a TFLite model ------------------*- C++ -*-===//

#ifndef INGOT_TFLITE_IMPORTTFLITE_H
#define INGOT_TFLITE_IMPORTTFLITE_H

#include "ingot/Lowering/Survey.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::ingot {

/// Translates the TFLite model in `file` to a function of TOSA, with linalg and
/// views beside it. Its weights refer to `file`. Each of `dimensions` that says
/// `NAME=N` makes that size static. Fills in `survey` as far as it gets.
/// Returns null after reporting an error.
OwningOpRef<ModuleOp> importTfLite(std::unique_ptr<llvm::MemoryBuffer> file,
                                   StringRef path,
                                   ArrayRef<std::string> dimensions,
                                   MLIRContext &context, Survey &survey);

} // namespace mlir::ingot

#endif // INGOT_TFLITE_IMPORTTFLITE_H
