//===- Library.h - Loading a compiled model ---------------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_LIBRARY_H
#define INGOT_TOOLS_INGOT_LIBRARY_H

#include "Compiler.h"
#include "ingot/Runtime/Call.h"

namespace mlir::ingot {

/// What the symbols of a library say about it.
struct LibraryInfo {
  std::string modelName;
  std::optional<Sanitizer> sanitizer;
};

/// Describes the library at `path`, or returns nothing if that may be a model.
std::optional<LibraryInfo> inspectLibrary(const std::string &path);

/// Loads the library at `path`, or else compiles the model there and loads
/// that, for the rest of the process. For a library it is too late to fix a
/// dimension, so `--dim` goes to `call`. Returns null after printing a fault in
/// the model.
const ingot_descriptor *loadLibraryOrModel(const std::string &path,
                                           const CompileOptions &options,
                                           runtime::CallOptions &call);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_LIBRARY_H
