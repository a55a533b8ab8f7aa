//===- LaneReduction.h - Combine the lanes of a vector ----------*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_LANEREDUCTION_H
#define INGOT_LIB_VECTORIZE_LANEREDUCTION_H

#include "ingot/Analysis/Combiner.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// Combines all the lanes of `value`, in any order. A scalar stays as it is.
Value reduceLanes(ImplicitLocOpBuilder &b, Value value,
                  const Combiner &combiner);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_LANEREDUCTION_H
