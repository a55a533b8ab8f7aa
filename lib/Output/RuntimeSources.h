//===- RuntimeSources.h - The runtime's source text -------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_RUNTIMESOURCES_H
#define INGOT_LIB_OUTPUT_RUNTIMESOURCES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::ingot {

struct RuntimeSource {
  /// From the top of the source tree.
  llvm::StringRef path;
  llvm::StringRef text;
};

/// Returns every file of include/ingot/Runtime and lib/Runtime.
llvm::ArrayRef<RuntimeSource> getRuntimeSources();

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_RUNTIMESOURCES_H
