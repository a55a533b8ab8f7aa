//===- SplitSums.cpp - Split an associative reduction ---------------------===//

#include "Splits.h"
#include "ingot/Fuse/NestWriter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Scalar code for a formula to refer to: `result = accumulator <op> term`.
struct Combination {
  Combination(const Combiner &combiner, Location loc) {
    Type type = combiner.getIdentity().getType();
    term = block.addArgument(type, loc);
    accumulator = block.addArgument(type, loc);
    OpBuilder b(loc.getContext());
    b.setInsertionPointToEnd(&block);
    result = combiner.build(b, loc, term, accumulator);
    llvm::append_range(formula.ops, llvm::make_pointer_range(block));
  }

  Block block;
  Value term;
  Value accumulator;
  Value result;
  Formula formula;
};
} // namespace

/// Returns the access to a row-major tensor with an axis for each of `loops`.
static Access getDenseAccess(const Nest &nest, Value tensor,
                             ArrayRef<int64_t> loops) {
  Access access{tensor, {}, Shape(nest.getNumLoops(), 0)};
  for (auto [loop, stride] :
       llvm::zip_equal(loops, getDenseStrides(nest.getExtents(loops))))
    access.strides[loop] = nest.loops[loop].extent == 1 ? 0 : stride;
  return access;
}

/// Builds the reduction of `nest` without its tail.
static Value writeTotals(OpBuilder &b, Location loc, Nest nest) {
  Value total = nest.anchor->getResult(0);
  nest.tail = {};
  nest.writes = {{total, getDenseAccess(nest, total, nest.getResultLoops())}};
  nest.coalesce();
  return writeNest(b, loc, nest).front();
}

static Value buildTotals(OpBuilder &b, Location loc, const Nest &nest) {
  return buildFused(b, loc,
                    [&](OpBuilder &inside) -> SmallVector<Value> {
                      return {writeTotals(inside, loc, nest)};
                    })
      .getResult(0);
}

/// Returns `nest` for `chunks` runs of `iterations` of `loop`, with a new first
/// loop that counts them.
static Nest getChunks(Nest nest, int64_t loop, const Extent &chunks,
                      int64_t iterations) {
  nest.loops[loop].extent = iterations;
  nest.loops.insert(nest.loops.begin(), {chunks, Role::Parallel});
  nest.forEachAccess([&](Access &access) {
    access.strides.insert(access.strides.begin(),
                          access.strides[loop] * iterations);
  });
  return nest;
}

/// Returns `nest` for `count` iterations of `loop`, from `first` on.
static Nest getPart(Nest nest, int64_t loop, const Extent &first,
                    const Extent &count) {
  nest.loops[loop].extent = count;
  nest.forEachAccess(
      [&](Access &access) { access.offset += access.strides[loop] * first; });
  return nest;
}

/// Returns the tail of `nest`, as a nest of its own that has no anchor.
static Nest getTail(const Nest &nest) {
  Nest tail;
  size_t numLoops = nest.getResultLoops().size();
  tail.loops.assign(ArrayRef(nest.loops).take_front(numLoops));
  tail.tail = nest.tail;
  tail.writes = nest.writes;
  tail.forEachAccess([&](Access &access) { access.strides.resize(numLoops); });
  return tail;
}

FusedOp ingot::splitSums(OpBuilder &b, Location loc, const Nest &nest,
                         int64_t loop, int64_t iterations) {
  Combiner combiner = *nest.getCombiner();
  Value whole = nest.loops[loop].extent.buildValue(b, loc);
  Value size = Extent(iterations).buildValue(b, loc);
  Extent chunks = Extent::of(b.createOrFold<arith::DivUIOp>(loc, whole, size));
  Extent left = 0;
  if (!nest.loops[loop].extent.divide(iterations))
    left = Extent::of(b.createOrFold<arith::RemUIOp>(loc, whole, size));

  // Only the last reduction starts from the original's first value.
  Nest part = nest;
  part.init = arith::ConstantOp::create(b, loc, combiner.getIdentity());
  Value partials =
      buildTotals(b, loc, getChunks(part, loop, chunks, iterations));
  Value rest;
  if (left != 0)
    rest = buildTotals(b, loc, getPart(part, loop, chunks * iterations, left));

  Nest tail = getTail(nest);
  SmallVector<int64_t> resultLoops = nest.getResultLoops();
  Combination step(combiner, loc);
  Nest merge;
  merge.anchor = nest.anchor;
  merge.loops = tail.loops;
  merge.loops.push_back({chunks, Role::Reduction});
  SmallVector<int64_t> layout{tail.getNumLoops()};
  layout.append(resultLoops);
  merge.head = step.formula;
  merge.head.addRead({step.term, getDenseAccess(merge, partials, layout)});
  merge.headArgument = step.accumulator;
  merge.headResult = step.result;
  merge.init = nest.init;

  return buildFused(b, loc, [&](OpBuilder &inside) {
    Value totals = writeTotals(inside, loc, merge);
    Formula total = rest ? step.formula : Formula();
    total.addRead(
        {step.accumulator, getDenseAccess(tail, totals, resultLoops)});
    if (rest)
      total.addRead({step.term, getDenseAccess(tail, rest, resultLoops)});
    total.addAlias(nest.anchor->getResult(0),
                   rest ? step.result : step.accumulator);
    total.append(tail.tail);
    tail.tail = total;
    return writeNest(inside, loc, tail);
  });
}
