//===- Columns.h - A tensor as some columns of a wider one ------*- C++ -*-===//
//
// Cut at its axis, a concatenation is a matrix, and each input some of its
// columns. So an input can live in the result, if whatever reads or writes it
// steps from row to row by the result's width.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_NEST_COLUMNS_H
#define INGOT_NEST_COLUMNS_H

#include "ingot/Nest/Nest.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {

/// Returns `view`, whose source has rows of `width` elements, for rows that are
/// `pitch` apart. Fails if an axis runs on from one row into the next.
std::optional<View> spreadRows(View view, int64_t width, int64_t pitch);

/// The same for the write `index` of `nest`. A nest with no anchor has a loop
/// split where that helps.
LogicalResult spreadWrite(Nest &nest, size_t index, int64_t width,
                          int64_t pitch);

/// Adds a write of the result of `op` to `nest`, if `op` inserts what `nest`
/// writes into columns of a matrix that can be updated in place.
LogicalResult addColumnsWrite(Nest &nest, tensor::InsertSliceOp op);

} // namespace mlir::ingot

#endif // INGOT_NEST_COLUMNS_H
