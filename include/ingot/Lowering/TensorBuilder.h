//===- TensorBuilder.h - Tensor algebra for importers -----------*- C++ -*-===//

#ifndef INGOT_LOWERING_TENSORBUILDER_H
#define INGOT_LOWERING_TENSORBUILDER_H

#include "ingot/Lowering/Evaluator.h"
#include "ingot/Lowering/Refusal.h"
#include "ingot/Lowering/Scalar.h"

namespace mlir::ingot::lowering {

/// A value of the model. It is null where an optional one is absent.
struct Tensor {
  Value value;
  Type element;

  explicit operator bool() const { return value != nullptr; }
  int64_t getRank() const {
    return cast<ShapedType>(value.getType()).getRank();
  }
  Shape getShape() const { return ingot::getShape(value); }
  bool isFloat() const { return isa<FloatType>(element); }

  /// A negative axis counts from the end.
  Extent getSize(int64_t axis) const;
  int64_t getStaticSize(int64_t axis) const;
};

using Tensors = SmallVector<Tensor, 4>;
using Axes = SmallVector<int64_t>;

/// An input of a generic, with the type of its elements.
struct Operand {
  Access access;
  Type element;
};

enum class Reduction : uint8_t { Sum, Product, Max, Min };

double getIdentity(Reduction kind);
Scalar combine(Reduction kind, Scalar lhs, Scalar rhs);

/// Returns `axis`, which may count from the end, after checking it.
int64_t normalizeAxis(int64_t axis, int64_t rank);
Axes normalizeAxes(ArrayRef<int64_t> axes, int64_t rank);

/// Returns the axes of `x` from `first` on.
Axes getAxesFrom(Tensor x, int64_t first);

/// Returns the axes of `x` as they lie in memory, outermost first.
Axes getMemoryOrder(Tensor x);

/// Builds tensor algebra with NumPy's rules, and refuses what breaks them.
///
/// A transpose is only a view. Whatever computes writes its result in the
/// memory order of its input, and returns a view of that. So once a convolution
/// has put channels last, they stay there with no pass to propagate layouts.
///
/// A formula gets f16 and bf16 elements as f32, and its result is converted.
class TensorBuilder : public GenericBuilder {
public:
  using Formula = function_ref<Scalar(Scalars)>;

  explicit TensorBuilder(Location loc)
      : GenericBuilder(loc), evaluator(*this) {}

  /// Builds into `block`, in a region that `outer` dominates.
  TensorBuilder(const TensorBuilder &outer, Block *block);

  // Sizes

  /// Refuses a shape that is negative, or too large for any memory.
  void checkShape(ArrayRef<Extent> shape);
  Extent unify(const Extent &lhs, const Extent &rhs, const Twine &what);
  void requireAtLeast(const Extent &size, int64_t minimum, const Twine &what);
  Shape broadcastShapes(ArrayRef<Extent> lhs, ArrayRef<Extent> rhs);

  /// Checks that `x` has `shape`, and returns it with those very sizes.
  Tensor expect(Tensor x, ArrayRef<Extent> shape, const Twine &what);

  // Scalars

  Scalar constant(Type type, double number) {
    return Scalar::constant(*this, type, number);
  }
  /// Returns `size` as an index. It is computed outside any generic.
  Scalar getIndex(const Extent &size);
  /// Returns the index of a loop of the enclosing generic.
  Scalar getLoopIndex(int64_t loop);
  /// Reads an element. An index that is out of range makes the call fail.
  Scalar read(Tensor x, Scalars indices);
  /// Returns the only element of `x`, for use outside a generic.
  Scalar readOnly(Tensor x);
  /// Returns the only element of `x`, if it has one and that is constant.
  std::optional<double> matchConstant(Tensor x);
  /// Guesses from its first element whether `x` will fold to a weight.
  bool isConstant(Tensor x);

  // Computations

  /// Applies `formula` to the elements of `inputs`, which broadcast. It gets
  /// zero for one that is null, in the type of the first.
  Tensor map(Type element, ArrayRef<Tensor> inputs, Formula formula);
  Tensor convert(Tensor x, Type element);
  Tensor fill(ArrayRef<Extent> shape, Scalar value);
  Tensor fill(ArrayRef<Extent> shape, Type element, double number);

  /// Computes each element from its indices, and stores the axes in `order`.
  Tensor generate(ArrayRef<Extent> shape, Type element, Formula formula,
                  ArrayRef<int64_t> order = {});

  /// Combines `term` of the elements of `inputs` over `loops` more loops.
  Tensor accumulate(ArrayRef<Extent> shape, size_t loops, Reduction kind,
                    Type element, ArrayRef<Operand> inputs, Formula term);

  /// Reduces along `axes`, which stay with size 1. The result is not narrowed.
  Tensor reduce(Tensor x, ArrayRef<int64_t> axes, Reduction kind);
  Tensor mean(Tensor x, ArrayRef<int64_t> axes);

  /// Sums the products of `factors[0]` and `factors[1]`, less the zero points
  /// that may follow them. The result is not narrowed, and bytes sum in i32.
  Tensor contract(ArrayRef<Extent> shape, size_t loops,
                  ArrayRef<Operand> factors);
  Tensor matmul(Tensor lhs, Tensor rhs, Tensor lhsZero = {},
                Tensor rhsZero = {});

  Tensor softmax(Tensor x, int64_t axis, bool isLog = false);

  /// Normalises over the axes from `first` on, in the compute type.
  Tensor normalize(Tensor x, int64_t first, double epsilon, bool isCentered);

  // Data movement

  Tensor fromView(const View &view, Type element);
  Tensor reshape(Tensor x, ArrayRef<Extent> shape);
  Tensor transpose(Tensor x, ArrayRef<int64_t> order);
  /// Undoes a transposition by `order`.
  Tensor untranspose(Tensor x, ArrayRef<int64_t> order);
  Tensor unsqueeze(Tensor x, ArrayRef<int64_t> axes);
  Tensor squeeze(Tensor x, ArrayRef<int64_t> axes);
  /// Broadcasts `x` to `shape`, which it must not change.
  Tensor expand(Tensor x, ArrayRef<Extent> shape);
  /// Returns a vector or a scalar in a rank in which it lies along `axis`.
  Tensor alignWith(Tensor vector, Tensor x, int64_t axis, const Twine &what);
  /// The elements must exist.
  Tensor slice(Tensor x, int64_t axis, const Extent &start, const Extent &size,
               const Extent &step = 1);
  /// Returns the slice at `index`, without `axis`.
  Tensor pick(Tensor x, int64_t axis, const Extent &index);
  Tensor reverse(Tensor x, int64_t axis);
  Tensor concat(ArrayRef<Tensor> inputs, int64_t axis);
  /// A negative amount crops. The result has its axes in the order `stored`,
  /// or else in that of `x`.
  Tensor pad(Tensor x, Shape low, Shape high, Scalar value,
             ArrayRef<int64_t> stored = {});
  /// Removes the negative amounts from `x`, and leaves zero in their place.
  Tensor crop(Tensor x, Shape &low, Shape &high);
  /// Returns `destination` with `part` written at `offsets`.
  Value insert(Value part, Value destination, ArrayRef<Extent> offsets);
  /// NumPy's `take`.
  Tensor gather(Tensor x, Tensor indices, int64_t axis);

  /// Returns an index that may count from the end of an axis of `size`.
  Scalar wrapIndex(Scalar index, const Extent &size);

  Evaluator evaluator;
};

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_TENSORBUILDER_H
