//===- Index.h - Integer arithmetic that knows its range --------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_INDEX_H
#define INGOT_LIB_GPUTILE_INDEX_H

#include "mlir/IR/ImplicitLocOpBuilder.h"

#include <optional>

namespace mlir::ingot {

/// An integer in a thread's code, whose operators build ops where the builder
/// stands.
///
/// A GPU's integer units have 32 bits, so an index tracks its range and is an
/// `i32` wherever that holds it. It also tracks a number that divides it, which
/// proves accesses aligned, and keeps a constant term apart, which becomes the
/// immediate offset of a load.
class Index {
public:
  /// A bound that says nothing.
  static constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max() / 4;

  // NOLINTNEXTLINE(google-explicit-constructor): an integer is an index.
  Index(int64_t constant = 0) : constant(constant) {}

  /// Wraps an `index` or a signed integer that lies in `[low, high]`.
  Index(ImplicitLocOpBuilder &b, Value value, int64_t low = -kUnbounded,
        int64_t high = kUnbounded, int64_t multiple = 1);

  std::optional<int64_t> getStatic() const {
    return variable ? std::nullopt : std::optional(constant);
  }
  int64_t getLow() const;
  int64_t getHigh() const;
  bool isNarrow() const;

  /// Returns a number that always divides the index, which is 0 for zero.
  int64_t getMultiple() const;

  /// Returns the same index, given that it lies in `[least, most]` wherever the
  /// result matters.
  Index within(int64_t least, int64_t most) const;

  /// Builds the index as a value of `type`: `index`, by default, or `i32`.
  Value build(ImplicitLocOpBuilder &b, Type type = {}) const;

  friend Index operator+(const Index &lhs, const Index &rhs);
  friend Index operator*(const Index &lhs, const Index &rhs);
  /// The operands of these must not be negative.
  friend Index operator/(const Index &lhs, const Index &rhs);
  friend Index operator%(const Index &lhs, const Index &rhs);
  friend Index operator^(const Index &lhs, const Index &rhs);
  friend Index minimum(const Index &lhs, const Index &rhs);
  friend Index maximum(const Index &lhs, const Index &rhs);

private:
  /// Builds `OpT` on the two, for a result in `[low, high]`.
  template <typename OpT>
  static Index apply(const Index &lhs, const Index &rhs, int64_t low,
                     int64_t high, int64_t multiple);
  Index getVariablePart() const;

  ImplicitLocOpBuilder *builder = nullptr;
  /// The index is `variable + constant`. The other fields describe `variable`.
  Value variable;
  int64_t constant = 0;
  int64_t low = 0;
  int64_t high = 0;
  int64_t multiple = 0;
};

Index operator+(const Index &lhs, const Index &rhs);
Index operator*(const Index &lhs, const Index &rhs);
Index operator/(const Index &lhs, const Index &rhs);
Index operator%(const Index &lhs, const Index &rhs);
Index operator^(const Index &lhs, const Index &rhs);
Index minimum(const Index &lhs, const Index &rhs);
Index maximum(const Index &lhs, const Index &rhs);

inline Index operator-(const Index &lhs, const Index &rhs) {
  return lhs + rhs * -1;
}

inline Index ceilDivide(const Index &lhs, const Index &rhs) {
  return (lhs + rhs - 1) / rhs;
}

/// One index for each loop of a nest, or each axis of a grid.
using Indices = SmallVector<Index, 4>;

Index product(ArrayRef<Index> sizes);

/// Returns the row-major coordinates of `linear`. The first is not reduced by
/// its size, so it tells whether `linear` is past the end.
Indices delinearize(Index linear, ArrayRef<Index> sizes);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_INDEX_H
