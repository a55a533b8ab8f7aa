//===- SurveyMlir.h - What a model in MLIR declares -------------*- C++ -*-===//

#ifndef INGOT_IMPORT_SURVEYMLIR_H
#define INGOT_IMPORT_SURVEYMLIR_H

#include "ingot/Lowering/Survey.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Counts the ops of `module` as it was read, less the scalar code inside
/// them. Each counts as supported, and the ports are left to the import.
Survey surveyMlir(ModuleOp module);

/// Marks the ops that the import has just refused `module` for.
void markUnsupportedOps(ModuleOp module, Survey &survey);

} // namespace mlir::ingot

#endif // INGOT_IMPORT_SURVEYMLIR_H
