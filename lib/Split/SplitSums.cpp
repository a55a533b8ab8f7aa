//===- SplitSums.cpp - Split an associative reduction ---------------------===//

#include "Pieces.h"
#include "Splits.h"
#include "ingot/Fuse/NestWriter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns `nest` for `chunks` runs of `iterations` of `loop`, with a new loop
/// at `position` that counts them.
static Nest getChunks(Nest nest, int64_t loop, const Extent &chunks,
                      int64_t iterations, int64_t position) {
  nest.loops[loop].extent = iterations;
  nest.loops.insert(nest.loops.begin() + position, {chunks, Role::Parallel});
  nest.forEachAccess([&](Access &access) {
    access.strides.insert(access.strides.begin() + position,
                          access.strides[loop] * iterations);
  });
  return nest;
}

FusedOp ingot::splitSums(OpBuilder &b, Location loc, const Nest &nest,
                         const Chunking &chunking) {
  int64_t loop = chunking.getLoop();
  int64_t iterations = chunking.getChunkIterations();
  Value whole = nest.loops[loop].extent.buildValue(b, loc);
  Value size = Extent(iterations).buildValue(b, loc);
  Extent chunks = Extent::of(b.createOrFold<arith::DivUIOp>(loc, whole, size));

  // The partial results of a row lie as its elements did, so that both phases
  // have their vectors along the same axis.
  Nest results = getResultNest(nest);
  SmallVector<int64_t> resultLoops = results.getResultLoops();
  int64_t position = results.getNumLoops() - (chunking.hasColumns() ? 1 : 0);
  SmallVector<int64_t> layout = resultLoops;
  layout.insert(layout.begin() + position, results.getNumLoops());

  // Only the last reduction starts from the original's first value.
  Combiner combiner = *nest.getCombiner();
  Nest part = nest;
  part.init = arith::ConstantOp::create(b, loc, combiner.getIdentity());
  Value partials =
      buildTotals(b, loc, getChunks(part, loop, chunks, iterations, position));
  Value rest;
  if (!nest.loops[loop].extent.divide(iterations)) {
    Value left = b.createOrFold<arith::RemUIOp>(loc, whole, size);
    rest = buildTotals(
        b, loc, getPart(part, loop, chunks * iterations, Extent::of(left)));
  }

  ScalarCode step(loc);
  Value term = step.addFreeScalar(nest.init.getType());
  Value total = step.addFreeScalar(nest.init.getType());
  Value combined = combiner.build(step, loc, term, total);
  Nest merge = results;
  merge.anchor = nest.anchor;
  merge.init = nest.init;
  merge.loops.push_back({chunks, Role::Reduction});
  merge.head = step.getFormula();
  merge.head.addRead({term, getDenseAccess(merge, partials, layout)});
  merge.headArgument = total;
  merge.headResult = combined;

  return buildFused(b, loc, [&](OpBuilder &inside) {
    Value totals = writeTotals(inside, loc, merge);
    Formula code = rest ? step.getFormula() : Formula();
    code.addRead({total, getDenseAccess(results, totals, resultLoops)});
    if (rest)
      code.addRead({term, getDenseAccess(results, rest, resultLoops)});
    return writeTail(inside, loc, nest, code, rest ? combined : total);
  });
}
