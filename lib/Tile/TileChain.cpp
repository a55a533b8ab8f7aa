//===- TileChain.cpp - Several kernels, band by band ----------------------===//
//
// A task is a few rows of the last link's result. Each earlier link computes
// the rows that those need into scratch, where the next finds them in cache.
// Its own lowering builds each row, as the only task that it has.
//
// Neighbouring tasks need some of the same rows. A worker that has just run the
// task before moves those to the front of its scratch, and any other computes
// them again. A row has the same code either way, and so the same bits.
//
//===----------------------------------------------------------------------===//

#include "TileChain.h"

#include "Lowerings.h"
#include "ingot/Fuse/Chain.h"
#include "ingot/Schedule/Legality.h"
#include "ingot/Tile/KernelSignature.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class ChainTiler {
public:
  ChainTiler(KernelBuilder &b, const Chain &chain, ArrayRef<ChainBand> bands)
      : b(b), chain(chain), bands(bands) {}

  void build(IRMapping &buffers);

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  /// Builds `x * scale + shift`.
  Value buildLinear(Value x, int64_t scale, Value shift) {
    return b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(x, constant(scale)), shift);
  }
  void keepRows(size_t index);
  void placeInScratch(Access &access, size_t index);
  void buildRows(size_t index, Value continues);
  void buildTask(Value next);

  KernelBuilder &b;
  const Chain &chain;
  ArrayRef<ChainBand> bands;
  /// The task's image, and for each link the row at which its band starts. That
  /// may be above the image.
  Value image;
  SmallVector<Value> origins;
};
} // namespace

/// Moves the rows that a band shares with the one before to their new place.
void ChainTiler::keepRows(size_t index) {
  const auto &[rows, advance, kept] = bands[index];
  const ChainLink &link = chain.links[index];
  Nest run;
  run.loops.push_back({kept * link.rowElements, Role::Parallel});
  Access from{link.op->getResult(0), {}, {1}};
  from.offset += (rows - kept) * link.rowElements;
  Access to = from;
  to.offset += -advance * link.rowElements;
  constexpr int64_t kCopiedVectors = 4;
  b.addGeneric(
      Tile(run), {0, link.schedule.getLanes(), kCopiedVectors}, from, to,
      [](ValueRange elements) { return SmallVector<Value>{elements[0]}; });
}

/// Points `access`, which is to the result of a link, to that link's band.
void ChainTiler::placeInScratch(Access &access, size_t index) {
  const ChainLink &link = chain.links[index];
  access.offset += Extent::of(image) * (-link.height * link.rowElements);
  access.offset += Extent::of(origins[index]) * -link.rowElements;
}

void ChainTiler::buildRows(size_t index, Value continues) {
  const ChainLink &link = chain.links[index];
  Nest nest = link.nest;
  if (index + 1 < bands.size())
    placeInScratch(nest.writes.front().access, index);
  for (Element &read : nest.head.reads)
    if (index > 0 &&
        read.access.source == chain.links[index - 1].op->getResult(0))
      placeInScratch(read.access, index - 1);

  const ChainBand &band = bands[index];
  Value done = arith::SelectOp::create(
      b, continues, constant(band.rows - band.advance), constant(0));
  Value begin = arith::MaxSIOp::create(
      b, arith::AddIOp::create(b, origins[index], done), constant(0));
  Value end = arith::MinSIOp::create(
      b, arith::AddIOp::create(b, origins[index], constant(band.rows)),
      constant(link.height));
  auto rows = scf::ForOp::create(b, begin, end, constant(1));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(rows.getBody());

  Tile row(nest);
  row = row.narrow(link.bandLoop,
                   Extent::of(rows.getInductionVar()) * link.unit, link.unit);
  if (link.batchLoop >= 0)
    row = row.narrow(link.batchLoop, Extent::of(image), 1);
  else
    row = row.narrow(link.bandLoop,
                     Extent::of(image) * (link.height * link.unit), link.unit);
  b.withOnlyTask(row, [&] { tileReduction(b, nest, link.schedule); });
}

/// `next` holds the row, counted over all images, that this worker has come to.
void ChainTiler::buildTask(Value next) {
  Value first = origins.back();
  Value here = buildLinear(image, chain.links.back().height, first);
  Value continues = arith::AndIOp::create(
      b,
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, here,
                            memref::LoadOp::create(b, next, ValueRange())),
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, first, constant(0)));
  memref::StoreOp::create(
      b, arith::AddIOp::create(b, here, constant(bands.back().advance)), next,
      ValueRange());

  for (const ChainLink &reader : llvm::reverse(llvm::drop_begin(chain.links)))
    origins.insert(origins.begin(), buildLinear(origins.front(), reader.pace,
                                                constant(reader.start)));
  for (size_t index : llvm::seq(bands.size())) {
    if (bands[index].kept != 0)
      b.addIf(continues, [&] { keepRows(index); });
    buildRows(index, continues);
  }
}

void ChainTiler::build(IRMapping &buffers) {
  double cycles = 0;
  for (auto [link, band] : llvm::zip_equal(chain.links, bands)) {
    const Nest &nest = link.nest;
    int64_t steps =
        product(nest.getExtents(nest.getLoops(Role::Reduction))).estimate();
    cycles += static_cast<double>(band.advance * link.rowElements * steps) /
              static_cast<double>(link.schedule.getLanes());
    Value result = link.op->getResult(0);
    if (!buffers.contains(result))
      buffers.map(result, memref::AllocOp::create(
                              b, MemRefType::get(band.rows * link.rowElements,
                                                 link.getElementType()))
                              .getResult());
    buffers.map(nest.writes.front().access.source, buffers.lookup(result));
  }
  Value next =
      memref::AllocaOp::create(b, MemRefType::get({}, b.getIndexType()));
  memref::StoreOp::create(b, constant(0), next, ValueRange());

  Nest images;
  images.loops = {{chain.batch, Role::Parallel},
                  {chain.links.back().height, Role::Parallel}};
  int64_t step = bands.back().advance;
  b.forEachTask(Tile(images), {{0, 1}, {1, step}},
                cycles / static_cast<double>(step), [&](const Tile &task) {
                  image = task[0].start.buildValue(b, b.getLoc());
                  origins = {task[1].start.buildValue(b, b.getLoc())};
                  buildTask(next);
                });
}

LogicalResult ingot::tileChain(func::FuncOp kernel, ScheduleAttr schedule) {
  FailureOr<Target> target = Target::of(kernel);
  if (failed(target))
    return failure();
  std::optional<Chain> chain = Chain::ofKernel(kernel.front());
  std::optional<SmallVector<ChainBand>> bands =
      chain ? chain->getBands(schedule.getTaskRows()) : std::nullopt;
  if (!chain || !bands ||
      !llvm::all_of(chain->links, [](const ChainLink &link) {
        return suits(link.schedule, link.nest);
      }))
    return emitError(kernel.getLoc(), "the groups of the kernel ")
           << kernel.getSymNameAttr() << " are no chain that suits "
           << schedule;

  IRMapping buffers = addBufferArguments(kernel);
  KernelBuilder b(kernel.front(), buffers, *target);
  ChainTiler(b, *chain, *bands).build(buffers);
  dropTensors(kernel);
  return success();
}
