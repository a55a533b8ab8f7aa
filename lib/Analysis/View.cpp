//===- View.cpp - Strided views of tensors --------------------------------===//

#include "ingot/Analysis/View.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::ingot;

static View viewWhole(Value tensor) {
  Shape shape = getShape(tensor);
  return {tensor, {}, shape, getDenseStrides(shape)};
}

View View::of(Value tensor) {
  auto op = tensor.getDefiningOp<ViewOp>();
  if (!op)
    return viewWhole(tensor);
  View view{op.getSource(), {}, getShape(tensor), {}};
  view.offset += Extent::of(op.getMixedOffset());
  for (OpFoldResult stride : op.getMixedStrides())
    view.strides.push_back(Extent::of(stride));
  return view;
}

/// Adds `expr * scale` to the position that `view` reads, if `expr` is linear
/// in loops that have no stride yet, or a static one.
static bool addToPosition(View &view, AffineExpr expr, const Extent &scale) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    view.offset += scale * constant.getValue();
    return true;
  }
  if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
    Extent &stride = view.strides[loop.getPosition()];
    if (stride != 0 && !(stride.isStatic() && scale.isStatic()))
      return false;
    stride = stride == 0 ? scale : stride.getFactor() + scale.getFactor();
    return true;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add)
    return addToPosition(view, binary.getLHS(), scale) &&
           addToPosition(view, binary.getRHS(), scale);
  if (expr.getKind() == AffineExprKind::Mul)
    if (auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS()))
      return addToPosition(view, binary.getLHS(), scale * factor.getValue());
  return false;
}

std::optional<View> View::ofOperand(linalg::LinalgOp op, OpOperand &operand) {
  if (!isa<RankedTensorType>(operand.get().getType()))
    return std::nullopt;
  return of(operand.get())
      .through(op.getMatchingIndexingMap(&operand), getLoopExtents(op));
}

std::optional<View> View::through(AffineMap map,
                                  ArrayRef<Extent> extents) const {
  View view{source, offset, Shape(extents), Shape(extents.size(), 0)};
  for (auto [expr, stride] : llvm::zip(map.getResults(), strides))
    if (!addToPosition(view, expr, stride))
      return std::nullopt;
  return view;
}

bool View::isDense() const {
  View flat = coalesce();
  return flat.sizes.empty() || flat.sizes.front() == 0 ||
         (flat.getRank() == 1 && flat.strides.front() == 1);
}

bool View::isReshape() const {
  return offset.isZero() && isDense() &&
         product(sizes) == product(getShape(source));
}

std::optional<SmallVector<int64_t>> View::getDenseOrder() const {
  auto left = llvm::filter_to_vector(llvm::seq(getRank()), [&](int64_t axis) {
    return sizes[axis] != 1 && strides[axis] != 0;
  });
  // Symbolic strides cannot be sorted, but the next one is always known.
  SmallVector<int64_t> order;
  Extent covered = 1;
  while (!left.empty()) {
    auto *next = llvm::find_if(
        left, [&](int64_t axis) { return strides[axis] == covered; });
    if (next == left.end())
      return std::nullopt;
    covered = covered * sizes[*next];
    order.insert(order.begin(), *next);
    left.erase(next);
  }
  return order;
}

View View::permute(ArrayRef<int64_t> order) const {
  View view{source, offset, {}, {}};
  for (int64_t axis : order) {
    view.sizes.push_back(sizes[axis]);
    view.strides.push_back(strides[axis]);
  }
  return view;
}

View View::slice(int64_t axis, const Extent &start, const Extent &size,
                 const Extent &step) const {
  View view = *this;
  view.offset += start * strides[axis];
  view.sizes[axis] = size;
  view.strides[axis] = strides[axis] * step;
  return view;
}

View View::slice(OffsetSizeAndStrideOpInterface op,
                 const llvm::SmallBitVector &dropped) const {
  View view = *this;
  SmallVector<int64_t> kept;
  for (int64_t axis : llvm::seq(getRank())) {
    view = view.slice(axis, Extent::of(op.getMixedOffsets()[axis]),
                      Extent::of(op.getMixedSizes()[axis]),
                      Extent::of(op.getMixedStrides()[axis]));
    if (!dropped.test(axis))
      kept.push_back(axis);
  }
  return view.permute(kept);
}

View View::broadcast(int64_t axis, const Extent &size) const {
  View view = *this;
  view.sizes.insert(view.sizes.begin() + axis, size);
  view.strides.insert(view.strides.begin() + axis, 0);
  return view;
}

