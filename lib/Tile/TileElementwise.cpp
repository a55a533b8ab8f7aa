//===- TileElementwise.cpp - Elementwise ops and data movement ------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Cut> ingot::getTaskCuts(const Nest &nest, ScheduleAttr schedule) {
  SmallVector<Cut> cuts;
  for (int64_t loop : nest.getLoops(Role::Parallel))
    if (loop != schedule.getVectorLoop() && loop != schedule.getRowLoop())
      cuts.push_back({loop, 1});
  cuts.push_back({schedule.getRowLoop(), schedule.getTaskRows()});
  if (nest.loops[schedule.getVectorLoop()].role == Role::Parallel)
    cuts.push_back({schedule.getVectorLoop(), schedule.getTaskColumns()});
  return cuts;
}

static void addElementwiseTasks(KernelBuilder &b, const Nest &nest,
                                ArrayRef<Cut> cuts, VectorPlan plan) {
  double cycles = static_cast<double>(nest.tail.estimateCycles()) /
                  static_cast<double>(plan.lanes);
  b.forEachTask(Tile(nest), cuts, cycles, [&](const Tile &task) {
    b.addTail(nest, task, plan, /*isRegisterTile=*/false);
  });
}

void ingot::tileElementwise(KernelBuilder &b, const Nest &nest,
                            ScheduleAttr schedule) {
  addElementwiseTasks(
      b, nest, getTaskCuts(nest, schedule),
      {schedule.getVectorLoop(), schedule.getLanes(), schedule.getVectors()});
}

/// Returns the loops of `piece` that lead from one slab of `slab` elements of
/// the result to another.
static SmallVector<int64_t> getSlabLoops(const Nest &piece,
                                         const Extent &slab) {
  return llvm::filter_to_vector(piece.getResultLoops(), [&](int64_t loop) {
    const Extent &stride = piece.writes.front().access.strides[loop];
    return stride != 0 && stride.divide(slab);
  });
}

/// Returns how many elements a slab has, if the result is a row of large slabs
/// that every piece walks, as the heads of a decoder's cache are.
static std::optional<Extent> findSlab(const Assembly &assembly,
                                      ArrayRef<Extent> shape,
                                      int64_t minElements) {
  for (size_t axes = shape.size(); axes > 0; --axes) {
    Extent slab = product(shape.drop_front(axes));
    if (slab.estimate() >= minElements &&
        llvm::all_of(assembly.pieces, [&](const Nest &piece) {
          SmallVector<int64_t> loops = getSlabLoops(piece, slab);
          View slabs =
              piece.getView(piece.writes.front().access).permute(loops);
          for (Extent &stride : slabs.strides)
            stride = *stride.divide(slab);
          return slabs.isDense() &&
                 product(slabs.sizes) == product(shape.take_front(axes));
        }))
      return slab;
  }
  return std::nullopt;
}

/// Pieces that may overlap run in order, so a task takes its slab of them all.
static void tileOrderedAssembly(KernelBuilder &b, const Assembly &assembly,
                                ScheduleAttr schedule) {
  auto addPiece = [&](const Nest &piece, const Tile &tile) {
    b.addTail(
        piece, tile,
        {piece.getInnermostLoop(), schedule.getLanes(), schedule.getVectors()},
        /*isRegisterTile=*/false);
  };
  Shape shape = getShape(assembly.pieces.front().writes.front().access.source);
  std::optional<Extent> slab =
      findSlab(assembly, shape, schedule.getTaskColumns());
  if (!slab) {
    for (const Nest &piece : assembly.pieces)
      addPiece(piece, Tile(piece));
    return;
  }

  Nest slabs;
  slabs.loops.push_back({*product(shape).divide(*slab), Role::Parallel});
  double cycles = static_cast<double>(slab->estimate()) /
                  static_cast<double>(schedule.getLanes());
  b.forEachTask(Tile(slabs), Cut{0, 1}, cycles, [&](const Tile &task) {
    for (const Nest &piece : assembly.pieces) {
      Tile tile(piece);
      Value rest = task[0].start.buildValue(b, b.getLoc());
      SmallVector<int64_t> loops = getSlabLoops(piece, *slab);
      for (int64_t loop : llvm::reverse(loops)) {
        Value extent = piece.loops[loop].extent.buildValue(b, b.getLoc());
        tile = tile.narrow(
            loop, Extent::of(b.createOrFold<arith::RemUIOp>(rest, extent)), 1);
        rest = b.createOrFold<arith::DivUIOp>(rest, extent);
      }
      addPiece(piece, tile);
    }
  });
}

void ingot::tileAssembly(KernelBuilder &b, const Assembly &assembly,
                         ScheduleAttr schedule) {
  if (assembly.isOrdered && !assembly.pieces.empty())
    return tileOrderedAssembly(b, assembly, schedule);
  for (const Nest &piece : assembly.pieces) {
    VectorPlan plan{piece.getInnermostLoop(), schedule.getLanes(),
                    schedule.getVectors()};
    // A task takes inner loops whole until it has its share of elements.
    SmallVector<Cut> cuts;
    int64_t room = schedule.getTaskColumns();
    SmallVector<int64_t> loops = piece.getResultLoops();
    for (int64_t loop : llvm::reverse(loops)) {
      cuts.insert(cuts.begin(), {loop, room});
      room = std::max<int64_t>(room / piece.loops[loop].extent.estimate(), 1);
    }
    addElementwiseTasks(b, piece, cuts, plan);
  }
}
