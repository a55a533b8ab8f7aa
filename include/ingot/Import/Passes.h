//===- Passes.h - From a model to linalg ------------------------*- C++ -*-===//

#ifndef INGOT_IMPORT_PASSES_H
#define INGOT_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Import/Passes.h.inc"

/// Adds the passes that take a module, as a converter writes it, to ops that
/// can be normalized. Each of `dimensions` is `NAME=N` or `NAME=LOW:HIGH`.
void addImportPasses(OpPassManager &pm, ArrayRef<std::string> dimensions);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_PASSES_H
