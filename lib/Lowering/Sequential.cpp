//===- Sequential.cpp - Ops that are scalar loops -------------------------===//

#include "ingot/Lowering/Sequential.h"

#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

Tensor lowering::scatter(TensorBuilder &b, Tensor data, Tensor updates,
                         std::optional<Reduction> kind, Locator locate) {
  require(data.element == updates.element,
          "expected updates of the data's type");
  // The extra loop keeps a single update inside a kernel.
  SmallVector<Scalar> extents = getIndices(b, updates.getShape());
  extents.push_back(b.getIndex(1));
  Values results = buildScalarLoops(
      b, extents, data.value, [&](Scalars at, ValueRange carried) -> Values {
        SmallVector<Scalar> target = locate(at.drop_back());
        Scalar update = b.read(updates, at.drop_back());
        if (kind)
          update = combine(*kind, b.read({carried[0], data.element}, target),
                           update);
        return {buildWrite(b, carried[0], target, update)};
      });
  return viewLike(b, results.front(), data);
}

Tensor lowering::findNonZero(TensorBuilder &b, Tensor x) {
  Extent count = product(x.getShape());
  Tensor flags = b.reshape(b.convert(x, b.getI1Type()), count);
  // The last slot counts, so that the loop carries nothing but a tensor.
  Tensor slots = b.fill(b.sizes.add(count, 1), b.getI64Type(), 0);
  Scalar end = b.getIndex(count);
  auto append = [&](Scalars at, ValueRange carried) -> Values {
    Scalar found = b.read({carried[0], slots.element}, end);
    Value written = buildWrite(b, carried[0], found.to(b.getIndexType()),
                               at[0].to(slots.element));
    return {buildWrite(b, written, end,
                       found + b.read(flags, at).to(slots.element))};
  };
  slots = viewLike(b, buildScalarLoops(b, end, slots.value, append)[0], slots);
  Extent found = b.evaluator.getExtent(b.read(slots, end).getValue());
  b.sizes.assumeAtLeast(found, 0);
  return b.slice(slots, 0, 0, found);
}

Scalar lowering::unflatten(TensorBuilder &b, Scalar position,
                           ArrayRef<Extent> shape, Scalar axis) {
  Scalar index = b.getIndex(0);
  position = position.to(b.getIndexType());
  for (auto [place, size, stride] :
       llvm::enumerate(shape, getDenseStrides(shape)))
    index = select(isEqual(axis, place),
                   position / b.getIndex(stride) % b.getIndex(size), index);
  return index;
}

Tensor lowering::listNonZero(TensorBuilder &b, Tensor x) {
  Tensor positions = findNonZero(b, x);
  return b.generate(
      {x.getRank(), positions.getSize(0)}, b.getI64Type(), [&](Scalars at) {
        return unflatten(b, b.read(positions, at[1]), x.getShape(), at[0]);
      });
}

Tensor lowering::buildRunningTotals(TensorBuilder &b, Tensor x, int64_t axis,
                                    bool isExclusive, bool isReversed,
                                    double identity,
                                    function_ref<Scalar(Scalar, Scalar)> add) {
  Type type = getComputeType(x.element);
  Tensor totals = b.fill(x.getShape(), type, 0);
  SmallVector<Scalar> extents = getIndices(b, x.getShape());
  Scalar last = extents[axis] - 1;
  auto step = [&](Scalars at, ValueRange carried) -> Values {
    auto getPosition = [&](Scalar count) {
      SmallVector<Scalar> position(at);
      position[axis] = isReversed ? last - count : count;
      return position;
    };
    SmallVector<Scalar> here = getPosition(at[axis]);
    SmallVector<Scalar> before = getPosition(maximum(at[axis] - 1, 0));
    Scalar term = b.read(x, isExclusive ? before : here).to(type);
    Scalar total = b.read({carried[0], type}, before);
    total = select(isEqual(at[axis], 0), isExclusive ? identity : term,
                   add(total, term));
    return {buildWrite(b, carried[0], here, total)};
  };
  Value result = buildScalarLoops(b, extents, totals.value, step).front();
  return b.convert(viewLike(b, result, totals), x.element);
}

/// Returns whether `lhs` at `left` comes before `rhs` at `right`. A NaN is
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

Tensors lowering::findTop(TensorBuilder &b, Tensor x, int64_t axis,
                          const Extent &k, bool isLargest) {
  b.requireAtLeast(k, 0, "k");
  b.requireAtLeast(b.sizes.subtract(x.getSize(axis), k), 0,
                   "the size along the axis, less k,");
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
  return {b.generate(shape, x.element,
                     [&](Scalars at) {
                       return b.read(x, withIndex(at, b.read(indices, at)));
                     }),
          indices};
}
