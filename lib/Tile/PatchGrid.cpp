//===- PatchGrid.cpp - A convolution's results, cut into patches ----------===//

#include "PatchGrid.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

PatchGrid::PatchGrid(KernelBuilder &b, const Convolution &conv,
                     ScheduleAttr schedule)
    : b(b), conv(conv), whole(Nest()) {
  const auto &[down, across] = conv.slides;
  Nest work;
  work.loops.assign(NumLoops, {1, Role::Parallel});
  for (int64_t loop : conv.nest.getResultLoops()) {
    if (loop == conv.filterLoop)
      continue;
    int64_t size = 1;
    if (loop == down.resultLoop)
      size = schedule.getPatchHeight();
    else if (loop == across.resultLoop)
      size = schedule.getPatchWidth();
    const Extent &extent = conv.nest.loops[loop].extent;
    std::optional<Extent> count = extent.divide(size);
    if (!count)
      count = Extent::of(b.createOrFold<arith::CeilDivUIOp>(
          extent.buildValue(b, b.getLoc()),
          arith::ConstantIndexOp::create(b, size)));

    bool countsPatches = loop >= schedule.getRowLoop() &&
                         llvm::is_contained(conv.pixelLoops, loop);
    (countsPatches ? patches : slices).push_back({loop, size, *count});
    Extent &total = work.loops[countsPatches ? Patch : Slice].extent;
    total = total * *count;
  }
  work.loops[Row].extent = down.countInputs(schedule.getPatchHeight());
  work.loops[Column].extent = across.countInputs(schedule.getPatchWidth());
  work.loops[Filter] = conv.nest.loops[conv.filterLoop];
  work.loops[Channel] = conv.nest.loops[conv.channelLoop];
  whole = Tile(work);
}

/// Returns the piece of `tile` that has `index` in row-major order.
Tile PatchGrid::narrowToPiece(Tile tile, ArrayRef<Division> divisions,
                              const Offset &index) const {
  auto build = [&](const Extent &x) { return x.buildValue(b, b.getLoc()); };
  Value rest = index.buildValue(b, b.getLoc());
  for (const Division &division : llvm::reverse(divisions)) {
    Value piece = rest;
    if (&division != divisions.begin()) {
      piece = b.createOrFold<arith::RemUIOp>(rest, build(division.count));
      rest = b.createOrFold<arith::DivUIOp>(rest, build(division.count));
    }
    Extent skip = Extent::of(piece) * division.size;
    Extent size = division.size;
    if (const Extent &extent = tile[division.loop].extent; !extent.divide(size))
      size = Extent::of(b.createOrFold<arith::MinUIOp>(
          b.createOrFold<arith::SubIOp>(build(extent), build(skip)),
          build(size)));
    tile = tile.narrow(division.loop, skip, size);
  }
  return tile;
}

Tile PatchGrid::locateSlice(const Tile &tile) const {
  return narrowToPiece(Tile(conv.nest), slices, tile[Slice].start);
}

Tile PatchGrid::locatePatch(const Tile &tile) const {
  return narrowToPiece(locateSlice(tile), patches, tile[Patch].start);
}

std::pair<Extent, Value> PatchGrid::clampInput(const Tile &patch,
                                               const Slide &slide,
                                               const Extent &step) const {
  if (slide.resultLoop < 0)
    return {step, {}};
  const Extent &results = conv.nest.loops[slide.resultLoop].extent;
  const Bound *bound = conv.nest.findBound(slide.resultLoop);
  const Division *division = llvm::find_if(
      patches, [&](const Division &d) { return d.loop == slide.resultLoop; });
  if (!bound && results.divide(division->size))
    return {step, {}};

  // Without padding, the image ends where the last window does.
  Offset end;
  end += bound ? bound->size : results * slide.stride;
  end += bound ? 0 : slide.taps - slide.stride;
  Offset first = patch[slide.resultLoop].start * slide.stride;
  first += bound ? bound->start : 0;

  if (step.isStatic() && results.isStatic()) {
    int64_t least = step.getFactor() + (bound ? bound->start : 0);
    int64_t most = least + ((division->count.getFactor() - 1) * division->size *
                            slide.stride);
    if (least >= 0 && most < end.getStatic())
      return {step, {}};
  }

  Value origin = first.buildValue(b, b.getLoc());
  first += step;
  end += -1;
  Value wanted = first.buildValue(b, b.getLoc());
  Value inside = b.createOrFold<arith::MinSIOp>(
      b.createOrFold<arith::MaxSIOp>(wanted,
                                     arith::ConstantIndexOp::create(b, 0)),
      end.buildValue(b, b.getLoc()));
  Value exists =
      b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, wanted, inside);
  return {Extent::of(b.createOrFold<arith::SubIOp>(inside, origin)),
          b.createOrFold<arith::UIToFPOp>(b.getF32Type(), exists)};
}
