//===- Elements.cpp - Tensors that are known at compile time --------------===//

#include "Elements.h"

#include "ingot/Dialect/StridedSpan.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ingot;

std::optional<StaticLayout> StaticLayout::of(const View &view) {
  View flat = view.coalesce();
  std::optional<int64_t> offset = flat.offset.getStatic();
  if (!offset)
    return std::nullopt;
  StaticLayout layout{*offset, {}, {}};
  for (auto [size, stride] : llvm::zip_equal(flat.sizes, flat.strides)) {
    if (!size.isStatic() || !stride.isStatic())
      return std::nullopt;
    layout.sizes.push_back(size.getFactor());
    layout.strides.push_back(stride.getFactor());
  }
  return layout;
}

StaticLayout StaticLayout::of(ArrayRef<int64_t> sizes) {
  return {0, llvm::to_vector(sizes), computeStrides(sizes)};
}

void StaticLayout::getPositions(int64_t first,
                                MutableArrayRef<Lane> positions) const {
  if (sizes.empty())
    return llvm::fill(positions, offset);
  // The divisions are paid once for each run along the last axis.
  while (!positions.empty()) {
    int64_t position = offset;
    int64_t rest = first;
    for (size_t axis = sizes.size(); axis-- > 0; rest /= sizes[axis])
      position += rest % sizes[axis] * strides[axis];
    int64_t run =
        std::min(sizes.back() - first % sizes.back(), std::ssize(positions));
    int64_t stride = strides.back();
    for (Lane &lane : positions.take_front(run)) {
      lane = position;
      position += stride;
    }
    positions = positions.drop_front(run);
    first += run;
  }
}

const char *ingot::findSourceData(const KnownTensors &known, const View &view) {
  std::optional<StaticLayout> layout = StaticLayout::of(view);
  if (!layout || !known.contains(view.source))
    return nullptr;
  auto [first, last] =
      StridedSpan::of(layout->offset, layout->sizes, layout->strides);
  int64_t count = cast<ShapedType>(view.source.getType()).getNumElements();
  return first >= 0 && last < count ? known.at(view.source).data() : nullptr;
}

void ingot::copyElements(int64_t elementBytes, const char *from,
                         const StaticLayout &fromLayout, char *to,
                         const StaticLayout &toLayout) {
  std::array<Lane, kLanes> reads{};
  std::array<Lane, kLanes> writes{};
  int64_t total = fromLayout.getNumElements();
  for (int64_t first = 0; first < total; first += kLanes) {
    size_t count = std::min<size_t>(kLanes, total - first);
    fromLayout.getPositions(first, {reads.data(), count});
    toLayout.getPositions(first, {writes.data(), count});
    for (size_t i = 0; i < count; ++i)
      std::memcpy(to + writes[i] * elementBytes, from + reads[i] * elementBytes,
                  elementBytes);
  }
}
