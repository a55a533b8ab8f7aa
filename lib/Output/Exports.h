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
/// several models link into one program. `features` are those that each better
/// level needs, and then the model's own.
LogicalResult defineExports(llvm::Module &code, const Model &model,
                            ArrayRef<std::string> features);

/// Makes all of a better `level` internal, except the function that runs it.
LogicalResult defineLevelEntry(llvm::Module &code, const Model &level);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_EXPORTS_H
