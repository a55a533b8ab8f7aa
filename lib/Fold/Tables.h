//===- Tables.h - Tables as inputs of a generic -----------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_TABLES_H
#define INGOT_LIB_FOLD_TABLES_H

#include "IndexCode.h"

namespace mlir::ingot {

/// A table in the form that a kernel reads: with indices as narrow as they can
/// be, and if it is large, with each distinct row once.
class StoredTable {
public:
  /// A row is all that the first `rowAxes` axes of `table` select.
  StoredTable(Table table, size_t rowAxes);

  int64_t getBytes() const {
    return std::ssize(values.bytes) + std::ssize(rowStarts.bytes);
  }

  /// Makes `op` read the table, and returns the element, which it builds with
  /// `b` in the body.
  Value read(ImplicitLocOpBuilder &b, linalg::GenericOp op) const;

private:
  void narrowIndices();
  void shareRows(size_t rowAxes);

  Type type;
  Table values;
  /// If rows are shared, where each of them starts in `values`.
  Table rowStarts;
};

/// Adds an input that `op` reads with the indices of `loops`, and returns its
/// element.
Value addInput(linalg::GenericOp op, Value tensor, ArrayRef<int64_t> loops);

/// Erases the scalar code, and the inputs, that `op` does not need.
void pruneGeneric(linalg::GenericOp op);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_TABLES_H
