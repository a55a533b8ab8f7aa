//===- Outline.cpp - Kernels become distinct functions --------------------===//

#include "Constants.h"
#include "InPlace.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Outline/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_OUTLINEPASS
#include "ingot/Outline/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Builds the function for one fused op, and the operands of its dispatch.
class KernelOutliner {
public:
  explicit KernelOutliner(FusedOp fused);

  OwningOpRef<func::FuncOp> kernel;
  SmallVector<Value> operands;

private:
  Value addArgument(Value operand, Type type);
  Value captureExtent(const Extent &extent);
  Value captureFlat(Value tensor);
  Value capture(OpOperand &use);

  Location loc;
  OpBuilder host;
  OpBuilder inside;
  DenseMap<std::pair<Value, int64_t>, Value> atoms;
  DenseMap<Value, Value> flatTensors;
  DenseMap<Value, Value> captured;
};

/// Keeps one function of each structure.
class KernelTable {
public:
  explicit KernelTable(ModuleOp module) : symbols(module) {}

  /// Returns the function in the module that is equivalent to `kernel`.
  func::FuncOp intern(OwningOpRef<func::FuncOp> kernel);

private:
  SymbolTable symbols;
  DenseMap<llvm::hash_code, SmallVector<func::FuncOp, 1>> kernels;
  int64_t count = 0;
};
} // namespace

Value KernelOutliner::addArgument(Value operand, Type type) {
  operands.push_back(operand);
  return kernel->front().addArgument(type, loc);
}

/// Passes only the run-time factors, so that the kernel can still tell which of
/// its sizes and strides are multiples of which.
Value KernelOutliner::captureExtent(const Extent &extent) {
  Extent rebuilt = extent.getFactor();
  for (auto [value, axis] : extent.getAtoms()) {
    Value &argument = atoms[{value, axis}];
    if (!argument)
      argument = addArgument(
          axis < 0 ? value : tensor::DimOp::create(host, loc, value, axis),
          host.getIndexType());
    rebuilt = rebuilt * Extent::of(argument);
  }
  return rebuilt.buildValue(inside, loc);
}

Value KernelOutliner::captureFlat(Value tensor) {
  Value &argument = flatTensors[tensor];
  if (!argument)
    argument = addArgument(tensor,
                           RankedTensorType::get(ShapedType::kDynamic,
                                                 getElementTypeOrSelf(tensor)));
  return argument;
}

/// Returns what stands in the kernel for the outside value of `use`.
Value KernelOutliner::capture(OpOperand &use) {
  Value value = use.get();
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (isa<ViewOp>(use.getOwner()) && type)
    return captureFlat(value);
  if (Value known = captured.lookup(value))
    return known;

  Value result;
  if (type && type.getEncoding()) {
    result = addArgument(value, type);
  } else if (type) {
    View view{captureFlat(value), {}, {}, {}};
    for (const Extent &size : getShape(value))
      view.sizes.push_back(size.isStatic() ? size
                                           : Extent::of(captureExtent(size)));
    view.strides = getDenseStrides(view.sizes);
    result = view.buildAs(inside, loc, type);
  } else if (value.getType().isIndex()) {
    result = captureExtent(Extent::of(value));
  } else if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
    result = inside.clone(*constant)->getResult(0);
  } else {
    result = addArgument(value, value.getType());
  }
  return captured[value] = result;
}

KernelOutliner::KernelOutliner(FusedOp fused)
    : loc(fused.getLoc()), host(fused), inside(fused.getContext()) {
  // The host knows every size, so the kernel need not take a tensor to ask it.
  for (auto dim : llvm::make_early_inc_range(fused.getOps<tensor::DimOp>()))
    if (areValuesDefinedAbove(ValueRange(dim.getSource()), fused.getRegion()) &&
        dim.getConstantIndex()) {
      dim.replaceAllUsesWith(Extent::of(dim.getResult()).buildValue(host, loc));
      dim.erase();
    }

  kernel = func::FuncOp::create(loc, "", host.getFunctionType({}, {}));
  kernel->setPrivate();
  Block *body = kernel->addEntryBlock();
  inside.setInsertionPointToStart(body);
  SmallVector<OpOperand *> uses;
  visitUsedValuesDefinedAbove(fused.getRegion(), fused.getRegion(),
                              [&](OpOperand *use) { uses.push_back(use); });
  for (OpOperand *use : uses)
    use->set(capture(*use));

  for (auto view : fused.getOps<ViewOp>()) {
    int64_t offset = view.getStaticOffsets().front();
    if (offset == 0 || ShapedType::isDynamic(offset))
      continue;
    view.getOffsetsMutable().assign(
        addArgument(Extent(offset).buildValue(host, loc), host.getIndexType()));
    view.setStaticOffsets(ShapedType::kDynamic);
  }
  // So the layers that fill a concatenation can share a kernel too.
  for (OpResult result : fused.getResults()) {
    tensor::InsertSliceOp insert = getColumnsWrite(result);
    if (!insert || !insert.getOffsets().empty())
      continue;
    Value first = Extent(insert.getStaticOffsets()[1]).buildValue(host, loc);
    insert.getOffsetsMutable().assign(addArgument(first, first.getType()));
    insert.setStaticOffsets({0, ShapedType::kDynamic});
  }

  body->getOperations().splice(body->end(), fused.getBody()->getOperations());
  IRRewriter rewriter(&body->back());
  rewriter.replaceOpWithNewOp<func::ReturnOp>(&body->back(),
                                              body->back().getOperands());
  kernel->setType(
      host.getFunctionType(body->getArgumentTypes(), fused.getResultTypes()));

  ScheduleAttr schedule = fused.getScheduleAttr();
  if (!schedule)
    schedule = ScheduleAttr::get(fused.getContext(), KernelKind::Generic);
  getIngotDialect(fused.getContext())
      .getKernelAttrHelper()
      .setAttr(*kernel, schedule);
}

