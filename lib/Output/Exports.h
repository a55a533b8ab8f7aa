//===- Exports.h - The symbols that a compiled model exports ----*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_EXPORTS_H
#define INGOT_LIB_OUTPUT_EXPORTS_H

#include "Model.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::ingot {

/// Gives the entry points and the weights of `code` the model's prefix, adds
/// NAME_error_string and NAME_descriptor, and makes all else internal, so that
/// several models link into one program.
LogicalResult defineExports(llvm::Module &code, const Model &model,
                            StringRef features);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_EXPORTS_H
