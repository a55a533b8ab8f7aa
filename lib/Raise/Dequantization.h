//===- Dequantization.h - Floats that are stored narrower -------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_DEQUANTIZATION_H
#define INGOT_LIB_RAISE_DEQUANTIZATION_H

#include "ingot/Analysis/View.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// A float in the body of a generic that is `(stored - zero) * scales...`, but
/// for conversions. The zero and the scales are optional, so a plain extension
/// of an f16 is one too.
struct Dequantization {
  /// Tells the elements of a tensor from the parameters that many of them
  /// share.
  using IsElement = function_ref<bool(BlockArgument)>;

  static std::optional<Dequantization> match(Value scalar, IsElement isElement);

  /// Returns the zero point, if it is a constant integer or absent.
  std::optional<int64_t> getConstantZero() const;

  /// Returns whether both `stored` and `zero` are known to be bytes of one
  /// signedness.
  bool isBytes() const;

  /// An integer or a float of at most 16 bits.
  BlockArgument stored;
  bool isUnsigned = false;
  /// An integer or a float.
  Value zero;
  SmallVector<Value, 2> scales;
};

/// Returns the two factors of the term of `op`, if that is a sum of products in
/// f32 that starts from zero.
std::optional<std::array<Value, 2>> matchSummedFactors(linalg::GenericOp op);

/// Returns whether the sums of `op` fit an i32, if its terms are products of
/// the two.
bool canSumAsIntegers(linalg::GenericOp op, const Dequantization &lhs,
                      const Dequantization &rhs);

/// Gives `op` the input `read`, which has an axis for each loop, and returns
/// its element.
BlockArgument appendInput(linalg::GenericOp op, const View &read);

/// Builds a copy of the code in `body` that computes `scalar`, on the values
/// that `getArgument` gives for the arguments of `body`.
Value copyScalarCode(OpBuilder &b, Block *body, Value scalar,
                     function_ref<Value(BlockArgument)> getArgument);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_DEQUANTIZATION_H
