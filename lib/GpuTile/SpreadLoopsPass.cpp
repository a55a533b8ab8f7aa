//===- SpreadLoopsPass.cpp - The generic path, in parallel ----------------===//

#include "IndependentLoops.h"
#include "LoopSpreader.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/GpuTile/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GPUSPREADLOOPSPASS
#include "ingot/GpuTile/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The most threads that may each have all 255 registers.
static constexpr int64_t kGenericThreads = 256;

/// One block takes this many iterations in less time than a launch.
static constexpr double kIterationsOfALaunch = 4 * kGenericThreads;

/// With fewer iterations than this, a thread for each would leave most of a GPU
/// idle.
static constexpr double kIterationsToFillAGpu = 64 * kGenericThreads;

namespace {
/// Top-level code that one launch runs.
struct Phase {
  scf::ExecuteRegionOp code;
  /// The loops that the grid shares. With none, there is one block.
  SmallVector<scf::ForOp> loops;
  /// Whether an iteration of `loops` is a block's, and not a thread's.
  bool takesBlocks = true;
};

/// Cuts the body of a kernel into phases, and leaves only its setup.
class PhaseFinder {
public:
  explicit PhaseFinder(Block &body);

  SmallVector<Phase, 0> phases;

private:
  bool joinsSetup(Operation &op);
  void addPhase(ArrayRef<Operation *> ops);

  Block &body;
  /// What every thread of every phase can compute on entry.
  DenseSet<Value> setup;
  /// The part of that which the host can compute too.
  DenseSet<Value> scalars;
};
} // namespace

bool PhaseFinder::joinsSetup(Operation &op) {
  auto usesOnly = [&](const DenseSet<Value> &values) {
    return llvm::all_of(op.getOperands(),
                        [&](Value value) { return values.contains(value); });
  };
  if (op.getNumRegions() != 0 || isa<CheckedIndexOp>(op) || !usesOnly(setup) ||
      !(isMemoryEffectFree(&op) || isa<cf::AssertOp>(op)))
    return false;
  setup.insert_range(op.getResults());
  if (usesOnly(scalars) &&
      llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>))
    scalars.insert_range(op.getResults());
  return true;
}

void PhaseFinder::addPhase(ArrayRef<Operation *> ops) {
  ImplicitLocOpBuilder b(ops.back()->getLoc(), body.getTerminator());
  Phase phase{scf::ExecuteRegionOp::create(b, TypeRange()), {}};
  b.createBlock(&phase.code.getRegion());
  Operation *end = scf::YieldOp::create(b);
  for (Operation *op : ops)
    op->moveBefore(end);

  phase.loops = findIndependentLoops(
      phase.code, [&](Value bound) { return scalars.contains(bound); });
  double iterations = estimateIterations(phase.loops);
  phase.takesBlocks = phase.loops.empty() ||
                      (iterations < kIterationsToFillAGpu &&
                       hasOtherIndependentLoops(phase.code, phase.loops));
  bool isStatic = llvm::all_of(phase.loops, [](scf::ForOp loop) {
    return getConstantIntValue(loop.getUpperBound()).has_value();
  });
  if (!phase.takesBlocks && isStatic && iterations <= kIterationsOfALaunch)
    phase = {phase.code, {}};
  if (!phase.loops.empty() || phases.empty() || !phases.back().loops.empty())
    return phases.push_back(phase);

  // Within one block, a barrier does what a launch would.
  for (Operation *op : ops)
    op->moveBefore(phases.back().code.getRegion().front().getTerminator());
  phase.code.erase();
}

PhaseFinder::PhaseFinder(Block &body) : body(body) {
  for (Value argument : body.getArguments()) {
    setup.insert(argument);
    if (!isa<ShapedType>(argument.getType()))
      scalars.insert(argument);
  }
  SmallVector<Operation *> work;
  DenseMap<Operation *, size_t> numbers;
  for (Operation &op : body.without_terminator()) {
    if (joinsSetup(op))
      continue;
    numbers[&op] = work.size();
    work.push_back(&op);
  }

  // Only memory passes from one launch to the next.
  SmallVector<ArrayRef<Operation *>> groups;
  size_t begin = 0;
  size_t lastUse = 0;
  for (auto [number, op] : llvm::enumerate(work)) {
    for (Operation *user : op->getUsers())
      lastUse = std::max(lastUse, numbers[body.findAncestorOpInBlock(*user)]);
    // A failed assertion must stop what follows it, which no later launch
    // knows.
    if (isa<cf::AssertOp>(op))
      lastUse = work.size() - 1;
    if (lastUse > number)
      continue;
    groups.push_back(ArrayRef(work).slice(begin, number + 1 - begin));
    begin = number + 1;
  }
  for (ArrayRef<Operation *> group : groups)
    addPhase(group);
}

