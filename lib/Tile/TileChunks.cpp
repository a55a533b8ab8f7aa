//===- TileChunks.cpp - Tasks that take one chunk of a row ----------------===//

#include "ChunkTiler.h"
#include "Lowerings.h"

using namespace mlir;
using namespace mlir::ingot;

/// Chunks are multiples of this many elements, so that all but the last are
/// whole vectors and cache lines.
static constexpr int64_t kChunkAlignment = 64;

/// What a task costs at least, as no shorter chunk is worth splitting off.
static constexpr double kChunkCycles = 4000;

ChunkTiler::ChunkTiler(KernelBuilder &b, const Nest &nest,
                       ScheduleAttr schedule, const Tile &task,
                       const Extent &chunks)
    : RowTiler(b, nest, schedule, task), row(nest.getLoops(Role::Row).front()),
      chunk(Extent::of(task[row].start.build(b, b.getLoc()))),
      summary(tile.narrow(row, chunk * -1, chunks)) {
  auto value = [&](const Extent &e) { return e.buildValue(b, b.getLoc()); };
  const Extent &length = nest.loops[row].extent;
  Value whole = value(length);
  Value units = b.createOrFold<arith::CeilDivUIOp>(
      whole, value(chunks * kChunkAlignment));
  Extent size = Extent::of(units) * kChunkAlignment;
  if (size * chunks == length) {
    tile = summary.narrow(row, chunk * size, size);
    return;
  }
  Value begin = arith::MinUIOp::create(b, value(chunk * size), whole);
  Value left = arith::SubIOp::create(b, whole, begin);
  Value extent = arith::MinUIOp::create(b, left, value(size));
  tile = summary.narrow(row, Extent::of(begin), Extent::of(extent));
}

SmallVector<Access> ChunkTiler::getReads(ArrayRef<Access> others) const {
  SmallVector<Access> reads = nest.head.getAccesses();
  llvm::append_range(reads, others);
  return reads;
}

Value ChunkTiler::buildInput(ValueRange elements) {
  elements = elements.take_front(nest.head.reads.size());
  return b.convertFloat(nest.head.build(b, elements, nest.headResult).front(),
                        type);
}

Value ChunkTiler::buildCount(const Extent &extent) {
  Value count = extent.buildValue(b, b.getLoc());
  return b.createOrFold<arith::SIToFPOp>(
      type, b.createOrFold<arith::IndexCastOp>(b.getI64Type(), count));
}

SmallVector<Access> ChunkTiler::addSums(const Tile &range,
                                        ArrayRef<Access> inputs, size_t count,
                                        KernelBuilder::ScalarBody getTerms) {
  SmallVector<Access> sums;
  while (sums.size() < count)
    sums.push_back(addStatistic(b.getConstant(type, 0)));
  // A summary is short, so one plain loop is enough.
  VectorPlan brief{plan.loop, plan.lanes};
  b.addGeneric(range, &range == &summary ? brief : plan, inputs, sums,
               [&](ValueRange elements) {
                 SmallVector<Value> terms = getTerms(elements.drop_back(count));
                 for (auto [term, sum] :
                      llvm::zip_equal(terms, elements.take_back(count)))
                   term = add(sum, term);
                 return terms;
               });
  return sums;
}

void ChunkTiler::addResults(ArrayRef<Access> statistics,
                            function_ref<Value(Value, ValueRange)> apply) {
  b.addTail(nest, tile, plan, /*isRegisterTile=*/false, getReads(statistics),
            [&](ValueRange elements) {
              return apply(buildInput(elements),
                           elements.drop_front(nest.head.reads.size()));
            });
}

void ChunkTiler::storeSummary(ArrayRef<Access> statistics) {
  for (auto [statistic, write] : llvm::zip_equal(statistics, nest.writes)) {
    Access place = write.access;
    place.offset += std::exchange(place.strides[row], 0) * chunk;
    addUpdate(statistic, place, [](ValueRange e) { return e[0]; });
  }
}

void ChunkTiler::build() {
  if (auto softmax = dyn_cast<SoftmaxOp>(nest.anchor))
    return applySoftmax(softmax);
  if (auto norm = dyn_cast<NormOp>(nest.anchor))
    return applyNorm(norm);
  switch (cast<SummarizeOp>(nest.anchor).getStatistics()) {
  case Statistics::Exponentials:
    return storeSummary(summarizeExponentials());
  case Statistics::Squares:
    return storeSummary(summarizeSquares());
  case Statistics::Moments:
    return storeSummary(summarizeMoments());
  }
}

void ingot::tileChunks(KernelBuilder &b, const Nest &nest,
                       ScheduleAttr schedule) {
  int64_t row = nest.getLoops(Role::Row).front();
  SmallVector<Cut> cuts;
  for (int64_t loop : nest.getLoops(Role::Parallel))
    if (loop != schedule.getVectorLoop())
      cuts.push_back({loop, 1});
  cuts.push_back({row, 1});
  bool isAcross = schedule.getVectorLoop() != row;
  VectorPlan plan{schedule.getVectorLoop(), schedule.getLanes(),
                  schedule.getVectors()};
  if (isAcross)
    cuts.push_back({plan.loop, plan.lanes * plan.vectors});

  auto buildChunk = [&](const Tile &tile) {
    ChunkTiler(b, nest, schedule, tile, *nest.chunks).build();
  };
  b.forEachTask(Tile(nest).narrow(row, 0, *nest.chunks), cuts, kChunkCycles,
                [&](const Tile &task) {
                  if (!isAcross)
                    return buildChunk(task);
                  b.forEachPanel(task, plan, [&](const Tile &panel) {
                    b.forEachStrip(panel, plan, buildChunk);
                  });
                });
}
