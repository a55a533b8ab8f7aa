//===- Tile.cpp - A box of a nest's iterations ----------------------------===//

#include "Tile.h"

using namespace mlir;
using namespace mlir::ingot;

Tile::Tile(const Nest &nest) {
  for (const Loop &loop : nest.loops)
    spans.push_back({{}, loop.extent, !loop.indexesResults()});
}

Tile Tile::narrow(int64_t loop, const Extent &skip, const Extent &extent,
                  ArrayRef<int64_t> choices) const {
  Tile tile = *this;
  Span &span = tile.spans[loop];
  span.start += skip;
  span.extent = extent;
  span.choices.assign(choices);
  return tile;
}

Tile Tile::only(ArrayRef<int64_t> loops) const {
  Tile tile = *this;
  for (auto [loop, span] : llvm::enumerate(tile.spans))
    if (!llvm::is_contained(loops, static_cast<int64_t>(loop)))
      span = {span.start, 1};
  return tile;
}

Tile Tile::reducing(ArrayRef<int64_t> loops) const {
  Tile tile = *this;
  for (auto [loop, span] : llvm::enumerate(tile.spans))
    span.reduces = llvm::is_contained(loops, static_cast<int64_t>(loop));
  return tile;
}

Tile Tile::withReduction(int64_t loop, const Extent &extent) const {
  Tile tile = *this;
  tile.spans.insert(tile.spans.begin() + loop, {{}, extent, /*reduces=*/true});
  return tile;
}

Offset Tile::locate(const Access &access) const {
  Offset position = access.offset;
  for (auto [span, stride] : llvm::zip_equal(spans, access.strides))
    position += span.start * stride;
  return position;
}

Access Tile::place(Value buffer, ArrayRef<Axis> axes) const {
  Access access{buffer, {}, Shape(spans.size(), 0)};
  Extent stride = 1;
  for (const auto &[loop, size] : llvm::reverse(axes)) {
    access.strides[loop] = stride;
    stride = stride * size;
  }
  access.offset = locate(access) * -1;
  return access;
}