/// Builds the blocks of `phase`, which are none unless it `isCurrent`.
static void buildPhase(BlockBuilder &b, Phase phase, Value isCurrent) {
  LoopSpreader spreader(b, phase.code, phase.loops);
  Index count = spreader.getCount();
  if (count.getStatic() == 0)
    return phase.code.erase();
  Index blocks = phase.takesBlocks ? count : ceilDivide(count, b.getThreads());
  if (isCurrent)
    blocks = Index(b, b.select(isCurrent, blocks.build(b), Index(0).build(b)),
                   0, blocks.getHigh());
  Block &code = phase.code.getRegion().front();
  b.forEachBlock(blocks, [&](ArrayRef<Index> block) {
    if (phase.takesBlocks) {
      spreader.takeIteration(block.front());
      return shareAmongThreads(b, code);
    }
    Index number = block.front() * b.getThreads() + b.getThread();
    b.addIf(b.isLess(number, count), [&] { spreader.takeIteration(number); });
  });
  code.getTerminator()->erase();
  IRRewriter(b.getContext()).inlineBlockBefore(&code, phase.code);
  phase.code.erase();
}

/// Replaces each of `dispatches` with one for each of `count` phases, and
/// returns the argument of `kernel` that tells them apart.
static Value dispatchPhases(func::FuncOp kernel,
                            ArrayRef<DispatchOp> dispatches, int64_t count) {
  size_t position = DispatchOp(dispatches.front()).getInputs().size();
  for (DispatchOp dispatch : dispatches) {
    ImplicitLocOpBuilder b(dispatch.getLoc(), dispatch);
    for (int64_t phase : llvm::seq(count)) {
      Value number = arith::ConstantIndexOp::create(b, phase);
      cast<DispatchOp>(b.clone(*dispatch)).getInputsMutable().append(number);
    }
    dispatch.erase();
  }
  // A `func.func` can take any type, so this cannot fail.
  (void)kernel.insertArgument(position, IndexType::get(kernel.getContext()), {},
                              kernel.getLoc());
  return kernel.getArgument(position);
}

/// Brings the bounds of inner loops out to where the outer ones begin.
static void hoistArithmetic(LoopLikeOpInterface loop) {
  moveLoopInvariantCode(
      loop.getLoopRegions(),
      [&](Value value, Region *) { return loop.isDefinedOutsideOfLoop(value); },
      [](Operation *op, Region *) {
        return isa<arith::ArithDialect>(op->getDialect()) && isPure(op) &&
               !mayTrap(op);
      },
      [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
}

static void spreadLoops(func::FuncOp kernel, ArrayRef<DispatchOp> dispatches,
                        const Target &target) {
  // Each thread would have its own copy of a stack buffer, and scratch must be
  // the host's by now, to outlast a launch.
  WalkResult walk = kernel.walk([](Operation *op) {
    return WalkResult(success(!isa<memref::AllocaOp, memref::AllocOp>(op)));
  });
  if (walk.wasInterrupted() || !kernel.getBody().hasOneBlock())
    return;
  kernel.walk(hoistArithmetic);
  if (!hasOtherIndependentLoops(kernel, {}))
    return;

  SmallVector<Phase, 0> phases = PhaseFinder(kernel.front()).phases;
  Value current;
  if (phases.size() > 1)
    current = dispatchPhases(kernel, dispatches, std::ssize(phases));
  IRMapping noTensors;
  BlockBuilder b(kernel.front(), noTensors, target, kGenericThreads);
  for (auto [number, phase] : llvm::enumerate(phases))
    buildPhase(b, phase,
               current ? b.isEqual({b, current}, static_cast<int64_t>(number))
                       : Value());
  getIngotDialect(b.getContext())
      .getKernelAttrHelper()
      .setAttr(kernel,
               ScheduleAttr::get(b.getContext(), KernelKind::Generic, -1, 1, 1,
                                 -1, 1, 1, 1, 1, false, false, false,
                                 kGenericThreads, 1, 0, 0, 1, 1));
}

namespace {
struct GpuSpreadLoopsPass
    : ingot::impl::GpuSpreadLoopsPassBase<GpuSpreadLoopsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    llvm::MapVector<func::FuncOp, SmallVector<DispatchOp>> kernels;
    getOperation().walk([&](DispatchOp dispatch) {
      auto kernel = symbols.lookup<func::FuncOp>(dispatch.getKernel());
      ScheduleAttr schedule =
          getIngotDialect(&getContext()).getKernelAttrHelper().getAttr(kernel);
      if (schedule == ScheduleAttr::get(&getContext(), KernelKind::Generic) &&
          dispatch.getNumResults() == 0 && !dispatch.getTasks())
        kernels[kernel].push_back(dispatch);
    });
    for (auto &[kernel, dispatches] : kernels)
      spreadLoops(kernel, dispatches, *target);
  }
};
} // namespace
