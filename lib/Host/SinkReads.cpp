//===- SinkReads.cpp - The host of a GPU reads no tensor ------------------===//

#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SINKREADSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The ops that only the device can run, each after those that it depends on.
using DeviceOps = SetVector<Operation *>;

/// Returns what is wrong with a `use` of data by the host.
static StringRef describeUseOfData(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<cf::AssertOp, memref::AllocOp, func::ReturnOp>(user))
    return "a size depends on a tensor's elements";
  if (isa<scf::IfOp, scf::IndexSwitchOp>(user))
    return "a branch depends on a tensor's elements";
  auto loop = dyn_cast<scf::ForOp>(user);
  if (use.getOperandNumber() <
      (loop ? loop.getNumControlOperands() : isa<scf::ConditionOp>(user)))
    return "the length of a loop depends on a tensor's elements";
  return "control flow carries a scalar that depends on a tensor's elements";
}

static bool isOnWeights(Value buffer, func::FuncOp host) {
  auto view = buffer.getDefiningOp<memref::ViewOp>();
  return view && view.getSource() == findArgument(host, Role::Weights);
}

/// Finds the reads of the device's memory, and all that follows from them.
/// Reports an op among those that the host itself has to run.
static FailureOr<DeviceOps> findDeviceOps(func::FuncOp host) {
  DeviceOps found;
  WalkResult result = host.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    auto *data = llvm::find_if(op->getOpOperands(), [&](OpOperand &operand) {
      return found.contains(operand.get().getDefiningOp());
    });
    bool usesData = data != op->getOpOperands().end();
    if (isa<DispatchOp>(op) ||
        !(usesData || (load && !isOnWeights(load.getMemref(), host))))
      return WalkResult::advance();
    if (load || (isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
                 !op->hasTrait<OpTrait::IsTerminator>())) {
      found.insert(op);
      return WalkResult::advance();
    }
    emitError(op->getLoc(), describeUseOfData(*data))
        << ", but a GPU's launches are all decided before it runs";
    return WalkResult::interrupt();
  });
  if (result.wasInterrupted())
    return failure();
  return found;
}

/// Returns those of `deviceOps` that `dispatch` depends on, in order.
static DeviceOps findOpsBefore(DispatchOp dispatch,
                               const DeviceOps &deviceOps) {
  DeviceOps ops;
  auto addSources = [&](Operation *user) {
    for (Value operand : user->getOperands())
      if (deviceOps.contains(operand.getDefiningOp()))
        ops.insert(operand.getDefiningOp());
  };
  addSources(dispatch);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t next = 0; next < ops.size(); ++next)
    addSources(ops[next]);
  return topologicalSort(ops);
}

/// Returns a copy of `kernel` that starts with `ops`, and makes the inputs of
/// `dispatch` suit it.
static func::FuncOp prependOps(func::FuncOp kernel, DispatchOp dispatch,
                               const DeviceOps &ops) {
  func::FuncOp copy = kernel.clone();
  SmallVector<Value> inputs = dispatch.getInputs();
  auto b = OpBuilder::atBlockBegin(&copy.front());
  IRMapping inKernel;
  for (Operation *op : ops) {
    for (Value operand : op->getOperands()) {
      if (inKernel.contains(operand))
        continue;
      if (Operation *source = operand.getDefiningOp();
          source && source->hasTrait<OpTrait::ConstantLike>()) {
        b.clone(*source, inKernel);
        continue;
      }
      // A `func.func` can take any type, so this cannot fail.
      (void)copy.insertArgument(inputs.size(), operand.getType(), {},
                                operand.getLoc());
      inKernel.map(operand, copy.getArgument(inputs.size()));
      inputs.push_back(operand);
    }
    b.clone(*op, inKernel);
  }

  BitVector computed(copy.getNumArguments());
  SmallVector<Value> kept;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    computed[index] = ops.contains(input.getDefiningOp());
    if (computed[index])
      copy.getArgument(index).replaceAllUsesWith(inKernel.lookup(input));
    else
      kept.push_back(input);
  }
  (void)copy.eraseArguments(computed);
  dispatch.getInputsMutable().assign(kept);
  return copy;
}

static void sinkIntoKernel(func::FuncOp kernel, ArrayRef<DispatchOp> dispatches,
                           const DeviceOps &deviceOps, SymbolTable &symbols) {
  SmallVector<func::FuncOp> variants;
  bool isStillUsed = false;
  for (DispatchOp dispatch : dispatches) {
    DeviceOps ops = findOpsBefore(dispatch, deviceOps);
    isStillUsed |= ops.empty();
    if (ops.empty())
      continue;
    OwningOpRef<func::FuncOp> variant = prependOps(kernel, dispatch, ops);
    auto *known = llvm::find_if(variants, [&](func::FuncOp other) {
      return OperationEquivalence::isRegionEquivalentTo(
          &other.getBody(), &variant->getBody(),
          OperationEquivalence::IgnoreLocations);
    });
    if (known == variants.end()) {
      known = &variants.emplace_back(variant.release());
      symbols.insert(*known, Block::iterator(kernel));
    }
    dispatch.setKernel(known->getName());
  }
  if (!isStillUsed)
    symbols.erase(kernel);
}

/// Makes each load that is left read the host's own copy of the weights.
static void readWeightsOnHost(func::FuncOp host) {
  host.walk([&](memref::LoadOp load) {
    OpBuilder b(load);
    auto view =
        cast<memref::ViewOp>(b.clone(*load.getMemref().getDefiningOp()));
    view.getSourceMutable().assign(getOrAppendArgument(
        host, Role::HostWeights, getBytesType(b.getContext())));
    load.getMemrefMutable().assign(view);
  });
}

static LogicalResult sinkReads(ModuleOp module, HostProgram &program) {
  if (findArgument(program.host, Role::HostWeights))
    return success();
  FailureOr<DeviceOps> deviceOps = findDeviceOps(program.host);
  if (failed(deviceOps))
    return failure();
  SymbolTable symbols(module);
  for (auto &[kernel, dispatches] : program.kernels)
    sinkIntoKernel(kernel, dispatches, *deviceOps, symbols);
  for (Operation *op : llvm::reverse(*deviceOps))
    op->erase();
  readWeightsOnHost(program.host);
  return success();
}

namespace {
struct SinkReads : ingot::impl::SinkReadsPassBase<SinkReads> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    if (failed(program) || failed(sinkReads(getOperation(), *program)))
      signalPassFailure();
  }
};
} // namespace
