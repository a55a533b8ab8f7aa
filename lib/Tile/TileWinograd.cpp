//===- TileWinograd.cpp - Convolutions with fewer multiplications ---------===//
//
// A task transforms the inputs of its patches into scratch. Each element of a
// transformed patch then takes part in a matmul of its own, of patches by
// channels by filters, and the sums are transformed back into results.
//
// The filter is transformed here too, a little at a time, into L1. Stored that
// way it would be four times as large, and take longer to read.
//
//===----------------------------------------------------------------------===//

#include "Interpolation.h"
#include "Lowerings.h"
#include "PatchGrid.h"
#include "PatchPrefetch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class WinogradTiler {
public:
  WinogradTiler(KernelBuilder &b, const Convolution &conv,
                ScheduleAttr schedule)
      : b(b), conv(conv), schedule(schedule), grid(b, conv, schedule),
        down(Interpolation::of(conv.slides[0], schedule.getPatchHeight())),
        across(Interpolation::of(conv.slides[1], schedule.getPatchWidth())),
        rows{Row, std::ssize(down.image)},
        columns{Column, std::ssize(across.image)},
        // With an odd number, the matrices do not share their sets of L1.
        patches{Patch, schedule.getTaskRows() | 1},
        depth(schedule.getTaskDepth()),
        width(schedule.getLanes() * schedule.getVectors()),
        byFilters{Filter, schedule.getLanes(), schedule.getVectors()} {}

  void build();

private:
  using enum PatchGrid::Axes;

  /// The pixels of an image that one task covers are still in the cache.
  bool fetchesPixels(const Tile &task) const {
    return schedule.getPrefetch() &&
           task[Patch].extent != grid.getWhole()[Patch].extent;
  }
  Value isAt(const Span &span, int64_t index);
  void addTransform(const Tile &tile, VectorPlan plan, int64_t loop,
                    const Coefficients &matrix, ArrayRef<Access> from,
                    const Access &to, ArrayRef<Value> factors = {});
  Access getInputs(const Tile &task, const Tile &block) const;
  void transformPatch(const Tile &task, const Tile &patch);
  void transformImage(const Tile &task);
  Access getFilter(const Tile &panel) const;
  void transformFilterRow(const Tile &row, const Access &filter,
                          const Access &to);
  void addProducts(const Tile &tile, ArrayRef<Access> factors,
                   const Access &sums);
  void sumProducts(const Tile &task, const Tile &panel, const Access &sums);
  void transformSums(const Tile &patch, const Access &sums);

  KernelBuilder &b;
  const Convolution &conv;
  ScheduleAttr schedule;
  PatchGrid grid;
  Interpolation down, across;
  Axis rows, columns, patches;
  int64_t depth, width;
  VectorPlan byFilters;
  /// The transformed inputs, as [block of channels][row][column][patch][depth].
  Value inputs;
  /// The first patch of those that `inputs` holds, if tasks can share them.
  Value held;
};
} // namespace

/// Returns `access` at each of the first `count` iterations of `loop`.
static SmallVector<Access> unrollAccess(const Access &access, int64_t loop,
                                        size_t count) {
  SmallVector<Access> accesses(count, access);
  for (auto [index, moved] : llvm::enumerate(accesses))
    moved.offset += access.strides[loop] * static_cast<int64_t>(index);
  return accesses;
}

Value WinogradTiler::isAt(const Span &span, int64_t index) {
  return b.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::eq, span.start.buildValue(b, b.getLoc()),
      arith::ConstantIndexOp::create(b, index));
}

/// Writes `matrix` times `from` along `loop` of `to`. An element of `from` is
/// first multiplied by its factor, if it has one.
void WinogradTiler::addTransform(const Tile &tile, VectorPlan plan,
                                 int64_t loop, const Coefficients &matrix,
                                 ArrayRef<Access> from, const Access &to,
                                 ArrayRef<Value> factors) {
  b.addMap(tile.narrow(loop, 0, 1), plan, from,
           unrollAccess(to, loop, matrix.size()), [&](ValueRange elements) {
             SmallVector<Value> values;
             for (Value element : elements.take_front(from.size()))
               values.push_back(b.convertFloat(element, b.getF32Type()));
             for (auto [value, factor] : llvm::zip(values, factors))
               if (factor)
                 value = arith::MulFOp::create(b, value, factor);
             return buildLinearMap(b, matrix, values);
           });
}

