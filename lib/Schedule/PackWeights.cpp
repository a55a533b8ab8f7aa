//===- PackWeights.cpp - Lay weights out in panels ------------------------===//

#include "Schedules.h"
#include "TiedWeights.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Schedule/Legality.h"
#include "ingot/Schedule/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "ingot/Schedule/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

SmallVector<int64_t> ingot::getPackedLoops(const Nest &nest, const Access &read,
                                           int64_t vectorLoop) {
  SmallVector<int64_t> loops =
      llvm::filter_to_vector(llvm::seq(nest.getNumLoops()), [&](int64_t loop) {
        return loop != vectorLoop && read.variesAlong(loop);
      });
  loops.push_back(vectorLoop);
  return loops;
}

/// Returns `read` with positions in the weight's data, if no loop runs on past
/// the end of an axis of the weight, as none of a slice does.
static std::optional<Access> readSlice(const Nest &nest, Access read,
                                       WeightAttr weight) {
  if (weight.getType().getNumElements() == 0)
    return std::nullopt;
  ArrayRef<int64_t> shape = weight.getType().getShape();
  SmallVector<int64_t> dense = computeStrides(shape);
  SmallVector<int64_t> strides = getWeightStrides(weight);
  SmallVector<int64_t> last =
      delinearize(read.offset.getStatic().value_or(0), dense);
  read.offset = {};
  read.offset += weight.getOffset() + linearize(last, strides);
  for (auto [loop, stride] : llvm::zip_equal(nest.loops, read.strides)) {
    if (stride.getFactor() < 0)
      return std::nullopt;
    SmallVector<int64_t> step = delinearize(stride.getFactor(), dense);
    for (auto [index, distance] : llvm::zip_equal(last, step))
      index += distance * (loop.extent.getFactor() - 1);
    stride = linearize(step, strides);
  }
  if (!std::ranges::equal(last, shape, std::less()))
    return std::nullopt;
  return read;
}

/// Returns `read` with positions in the weight's data, not in its own elements.
static std::optional<Access> readData(const Nest &nest, Access read,
                                      WeightAttr weight) {
  View data{{}, {}, getShape(read.source), {}};
  llvm::append_range(data.strides, getWeightStrides(weight));
  if (data.isDense()) {
    read.offset += weight.getOffset();
    return read;
  }
  if (std::optional<Access> slice = readSlice(nest, read, weight))
    return slice;

  std::optional<SmallVector<int64_t>> order = nest.getDenseOrder(read);
  std::optional<View> reshaped =
      order ? data.reshape(nest.getExtents(*order)) : std::nullopt;
  if (!reshaped || read.offset.getStatic() != 0)
    return std::nullopt;
  read.offset += weight.getOffset();
  for (auto [loop, stride] : llvm::zip_equal(*order, reshaped->strides))
    read.strides[loop] = stride;
  return read;
}

bool ingot::canPackWeight(const Nest &nest, const Access &read,
                          int64_t vectorLoop) {
  auto op = read.source ? read.source.getDefiningOp<WeightOp>() : nullptr;
  if (!op || op.getType().getEncoding() || !read.variesAlong(vectorLoop) ||
      !read.bounds.empty() || !read.offset.getStatic())
    return false;
  int64_t elements = 1;
  for (int64_t loop : getPackedLoops(nest, read, vectorLoop)) {
    if (!nest.loops[loop].extent.isStatic() || !read.strides[loop].isStatic())
      return false;
    elements *= nest.loops[loop].extent.getFactor();
  }
  // Overlapping windows would store elements several times.
  return elements <= op.getType().getNumElements();
}

