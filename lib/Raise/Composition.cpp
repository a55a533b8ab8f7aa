//===- Composition.cpp - Reading one view through another -----------------===//

#include "Composition.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns `size` if `step` is `size == 1 ? 0 : 1`, which is how a view
/// broadcasts a dynamic axis.
static Value matchBroadcastStep(Value step) {
  auto select = step.getDefiningOp<arith::SelectOp>();
  if (!select || !matchPattern(select.getTrueValue(), m_Zero()) ||
      !matchPattern(select.getFalseValue(), m_One()))
    return {};
  auto isOne = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!isOne || isOne.getPredicate() != arith::CmpIPredicate::eq ||
      !isOne.getLhs().getType().isIndex() ||
      !matchPattern(isOne.getRhs(), m_One()))
    return {};
  return isOne.getLhs();
}

/// Undoes the run-time broadcasts along `axis` of `view`, and returns the
/// product of their steps.
static Extent removeBroadcastSteps(View &view, int64_t axis) {
  Extent steps = 1;
  Operation *first = nullptr;
  for (const Extent::Atom &atom : view.strides[axis].getAtoms()) {
    Value size = matchBroadcastStep(atom.value);
    if (!size)
      continue;
    steps = steps * Extent::of(atom.value);
    // Each broadcast stretches the result of the one before it.
    Operation *step = atom.value.getDefiningOp();
    if (!first || (step->getBlock() == first->getBlock() &&
                   step->isBeforeInBlock(first))) {
      first = step;
      view.sizes[axis] = Extent::of(size);
    }
  }
  view.strides[axis] = view.strides[axis].divide(steps).value_or(0);
  return steps;
}

std::optional<View> ingot::compose(const View &outer, const View &inner) {
  View plain = outer;
  Shape steps;
  for (int64_t axis : llvm::seq(outer.getRank()))
    steps.push_back(removeBroadcastSteps(plain, axis));
  std::optional<SmallVector<int64_t>> order = plain.getDenseOrder();
  if (!order || !outer.offset.isZero())
    return std::nullopt;
  std::optional<Shape> shape =
      refineShapes(plain.permute(*order).sizes, inner.coalesce().sizes);
  std::optional<View> split = shape ? inner.reshape(*shape) : std::nullopt;
  if (!split)
    return std::nullopt;

  // Each moving axis of `outer` is a run of the axes of `split`.
  SmallVector<SmallVector<int64_t, 2>> runs(outer.getRank());
  int64_t next = 0;
  for (int64_t axis : *order)
    for (Extent size = 1; size != plain.sizes[axis]; ++next) {
      size = size * split->sizes[next];
      runs[axis].push_back(next);
    }

  View result{inner.source, inner.offset, {}, {}};
  for (auto [size, step, run] : llvm::zip_equal(outer.sizes, steps, runs)) {
    if (step != 1 && run.size() > 1)
      return std::nullopt;
    if (run.empty())
      result = result.broadcast(result.getRank(), size);
    for (int64_t axis : run) {
      result.sizes.push_back(step == 1 ? split->sizes[axis] : size);
      result.strides.push_back(step * split->strides[axis]);
    }
  }
  return result;
}
