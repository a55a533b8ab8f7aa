//===- Contraction.h - A nest as a product of two matrices ------*- C++ -*-===//

#ifndef INGOT_NEST_CONTRACTION_H
#define INGOT_NEST_CONTRACTION_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// One of the two matrices, as the part of a head that computes its elements.
struct Factor {
  Formula formula;
  /// The element, before any conversion to a wider float.
  Value scalar;
  /// The matrix's rows if it is the left one, and otherwise its columns.
  SmallVector<int64_t> outer;
  /// Whether it lies in memory along the depth, and not along `outer`.
  bool liesAlongDepth = false;
  /// The size of the widest element that it reads.
  int64_t elementBytes = 1;
};

/// A sum of products in which one factor is the same for all columns, and the
/// other for all rows: a matmul, or a convolution with no copy of its patches.
///
/// Each axis is a list of loops, outermost first, whose iterations are numbered
/// in row-major order.
struct Contraction {
  Factor left;
  Factor right;
  SmallVector<int64_t> batch;
  SmallVector<int64_t> depth;
  /// What products are added in: f32, f64, i32 or i64.
  Type sumType;

  /// Returns `nest` as a contraction whose innermost column loop is `columns`.
  static std::optional<Contraction> of(const Nest &nest, int64_t columns);

  /// Returns whether both factors are f16, or both bf16, and are added in f32.
  bool multipliesHalves() const;
};

} // namespace mlir::ingot

#endif // INGOT_NEST_CONTRACTION_H
