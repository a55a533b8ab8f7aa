//===- DistributeTasks.cpp - From parallel loops to ranges of tasks -------===//

#include "HostModule.h"
#include "Recomputation.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

#include <cmath>

namespace mlir::ingot {
#define GEN_PASS_DEF_DISTRIBUTETASKSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The least work that is worth sharing. Starting a spinning worker, moving
/// operands to its cache and hearing back take several round trips between
/// cores, of some hundred cycles each.
static constexpr double kMinParallelCycles = 3000;

/// Returns whether `op` sets a variable on the stack, which each range has its
/// own copy of.
static bool setsLocalVariable(Operation &op) {
  auto store = dyn_cast<memref::StoreOp>(op);
  return store && store.getMemRef().getDefiningOp<memref::AllocaOp>();
}

/// Returns the loops whose iterations are the tasks of `kernel`: none if it
/// does anything else that must not be repeated for each range.
static SmallVector<scf::ForallOp> getTaskLoops(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock())
    return {};
  SmallVector<scf::ForallOp> loops;
  for (Operation &op : kernel.front().without_terminator()) {
    auto loop = dyn_cast<scf::ForallOp>(op);
    if (loop && loop.isNormalized() && loop.getNumResults() == 0)
      loops.push_back(loop);
    else if (!wouldOpBeTriviallyDead(&op) && !isa<cf::AssertOp>(op) &&
             !setsLocalVariable(op))
      return {};
  }
  return loops;
}

/// Returns how many tasks of `loops` it takes to reach `kMinParallelCycles`.
static int64_t getMinParallel(ArrayRef<scf::ForallOp> loops) {
  double tasks = 0;
  double cycles = 0;
  for (scf::ForallOp loop : loops) {
    double iterations = 1;
    for (OpFoldResult bound : loop.getMixedUpperBound())
      iterations *= static_cast<double>(Extent::of(bound).estimate());
    IntegerAttr cost =
        getIngotDialect(loop.getContext()).getCyclesAttrHelper().getAttr(loop);
    tasks += iterations;
    cycles += iterations *
              (cost ? std::max(1.0, cost.getValue().signedRoundToDouble())
                    : kMinParallelCycles);
  }
  double needed =
      cycles > 0 ? std::ceil(kMinParallelCycles * tasks / cycles) : 0;
  return std::max<int64_t>(2, static_cast<int64_t>(needed));
}

/// Replaces `loop`, whose tasks start at `first`, by a loop over those of them
/// that lie in `[begin, end)`. Returns where its tasks end.
static Value distributeLoop(scf::ForallOp loop, Value first, Value begin,
                            Value end, bool isLast) {
  IRRewriter b(loop);
  Location loc = loop.getLoc();
  Value zero = arith::ConstantIndexOp::create(b, loc, 0);
  Value one = arith::ConstantIndexOp::create(b, loc, 1);
  SmallVector<Value> sizes = loop.getUpperBound(b);
  Value count = one;
  for (Value size : sizes)
    count = b.createOrFold<arith::MulIOp>(
        loc, b.createOrFold<arith::MaxSIOp>(loc, size, zero), count);

  Value lower = b.createOrFold<arith::SubIOp>(loc, begin, first);
  if (lower != begin)
    lower = arith::MaxSIOp::create(b, loc, lower, zero);
  Value upper = b.createOrFold<arith::SubIOp>(loc, end, first);
  if (!isLast)
    upper = arith::MinSIOp::create(b, loc, upper, count);
  Value next = b.createOrFold<arith::AddIOp>(loc, count, first);

  auto tasks = scf::ForOp::create(b, loc, lower, upper, one);
  b.setInsertionPointToStart(tasks.getBody());
  SmallVector<Value> indices(sizes.size(), tasks.getInductionVar());
  for (size_t axis = sizes.size(); axis > 1; --axis) {
    Value rest = indices[axis - 1];
    indices[axis - 1] =
        b.createOrFold<arith::RemUIOp>(loc, rest, sizes[axis - 1]);
    indices[axis - 2] =
        b.createOrFold<arith::DivUIOp>(loc, rest, sizes[axis - 1]);
  }
  b.eraseOp(loop.getTerminator());
  b.inlineBlockBefore(loop.getBody(), tasks.getBody()->getTerminator(),
                      indices);
  b.eraseOp(loop);
  return next;
}

static LogicalResult distributeKernel(func::FuncOp kernel,
                                      ArrayRef<DispatchOp> dispatches) {
  Location loc = kernel.getLoc();
  Block &entry = kernel.front();
  auto b = OpBuilder::atBlockBegin(&entry);
  SmallVector<scf::ForallOp> loops = getTaskLoops(kernel);
  int64_t minParallel = getMinParallel(loops);
  Value count = arith::ConstantIndexOp::create(b, loc, loops.empty() ? 1 : 0);

  Value begin = entry.addArgument(b.getIndexType(), loc);
  Value end = entry.addArgument(b.getIndexType(), loc);
  entry.addArgument(b.getIndexType(), loc);
  kernel.setType(b.getFunctionType(entry.getArgumentTypes(), {}));
  for (scf::ForallOp loop : loops)
    count = distributeLoop(loop, count, begin, end, loop == loops.back());

  for (DispatchOp dispatch : dispatches) {
    b.setInsertionPoint(dispatch);
    Recomputation atDispatch(b);
    atDispatch.map(entry.getArguments(), dispatch.getInputs());
    Value tasks = atDispatch.get(count);
    if (!tasks)
      return emitError(loc, "expected loop bounds that follow from the "
                            "kernel's scalar arguments");
    dispatch.getTasksMutable().assign(tasks);
    dispatch.setMinParallel(minParallel);
  }
  return success();
}

namespace {
struct DistributeTasks : ingot::impl::DistributeTasksPassBase<DistributeTasks> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    if (failed(program))
      return signalPassFailure();
    for (auto &[kernel, dispatches] : program->kernels)
      if (!dispatches.front().getTasks() &&
          failed(distributeKernel(kernel, dispatches)))
        return signalPassFailure();
  }
};
} // namespace
