//===- View.h - Strided views of tensors ------------------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_VIEW_H
#define INGOT_ANALYSIS_VIEW_H

#include "ingot/Analysis/Extent.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir {
class OffsetSizeAndStrideOpInterface;
namespace linalg {
class LinalgOp;
} // namespace linalg
} // namespace mlir

namespace mlir::ingot {

/// What an `ingot.view` says, in a form that can be changed and compared
/// without touching the IR. Strides count row-major elements of `source`.
struct View {
  Value source;
  Offset offset;
  Shape sizes;
  Shape strides;

  /// Returns `tensor` as a view: of its source if it is an `ingot.view`, and
  /// otherwise of itself.
  static View of(Value tensor);

  /// Returns what `op` reads or writes of `operand`, with one axis for each
  /// loop of `op`. Fails if the operand is no tensor, or its map is not linear.
  static std::optional<View> ofOperand(linalg::LinalgOp op, OpOperand &operand);

  int64_t getRank() const { return static_cast<int64_t>(sizes.size()); }

  /// Returns whether the elements are contiguous and in row-major order.
  bool isDense() const;

  /// Returns whether the view is all of `source`, in its own order.
  bool isReshape() const;

  /// Returns the axes along which the view moves, outermost first, if in that
  /// order they are dense.
  std::optional<SmallVector<int64_t>> getDenseOrder() const;

  /// Returns the view whose axis `i` is this one's axis `order[i]`.
  View permute(ArrayRef<int64_t> order) const;

  /// Returns `size` elements along `axis`, from `start` on and `step` apart. A
  /// step of 0 broadcasts, and a negative one reverses.
  View slice(int64_t axis, const Extent &start, const Extent &size,
             const Extent &step = 1) const;

  /// Returns the part that `op` extracts or inserts, less the axes `dropped`.
  View slice(OffsetSizeAndStrideOpInterface op,
             const llvm::SmallBitVector &dropped) const;

  /// Returns the view with a new axis at `axis`, along which it repeats.
  View broadcast(int64_t axis, const Extent &size) const;

  /// Returns what loops of `extents` read through `map`, if that is linear.
  std::optional<View> through(AffineMap map, ArrayRef<Extent> extents) const;

  /// Returns the same elements, in the same order, with as few axes as
  /// possible. Views that read the same elements in the same order become
  /// equal.
  View coalesce() const;

  /// Returns the same elements in `shape`, if strides can say that. They always
  /// can for a dense view, and where `shape` only splits axes.
  std::optional<View> reshape(ArrayRef<Extent> shape) const;

  /// Builds an `ingot.view`, or returns `source` if that would change nothing.
  Value build(OpBuilder &b, Location loc) const;

  /// The same, for a result of `type`, which may know more or fewer sizes.
  Value buildAs(OpBuilder &b, Location loc, RankedTensorType type) const;

  /// Builds a `linalg.generic` that copies the elements into a new tensor.
  Value buildCopy(OpBuilder &b, Location loc) const;

  bool operator==(const View &) const = default;
};

/// Returns the extent of each loop of `op`.
Shape getLoopExtents(linalg::LinalgOp op);

/// Builds `tensor` in `shape`: a view, of a copy if there is no other way.
Value buildReshape(OpBuilder &b, Location loc, Value tensor,
                   ArrayRef<Extent> shape);

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_VIEW_H
