//===- Elements.h - Tensors that are known at compile time ------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_ELEMENTS_H
#define INGOT_LIB_FOLD_ELEMENTS_H

#include "Lanes.h"
#include "ingot/Analysis/View.h"

namespace mlir::ingot {

/// A view whose offset, sizes and strides are all known.
struct StaticLayout {
  static std::optional<StaticLayout> of(const View &view);

  /// Returns the layout of a row-major tensor.
  static StaticLayout of(ArrayRef<int64_t> sizes);

  int64_t getNumElements() const { return llvm::product_of(sizes); }

  /// Writes the positions of the elements from number `first` on, in row-major
  /// order.
  void getPositions(int64_t first, MutableArrayRef<Lane> positions) const;

  int64_t offset = 0;
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> strides;
};

/// The bytes of a tensor, in row-major order.
using Bytes = SmallVector<char, 0>;

/// The row-major elements of each tensor that an op reads, or reads a view of.
using KnownTensors = llvm::SmallDenseMap<Value, ArrayRef<char>>;

/// Returns the data of the source of `view`, or null unless that is known and
/// `view` is static and stays within it.
const char *findSourceData(const KnownTensors &known, const View &view);

/// Copies the elements of `from`, each of `elementBytes`, to those of `to`.
void copyElements(int64_t elementBytes, const char *from,
                  const StaticLayout &fromLayout, char *to,
                  const StaticLayout &toLayout);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_ELEMENTS_H