/// Returns where the transformed inputs of a `block` of channels are.
Access WinogradTiler::getInputs(const Tile &task, const Tile &block) const {
  Access access =
      task.place(inputs, {rows, columns, patches, {Channel, depth}});
  // The stride of 1 has counted one element of each earlier channel.
  access.offset += block[Channel].start * -1;
  access.offset +=
      block[Channel].start * (rows.size * columns.size * patches.size);
  return access;
}

/// In place of padding, this reads the image's edge and multiplies it by zero.
void WinogradTiler::transformPatch(const Tile &task, const Tile &patch) {
  Tile pixels = grid.locatePatch(patch);
  auto getStride = [&](const Slide &slide) {
    return slide.tapLoop < 0 ? 0 : conv.image.strides[slide.tapLoop];
  };
  Access corner{conv.image.source, pixels.locate(conv.image),
                Shape(PatchGrid::NumLoops, 0)};
  corner.strides[Channel] = conv.image.strides[conv.channelLoop];
  SmallVector<Access> lines(down.image.size(), corner);
  SmallVector<Value> rowFactors;
  for (auto [index, line] : llvm::enumerate(lines)) {
    auto [step, factor] =
        grid.clampInput(pixels, conv.slides[0], static_cast<int64_t>(index));
    line.offset += step * getStride(conv.slides[0]);
    rowFactors.push_back(factor);
  }
  SmallVector<Value> columnFactors;
  for (int64_t index : llvm::seq(std::ssize(across.image)))
    columnFactors.push_back(
        grid.clampInput(pixels, conv.slides[1], index).second);

  VectorPlan plan{Channel, schedule.getLanes()};
  Tile all = patch.only({Row, Column, Channel});
  b.forEachBlock(all, {Channel, depth}, [&](const Tile &block) {
    Access half =
        b.addScratch(block, b.getF32Type(), {rows, columns, {Channel, depth}});
    b.forEachBlock(block, {Column, 1}, [&](const Tile &column) {
      Extent index = Extent::of(column[Column].start.build(b, b.getLoc()));
      Extent step = grid.clampInput(pixels, conv.slides[1], index).first;
      SmallVector<Access> from = lines;
      for (Access &line : from)
        line.offset += step * getStride(conv.slides[1]);
      if (fetchesPixels(task))
        prefetchNextInputs(b, conv, schedule, column, from);
      addTransform(column, plan, Row, down.image, from, half, rowFactors);
    });
    addTransform(block, plan, Column, across.image,
                 unrollAccess(half, Column, across.image.size()),
                 getInputs(task, block), columnFactors);
  });
}

/// Consecutive tasks differ only in their filters, so a worker skips this if
/// its scratch still holds the patches.
void WinogradTiler::transformImage(const Tile &task) {
  auto transform = [&] {
    b.forEachBlock(task, {Patch, 1},
                   [&](const Tile &patch) { transformPatch(task, patch); });
  };
  if (!held)
    return transform();
  Offset first = task[PatchGrid::Slice].start * grid.getWhole()[Patch].extent;
  first += task[Patch].start;
  Value wanted = first.buildValue(b, b.getLoc());
  b.addIf(arith::CmpIOp::create(b, arith::CmpIPredicate::ne, wanted,
                                memref::LoadOp::create(b, held, ValueRange())),
          transform);
  memref::StoreOp::create(b, wanted, held, ValueRange());
}

/// Returns the packed filter in `panel`, with its taps along `Row` and
/// `Column`.
Access WinogradTiler::getFilter(const Tile &panel) const {
  auto type = cast<RankedTensorType>(conv.filter.source.getType());
  int64_t filters = type.getShape().back();
  Access packed = conv.filter;
  for (Extent &stride : packed.strides)
    stride = stride.getFactor() / filters * width;

  Access filter{packed.source, grid.locateSlice(panel).locate(packed),
                Shape(PatchGrid::NumLoops, 0)};
  filter.offset +=
      panel[Filter].start * ((type.getNumElements() / filters) - 1);
  filter.strides[Filter] = 1;
  filter.strides[Channel] = packed.strides[conv.channelLoop];
  for (auto [loop, slide] : llvm::zip(std::array{Row, Column}, conv.slides))
    filter.strides[loop] =
        slide.tapLoop < 0 ? 0 : packed.strides[slide.tapLoop];
  return filter;
}

