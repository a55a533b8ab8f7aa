//===- Passes.h - Passes of lib/Import --------------------------*- C++ -*-===//

#ifndef INGOT_IMPORT_PASSES_H
#define INGOT_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Import/Passes.h.inc"

void addImportPasses(OpPassManager &pm, ArrayRef<std::string> dimensions);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_PASSES_H
