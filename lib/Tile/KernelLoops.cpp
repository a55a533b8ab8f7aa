//===- KernelLoops.cpp - Loops over tasks and over tiles ------------------===//

#include "KernelBuilder.h"
#include "ingot/Nest/VectorLength.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

static OpFoldResult countPieces(KernelBuilder &b, const Extent &extent,
                                int64_t size) {
  if (std::optional<Extent> exact = extent.divide(size))
    return exact->build(b, b.getLoc());
  Value whole = extent.buildValue(b, b.getLoc());
  return getAsOpFoldResult(b.createOrFold<arith::CeilDivUIOp>(
      whole, arith::ConstantIndexOp::create(b, size)));
}

/// Returns the piece of `tile` that starts `skip` iterations into `cut.loop`,
/// and is short if it is the last one.
static Tile narrowToPiece(KernelBuilder &b, const Tile &tile, Cut cut,
                          const Extent &skip) {
  const Extent &whole = tile[cut.loop].extent;
  if (whole.divide(cut.size))
    return tile.narrow(cut.loop, skip, cut.size);

  // Counting in units that divide every piece shows which tiles need no tail.
  int64_t unit = std::gcd(whole.getFactor(), cut.size);
  auto inUnits = [&](const Extent &extent) {
    return extent.divide(unit).value_or(0).buildValue(b, b.getLoc());
  };
  Value left = arith::SubIOp::create(b, inUnits(whole), inUnits(skip));
  Value units = arith::MinUIOp::create(b, left, inUnits(cut.size));
  SmallVector<int64_t> choices;
  if (whole.isStatic())
    choices = {cut.size, whole.getFactor() % cut.size};
  return tile.narrow(cut.loop, skip, Extent::of(units) * unit, choices);
}

void KernelBuilder::withOnlyTask(const Tile &task, function_ref<void()> build) {
  llvm::SaveAndRestore<const Tile *> restriction(onlyTask, &task);
  build();
}

void KernelBuilder::forEachTask(const Tile &whole, ArrayRef<Cut> cuts,
                                double cycles, TileBody build) {
  if (onlyTask)
    return build(*onlyTask);
  SmallVector<Cut> dividing;
  SmallVector<OpFoldResult> counts;
  for (int64_t loop : llvm::seq(whole.getNumLoops())) {
    const Cut *cut = llvm::find_if(
        cuts, [&](Cut candidate) { return candidate.loop == loop; });
    int64_t extent = whole[loop].extent.estimate();
    cycles *= static_cast<double>(
        cut == cuts.end() ? extent : std::min(extent, cut->size));
  }
  for (Cut cut : cuts) {
    if (cut.loop < 0)
      continue;
    const Extent &extent = whole[cut.loop].extent;
    if (extent.isStatic() && extent.getFactor() <= cut.size)
      continue;
    dividing.push_back(cut);
    counts.push_back(countPieces(*this, extent, cut.size));
  }
  if (counts.empty())
    counts.push_back(getIndexAttr(1));

  auto tasks = scf::ForallOp::create(*this, counts, ValueRange(), std::nullopt);
  getIngotDialect(getContext())
      .getCyclesAttrHelper()
      .setAttr(tasks, getI64IntegerAttr(
                          static_cast<int64_t>(std::clamp(cycles, 1.0, 1e12))));
  InsertionGuard guard(*this);
  setInsertionPointToStart(tasks.getBody());
  Tile task = whole;
  for (auto [cut, index] : llvm::zip(dividing, tasks.getInductionVars()))
    task = narrowToPiece(*this, task, cut, Extent::of(index) * cut.size);
  build(task);
}

void KernelBuilder::forEachBlock(const Tile &tile, Cut cut, TileBody build) {
  const Extent &extent = tile[cut.loop].extent;
  if (extent.isStatic() && extent.getFactor() <= cut.size)
    return build(tile);
  Value zero = arith::ConstantIndexOp::create(*this, 0);
  Value count = getValueOrCreateConstantIndexOp(
      *this, getLoc(), countPieces(*this, extent, cut.size));
  auto loop = scf::ForOp::create(*this, zero, count,
                                 arith::ConstantIndexOp::create(*this, 1));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  build(narrowToPiece(*this, tile, cut,
                      Extent::of(loop.getInductionVar()) * cut.size));
}