/// Each row has code of its own, as most of its coefficients are 0 or 1.
void WinogradTiler::transformFilterRow(const Tile &row, const Access &filter,
                                       const Access &to) {
  int64_t height = conv.slides[0].taps;
  SmallVector<Access> taps;
  for (const Access &column : unrollAccess(filter, Column, conv.slides[1].taps))
    taps.append(unrollAccess(column, Row, height));
  for (Access &tap : taps)
    tap.strides[Row] = 0;

  for (int64_t index : llvm::seq(std::ssize(down.filter))) {
    auto transform = [&](ValueRange elements) {
      SmallVector<Value> values;
      for (Value tap : elements.take_front(taps.size()))
        values.push_back(b.convertFloat(
            conv.tap.formula.build(b, tap, conv.tap.scalar).front(),
            b.getF32Type()));
      SmallVector<Value> line;
      for (int64_t column : llvm::seq(conv.slides[1].taps))
        line.append(
            buildLinearMap(b, {down.filter[index]},
                           ArrayRef(values).slice(column * height, height)));
      return buildLinearMap(b, across.filter, line);
    };
    b.addIf(isAt(row[Row], index), [&] {
      b.addMap(row.only({Filter, Channel}), byFilters, taps,
               unrollAccess(to, Column, across.filter.size()), transform);
    });
  }
}

/// Each block of channels starts from zero, which keeps the rounding error of a
/// long sum small.
void WinogradTiler::addProducts(const Tile &tile, ArrayRef<Access> factors,
                                const Access &sums) {
  Tile results = tile.only({Patch, Filter});
  Access partial = b.addRegisters(
      tile, b.getF32Type(), {{Patch, tile[Patch].extent}, {Filter, width}});
  b.addFill(results, byFilters, partial, b.getConstant(b.getF32Type(), 0));
  VectorPlan steps = byFilters;
  steps.unroll = schedule.getUnroll();
  b.addGeneric(tile, steps, factors, partial, [&](ValueRange elements) {
    Value product = arith::MulFOp::create(b, elements[0], elements[1]);
    return SmallVector<Value>{arith::AddFOp::create(b, elements[2], product)};
  });
  auto write = [&](bool adds) {
    b.addGeneric(results, byFilters, partial, sums, [&](ValueRange elements) {
      return SmallVector<Value>{
          adds ? arith::AddFOp::create(b, elements[0], elements[1])
               : elements[0]};
    });
  };
  b.addIf(isAt(tile[Channel], 0), [&] { write(false); }, [&] { write(true); });
}

void WinogradTiler::sumProducts(const Tile &task, const Tile &panel,
                                const Access &sums) {
  Access filter = getFilter(panel);
  b.forEachBlock(panel, {Channel, depth}, [&](const Tile &block) {
    Access transformed =
        b.addScratch(block, b.getF32Type(),
                     {columns, {Channel, depth | 1}, {Filter, width}});
    b.forEachBlock(block, {Row, 1}, [&](const Tile &row) {
      transformFilterRow(row, filter, transformed);
      b.forEachBlock(row, {Column, 1}, [&](const Tile &element) {
        if (schedule.getPrefetch())
          prefetchFilterBlock(b, grid, schedule, element, filter);
        if (fetchesPixels(task))
          prefetchPatch(b, grid, conv, schedule, element);
        b.forEachTile(element, {Patch, schedule.getRows()},
                      Remainder::StaticTiles, [&](const Tile &tile) {
                        addProducts(tile, {getInputs(task, block), transformed},
                                    sums);
                      });
      });
    });
  });
}

