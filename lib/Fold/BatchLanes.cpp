//===- BatchLanes.cpp - Run vectors along a batch -------------------------===//

#include "BatchLanes.h"

#include "ingot/Dialect/IngotOps.h"

using namespace mlir;
using namespace mlir::ingot;

/// A gather takes about a cycle for each lane, so a vector that is only this
/// full already beats it.
static constexpr int64_t kMinBatch = 3;

static SmallVector<int64_t> getLoopsOf(AffineMap map) {
  return llvm::map_to_vector(
      llvm::seq(map.getNumResults()),
      [&](unsigned axis) -> int64_t { return map.getDimPosition(axis); });
}

namespace {
/// The batch's first loop takes the iterations of all, and the others have one.
struct Batch {
  /// Returns the loops of `map` with those of the batch last, if it uses any.
  std::optional<SmallVector<int64_t>> moveLast(AffineMap map) const {
    SmallVector<int64_t> order = getLoopsOf(map);
    llvm::erase_if(
        order, [&](int64_t loop) { return llvm::is_contained(loops, loop); });
    if (order.size() == map.getNumResults())
      return std::nullopt;
    order.append(loops.rbegin(), loops.rend());
    return order;
  }

  SmallVector<int64_t> loops;
  /// The extent of every loop of the new op.
  Shape extents;
};
} // namespace

static std::optional<Batch> findBatch(linalg::GenericOp op, LoopSet tabulated) {
  op.walk(
      [&](linalg::IndexOp index) { tabulated |= toLoopSet(index.getDim()); });
  Batch batch{{}, getLoopExtents(op)};
  SmallVector<int64_t> written = getLoopsOf(op.getIndexingMapsArray().back());
  llvm::erase_if(written,
                 [&](int64_t loop) { return batch.extents[loop] == 1; });
  if (written.empty() || (tabulated & toLoopSet(written.back())) == 0)
    return std::nullopt;

  Extent size = 1;
  for (int64_t loop : written)
    if ((tabulated & toLoopSet(loop)) == 0) {
      batch.loops.push_back(loop);
      size = size * std::exchange(batch.extents[loop], 1);
    }
  if (size.estimate() < kMinBatch)
    return std::nullopt;
  batch.extents[batch.loops.front()] = size;
  return batch;
}

linalg::GenericOp ingot::runLanesAlongBatch(linalg::GenericOp op,
                                            LoopSet tabulated) {
  std::optional<Batch> batch = findBatch(op, tabulated);
  auto fill = op.getOutputs().front().getDefiningOp<linalg::FillOp>();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!batch || !fill || !llvm::all_of(maps, [](AffineMap map) {
        return map.isProjectedPermutation();
      }))
    return {};

  OpBuilder b(op);
  Location loc = op.getLoc();
  Shape oldExtents = getLoopExtents(op);
  SmallVector<int64_t> written = getLoopsOf(maps.back());
  auto withOldBatch = [&](SmallVector<int64_t> order) {
    llvm::copy(batch->loops, order.end() - std::ssize(batch->loops));
    return order;
  };

  SmallVector<Value> operands(op->getOperands());
  SmallVector<int64_t> resultOrder;
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps)) {
    std::optional<SmallVector<int64_t>> order = batch->moveLast(map);
    std::optional<View> view = View::ofOperand(op, operand);
    if (!order || !view)
      continue;
    Shape shape;
    for (int64_t loop : *order)
      shape.push_back(batch->extents[loop]);
    Value &moved = operands[operand.getOperandNumber()];
    if (op.isDpsInit(&operand)) {
      resultOrder = withOldBatch(*order);
      moved = linalg::FillOp::create(
                  b, loc, fill.value(),
                  buildEmpty(b, loc, shape, getElementTypeOrSelf(moved)))
                  .getResult(0);
    } else {
      moved = buildReshape(
          b, loc, view->permute(withOldBatch(*order)).buildCopy(b, loc), shape);
    }
    map = AffineMap::getMultiDimMapWithTargets(
        op.getNumLoops(), llvm::to_vector_of<unsigned>(*order), b.getContext());
  }

  auto merged = linalg::GenericOp::create(
      b, loc, operands.back().getType(), ArrayRef(operands).drop_back(),
      operands.back(), maps, op.getIteratorTypesArray());
  merged.getRegion().takeBody(op.getRegion());

  // The result as it was: a transposed view, which has to be a tensor of its
  // own where other views read it.
  Shape sizes;
  for (int64_t loop : resultOrder)
    sizes.push_back(oldExtents[loop]);
  for (int64_t &loop : written)
    loop = llvm::find(resultOrder, loop) - resultOrder.begin();
  View transposed =
      View{merged.getResult(0), {}, sizes, getDenseStrides(sizes)}.permute(
          written);
  Value result = op.getResult(0);
  if (llvm::any_of(result.getUsers(), llvm::IsaPred<ViewOp>))
    transposed = View::of(transposed.buildCopy(b, loc));
  result.replaceAllUsesWith(
      transposed.buildAs(b, loc, cast<RankedTensorType>(result.getType())));
  op.erase();
  return merged;
}
