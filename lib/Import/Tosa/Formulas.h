//===- Formulas.h - What elementwise ops compute ----------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_FORMULAS_H
#define INGOT_LIB_IMPORT_TOSA_FORMULAS_H

#include "TosaBuilder.h"

#include <functional>

namespace mlir::ingot::from_tosa {

/// Builds one element of a result from one element of each input.
using Formula = std::function<Value(ValueRange elements)>;

/// Returns the formula of `op`, which builds with `b`. It is null unless `op`
/// is elementwise and is defined for its element type.
Formula getFormula(Operation *op, TosaBuilder &b);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_FORMULAS_H
