//===- Rewrite.h - Replace ops by formulas ----------------------*- C++ -*-===//

#ifndef INGOT_LIB_MATH_REWRITE_H
#define INGOT_LIB_MATH_REWRITE_H

#include "Term.h"

namespace mlir::ingot::formula {

using Terms = SmallVector<Term, 3>;

/// Calls `rewrite` once on each op under `root` that computes on operands which
/// are scalars or vectors of numbers that LLVM supports. It returns the op's
/// new results, or none to keep the op.
void rewriteArithmetic(
    Operation *root,
    function_ref<Terms(Operation *op, ArrayRef<Term> operands)> rewrite);

/// Returns whether `type` is a scalar or vector of f16, bf16, f32, f64 or of
/// integers up to 64 bits.
bool isMachineNumber(Type type);

} // namespace mlir::ingot::formula

#endif // INGOT_LIB_MATH_REWRITE_H