void WinogradTiler::transformSums(const Tile &patch, const Access &sums) {
  Type f32 = b.getF32Type();
  Axis height{Row, schedule.getPatchHeight()};
  Axis length{Column, schedule.getPatchWidth()};
  Axis filters{Filter, width};
  Tile tile = patch.only({Row, Column}).narrow(Filter, 0, width);
  Access half = b.addScratch(tile, f32, {height, columns, filters});
  addTransform(tile, byFilters, Row, down.result,
               unrollAccess(sums, Row, down.image.size()), half);
  Access results = b.addScratch(tile, f32, {height, length, filters});
  addTransform(tile.narrow(Row, 0, height.size), byFilters, Column,
               across.result, unrollAccess(half, Column, across.image.size()),
               results);

  Tile pixels = grid.locatePatch(patch).narrow(
      conv.filterLoop, Extent::of(patch[Filter].start.build(b, b.getLoc())),
      patch[Filter].extent);
  height.loop = conv.slides[0].resultLoop;
  length.loop = conv.slides[1].resultLoop;
  filters.loop = conv.filterLoop;
  std::array axes{height, length, filters};
  b.addTail(
      conv.nest, pixels,
      {conv.filterLoop, schedule.getLanes(), schedule.getVectors()},
      /*isRegisterTile=*/false,
      pixels.place(results.source, ArrayRef(axes).drop_front(height.loop < 0)),
      [&](ValueRange elements) -> Value {
        if (matchPattern(conv.nest.init, m_AnyZeroFloat()))
          return elements[0];
        return arith::AddFOp::create(b, elements[0], conv.nest.init);
      });
}

void WinogradTiler::build() {
  const Tile &whole = grid.getWhole();
  if (schedule.getTaskColumns() < whole[Filter].extent.getFactor()) {
    held = memref::AllocaOp::create(b, MemRefType::get({}, b.getIndexType()));
    memref::StoreOp::create(b, arith::ConstantIndexOp::create(b, -1), held,
                            ValueRange());
  }
  SmallVector<Cut> cuts{{PatchGrid::Slice, 1},
                        {Patch, schedule.getTaskRows()},
                        {Filter, schedule.getTaskColumns()}};
  // Two multiply-adds start in a cycle.
  double cycles = 0.5 / static_cast<double>(schedule.getLanes());
  b.forEachTask(whole, cuts, cycles, [&](const Tile &task) {
    Axis channels{Channel,
                  llvm::alignTo(task[Channel].extent.getFactor(), depth)};
    inputs =
        b.addScratch(task, b.getF32Type(), {rows, columns, patches, channels})
            .source;
    transformImage(task);
    b.forEachBlock(task, {Filter, width}, [&](const Tile &panel) {
      Access sums = b.addScratch(panel, b.getF32Type(),
                                 {rows, columns, patches, {Filter, width}});
      sumProducts(task, panel.narrow(Filter, 0, width), sums);
      b.forEachBlock(panel, {Patch, 1},
                     [&](const Tile &patch) { transformSums(patch, sums); });
    });
  });
}

bool ingot::suitsWinograd(ScheduleAttr schedule, const Nest &nest,
                          const Target &target) {
  std::optional<Convolution> conv =
      Convolution::of(nest, schedule.getVectorLoop());
  if (!conv || target.scalable)
    return false;
  for (auto [slide, size] :
       llvm::zip(conv->slides, std::array{schedule.getPatchHeight(),
                                          schedule.getPatchWidth()}))
    if (size < 1 || size > slide.getLongestPatch() ||
        (slide.resultLoop >= 0 && slide.resultLoop < schedule.getRowLoop()))
      return false;
  int64_t width = schedule.getLanes() * schedule.getVectors();
  return schedule.getTaskDepth() > 0 &&
         schedule.getTaskColumns() % width == 0 &&
         cast<RankedTensorType>(conv->filter.source.getType()).getEncoding() ==
             PanelsAttr::get(schedule.getContext(), width);
}

void ingot::tileWinograd(KernelBuilder &b, const Nest &nest,
                         ScheduleAttr schedule) {
  if (auto conv = Convolution::of(nest, schedule.getVectorLoop()))
    WinogradTiler(b, *conv, schedule).build();
}
