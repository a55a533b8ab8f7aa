//===- Indices.cpp - Ops that compute with indices ------------------------===//

#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// Returns a bound of a slice, counted from the start of an axis of `size`, and
/// clamped to `[low, high]`.
static Extent resolveBound(TensorBuilder &b, Extent bound, const Extent &size,
                           const Extent &low, const Extent &high) {
  // The specification suggests INT_MAX for the end of an axis of unknown size.
  if (std::abs(bound.getStatic().value_or(0)) >=
      std::max<int64_t>(std::numeric_limits<int32_t>::max(),
                        size.getStatic().value_or(0) + 1))
    return bound.getFactor() < 0 ? b.sizes.min(low, high) : high;
  if (b.sizes.isAtMost(bound, -1))
    bound = b.sizes.add(size, bound);
  else if (!b.sizes.isAtMost(0, bound))
    bound = Extent::of(b.wrapIndex(clamp(b.getIndex(bound), -Evaluator::kLimit,
                                         Evaluator::kLimit),
                                   size)
                           .getValue());
  return b.sizes.min(b.sizes.max(bound, low), high);
}

Tensor lowering::sliceAxis(TensorBuilder &b, Tensor x, int64_t axis,
                           Extent start, Extent end, int64_t step,
                           EarlyStart early) {
  require(step != 0, "a step is zero");
  Extent size = x.getSize(axis);
  Extent high = step > 0 ? size : b.sizes.add(size, -1);
  int64_t low = step > 0 ? 0 : -1;
  start = resolveBound(b, start, size, early == EarlyStart::Nothing ? low : 0,
                       high);
  end = resolveBound(b, end, size, low, high);
  Extent span = b.sizes.max(step > 0 ? b.sizes.subtract(end, start)
                                     : b.sizes.subtract(start, end),
                            0);
  Extent count =
      b.sizes.divide(b.sizes.add(span, std::abs(step) - 1), std::abs(step));
  // A step that leaves any tensor is never taken, and would overflow a stride.
  bool isTaken = std::abs(step) < std::numeric_limits<int32_t>::max() ||
                 (count.isStatic() && count.getFactor() > 1);
  return b.slice(x, axis, count == 0 ? 0 : start, count, isTaken ? step : 1);
}

Tensor lowering::reshapeInferring(TensorBuilder &b, Tensor x, Shape shape) {
  Extent *inferred = nullptr;
  for (Extent &size : shape) {
    if (size == -1) {
      require(!inferred, "cannot infer more than one size");
      inferred = &size;
      size = 1;
    }
    b.requireAtLeast(size, 0, "each size");
  }
  b.checkShape(shape);
  if (inferred) {
    require(product(shape) != 0, "cannot infer a size beside a size of 0");
    *inferred = b.sizes.divide(product(x.getShape()), product(shape));
  }
  return b.reshape(x, shape);
}

Shape lowering::inferAtRunTime(TensorBuilder &b, Tensor x, Shape shape) {
  Scalar others = b.getIndex(1);
  for (const Extent &size : shape)
    others = others * magnitude(b.getIndex(size));
  Scalar inferred = b.getIndex(product(x.getShape())) / others;
  for (Extent &given : shape) {
    Scalar size = b.getIndex(given);
    given = Extent::of(select(isEqual(size, -1), inferred, size).getValue());
  }
  return shape;
}

Tensor lowering::buildRange(TensorBuilder &b, Tensor start, Tensor limit,
                            Tensor delta) {
  Type element = start.element;
  Type type = getComputeType(element);
  SmallVector<Scalar> bounds;
  for (Tensor bound : {start, limit, delta}) {
    require(product(bound.getShape()) == 1, "expected scalars");
    bounds.push_back(b.readOnly(bound).to(type));
  }
  auto getBound = [&](size_t index) {
    return b.evaluator.getExtent(bounds[index].to(b.getI64Type()).getValue());
  };
  require(b.matchConstant(delta) != 0, "its step is zero");

  Extent count;
  Extent step = isa<FloatType>(type) ? 0 : getBound(2);
  if (step.isStatic() && step != 0) {
    Extent span = b.sizes.subtract(getBound(1), getBound(0));
    int64_t stride = std::abs(step.getFactor());
    count = b.sizes.divide(
        b.sizes.add(span * (step.getFactor() / stride), stride - 1), stride);
  } else {
    Type real = isa<FloatType>(type) ? type : b.getF64Type();
    Scalar steps = (bounds[1] - bounds[0]).to(real) / bounds[2].to(real);
    count = b.evaluator.getExtent(
        select(steps > 0, minimum(steps.apply("ceil"), Evaluator::kLimit), 0)
            .to(b.getI64Type())
            .getValue());
  }
  count = b.sizes.max(count, 0);
  return b.generate(count, element, [&](Scalars at) {
    return bounds[0] + at[0].to(type) * bounds[2];
  });
}

Tensor lowering::buildPositions(TensorBuilder &b, Tensor x, int64_t axis) {
  Shape shape(x.getRank() - axis, 1);
  shape.front() = x.getSize(axis);
  return b.generate(shape, b.getI64Type(), [](Scalars at) { return at[0]; });
}

Tensor lowering::findExtreme(TensorBuilder &b, Tensor x, int64_t axis,
                             Reduction kind, bool takesLast) {
  Reduction among = takesLast ? Reduction::Max : Reduction::Min;
  Tensor candidates = b.map(
      b.getI64Type(), {x, b.reduce(x, axis, kind), buildPositions(b, x, axis)},
      [&](Scalars e) {
        return select(isEqual(e[0], e[1]) | isNaN(e[0]), e[2],
                      getIdentity(among));
      });
  return b.reduce(candidates, axis, among);
}
