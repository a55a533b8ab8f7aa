//===- SizeBounds.h - The most that a size can be ---------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_SIZEBOUNDS_H
#define INGOT_LIB_HOST_SIZEBOUNDS_H

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <optional>

namespace mlir::ingot {

/// Returns a bound on `size`, a value of `host`, that holds for `workers` and
/// for all dimensions within their `bounds`, or nothing if it may overflow. A
/// dimension without an upper bound is taken at its least size above zero.
std::optional<int64_t> findUpperBound(func::FuncOp host,
                                      ArrayRef<DimensionAttr> bounds,
                                      Value size, int64_t workers);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_SIZEBOUNDS_H
