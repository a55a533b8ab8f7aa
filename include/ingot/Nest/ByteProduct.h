//===- ByteProduct.h - A nest as a quantised contraction --------*- C++ -*-===//

#ifndef INGOT_NEST_BYTEPRODUCT_H
#define INGOT_NEST_BYTEPRODUCT_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// How many terms one instruction adds into a lane of i32, if they are products
/// of i16, or of unsigned and signed bytes.
constexpr int64_t kPair = 2;
constexpr int64_t kQuad = 4;

/// The lanes of the narrowest such instruction.
constexpr int64_t kFewestDotLanes = 4;

/// An integer of 8 or 16 bits that is extended to i32, less a zero point.
struct NarrowFactor {
  /// The factor, in the head.
  Value value;
  Element read;
  bool isUnsigned = false;
  int64_t zeroPoint = 0;
  /// The zero point instead, if it is read from a tensor. It has the type of
  /// the elements, and is the same for all terms of a sum.
  std::optional<Element> storedZeroPoint;

  bool isByte() const { return read.scalar.getType().isInteger(8); }
  bool hasZeroPoint() const { return zeroPoint != 0 || storedZeroPoint; }

  /// Returns the stored zero point as a view of rank 0, if there is just one.
  std::optional<View> getScalarZeroPoint() const;
};

/// An i32 sum of products of narrow activations and constant bytes. Only the
/// weights may have more than one zero point.
struct ByteProduct {
  NarrowFactor input;
  NarrowFactor weight;
  /// The innermost reduction loop, which is static.
  int64_t depth;
  /// Whether each column has activations of its own, as a depthwise
  /// convolution's does.
  bool isWindow;

  static std::optional<ByteProduct> of(const Nest &nest, int64_t columns);

  /// Returns whether the weights can be taken two at a time. The zero that ends
  /// an odd depth must add nothing.
  bool takesPairs(const Nest &nest) const;

  /// Returns whether they can be taken four at a time, by unsigned bytes. If
  /// the sum of each pair `saturates` at the limits of i16, the weights must
  /// show that no input reaches those.
  bool takesQuads(const Nest &nest, bool saturates) const;

  /// Returns the group of terms that the input suits as it is stored, or 1.
  /// Four may still saturate.
  int64_t getGroup(const Nest &nest) const;

  /// Returns the parallel loops along which the weights vary.
  SmallVector<int64_t> getColumnLoops(const Nest &nest) const;

  /// Returns the wrapping sum of each column's signed weights, in row-major
  /// order of those loops. Fails if the weight's data is missing.
  FailureOr<SmallVector<uint32_t>> sumColumns(const Nest &nest) const;
};

} // namespace mlir::ingot

#endif // INGOT_NEST_BYTEPRODUCT_H
