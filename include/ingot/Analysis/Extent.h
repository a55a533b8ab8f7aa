//===- Extent.h - Symbolic sizes and offsets --------------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_EXTENT_H
#define INGOT_ANALYSIS_EXTENT_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

#include <optional>

namespace mlir::ingot {

/// A size or a stride: an integer times a product of run-time values.
///
/// Products are all that reshapes and row-major strides need, and they can be
/// compared and divided exactly. Any other expression, such as a sum, counts as
/// one opaque value, so two of them are equal only after CSE.
class Extent {
public:
  /// A run-time value: an `index` if `axis` is -1, or else a tensor's size.
  struct Atom {
    Value value;
    int64_t axis;
    bool operator==(const Atom &) const = default;
  };

  // NOLINTNEXTLINE(google-explicit-constructor): an integer is an extent.
  Extent(int64_t constant = 0) : factor(constant) {}

  /// Returns the extent that an `index` value or attribute stands for.
  static Extent of(OpFoldResult index);

  /// Returns the size of a tensor along `axis`, traced back to where it arises.
  static Extent of(Value tensor, int64_t axis);

  int64_t getFactor() const { return factor; }
  ArrayRef<Atom> getAtoms() const { return atoms; }
  bool isStatic() const { return atoms.empty(); }
  std::optional<int64_t> getStatic() const {
    return isStatic() ? std::optional(factor) : std::nullopt;
  }

  /// Returns the value if it is static, and otherwise a guess for cost models.
  int64_t estimate() const;

  /// Returns the quotient if the division is exact for all run-time values.
  std::optional<Extent> divide(const Extent &divisor) const;

  friend Extent operator*(const Extent &lhs, const Extent &rhs);

  /// Returns whether the two are equal for all run-time values.
  friend bool operator==(const Extent &lhs, const Extent &rhs);

  /// Builds the ops that compute the extent.
  OpFoldResult build(OpBuilder &b, Location loc) const;
  Value buildValue(OpBuilder &b, Location loc) const;

private:
  explicit Extent(Atom atom) : factor(1), atoms{atom} {}

  int64_t factor;
  SmallVector<Atom, 1> atoms;
};

/// A position in a tensor: a sum of extents.
class Offset {
public:
  Offset &operator+=(const Extent &term);
  Offset &operator+=(const Offset &other);
  Offset operator*(const Extent &scale) const;
  std::optional<int64_t> getStatic() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  bool isZero() const { return getStatic() == 0; }
  bool operator==(const Offset &) const = default;

  /// Builds the ops that compute the offset.
  OpFoldResult build(OpBuilder &b, Location loc) const;
  Value buildValue(OpBuilder &b, Location loc) const;

private:
  int64_t constant = 0;
  SmallVector<Extent, 0> terms;
};

using Shape = SmallVector<Extent, 4>;

/// Returns the sizes of a ranked tensor.
Shape getShape(Value tensor);

/// Returns the product of `extents`.
Extent product(ArrayRef<Extent> extents);

/// Returns the strides of a row-major tensor.
Shape getDenseStrides(ArrayRef<Extent> shape);

/// Returns the coarsest shape without unit axes that is both `lhs` and `rhs`
/// with some axes split: 6x4 and 2x12 give 2x3x4, while 2x3 and 3x2 have none.
std::optional<Shape> refineShapes(ArrayRef<Extent> lhs, ArrayRef<Extent> rhs);

/// Builds the ops that compute each of `extents`.
SmallVector<OpFoldResult> buildExtents(OpBuilder &b, Location loc,
                                       ArrayRef<Extent> extents);

/// Builds a `tensor.empty`.
Value buildEmpty(OpBuilder &b, Location loc, ArrayRef<Extent> shape,
                 Type element);

/// Builds a `tensor.empty` with the very type and the sizes of `tensor`.
Value buildEmptyLike(OpBuilder &b, Location loc, Value tensor);

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_EXTENT_H