void KernelBuilder::forEachPanel(const Tile &tile, VectorPlan plan,
                                 TileBody build) {
  Cut cut{plan.loop, plan.lanes * plan.vectors};
  if (isScalable(plan.lanes))
    return forEachBlock(tile, cut, build);
  forEachTile(tile, cut, Remainder::OneTile, build);
}

void KernelBuilder::forEachStrip(const Tile &panel, VectorPlan plan,
                                 TileBody build) {
  if (!isScalable(plan.lanes))
    return build(panel);
  buildVectorLengthLoop(
      *this, target, panel[plan.loop].extent, plan.lanes, {},
      [&](const Extent &first, Value length, ValueRange) {
        build(panel.narrow(plan.loop, first, Extent::of(length)));
        return SmallVector<Value>();
      });
}

void KernelBuilder::addIf(Value condition, function_ref<void()> buildThen,
                          function_ref<void()> buildElse) {
  auto choice =
      scf::IfOp::create(*this, condition, static_cast<bool>(buildElse));
  InsertionGuard guard(*this);
  setInsertionPointToStart(choice.thenBlock());
  buildThen();
  if (!buildElse)
    return;
  setInsertionPointToStart(choice.elseBlock());
  buildElse();
}

void KernelBuilder::forEachTile(const Tile &tile, Cut cut, Remainder remainder,
                                TileBody build) {
  if (cut.loop < 0)
    return build(tile);
  const Span &span = tile[cut.loop];
  auto addLoop = [&](const Extent &begin, const Extent &end, int64_t size) {
    if (begin.isStatic() && end.isStatic() &&
        end.getFactor() - begin.getFactor() <= size) {
      if (begin != end)
        build(tile.narrow(cut.loop, begin, size));
      return;
    }
    Value first = begin.buildValue(*this, getLoc());
    Value last = end.buildValue(*this, getLoc());
    auto loop = scf::ForOp::create(*this, first, last,
                                   arith::ConstantIndexOp::create(*this, size));
    InsertionGuard guard(*this);
    setInsertionPointToStart(loop.getBody());
    build(tile.narrow(cut.loop, Extent::of(loop.getInductionVar()), size));
  };
  if (span.extent.divide(cut.size))
    return addLoop(0, span.extent, cut.size);

  Value extent = span.extent.buildValue(*this, getLoc());
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(*this, value);
  };
  Value left = createOrFold<arith::RemUIOp>(extent, constant(cut.size));
  Extent done = Extent::of(createOrFold<arith::SubIOp>(extent, left));
  addLoop(0, done, cut.size);

  if (remainder == Remainder::Iterations)
    return addLoop(done, span.extent, 1);
  if (span.extent.isStatic())
    return build(tile.narrow(cut.loop, done, Extent::of(left)));

  auto addIfLeft = [&](arith::CmpIPredicate predicate, int64_t count,
                       const Extent &size) {
    addIf(arith::CmpIOp::create(*this, predicate, left, constant(count)),
          [&] { build(tile.narrow(cut.loop, done, size)); });
  };
  if (!span.choices.empty()) {
    for (int64_t count : llvm::SmallSetVector<int64_t, 2>(
             llvm::from_range,
             llvm::map_range(span.choices, [&](int64_t choice) {
               return choice % cut.size;
             })))
      if (count != 0)
        addIfLeft(arith::CmpIPredicate::eq, count, count);
  } else if (remainder == Remainder::OneTile) {
    addIfLeft(arith::CmpIPredicate::ne, 0, Extent::of(left));
  } else {
    forEachTile(tile.narrow(cut.loop, done, Extent::of(left)),
                {cut.loop, cut.size / 2}, remainder, build);
  }
}
