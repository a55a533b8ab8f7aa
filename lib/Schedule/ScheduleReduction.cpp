//===- ScheduleReduction.cpp - Contractions and windows -------------------===//
//
// A reduction is told apart by its strides, not by the op that it came from. If
// an operand is the same in every lane, it is a contraction: a matmul or a
// convolution. If none is, it is a window: a depthwise convolution, a pool, or
// a sum over an outer axis. If its operands are contiguous only along a
// reduction loop, it is a set of rows.
//
//===----------------------------------------------------------------------===//

#include "DotProductTile.h"
#include "RegisterTile.h"
#include "Schedules.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// A tile of fewer steps than this ends before a line could arrive from memory.
static constexpr int64_t kStepsToHideAMiss = 64;

/// With fewer stripes of rows than this, two threads cannot share them evenly.
static constexpr int64_t kEnoughRowTasks = 4;

/// Packing at run time costs about as much as a few register tiles that use the
/// copy, so it needs some to pay for it, and a task shares it among at least
/// this many.
static constexpr int64_t kTilesToPayForPacking = 4;
static constexpr int64_t kTilesPerPacking = 16;

/// A window's task has about this many register tiles, unless one has enough
/// steps to be a task by itself.
static constexpr int64_t kTilesPerWindowTask = 16;
static constexpr int64_t kStepsOfATask = 256;

/// Returns the reads of memory that change from lane to lane.
static SmallVector<Access> getVectorOperands(const Nest &nest,
                                             int64_t vectorLoop) {
  return llvm::filter_to_vector(
      nest.head.getAccesses(), [&](const Access &read) {
        return read.source && read.variesAlong(vectorLoop);
      });
}

/// Returns the parallel loop along which `operands` are reused best, or -1.
static int64_t findReuseLoop(const Nest &nest, ArrayRef<Access> operands,
                             int64_t vectorLoop) {
  int64_t best = -1;
  auto worth = [&](int64_t loop) {
    return std::min<int64_t>(nest.loops[loop].extent.estimate(), 4);
  };
  for (int64_t loop : nest.getLoops(Role::Parallel))
    if (loop != vectorLoop && (best < 0 || worth(loop) >= worth(best)) &&
        llvm::none_of(operands, [&](const Access &read) {
          return read.variesAlong(loop);
        }))
      best = loop;
  return best;
}

/// Returns a reduction loop that can be vectorized with no gather, or -1.
static int64_t findContiguousReduction(const Nest &nest) {
  if (!nest.getCombiner())
    return -1;
  int64_t best = -1;
  for (int64_t loop : nest.getLoops(Role::Reduction))
    if (llvm::all_of(nest.head.reads, [&](const Element &read) {
          const Access &access = read.access;
          return access.bounds.empty() &&
                 (!access.source || access.strides[loop] == 0 ||
                  access.strides[loop] == 1);
        }))
      best = loop;
  return best;
}

/// Returns what a step needs for one accumulator, with room for a short tail. A
/// longer one runs as a loop of its own.
static VectorDemand getTileDemand(const Nest &nest, int64_t vectorLoop) {
  constexpr int64_t kShortTailVectors = 3;
  VectorDemand demand = VectorDemand::ofHead(nest, vectorLoop);
  // The rows share an operand, so a term needs a vector of its own unless it is
  // part of a multiply-add.
  std::optional<Combiner> combiner = nest.getCombiner();
  if (!combiner || !isa<arith::AddFOp, arith::AddIOp>(combiner->getOp()) ||
      !isa_and_present<arith::MulFOp, arith::MulIOp>(
          combiner->getTerm().getDefiningOp()))
    ++demand.vectors;
  int64_t tail = VectorDemand::ofTail(nest, vectorLoop).vectors;
  if (tail <= kShortTailVectors)
    demand.vectors = std::max(demand.vectors, tail);
  return demand;
}

static TileProblem getTileProblem(const Nest &nest, const Schedule &s) {
  TileProblem problem{s.rowLoop < 0 ? 1 : nest.loops[s.rowLoop].extent,
                      nest.loops[s.vectorLoop].extent,
                      s.lanes,
                      0,
                      0,
                      0};
  for (const Element &read : nest.head.reads) {
    bool alongRows = s.rowLoop >= 0 && read.access.variesAlong(s.rowLoop);
    if (!read.access.variesAlong(s.vectorLoop))
      problem.rowOperands += alongRows;
    else
      ++(alongRows ? problem.tileOperands : problem.vectorOperands);
  }
  // Rows that look up their operands share none, and each pays for its own
  // positions. One wide row pays once.
  if (llvm::any_of(nest.head.ops, llvm::IsaPred<tensor::ExtractOp>))
    problem.rows = 1;
  problem.demand = getTileDemand(nest, s.vectorLoop);
  return problem;
}

/// Returns how many tasks there are at least, before the columns are divided.
static int64_t countRowTasks(const Nest &nest, const Schedule &s) {
  int64_t tasks = 1;
  for (int64_t loop : nest.getLoops(Role::Parallel))
    if (loop != s.vectorLoop)
      tasks *= llvm::divideCeil(nest.loops[loop].extent.getFactor(),
                                loop == s.rowLoop ? s.taskRows : 1);
  return tasks;
}

/// A block of columns is read once for each tile of rows, so it must stay in
/// L2, and leave half of that for the rows passing through. Where those would
/// come back slowly, the next block has to arrive in the same half.
static int64_t getBlockBytes(const Target &target) {
  int64_t half = target.l2Bytes / 2;
  return target.hasSlowL3 ? half / 2 : half;
}

