//===- Slicing.cpp - Ops that cut -----------------------------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// Each has a bit in a mask of STRIDED_SLICE.
static constexpr size_t kMaxSliceEntries = 32;

static void splitInto(Node &node, TensorBuilder &b, Tensor x, int64_t axis,
                      ArrayRef<Extent> sizes) {
  Tensors parts;
  Shape starts{0};
  for (const Extent &size : sizes) {
    b.requireAtLeast(size, 0, "the size of each part");
    b.checkShape(size);
    starts.push_back(b.sizes.add(starts.back(), size));
  }
  b.unify(x.getSize(axis), starts.back(),
          "the input's size and the sum of the parts");
  for (auto [start, size] : llvm::zip(starts, sizes))
    parts.push_back(b.slice(x, axis, start, size));
  node.set(parts);
}

/// Returns the slice at `index`, which may count from the end, without `axis`.
static Tensor pickChecked(TensorBuilder &b, Tensor x, int64_t axis,
                          Extent index) {
  Extent size = x.getSize(axis);
  if (b.sizes.isAtMost(index, -1))
    index = b.sizes.add(size, index);
  else if (!b.sizes.isAtMost(0, index))
    index = Extent::of(b.wrapIndex(b.getIndex(index), size).getValue());
  b.requireAtLeast(index, 0, "an index");
  b.requireAtLeast(b.sizes.subtract(size, index), 1,
                   "the size of an axis, less the index,");
  return b.pick(x, axis, index);
}

namespace mlir::ingot::from_tflite {

void lowerSlice(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape starts = node.getSizes(1, x.getRank());
  Shape sizes = node.getSizes(2, x.getRank());
  for (int64_t axis : getAxesFrom(x, 0)) {
    b.requireAtLeast(starts[axis], 0, "the start of a slice");
    Extent rest = b.sizes.subtract(x.getSize(axis), starts[axis]);
    Extent size = sizes[axis] == -1 ? rest : sizes[axis];
    if (!size.isStatic() && size != rest && !b.sizes.isAtMost(0, size)) {
      Scalar given = b.getIndex(size);
      size = Extent::of(
          select(isEqual(given, -1), b.getIndex(rest), given).getValue());
    }
    b.requireAtLeast(size, 0, "the size of a slice");
    b.requireAtLeast(b.sizes.subtract(rest, size), 0,
                     "what a slice leaves of an axis");
    x = b.slice(x, axis, size == 0 ? 0 : starts[axis], size);
  }
  node.set(x);
}

void lowerStridedSlice(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::StridedSliceOptions>();
  Tensor x = node.input(0);
  Axes steps = node.getConstants(3);
  require(steps.size() <= kMaxSliceEntries, "it has too many entries");
  Shape starts = node.getSizes(1, steps.size());
  Shape ends = node.getSizes(2, steps.size());
  int64_t axis = 0;
  for (auto [i, step] : llvm::enumerate(steps)) {
    auto isIn = [&](uint32_t mask) { return (mask >> i & 1) != 0; };
    if (isIn(options.ellipsis_mask())) {
      int64_t later =
          llvm::count_if(llvm::seq(i + 1, steps.size()), [&](size_t j) {
            return (options.new_axis_mask() >> j & 1) == 0;
          });
      axis = std::max(axis, x.getRank() - later);
      continue;
    }
    if (isIn(options.new_axis_mask())) {
      x = b.unsqueeze(x, axis++);
      continue;
    }
    int64_t far = step > 0 ? Evaluator::kLimit : -Evaluator::kLimit;
    Extent start = starts[i];
    if (isIn(options.begin_mask()))
      start = step > 0 ? 0 : -1;
    if (isIn(options.shrink_axis_mask())) {
      x = pickChecked(b, x, axis, start);
      continue;
    }
    Extent end = options.offset() ? b.sizes.add(start, ends[i]) : ends[i];
    x = sliceAxis(b, x, axis++, start, isIn(options.end_mask()) ? far : end,
                  step, EarlyStart::Nothing);
  }
  node.set(x);
}

void lowerSplit(Node &node, TensorBuilder &b) {
  Tensor x = node.input(1);
  int64_t axis = node.getConstant(0);
  int64_t count = node.getNumOutputs();
  require(count > 0, "it has no output");
  Extent size = x.getSize(axis);
  splitInto(
      node, b, x, axis,
      Shape(count, size.divide(count).value_or(b.sizes.divide(size, count))));
}

void lowerSplitV(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getConstant(2);
  Shape sizes = node.getSizes(1, node.getNumOutputs());
  if (auto *open = llvm::find(sizes, Extent(-1)); open != sizes.end()) {
    Extent rest = x.getSize(axis);
    *open = 0;
    for (const Extent &size : sizes) {
      b.checkShape(size);
      rest = b.sizes.subtract(rest, size);
    }
    *open = rest;
  }
  splitInto(node, b, x, axis, sizes);
}

void lowerUnpack(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getOptions<schema::UnpackOptions>().axis();
  b.unify(x.getSize(axis), node.getNumOutputs(),
          "the size along the axis and the number of outputs");
  Tensors parts;
  for (int64_t index : llvm::seq(node.getNumOutputs()))
    parts.push_back(b.pick(x, axis, index));
  node.set(parts);
}

/// A start is moved so that the whole update fits.
void lowerDynamicUpdateSlice(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor update = node.input(1);
  require(update.element == x.element && update.getRank() == x.getRank(),
          "expected an update of the input's type and rank");
  Shape starts = node.getSizes(2, x.getRank());
  for (int64_t axis : getAxesFrom(x, 0)) {
    Extent room = b.sizes.subtract(x.getSize(axis), update.getSize(axis));
    b.requireAtLeast(room, 0, "what the update leaves of an axis");
    starts[axis] = b.sizes.min(b.sizes.max(starts[axis], 0), room);
  }
  node.set(Tensor{b.insert(update.value, x.value, starts), x.element});
}

} // namespace mlir::ingot::from_tflite
