//===- FoldConstants.cpp - Computing weights at compile time --------------===//

#include "Evaluate.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Fold/Passes.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "ingot/Fold/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// A result may have this many elements, and half as many again as it reads. So
/// tables of indices and padded weights fold, and broadcasts and masks do not.
static constexpr double kFreeElements = 1 << 16;
static constexpr double kMaxGrowth = 1.5;

/// An op may take this many scalar steps, some tens of milliseconds, and more
/// for each element that it reads. So the time is linear in the model's size.
static constexpr double kFreeSteps = 1 << 24;
static constexpr double kStepsPerElement = 32;

/// The evaluator adds in order, which is accurate only for short sums.
static constexpr double kMaxReductionLength = 4096;

/// Returns the product of `sizes`, as a double so that it cannot overflow.
static double countElements(ArrayRef<int64_t> sizes) {
  return llvm::product_of(sizes, 1.0);
}

static double countElements(Value tensor) {
  return countElements(cast<ShapedType>(tensor.getType()).getShape());
}

/// Returns the tensors that `op` reads, directly or through views, apart from
/// destinations that hold no elements of their own.
static SetVector<Value> getSources(Operation *op) {
  SetVector<Value> sources;
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands()) {
      Operation *producer = operand.getDefiningOp();
      if (auto view = dyn_cast_if_present<ViewOp>(producer))
        sources.insert(view.getSource());
      else if (isa<ShapedType>(operand.getType()) &&
               !isa_and_present<tensor::EmptyOp, linalg::FillOp>(producer))
        sources.insert(operand);
    }
  });
  return sources;
}

static bool isWorthFolding(Operation *op, ArrayRef<Value> sources) {
  double read = 0;
  for (Value source : sources)
    read += countElements(source);
  double written = countElements(op->getResult(0));
  if (written == 0 || written > kFreeElements + kMaxGrowth * read)
    return false;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return true;
  SmallVector<int64_t> loops = generic.getStaticLoopRanges();
  double iterations = countElements(loops);
  auto steps = static_cast<double>(generic.getBody()->getOperations().size());
  return ShapedType::isStaticShape(loops) &&
         iterations <= written * kMaxReductionLength &&
         iterations * steps <= kFreeSteps + kStepsPerElement * read;
}

namespace {
/// Evaluates ops in order. A context never frees an attribute, so a result
/// stays in a buffer until it is plain that something else than a folded op
/// reads it. Until then a cast of nothing stands for it in the IR.
class ConstantFolder {
public:
  /// Folds `op` if it can. Fails only if the data of a weight is missing.
  LogicalResult tryFold(Operation *op);

  /// Turns the results that are still read into weights or splat constants.
  void materialize(Operation *scope);

private:
  bool isKnown(Value tensor) const;
  FailureOr<ArrayRef<char>> getElements(Value tensor);
  void eraseFolded(Operation *op, ArrayRef<Value> sources);

  DenseMap<Value, Bytes> buffers;
};
} // namespace

bool ConstantFolder::isKnown(Value tensor) const {
  auto weight = tensor.getDefiningOp<WeightOp>();
  return weight ? !weight.getValue().getType().getEncoding()
                : buffers.contains(tensor);
}

FailureOr<ArrayRef<char>> ConstantFolder::getElements(Value tensor) {
  if (auto found = buffers.find(tensor); found != buffers.end())
    return ArrayRef<char>(found->second);
  WeightAttr weight = tensor.getDefiningOp<WeightOp>().getValue();
  FailureOr<ArrayRef<char>> data = getWeightData(weight, tensor.getLoc());
  if (failed(data) || (!weight.getStrides() && weight.getOffset() == 0))
    return data;

  StaticLayout dense = StaticLayout::of(weight.getType().getShape());
  int64_t elementBytes = getElementBytes(weight.getType().getElementType());
  Bytes &bytes = buffers[tensor];
  bytes.resize(dense.getNumElements() * elementBytes);
  copyElements(elementBytes, data->data(),
               {weight.getOffset(), dense.sizes, getWeightStrides(weight)},
               bytes.data(), dense);
  return ArrayRef<char>(bytes);
}

