//===- HoistSlices.cpp - Compute only the part that is read ---------------===//

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Fold/Passes.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_HOISTSLICESPASS
#include "ingot/Fold/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The indices along one axis of a tensor that a view reads.
struct AxisSlice {
  int64_t axis;
  Extent start;
  Extent count;
  Extent step;
  bool operator==(const AxisSlice &) const = default;
};

/// A view that takes `width` consecutive elements of every `period` of its
/// source, and no others.
struct PeriodicView {
  View view;
  Extent start;
  Extent width;
  Extent period;
  /// The axes that step from one period to another.
  SmallVector<int64_t> outer;

  static std::optional<PeriodicView> of(ViewOp op);
  std::optional<AxisSlice> getSlice() const;

  /// Returns the same elements, of a source that holds no others.
  View getCompact() const;
};
} // namespace

/// Removes from `axes` those that together walk a range in steps of `stride`,
/// and returns the length of that range.
static Extent takeDenseAxes(const View &view, SmallVector<int64_t> &axes,
                            Extent stride) {
  for (;;) {
    auto *next = llvm::find_if(
        axes, [&](int64_t axis) { return view.strides[axis] == stride; });
    if (next == axes.end())
      return stride;
    stride = stride * view.sizes[*next];
    axes.erase(next);
  }
}

std::optional<PeriodicView> PeriodicView::of(ViewOp op) {
  View view = View::of(op);
  Extent whole = product(getShape(view.source));
  if (whole == 0 || product(view.sizes) == 0)
    return std::nullopt;
  SmallVector<int64_t> outer =
      llvm::filter_to_vector(llvm::seq(view.getRank()), [&](int64_t axis) {
        return view.sizes[axis] != 1 && view.strides[axis] != 0;
      });
  Extent width = takeDenseAxes(view, outer, 1);
  PeriodicView periodic{view, Extent::of(op.getMixedOffset()), width, whole,
                        outer};
  if (outer.empty())
    return periodic;
  for (int64_t axis : outer) {
    SmallVector<int64_t> left = outer;
    periodic.period = view.strides[axis];
    if (takeDenseAxes(view, left, periodic.period) == whole && left.empty())
      return periodic;
  }
  return std::nullopt;
}

std::optional<AxisSlice> PeriodicView::getSlice() const {
  Shape shape = getShape(view.source);
  Shape strides = getDenseStrides(shape);
  for (int64_t axis : llvm::seq(std::ssize(shape))) {
    std::optional<Extent> first = start.divide(strides[axis]);
    std::optional<Extent> taken = width.divide(strides[axis]);
    std::optional<Extent> among = period.divide(strides[axis]);
    // A smaller saving would not pay for kernels that other layers do not
    // share.
    if (!first || !taken || !among || !taken->isStatic() ||
        (among->isStatic() && among->getFactor() < 2 * taken->getFactor()))
      continue;
    if (*among == shape[axis])
      return AxisSlice{axis, *first, *taken, 1};
    if (std::optional<Extent> periods = shape[axis].divide(*among);
        periods && *taken == 1)
      return AxisSlice{axis, *first, *periods, *among};
  }
  return std::nullopt;
}

View PeriodicView::getCompact() const {
  View compact{view.source, {}, view.sizes, view.strides};
  for (int64_t axis : outer)
    compact.strides[axis] =
        view.strides[axis].divide(period).value_or(0) * width;
  return compact;
}

/// For each operand of an op, the axis that runs along one of the result's, or
/// -1 if there is none.
using OperandAxes = std::optional<SmallVector<int64_t>>;

static OperandAxes getOperandAxes(linalg::GenericOp op, int64_t axis) {
  auto loop =
      dyn_cast<AffineDimExpr>(op.getIndexingMapsArray().back().getResult(axis));
  // A bad index is an error even in a row that nothing reads.
  if (!loop || op.hasIndexSemantics() || !isMemoryEffectFree(op) ||
      !op.getBody()->getOps<CheckedIndexOp>().empty() ||
      !isa_and_present<tensor::EmptyOp, linalg::FillOp>(
          op.getDpsInits().front().getDefiningOp()))
    return std::nullopt;
  SmallVector<int64_t> axes;
  for (AffineMap map : op.getIndexingMapsArray()) {
    axes.push_back(-1);
    for (auto [index, expr] : llvm::enumerate(map.getResults())) {
      if (!expr.isFunctionOfDim(loop.getPosition()))
        continue;
      if (expr != loop || axes.back() >= 0)
        return std::nullopt;
      axes.back() = static_cast<int64_t>(index);
    }
  }
  return axes;
}