static void chooseTasks(const Nest &nest, ArrayRef<Access> operands,
                        const Target &target, Schedule &s) {
  int64_t width = s.lanes * s.vectors;
  int64_t panels = std::max<int64_t>(
      llvm::divideCeil(nest.loops[s.vectorLoop].extent.estimate(), width), 1);
  s.taskRows = s.rows;
  if (s.pack)
    s.taskRows *= kTilesPerPacking;
  else if (s.kind == KernelKind::Window && s.rowLoop >= 0 &&
           product(nest.getExtents(nest.getLoops(Role::Reduction)))
                   .getFactor() < kStepsOfATask)
    s.taskRows *= llvm::divideCeil(kTilesPerWindowTask, panels);
  // The tiles that meet padding are generated one by one, so a task takes them
  // all.
  if (s.rowLoop >= 0 && nest.findBound(s.rowLoop))
    s.taskRows = nest.loops[s.rowLoop].extent.getFactor();

  int64_t blocks = 1;
  if (s.kind == KernelKind::Contraction) {
    int64_t columnBytes = 0;
    for (const Access &operand : operands)
      columnBytes +=
          product(nest.getExtents(nest.getLoops(Role::Reduction))).estimate() *
          getElementBytes(getElementTypeOrSelf(operand.source));
    blocks = std::max<int64_t>(
        llvm::divideCeil(columnBytes * width * panels, getBlockBytes(target)),
        1);
  }
  // Otherwise threads split the rows, as they did in the layer before, so each
  // reads what it wrote itself. Only very few rows make them split the weights
  // instead.
  s.byColumns = s.kind == KernelKind::Contraction &&
                (blocks > 1 || countRowTasks(nest, s) < kEnoughRowTasks);
  while (blocks < panels && blocks * countRowTasks(nest, s) < kEnoughTasks)
    blocks *= 2;
  s.taskColumns = width * std::max<int64_t>(panels / blocks, 1);
  while (s.pack && blocks * countRowTasks(nest, s) >= 2 * kEnoughTasks &&
         s.taskRows < nest.loops[s.rowLoop].extent.getFactor())
    s.taskRows *= 2;
}

/// Returns whether a contraction gains by asking early for its result's lines,
/// or for its `weights`, if it has any.
static bool waitsForMemory(const Nest &nest, const Access *weights,
                           const Target &target) {
  // Prefetches are an extension of RISC-V, which few cores have.
  if (target.isRISCV() ||
      product(nest.getExtents(nest.getLoops(Role::Reduction))).estimate() <
          kStepsToHideAMiss)
    return false;
  if (weights &&
      product(getShape(weights->source)).getFactor() *
              getElementBytes(getElementTypeOrSelf(weights->source)) >
          target.l1Bytes)
    return true;
  // A result this large does not stay in L2 beside the weights.
  return product(nest.getExtents(nest.getResultLoops())).getFactor() *
             getElementBytes(nest.init.getType()) >=
         target.l2Bytes / 4;
}

Schedule ingot::scheduleReduction(const Nest &nest, const Target &target) {
  Schedule s{KernelKind::Window, nest.getInnermostLoop()};
  SmallVector<Access> operands = getVectorOperands(nest, s.vectorLoop);
  bool broadcasts = llvm::any_of(nest.head.reads, [&](const Element &read) {
    return read.access.source && !read.access.variesAlong(s.vectorLoop);
  });
  // There may be several weights, as bytes come with zero points and scales.
  bool areWeights = llvm::all_of(operands, [&](const Access &read) {
    return canPackWeight(nest, read, s.vectorLoop);
  });
  bool isContraction =
      broadcasts && !operands.empty() && (operands.size() == 1 || areWeights) &&
      operands.front().bounds.empty() && nest.head.isHarmless();
  int64_t reuseLoop =
      isContraction ? findReuseLoop(nest, operands, s.vectorLoop) : -1;
  bool isPacked = isContraction && areWeights;
  bool gathers = llvm::any_of(operands, [&](const Access &read) {
    return read.strides[s.vectorLoop] != 1;
  });

  int64_t row = findContiguousReduction(nest);
  if (row >= 0 && (nest.loops[s.vectorLoop].extent == 1 ||
                   (gathers && !isPacked && reuseLoop < 0)))
    return scheduleRows(nest, row, target);

  s.lanes = chooseLanes(nest, s.vectorLoop, target);
  s.rowLoop =
      reuseLoop >= 0 ? reuseLoop : getNextParallelLoop(nest, s.vectorLoop);
  // Several reductions of the same elements share their loads too.
  if (int64_t shared = findReuseLoop(nest, operands, s.vectorLoop);
      !broadcasts && !operands.empty() && shared >= 0 &&
      nest.loops[shared].extent != 1)
    s.rowLoop = shared;
  s.group = isPacked ? chooseGroup(nest, s.vectorLoop, target) : 1;
  TileProblem problem = getTileProblem(nest, s);
  RegisterTile tile = s.group > 1
                          ? chooseDotProductTile(problem, s.group, target)
                          : chooseRegisterTile(problem, target);
  s.lanes = tile.lanes;
  s.rows = tile.rows;
  s.vectors = tile.vectors;
  s.unroll = s.group > 1 ? kGroupsPerTurn : kStepsPerTurn;
  if (isContraction) {
    s.kind = KernelKind::Contraction;
    s.pack = !isPacked && reuseLoop >= 0 &&
             (gathers || nest.loops[reuseLoop].extent.estimate() >=
                             kTilesToPayForPacking * s.rows);
    s.prefetch =
        waitsForMemory(nest, isPacked ? &operands.front() : nullptr, target);
  }
  chooseTasks(nest, operands, target, s);
  return s;
}
