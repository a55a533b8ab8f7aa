//===- RuntimeSources.cpp - The runtime's source text ---------------------===//

#include "RuntimeSources.h"

using namespace mlir::ingot;

llvm::ArrayRef<RuntimeSource> mlir::ingot::getRuntimeSources() {
  static const RuntimeSource sources[] = {
#include "RuntimeSources.inc"
  };
  return sources;
}