void ConstantFolder::eraseFolded(Operation *op, ArrayRef<Value> sources) {
  SetVector<Operation *> views;
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (auto view = operand.getDefiningOp<ViewOp>())
        if (!op->isAncestor(view))
          views.insert(view);
  });
  op->erase();
  for (Operation *view : views)
    if (view->use_empty())
      view->erase();
  for (Value source : sources)
    if (source.use_empty())
      buffers.erase(source);
}

LogicalResult ConstantFolder::tryFold(Operation *op) {
  if (!isa<linalg::GenericOp, tensor::PadOp, tensor::ConcatOp>(op) ||
      op->getNumResults() != 1)
    return success();
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SetVector<Value> sources = getSources(op);
  if (!type.hasStaticShape() || !fitsLane(type.getElementType()) ||
      !llvm::all_of(sources, [&](Value source) { return isKnown(source); }) ||
      !isWorthFolding(op, sources.getArrayRef()))
    return success();

  KnownTensors known;
  for (Value source : sources) {
    FailureOr<ArrayRef<char>> elements = getElements(source);
    if (failed(elements))
      return failure();
    known[source] = *elements;
  }
  std::optional<Bytes> bytes =
      llvm::TypeSwitch<Operation *, std::optional<Bytes>>(op)
          .Case<linalg::GenericOp, tensor::PadOp, tensor::ConcatOp>(
              [&](auto typed) { return evaluate(typed, known); });
  if (!bytes)
    return success();

  OpBuilder b(op);
  auto standIn =
      UnrealizedConversionCastOp::create(b, op->getLoc(), type, ValueRange());
  op->replaceAllUsesWith(standIn);
  buffers[standIn.getResult(0)] = std::move(*bytes);
  eraseFolded(op, sources.getArrayRef());
  return success();
}

static Value buildConstant(OpBuilder &b, Location loc, RankedTensorType type,
                           ArrayRef<char> bytes) {
  Type element = type.getElementType();
  int64_t size = getElementBytes(element);
  if (bytes.drop_front(size) != bytes.drop_back(size))
    return WeightOp::create(b, loc, makeWeight(type, bytes));
  Lane lane = 0;
  gatherLanes(element, bytes.data(), lane);
  Attribute value = isa<FloatType>(element)
                        ? Attribute(b.getFloatAttr(element, toReal(lane)))
                        : b.getIntegerAttr(element, lane);
  return arith::ConstantOp::create(b, loc, DenseElementsAttr::get(type, value));
}

void ConstantFolder::materialize(Operation *scope) {
  scope->walk([&](UnrealizedConversionCastOp standIn) {
    auto found = buffers.find(standIn->getResults().front());
    if (found == buffers.end())
      return;
    Value tensor = found->first;
    OpBuilder b(standIn);
    tensor.replaceAllUsesWith(
        buildConstant(b, tensor.getLoc(),
                      cast<RankedTensorType>(tensor.getType()), found->second));
    buffers.erase(found);
  });
}

/// Makes a weight of each view of `op`, if together they take no more room. A
/// reshape gains nothing from that, and a broadcast would be stored in full.
static void foldViewsOfWeight(WeightOp op) {
  WeightAttr weight = op.getValue();
  if (weight.getStrides() || weight.getType().getEncoding())
    return;
  double elements = 0;
  for (Operation *user : op->getUsers()) {
    auto view = dyn_cast<ViewOp>(user);
    if (!view || view->getNumOperands() != 1)
      return;
    View flat = View::of(view).coalesce();
    if (flat.isReshape() || llvm::is_contained(flat.strides, 0))
      return;
    elements += countElements(view);
  }
  if (elements > countElements(op))
    return;
  for (Operation *user : op->getUsers()) {
    auto view = cast<ViewOp>(user);
    OpBuilder b(op);
    view.replaceAllUsesWith(
        WeightOp::create(b, view.getLoc(),
                         WeightAttr::get(b.getContext(), view.getType(),
                                         weight.getData(),
                                         weight.getOffset() +
                                             view.getStaticOffsets().front(),
                                         view.getStaticStridesAttr()))
            .getResult());
  }
}

namespace {
struct FoldConstantsPass
    : ingot::impl::FoldConstantsPassBase<FoldConstantsPass> {
  void runOnOperation() override {
    ConstantFolder folder;
    WalkResult result = getOperation()->walk(
        [&](Operation *op) { return WalkResult(folder.tryFold(op)); });
    folder.materialize(getOperation());
    getOperation()->walk(foldViewsOfWeight);
    eraseDeadOps(getOperation());
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
