//===- PatchPrefetch.cpp - Fetch ahead of a Winograd kernel ---------------===//

#include "PatchPrefetch.h"

#include "Prefetch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

void ingot::prefetchFilterBlock(KernelBuilder &b, const PatchGrid &grid,
                                ScheduleAttr schedule, const Tile &element,
                                const Access &filter) {
  int64_t rows = grid.getWhole()[PatchGrid::Row].extent.getFactor();
  int64_t columns = grid.getWhole()[PatchGrid::Column].extent.getFactor();
  int64_t line = countElementsInLine(filter.source);
  int64_t block =
      schedule.getTaskDepth() * filter.strides[PatchGrid::Channel].getFactor();
  int64_t lines = llvm::divideCeilSigned(block, line * rows * columns);
  Access next = filter;
  next.offset += block;
  next.strides[PatchGrid::Column] = lines * line;
  next.strides[PatchGrid::Row] = columns * lines * line;
  for (int64_t index = 0; index < lines; ++index, next.offset += line)
    b.addPrefetch(filter.source, element.locate(next));
}

/// Fetches what `access` covers in `box`, if that is whole lines along
/// `contiguous`. Only the loop `down`, which may be -1, is not unrolled.
static void prefetchPixels(KernelBuilder &b, const Access &access,
                           const Tile &box, int64_t down, int64_t across,
                           int64_t contiguous) {
  if (!access.source || !access.variesAlong(across) ||
      access.strides[contiguous] != 1)
    return;
  b.forEachTile(box, {down, 1}, Remainder::Iterations, [&](const Tile &row) {
    for (int64_t pixel : llvm::seq(row[across].extent.getFactor()))
      for (int64_t first = 0; first < row[contiguous].extent.getFactor();
           first += countElementsInLine(access.source))
        b.addPrefetch(access.source, row.narrow(across, pixel, 1)
                                         .narrow(contiguous, first, 1)
                                         .locate(access));
  });
}

void ingot::prefetchPatch(KernelBuilder &b, const PatchGrid &grid,
                          const Convolution &conv, ScheduleAttr schedule,
                          const Tile &element) {
  auto build = [&](const auto &x) { return x.buildValue(b, b.getLoc()); };
  auto scale = [&](int64_t loop, int64_t factor, int64_t divisor) {
    return Extent::of(b.createOrFold<arith::DivUIOp>(
        build(element[loop].start * factor), build(Extent(divisor))));
  };
  auto getSize = [&](int64_t loop) {
    return grid.getWhole()[loop].extent.getFactor();
  };
  // The elements take the patches in turn, as far as they go.
  Offset turn = element[PatchGrid::Row].start;
  turn += scale(PatchGrid::Channel, 1, schedule.getTaskDepth()) *
          getSize(PatchGrid::Row);
  turn = turn * getSize(PatchGrid::Column);
  turn += element[PatchGrid::Column].start;
  Value index = build(turn);
  Value exists = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index,
                                       build(element[PatchGrid::Patch].extent));

  const Slide &down = conv.slides[0];
  const Slide &across = conv.slides[1];
  int64_t height = schedule.getPatchHeight();
  int64_t length = schedule.getPatchWidth();
  int64_t width = element[PatchGrid::Filter].extent.getFactor();
  Tile patch = element.narrow(PatchGrid::Patch, Extent::of(index), 1);
  b.addIf(exists, [&] {
    Tile results =
        grid.locatePatch(patch)
            .narrow(across.resultLoop, 0, length)
            .narrow(conv.filterLoop, scale(PatchGrid::Filter, 1, 1), width);
    if (down.resultLoop >= 0)
      results = results.narrow(down.resultLoop, 0, height);
    for (const Element &used :
         llvm::concat<const Element>(conv.nest.tail.reads, conv.nest.writes))
      prefetchPixels(b, used.access, results, down.resultLoop,
                     across.resultLoop, conv.filterLoop);

    // Only the inputs that no earlier patch shares are new. A panel of filters
    // takes its share of their channels, up to a limit, since a core has few
    // misses in flight.
    int64_t channels = getSize(PatchGrid::Channel);
    int64_t filters = getSize(PatchGrid::Filter);
    Tile inputs =
        grid.locatePatch(
                patch.narrow(PatchGrid::Patch, schedule.getTaskRows(), 1))
            .narrow(across.tapLoop, across.taps - across.stride,
                    length * across.stride)
            .narrow(conv.channelLoop,
                    scale(PatchGrid::Filter, channels, filters),
                    std::min(llvm::divideCeilSigned(width * channels, filters),
                             2 * width));
    if (down.tapLoop >= 0)
      inputs = inputs.narrow(down.tapLoop, down.taps - down.stride,
                             height * down.stride);
    prefetchPixels(b, conv.image, inputs, down.tapLoop, across.tapLoop,
                   conv.channelLoop);
  });
}

void ingot::prefetchNextInputs(KernelBuilder &b, const Convolution &conv,
                               ScheduleAttr schedule, const Tile &column,
                               ArrayRef<Access> lines) {
  if (conv.image.strides[conv.channelLoop] != 1)
    return;
  Extent distance =
      conv.image.strides[conv.slides[1].resultLoop] * schedule.getPatchWidth();
  int64_t step = countElementsInLine(conv.image.source);
  for (const Access &line : lines) {
    Offset position = column.locate(line);
    position += distance;
    for (int64_t channel = 0; channel < schedule.getTaskDepth();
         channel += step, position += step)
      b.addPrefetch(line.source, position);
  }
}
