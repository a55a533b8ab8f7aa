//===- Sources.h - The files that a model is made of ------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_SOURCES_H
#define INGOT_TOOLS_INGOT_SOURCES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Returns the model's `path`, and then those of its `externalData` and of the
/// weights files that `module` refers to.
SmallVector<std::string> listSources(ModuleOp module, const std::string &path,
                                     ArrayRef<std::string> externalData);

/// Returns a rule that makes `output` depend on `sources`, as a C compiler
/// writes it for Make, Ninja and CMake.
std::string formatMakeRule(StringRef output, ArrayRef<std::string> sources);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_SOURCES_H
