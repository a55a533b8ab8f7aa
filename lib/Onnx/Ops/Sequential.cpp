//===- Sequential.cpp - Running totals and selection ----------------------===//
//
// Each element of these depends on the one before, so they are scalar loops.
//
//===----------------------------------------------------------------------===//

#include "../Node.h"
#include "Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Scalar logAddExp(Scalar lhs, Scalar rhs) {
  Scalar high = maximum(lhs, rhs);
  Scalar rest = (minimum(lhs, rhs) - high).apply("exp").apply("log1p");
  return select(magnitude(high) < kInfinity, high + rest, high);
}

/// Returns whether TopK puts `lhs` at `left` before `rhs` at `right`. A NaN is
/// the largest, and of equal elements the earlier comes first.
static Scalar ranksBefore(Scalar lhs, Scalar left, Scalar rhs, Scalar right,
                          bool isLargest) {
  auto exceeds = [](Scalar x, Scalar y) {
    return (x > y) | (isNaN(x) & ~isNaN(y));
  };
  if (!isLargest)
    std::swap(lhs, rhs);
  return exceeds(lhs, rhs) | (~exceeds(rhs, lhs) & (left < right));
}

namespace mlir::ingot::from_onnx {

/// Lowers CumSum, CumProd and LogCumSumExp.
void lowerCumulative(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  bool isLog = node.is("LogCumSumExp");
  int64_t axis = normalizeAxis(
      isLog ? node.getInt("axis", 0) : node.getConstant(1), x.getRank());
  Reduction kind = node.is("CumProd") ? Reduction::Product : Reduction::Sum;
  Type type = getComputeType(x.element);
  Tensor totals = b.fill(x.getShape(), type, 0);
  SmallVector<Scalar> extents = getIndices(b, x.getShape());
  Scalar last = extents[axis] - 1;
  auto step = [&](Scalars at, ValueRange carried) -> Values {
    auto getPosition = [&](Scalar count) {
      SmallVector<Scalar> position(at);
      position[axis] = node.getFlag("reverse") ? last - count : count;
      return position;
    };
    SmallVector<Scalar> here = getPosition(at[axis]);
    SmallVector<Scalar> before = getPosition(maximum(at[axis] - 1, 0));
    bool isExclusive = node.getFlag("exclusive");
    Scalar term = b.read(x, isExclusive ? before : here).to(type);
    Scalar total = b.read({carried[0], type}, before);
    total = select(isEqual(at[axis], 0), isExclusive ? getIdentity(kind) : term,
                   isLog ? logAddExp(total, term) : combine(kind, total, term));
    return {buildWrite(b, carried[0], here, total)};
  };
  Value result = buildScalarLoops(b, extents, totals.value, step).front();
  node.set(b.convert(viewLike(b, result, totals), x.element));
}

/// Takes a pass over a row for each element that it selects.
void lowerTopK(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, -1);
  Extent k = node.getOpset() < 10 ? node.getInt("k") : node.getSize(1);
  b.requireAtLeast(k, 0, "k");
  b.requireAtLeast(b.sizes.subtract(x.getSize(axis), k), 0,
                   "the size along the axis, less k,");
  bool isLargest = node.getFlag("largest", true);
  Shape shape = x.getShape();
  Scalar length = b.getIndex(std::exchange(shape[axis], k));
  auto withIndex = [&](Scalars at, Scalar index) {
    SmallVector<Scalar> position(at);
    position[axis] = index;
    return position;
  };

  Tensor indices = b.fill(shape, b.getI64Type(), 0);
  auto selectNext = [&](Scalars at, ValueRange carried) -> Values {
    auto isBefore = [&](Scalar left, Scalar right) {
      return ranksBefore(b.read(x, withIndex(at, left)), left,
                         b.read(x, withIndex(at, right)), right, isLargest);
    };
    Scalar previous = b.read({carried[0], indices.element},
                             withIndex(at, maximum(at[axis] - 1, 0)))
                          .to(b.getIndexType());
    auto consider = [&](Scalars candidate, ValueRange found) -> Values {
      Scalar best(b, found[0], b.getIndexType());
      Scalar isLeft = isEqual(at[axis], 0) | isBefore(previous, candidate[0]);
      Scalar isBetter = (best < 0) | isBefore(candidate[0], maximum(best, 0));
      return {select(isLeft & isBetter, candidate[0], best).getValue()};
    };
    Value best =
        buildScalarLoops(b, length, b.getIndex(-1).getValue(), consider)[0];
    return {buildWrite(b, carried[0], at,
                       Scalar(b, best, b.getIndexType()).to(indices.element))};
  };
  indices = viewLike(
      b,
      buildScalarLoops(b, getIndices(b, shape), indices.value, selectNext)[0],
      indices);
  node.setAll({b.generate(shape, x.element,
                          [&](Scalars at) {
                            return b.read(x,
                                          withIndex(at, b.read(indices, at)));
                          }),
               indices});
}

} // namespace mlir::ingot::from_onnx
