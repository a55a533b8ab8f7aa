//===- Rows.h - Sums and maxima of rows -------------------------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_ROWS_H
#define INGOT_LIB_RAISE_ROWS_H

#include "Term.h"

namespace mlir::ingot {

/// A division of an iteration space into rows. Whatever its shape, the space is
/// taken as `[outer, length, inner]`, and rows run along the middle axis.
struct Rows {
  Extent outer;
  Extent length;
  Extent inner;

  bool operator==(const Rows &) const = default;
};

/// A reduction of `element` along `rows`, spread back over each row.
struct RowReduction {
  Term element;
  Rows rows;

  /// Returns whether this reduces `x` along `along`.
  bool reduces(const Term &x, const Rows &along) const {
    return rows == along && element.isSameAs(x);
  }
};

/// Recognises a term that is, at each point, the sum of that point's row.
std::optional<RowReduction> matchRowSum(const Term &term);

/// Recognises a term that is, at each point, the maximum of that point's row.
std::optional<RowReduction> matchRowMax(const Term &term);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_ROWS_H
