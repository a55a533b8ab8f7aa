//===- Gelu.h - The Gaussian error linear unit ------------------*- C++ -*-===//

#ifndef INGOT_LOWERING_GELU_H
#define INGOT_LOWERING_GELU_H

#include "ingot/Lowering/Scalar.h"

#include <cmath>
#include <numbers>

namespace mlir::ingot::lowering {

inline Scalar gelu(Scalar x, bool isApproximate) {
  if (!isApproximate)
    return x * 0.5 * (1 + (x * (1 / std::numbers::sqrt2)).apply("erf"));
  Scalar inner = (x + 0.044715 * x * x * x) * std::sqrt(2 / std::numbers::pi);
  return x * 0.5 * (1 + inner.apply("tanh"));
}

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_GELU_H
