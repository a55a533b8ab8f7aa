//===- ScalarizeControl.cpp - Counters and conditions on the host ---------===//

#include "Unrolling.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SCALARIZECONTROLPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// One tensor that control flow carries: all of these have the same type.
struct CarriedTensor {
  SmallVector<OpOperand *, 2> sources;
  SmallVector<Value, 2> targets;
};

class ControlScalarizer {
public:
  explicit ControlScalarizer(func::FuncOp host) : host(host) {}
  void run();

private:
  void addCarried(CarriedTensor tensor);
  void addCarriedBy(Operation *op);
  void findDeviceTensors();
  void carryAsScalar(const CarriedTensor &tensor);
  void findNeededOps(SmallVector<Value> pending);

  func::FuncOp host;
  SmallVector<CarriedTensor, 0> carried;
  DenseMap<OpOperand *, size_t> carriedFrom;
  DenseMap<Value, size_t> carriedTo;
  /// The tensors that the host cannot compute.
  DenseSet<Value> onDevice;
  /// The ops that it is to compute, and the reads of their results.
  DenseSet<Operation *> needed;
};
} // namespace

void ControlScalarizer::addCarried(CarriedTensor tensor) {
  if (!isa<TensorType>(tensor.targets.front().getType()))
    return;
  for (OpOperand *source : tensor.sources)
    carriedFrom[source] = carried.size();
  for (Value target : tensor.targets)
    carriedTo[target] = carried.size();
  carried.push_back(std::move(tensor));
}

void ControlScalarizer::addCarriedBy(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    for (BlockArgument argument : loop.getRegionIterArgs())
      addCarried({{loop.getTiedLoopInit(argument),
                   loop.getTiedLoopYieldedValue(argument)},
                  {argument, loop.getTiedLoopResult(argument)}});
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (auto [index, argument] : llvm::enumerate(loop.getBeforeArguments()))
      addCarried(
          {{&op->getOpOperand(index), &loop.getYieldOp()->getOpOperand(index)},
           {argument}});
    for (auto [index, argument] : llvm::enumerate(loop.getAfterArguments()))
      addCarried({{&loop.getConditionOp().getArgsMutable()[index]},
                  {argument, op->getResult(index)}});
  } else if (isa<scf::IfOp, scf::IndexSwitchOp>(op)) {
    for (OpResult result : op->getResults()) {
      CarriedTensor tensor{{}, {result}};
      for (Region &region : op->getRegions())
        tensor.sources.push_back(
            &region.front().back().getOpOperand(result.getResultNumber()));
      addCarried(std::move(tensor));
    }
  }
}

void ControlScalarizer::findDeviceTensors() {
  SmallVector<Value> pending;
  auto mark = [&](ValueRange values) {
    for (Value value : values)
      if (isa<TensorType>(value.getType()) && onDevice.insert(value).second)
        pending.push_back(value);
  };
  auto isScalarized = [&](Value value) {
    return carriedTo.contains(value) && isUnrollable(value) &&
           cast<ShapedType>(value.getType()).getNumElements() == 1;
  };
  host.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      if (!isScalarized(argument))
        mark(argument);
    for (Operation &op : *block)
      if (!isUnrollable(&op))
        mark(llvm::filter_to_vector(ValueRange(op.getResults()),
                                    std::not_fn(isScalarized)));
  });
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      if (auto found = carriedFrom.find(&use); found != carriedFrom.end())
        mark(carried[found->second].targets);
      else
        mark(use.getOwner()->getResults());
    }
  }
}

/// Builds a tensor of `type` whose one element is `scalar`.
static Operation *buildBox(OpBuilder &b, Value scalar, RankedTensorType type) {
  Location loc = scalar.getLoc();
  Value empty =
      tensor::EmptyOp::create(b, loc, type.getShape(), type.getElementType());
  return linalg::GenericOp::create(
      b, loc, type, ValueRange(), empty,
      b.getMultiDimIdentityMap(type.getRank()),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &body, Location, ValueRange) {
        linalg::YieldOp::create(body, loc, scalar);
      });
}

void ControlScalarizer::carryAsScalar(const CarriedTensor &tensor) {
  auto type = cast<RankedTensorType>(tensor.targets.front().getType());
  OpBuilder b(host);
  for (OpOperand *source : tensor.sources) {
    b.setInsertionPoint(source->getOwner());
    Location loc = source->get().getLoc();
    SmallVector<Value> origin(type.getRank(),
                              arith::ConstantIndexOp::create(b, loc, 0));
    auto read = tensor::ExtractOp::create(b, loc, source->get(), origin);
    needed.insert(read);
    source->set(read);
  }
  for (Value target : tensor.targets) {
    b.setInsertionPointAfterValue(target);
    target.setType(type.getElementType());
    Operation *box = buildBox(b, target, type);
    needed.insert_range(SmallVector{box, box->getOperand(0).getDefiningOp()});
    target.replaceUsesWithIf(box->getResult(0), [&](OpOperand &use) {
      return !box->isAncestor(use.getOwner());
    });
  }
}

void ControlScalarizer::findNeededOps(SmallVector<Value> pending) {
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    // A tensor that is carried as a scalar by now is done.
    if (!isa<TensorType>(value.getType()))
      continue;
    if (auto found = carriedTo.find(value); found != carriedTo.end()) {
      for (OpOperand *source : carried[found->second].sources)
        pending.push_back(source->get());
      carryAsScalar(carried[found->second]);
    } else if (Operation *op = value.getDefiningOp();
               needed.insert(op).second) {
      llvm::append_range(pending, op->getOperands());
    }
  }
}

void ControlScalarizer::run() {
  host.walk([&](Operation *op) { addCarriedBy(op); });
  findDeviceTensors();
  SmallVector<Value> read;
  host.walk([&](tensor::ExtractOp op) {
    Value tensor = op.getTensor();
    if (op->getParentOfType<linalg::LinalgOp>() || onDevice.contains(tensor) ||
        tensor.getDefiningOp<WeightOp>())
      return;
    needed.insert(op);
    read.push_back(tensor);
  });
  findNeededOps(std::move(read));

  SmallVector<Operation *> ordered;
  host.walk([&](Operation *op) {
    if (needed.contains(op))
      ordered.push_back(op);
  });
  Unroller unroller;
  for (Operation *op : ordered)
    unroller.unroll(op);
}

namespace {
struct ScalarizeControl
    : ingot::impl::ScalarizeControlPassBase<ScalarizeControl> {
  void runOnOperation() override { ControlScalarizer(getOperation()).run(); }
};
} // namespace
