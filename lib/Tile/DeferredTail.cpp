//===- DeferredTail.cpp - A long tail after a stripe of tiles -------------===//

#include "DeferredTail.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each needs about three registers, so more would spill.
static constexpr int64_t kInterleavedVectors = 4;

std::optional<DeferredTail> DeferredTail::of(KernelBuilder &b, const Nest &nest,
                                             ScheduleAttr schedule,
                                             const Tile &stripe) {
  int64_t rows = schedule.getRowLoop();
  int64_t columns = schedule.getVectorLoop();
  const Span &span = stripe[columns];
  bool isContiguous =
      llvm::all_of(llvm::concat<const Element>(nest.tail.reads, nest.writes),
                   [&](const Element &element) {
                     const Extent &stride = element.access.strides[columns];
                     return stride == 0 || stride == 1;
                   });
  if (b.getTarget().scalable || rows < 0 || !isContiguous ||
      !nest.loops[columns].extent.isStatic() ||
      llvm::none_of(nest.tail.ops,
                    llvm::IsaPred<math::ExpOp, math::ErfOp, math::TanhOp>))
    return std::nullopt;
  int64_t width = span.extent.getStatic().value_or(schedule.getTaskColumns());
  if (width < 2 * schedule.getLanes())
    return std::nullopt;
  return DeferredTail(
      b, nest, schedule, stripe,
      b.addScratch(stripe, nest.init.getType(),
                   {{rows, stripe[rows].extent}, {columns, width}}));
}

void DeferredTail::park(const Tile &tile, VectorPlan plan,
                        const Access &sums) const {
  b.addGeneric(
      tile.only(nest.getResultLoops()), plan, sums, parked,
      [](ValueRange elements) { return SmallVector<Value>{elements[0]}; });
}

void DeferredTail::finish() const {
  // LLVM cuts a vector that is too wide into registers, op by op.
  Cut cut{schedule.getVectorLoop(), kInterleavedVectors * schedule.getLanes()};
  auto addPart = [&](const Tile &part) {
    auto lanes = static_cast<int64_t>(llvm::bit_ceil<uint64_t>(
        part[cut.loop].extent.getStatic().value_or(cut.size)));
    b.addTail(nest, part, {cut.loop, lanes}, /*isRegisterTile=*/false, parked,
              [](ValueRange elements) { return elements[0]; });
  };
  b.forEachTile(stripe, {schedule.getRowLoop(), 1}, Remainder::Iterations,
                [&](const Tile &row) {
                  b.forEachTile(row, cut, Remainder::OneTile, addPart);
                });
}