/// Returns what `read` reads along `loops`, in `panels` if those are given.
/// Fails only if the weight's data is missing.
static FailureOr<WeightAttr> getPackedWeight(const Nest &nest,
                                             const Access &read,
                                             ArrayRef<int64_t> loops,
                                             PanelsAttr panels) {
  WeightAttr weight = read.source.getDefiningOp<WeightOp>().getValue();
  std::optional<Access> data = readData(nest, read, weight);
  // One loop may span axes that lie apart in the data, as a filter's taps and
  // channels do. Then the elements are first put in the weight's own order.
  if (!data) {
    SmallVector<char> bytes;
    llvm::raw_svector_ostream os(bytes);
    if (failed(writePacked(weight, read.source.getLoc(), os)))
      return failure();
    weight = makeWeight(weight.getType(), bytes);
    // MLIR keeps one element of a splat.
    bool isSplat = weight.getStrides() != nullptr;
    data = isSplat ? Access{{}, {}, Shape(nest.getNumLoops(), 0)} : read;
  }

  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  for (int64_t loop : loops) {
    shape.push_back(nest.loops[loop].extent.getFactor());
    strides.push_back(data->strides[loop].getFactor());
  }
  MLIRContext *context = weight.getContext();
  auto type =
      RankedTensorType::get(shape, weight.getType().getElementType(), panels);
  return WeightAttr::get(context, type, weight.getData(),
                         data->offset.getStatic().value_or(0),
                         DenseI64ArrayAttr::get(context, strides));
}

static void eraseIfUnused(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!isa_and_present<ViewOp, WeightOp>(op) || !op->use_empty())
    return;
  Value source = isa<ViewOp>(op) ? op->getOperand(0) : Value();
  op->erase();
  if (source)
    eraseIfUnused(source);
}

/// A CPU's schedule says how wide a panel is. A GPU's block reads its panels
/// together, and gains nothing from more than two cache lines of each.
static int64_t choosePanelWidth(const Nest &nest, ScheduleAttr schedule) {
  if (schedule.getThreads() == 1)
    return getPanelWidth(schedule);
  constexpr int64_t kWidestBlockPanel = 64;
  auto useful = static_cast<int64_t>(llvm::bit_ceil<uint64_t>(
      nest.loops[schedule.getVectorLoop()].extent.estimate()));
  return std::min({schedule.getTaskColumns(), kWidestBlockPanel, useful});
}

static LogicalResult packWeights(FusedOp fused) {
  ScheduleAttr schedule = fused.getScheduleAttr();
  if (!schedule ||
      !llvm::is_contained(
          {KernelKind::Contraction, KernelKind::Window, KernelKind::Winograd},
          schedule.getKind()))
    return success();
  bool isWindow = schedule.getKind() == KernelKind::Window;
  std::optional<Nest> nest = Nest::ofKernel(*fused.getBody());
  int64_t vectorLoop = schedule.getVectorLoop();
  if (!nest || !nest->init || vectorLoop < 0 ||
      vectorLoop >= nest->getNumLoops() ||
      nest->getNumLoops() !=
          cast<linalg::GenericOp>(nest->anchor).getNumLoops())
    return success();

  auto generic = cast<linalg::GenericOp>(nest->anchor);
  OpBuilder b(fused);
  for (const auto &[scalar, read] : nest->head.reads) {
    auto argument = dyn_cast<BlockArgument>(scalar);
    if (!argument || argument.getOwner() != generic.getBody() ||
        !canPackWeight(*nest, read, vectorLoop))
      continue;
    // A window's filter is small, and only needs its lanes side by side.
    if (isWindow && read.strides[vectorLoop] == 1)
      continue;
    PanelsAttr panels =
        isWindow
            ? PanelsAttr()
            : PanelsAttr::get(b.getContext(), choosePanelWidth(*nest, schedule),
                              schedule.getGroup());
    SmallVector<int64_t> loops = getPackedLoops(*nest, read, vectorLoop);
    FailureOr<WeightAttr> packed = getPackedWeight(*nest, read, loops, panels);
    if (failed(packed))
      return failure();
    OpOperand *operand = generic.getMatchingOpOperand(argument);
    SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
    maps[operand->getOperandNumber()] =
        b.getMultiDimIdentityMap(generic.getNumLoops())
            .getSubMap(llvm::to_vector_of<unsigned>(loops));
    generic.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
    Value old = operand->get();
    operand->set(WeightOp::create(b, read.source.getLoc(), *packed));
    eraseIfUnused(old);
  }
  return success();
}

namespace {
struct PackWeightsPass : ingot::impl::PackWeightsPassBase<PackWeightsPass> {
  void runOnOperation() override {
    WalkResult walk = getOperation().walk(
        [](FusedOp fused) { return WalkResult(packWeights(fused)); });
    if (walk.wasInterrupted())
      return signalPassFailure();
    shareTiedWeights(getOperation());
  }
};
} // namespace
