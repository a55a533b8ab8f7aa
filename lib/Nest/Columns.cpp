//===- Columns.cpp - A tensor as some columns of a wider one --------------===//

#include "ingot/Nest/Columns.h"

#include "ingot/Dialect/IngotOps.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The first and the last of some columns.
struct ColumnRange {
  int64_t first;
  int64_t last;
};
} // namespace

/// Returns the columns that `view` touches in rows of `width`, if each of its
/// axes either keeps to a column or keeps to a row.
static std::optional<ColumnRange> findColumnRange(const View &view,
                                                  int64_t width) {
  std::optional<int64_t> offset = view.offset.getStatic();
  if (!offset)
    return std::nullopt;
  int64_t start = llvm::mod(*offset, width);
  ColumnRange range{start, start};
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides)) {
    if (size == 1 || stride.divide(width))
      continue;
    if (!size.isStatic() || !stride.isStatic())
      return std::nullopt;
    int64_t reach = (size.getFactor() - 1) * stride.getFactor();
    (reach < 0 ? range.first : range.last) += reach;
  }
  if (range.first < 0 || range.last >= width)
    return std::nullopt;
  return range;
}

std::optional<View> ingot::spreadRows(View view, int64_t width, int64_t pitch) {
  if (!findColumnRange(view, width))
    return std::nullopt;
  int64_t row = llvm::divideFloorSigned(*view.offset.getStatic(), width);
  view.offset += row * (pitch - width);
  for (Extent &stride : view.strides)
    if (std::optional<Extent> rows = stride.divide(width))
      stride = *rows * pitch;
  return view;
}

LogicalResult ingot::spreadWrite(Nest &nest, size_t index, int64_t width,
                                 int64_t pitch) {
  Access &write = nest.writes[index].access;
  // Weights are packed along an anchor's own loops, so those stay whole.
  for (int64_t loop : nest.getResultLoops()) {
    std::optional<Extent> inner = Extent(width).divide(write.strides[loop]);
    if (!nest.anchor && inner && *inner != 1 &&
        *inner != nest.loops[loop].extent &&
        succeeded(nest.split(loop, *inner)))
      break;
  }
  std::optional<View> spread = spreadRows(nest.getView(write), width, pitch);
  if (!spread)
    return failure();
  write.strides = spread->strides;
  return success();
}

/// Returns whether the kernel of `op` can update its destination in place: it
/// is new, or another group gave it and this one reads only other columns.
static bool canUpdateColumns(tensor::InsertSliceOp op) {
  Value matrix = op.getDest();
  if (matrix.getDefiningOp<tensor::EmptyOp>())
    return true;
  int64_t first = op.getStaticOffsets()[1];
  auto isApart = [&](Operation *user) {
    if (user == op || isa<tensor::DimOp>(user) ||
        !op->getParentOp()->isAncestor(user))
      return true;
    auto view = dyn_cast<ViewOp>(user);
    std::optional<ColumnRange> range =
        view ? findColumnRange(View::of(view), op.getType().getDimSize(1))
             : std::nullopt;
    return range && (range->last < first ||
                     range->first >= first + op.getStaticSizes()[1]);
  };
  return matrix.getDefiningOp<FusedOp>() && ShapedType::isStatic(first) &&
         llvm::all_of(matrix.getUsers(), isApart);
}

LogicalResult ingot::addColumnsWrite(Nest &nest, tensor::InsertSliceOp op) {
  View inserted = View::of(op.getSource());
  const Element *write =
      llvm::find_if(nest.writes, [&](const Element &element) {
        return element.access.source == inserted.source;
      });
  RankedTensorType type = op.getType();
  if (write == nest.writes.end() || (nest.anchor && !nest.init) ||
      type.getRank() != 2 || type.isDynamicDim(1) || op.isDynamicSize(1) ||
      op.getStaticSizes()[1] == 0 || op.getStaticOffsets()[0] != 0 ||
      !op.hasUnitStride() || !inserted.isReshape() || !canUpdateColumns(op))
    return failure();

  nest.writes.push_back(Element(*write));
  if (failed(spreadWrite(nest, nest.writes.size() - 1, op.getStaticSizes()[1],
                         type.getDimSize(1))))
    return failure();
  Access &access = nest.writes.back().access;
  access.source = op;
  access.offset += Extent::of(op.getMixedOffsets()[1]);
  return success();
}
