//===- LinearLayer.h - Products with a constant matrix ----------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_LINEARLAYER_H
#define INGOT_LIB_RAISE_LINEARLAYER_H

#include "Generics.h"

namespace mlir::ingot {

/// A product of f32 rows and a constant matrix that nothing else reads.
struct LinearLayer {
  static std::optional<LinearLayer> match(Value tensor);

  linalg::GenericOp op;
  /// With the depth as its last axis.
  View rows;
  /// With two axes, the depth and the columns.
  View matrix;

  int64_t getDepth() const { return matrix.sizes[0].getFactor(); }
  int64_t getColumns() const { return matrix.sizes[1].getFactor(); }
};

/// An addition of a constant to each column, or a multiplication by one.
struct ColumnStep {
  /// If `tensor` is a step on rows of `columns`, and the only reader of its
  /// input, moves it to that input.
  static std::optional<ColumnStep> peel(Value &tensor, int64_t columns);

  bool adds;
  View constants;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_LINEARLAYER_H
