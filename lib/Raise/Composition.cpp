//===- Composition.cpp - Reading one view through another -----------------===//

#include "Composition.h"

using namespace mlir;
using namespace mlir::ingot;

static bool movesAlong(const View &view, int64_t axis) {
  return view.sizes[axis] != 1 && view.strides[axis] != 0;
}

std::optional<SmallVector<int64_t>> ingot::getDenseOrder(const View &view) {
  auto left = llvm::filter_to_vector(llvm::seq(view.getRank()), [&](int64_t i) {
    return movesAlong(view, i);
  });
  // Symbolic strides cannot be sorted, but the next one is always known.
  SmallVector<int64_t> order;
  Extent stride = 1;
  while (!left.empty()) {
    auto *next = llvm::find_if(
        left, [&](int64_t axis) { return view.strides[axis] == stride; });
    if (next == left.end())
      return std::nullopt;
    stride = stride * view.sizes[*next];
    order.insert(order.begin(), *next);
    left.erase(next);
  }
  return order;
}

std::optional<View> ingot::compose(const View &outer, const View &inner) {
  std::optional<SmallVector<int64_t>> order = getDenseOrder(outer);
  if (!order || !outer.offset.isZero())
    return std::nullopt;
  std::optional<Shape> shape =
      refineShapes(outer.permute(*order).sizes, inner.coalesce().sizes);
  std::optional<View> split = shape ? inner.reshape(*shape) : std::nullopt;
  if (!split)
    return std::nullopt;

  // Each moving axis of `outer` is a run of the axes of `split`.
  SmallVector<SmallVector<int64_t, 2>> runs(outer.getRank());
  int64_t next = 0;
  for (int64_t axis : *order)
    for (Extent size = 1; size != outer.sizes[axis]; ++next) {
      size = size * split->sizes[next];
      runs[axis].push_back(next);
    }

  View result{inner.source, inner.offset, {}, {}};
  for (auto [size, run] : llvm::zip_equal(outer.sizes, runs)) {
    if (run.empty())
      result = result.broadcast(result.getRank(), size);
    for (int64_t axis : run) {
      result.sizes.push_back(split->sizes[axis]);
      result.strides.push_back(split->strides[axis]);
    }
  }
  return result;
}