func::FuncOp KernelTable::intern(OwningOpRef<func::FuncOp> kernel) {
  ScheduleAttr schedule = getIngotDialect(kernel->getContext())
                              .getKernelAttrHelper()
                              .getAttr(*kernel);
  llvm::hash_code hash =
      llvm::hash_combine(schedule, kernel->getFunctionType());
  kernel->getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  for (func::FuncOp known : kernels[hash])
    if (getIngotDialect(known.getContext())
                .getKernelAttrHelper()
                .getAttr(known) == schedule &&
        OperationEquivalence::isRegionEquivalentTo(
            &known.getBody(), &kernel->getBody(),
            OperationEquivalence::IgnoreLocations))
      return known;

  kernel->setName(
      (stringifyKernelKind(schedule.getKind()) + "_" + Twine(count++)).str());
  symbols.insert(*kernel);
  return kernels[hash].emplace_back(kernel.release());
}

/// Builds a destination for each result of `fused`.
static FailureOr<SmallVector<Value>> buildDestinations(FusedOp fused) {
  if (Value carried = makeInPlace(fused))
    return SmallVector<Value>{carried};
  OpBuilder b(fused);
  SmallVector<Value> destinations;
  for (OpResult result : fused.getResults()) {
    if (tensor::InsertSliceOp insert = getColumnsWrite(result);
        insert && insert.getDest().getParentBlock() != fused.getBody()) {
      destinations.push_back(takeDestination(insert));
      continue;
    }
    for (auto [axis, size] : llvm::enumerate(getShape(result)))
      if (llvm::any_of(size.getAtoms(),
                       [&](Extent::Atom atom) { return atom.value == result; }))
        return emitError(fused.getLoc(), "the size of axis ")
               << axis << " of this " << result.getType()
               << " depends on data, which is not supported";
    destinations.push_back(buildEmptyLike(b, fused.getLoc(), result));
  }
  return destinations;
}

namespace {
struct OutlinePass : ingot::impl::OutlinePassBase<OutlinePass> {
  void runOnOperation() override {
    SmallVector<FusedOp> groups;
    // The links of a chain stay in its kernel.
    getOperation().walk<WalkOrder::PreOrder>([&](FusedOp fused) {
      groups.push_back(fused);
      return WalkResult::skip();
    });
    KernelTable table(getOperation());
    struct Uses {
      SmallVector<DispatchOp> dispatches;
      /// How many of the last inputs are lifted constants in all of them.
      size_t constants = std::numeric_limits<size_t>::max();
    };
    llvm::MapVector<func::FuncOp, Uses> usesOfKernels;
    for (FusedOp fused : groups) {
      FailureOr<SmallVector<Value>> destinations = buildDestinations(fused);
      if (failed(destinations))
        return signalPassFailure();
      KernelOutliner outliner(fused);
      IRRewriter rewriter(fused);
      SmallVector<TypedAttr> constants = liftConstants(*outliner.kernel);
      for (TypedAttr value : constants)
        outliner.operands.push_back(
            arith::ConstantOp::create(rewriter, fused.getLoc(), value));
      func::FuncOp kernel = table.intern(std::move(outliner.kernel));
      Uses &uses = usesOfKernels[kernel];
      uses.constants = std::min(uses.constants, constants.size());
      uses.dispatches.push_back(rewriter.replaceOpWithNewOp<DispatchOp>(
          fused, fused.getResultTypes(), kernel.getName(), Value(),
          outliner.operands, *destinations));
    }
    for (auto &[kernel, uses] : usesOfKernels)
      restoreConstants(kernel, uses.constants, uses.dispatches);
  }
};
} // namespace