View View::coalesce() const {
  if (llvm::is_contained(sizes, 0))
    return {source, {}, {0}, {1}};
  View view{source, offset, {}, {}};
  for (auto [size, stride] : llvm::zip(sizes, strides)) {
    if (size == 1)
      continue;
    if (!view.sizes.empty() && view.strides.back() == size * stride) {
      view.sizes.back() = view.sizes.back() * size;
      view.strides.back() = stride;
    } else {
      view.sizes.push_back(size);
      view.strides.push_back(stride);
    }
  }
  return view;
}

std::optional<View> View::reshape(ArrayRef<Extent> shape) const {
  View view{source, offset, Shape(shape), getDenseStrides(shape)};
  if (isDense())
    return view;
  View rest = coalesce();
  for (int64_t axis = view.getRank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1)
      continue;
    std::optional<Extent> outer = rest.sizes.empty()
                                      ? std::nullopt
                                      : rest.sizes.back().divide(shape[axis]);
    if (!outer)
      return std::nullopt;
    view.strides[axis] = rest.strides.back();
    rest.sizes.back() = *outer;
    rest.strides.back() = rest.strides.back() * shape[axis];
    if (*outer == 1) {
      rest.sizes.pop_back();
      rest.strides.pop_back();
    }
  }
  return rest.sizes.empty() ? std::optional(view) : std::nullopt;
}

Value View::build(OpBuilder &b, Location loc) const {
  auto type = cast<RankedTensorType>(source.getType());
  auto isAsStatic = [](const Extent &size, int64_t typed) {
    return size.isStatic() == ShapedType::isStatic(typed);
  };
  if (offset.isZero() && sizes == getShape(source) && isDense() &&
      llvm::equal(sizes, type.getShape(), isAsStatic))
    return source;
  OpFoldResult start = offset.build(b, loc);
  SmallVector<OpFoldResult> builtSizes = buildExtents(b, loc, sizes);
  return ViewOp::create(b, loc, source, start, builtSizes,
                        buildExtents(b, loc, strides));
}

Value View::buildAs(OpBuilder &b, Location loc, RankedTensorType type) const {
  if (source.getType() == type && offset.isZero() && isDense() &&
      sizes == getShape(source))
    return source;
  OpFoldResult start = offset.build(b, loc);
  SmallVector<OpFoldResult> builtSizes;
  for (auto [size, typed] : llvm::zip(sizes, type.getShape())) {
    if (ShapedType::isStatic(typed))
      builtSizes.push_back(b.getIndexAttr(typed));
    else
      builtSizes.push_back(size.buildValue(b, loc));
  }
  return ViewOp::create(b, loc, source, start, builtSizes,
                        buildExtents(b, loc, strides));
}

Value View::buildCopy(OpBuilder &b, Location loc) const {
  Value input = build(b, loc);
  Value empty = buildEmpty(b, loc, sizes, getElementTypeOrSelf(source));
  AffineMap identity = b.getMultiDimIdentityMap(getRank());
  return linalg::GenericOp::create(
             b, loc, empty.getType(), input, empty,
             ArrayRef{identity, identity},
             SmallVector<utils::IteratorType>(getRank(),
                                              utils::IteratorType::parallel),
             [](OpBuilder &b, Location loc, ValueRange elements) {
               linalg::YieldOp::create(b, loc, elements.front());
             })
      .getResult(0);
}

Shape ingot::getLoopExtents(linalg::LinalgOp op) {
  // Destinations come last and know their sizes best, so they have the last
  // word, except against a static size.
  SmallVector<std::optional<Extent>> found(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands())
    for (auto [axis, expr] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        std::optional<Extent> &extent = found[loop.getPosition()];
        if (!extent || !extent->isStatic())
          extent = Extent::of(operand.get(), static_cast<int64_t>(axis));
      }
  Shape extents;
  for (const std::optional<Extent> &extent : found)
    extents.push_back(extent.value_or(0));
  return extents;
}

Value ingot::buildReshape(OpBuilder &b, Location loc, Value tensor,
                          ArrayRef<Extent> shape) {
  View view = View::of(tensor);
  if (std::optional<View> reshaped = view.reshape(shape))
    return reshaped->build(b, loc);
  return View{view.buildCopy(b, loc), {}, Shape(shape), getDenseStrides(shape)}
      .build(b, loc);
}