static OperandAxes getOperandAxes(AttentionOp op, int64_t axis) {
  int64_t queries = op.getType().getRank() - 2;
  if (axis > queries)
    return std::nullopt;
  SmallVector<int64_t> axes(op->getNumOperands(), axis);
  if (axis == queries)
    axes[op.getKeyMutable().getOperandNumber()] =
        axes[op.getValueMutable().getOperandNumber()] = -1;
  return axes;
}

static OperandAxes getOperandAxes(Operation *op, int64_t axis) {
  return llvm::TypeSwitch<Operation *, OperandAxes>(op)
      .Case<linalg::GenericOp, AttentionOp>(
          [&](auto typed) { return getOperandAxes(typed, axis); })
      .Case<SoftmaxOp, NormOp>([&](auto rows) -> OperandAxes {
        if (std::cmp_equal(rows.getAxis(), axis) || !rows.getSummary().empty())
          return std::nullopt;
        return SmallVector<int64_t>{axis};
      })
      .Default(std::nullopt);
}

static RankedTensorType getSlicedType(Value tensor, const AxisSlice &slice) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[slice.axis] = slice.count.getStatic().value_or(ShapedType::kDynamic);
  return type.clone(shape);
}

static Value buildSlice(OpBuilder &b, Location loc, Value tensor,
                        const AxisSlice &slice) {
  RankedTensorType type = getSlicedType(tensor, slice);
  View view =
      View::of(tensor).slice(slice.axis, slice.start, slice.count, slice.step);
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  if (!fill && !tensor.getDefiningOp<tensor::EmptyOp>())
    return view.buildAs(b, loc, type);
  SmallVector<Value> sizes;
  for (auto [axis, size] : llvm::enumerate(view.sizes))
    if (type.isDynamicDim(axis))
      sizes.push_back(size.buildValue(b, loc));
  Value empty = tensor::EmptyOp::create(b, loc, type, sizes);
  return fill ? linalg::FillOp::create(b, loc, fill.value(), empty).getResult(0)
              : empty;
}

/// Makes `op` compute only a slice, if that is all that its users read.
static void hoistSlice(Operation *op) {
  SmallVector<std::pair<ViewOp, View>, 1> readers;
  std::optional<AxisSlice> slice;
  for (Operation *user : op->getUsers()) {
    auto view = dyn_cast<ViewOp>(user);
    std::optional<PeriodicView> periodic =
        view && user->getBlock() == op->getBlock() ? PeriodicView::of(view)
                                                   : std::nullopt;
    std::optional<AxisSlice> read =
        periodic ? periodic->getSlice() : std::nullopt;
    if (!read || (slice && *read != *slice))
      return;
    slice = read;
    readers.emplace_back(view, periodic->getCompact());
  }
  OperandAxes axes = slice ? getOperandAxes(op, slice->axis) : std::nullopt;
  if (!axes)
    return;

  // Only where it is first read is the slice's start known, and checked.
  op->moveBefore(
      *llvm::min_element(op->getUsers(), [](Operation *lhs, Operation *rhs) {
        return lhs->isBeforeInBlock(rhs);
      }));
  OpBuilder b(op);
  for (auto [operand, axis] : llvm::zip_equal(op->getOpOperands(), *axes)) {
    if (axis < 0)
      continue;
    Value old = operand.get();
    operand.set(buildSlice(b, op->getLoc(), old,
                           {axis, slice->start, slice->count, slice->step}));
    if (old.use_empty() && old.getDefiningOp<ViewOp>())
      old.getDefiningOp()->erase();
  }
  op->getResult(0).setType(getSlicedType(op->getResult(0), *slice));
  for (auto &[reader, compact] : readers) {
    b.setInsertionPoint(reader);
    reader.replaceAllUsesWith(
        compact.buildAs(b, reader.getLoc(), reader.getType()));
    reader.erase();
  }
}

namespace {
struct HoistSlicesPass : ingot::impl::HoistSlicesPassBase<HoistSlicesPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (isa<linalg::GenericOp, SoftmaxOp, NormOp, AttentionOp>(op) &&
          op->getNumResults() == 1)
        ops.push_back(op);
    });
    for (Operation *op : llvm::reverse(ops))
      hoistSlice(op);
    eraseDeadOps(getOperation());
  }
};
} // namespace
