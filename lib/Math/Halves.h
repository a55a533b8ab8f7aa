//===- Halves.h - f16 and bf16 by their bits --------------------*- C++ -*-===//

#ifndef INGOT_LIB_MATH_HALVES_H
#define INGOT_LIB_MATH_HALVES_H

#include "Term.h"

namespace mlir::ingot::formula {

/// Convert to f32, exactly.
Term extendBF16(Term x);
Term extendF16(Term x);

/// Round an f32 to nearest even.
Term roundToBF16(Term x);
Term roundToF16(Term x);

} // namespace mlir::ingot::formula

#endif // INGOT_LIB_MATH_HALVES_H
