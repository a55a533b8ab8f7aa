//===- TileStep.cpp - A tile's operands, and one step of it ---------------===//

#include "BodyEvaluator.h"
#include "TileVectorizer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ingot;

LogicalResult TileVectorizer::analyze() {
  if (plan.getLoop() >= op.getNumLoops() ||
      !llvm::has_single_bit<uint64_t>(plan.getLanes()))
    return op.emitOpError("expected a vector loop below ")
           << op.getNumLoops() << " and lanes that are a power of two, found "
           << plan;
  if (Operation *scalarOp = findUnvectorizableOp(*op.getBody()))
    return scalarOp->emitOpError("cannot be vectorized");

  if (plan.getPrefetch() && op.getNumDpsInputs() == 0)
    return op.emitOpError("expected an input to prefetch");

  extents.resize(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    auto tile = operand.get().getDefiningOp<memref::ReinterpretCastOp>();
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!tile ||
        cast<BaseMemRefType>(tile.getSource().getType()).getShape().size() !=
            1 ||
        !map.isProjectedPermutation())
      return op.emitOpError("expected operand ")
             << operand.getOperandNumber()
             << " to be a memref.reinterpret_cast of a flat buffer, indexed by "
                "plain loops";
    View &view = operands.emplace_back(
        View{tile.getSource(), {}, {}, Shape(op.getNumLoops(), 0)});
    view.offset += Extent::of(tile.getMixedOffsets().front());
    for (unsigned axis : llvm::seq(map.getNumResults())) {
      extents[map.getDimPosition(axis)] =
          Extent::of(tile.getMixedSizes()[axis]);
      view.strides[map.getDimPosition(axis)] =
          Extent::of(tile.getMixedStrides()[axis]);
    }
  }

  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    if (iterator == utils::IteratorType::reduction)
      reductions.push_back(static_cast<int64_t>(loop));
    else if (std::cmp_not_equal(loop, plan.getLoop()))
      unrolled.push_back(static_cast<int64_t>(loop));
  }
  if (auto *found = llvm::find(reductions, plan.getLoop());
      found != reductions.end())
    std::rotate(found, found + 1, reductions.end());
  if (llvm::any_of(unrolled,
                   [&](int64_t loop) { return !extents[loop].isStatic(); }))
    return op.emitOpError(
        "expected a static extent for each loop that is unrolled");

  for (OpOperand &init : op.getDpsInitsMutable()) {
    int64_t number = init.getOperandNumber();
    if (!op.payloadUsesValueFromOperand(&init) || reductions.empty() ||
        llvm::any_of(reductions, [&](int64_t loop) {
          return operands[number].strides[loop] != 0;
        }))
      continue;
    accumulators.push_back(
        {number, Combiner::match(op.getMatchingYieldValue(&init)->get(),
                                 op.getMatchingBlockArgument(&init))});
    if (!accumulators.back().combiner &&
        (reducesLanes() || getNumSets() > 1 || plan.getBlock() != 0))
      return op.emitOpError("expected an associative reduction, as ")
             << plan << " reorders it";
  }
  return plan.getGroup() > 1 ? analyzeGroup() : success();
}

/// Returns every combination of the unrolled loops with one of `strips`.
SmallVector<Point> TileVectorizer::getPoints(ArrayRef<Strip> strips) const {
  SmallVector<Point> rows{{SmallVector<Offset>(extents.size()), {}}};
  for (int64_t loop : unrolled)
    for (const Point &row : std::exchange(rows, {}))
      for (int64_t index : llvm::seq(extents[loop].getFactor()))
        rows.emplace_back(row).indices[loop] += index;

  SmallVector<Point> points;
  for (const Point &row : rows) {
    for (const Strip &strip : strips) {
      Point &point = points.emplace_back(row);
      point.indices[plan.getLoop()] = strip.start;
      point.lanes = strip.lanes;
    }
  }
  return points;
}

Value TileVectorizer::getPosition(const View &operand, const Point &point) {
  Offset position = operand.offset;
  for (auto [index, stride] : llvm::zip_equal(point.indices, operand.strides))
    position += index * stride;
  return position.buildValue(b, b.getLoc());
}

/// Loads `operand` at all of `points` as one transposed block, if they make
/// one.
SmallVector<Value> TileVectorizer::loadTransposed(const View &operand,
                                                  ArrayRef<Point> points) {
  const Extent &stride = operand.strides[plan.getLoop()];
  int64_t lanes = plan.getLanes();
  if (stride == 0 || stride == 1 || unrolled.size() != 1 ||
      operand.strides[unrolled.front()] != 1 ||
      extents[unrolled.front()] != lanes || std::ssize(points) != lanes ||
      points.front().lanes.mask)
    return {};
  SmallVector<Value> block;
  Point column = points.front();
  for (int64_t lane = 0; lane < lanes;
       ++lane, column.indices[plan.getLoop()] += 1)
    block.push_back(loadStrided(b, operand.source, getPosition(operand, column),
                                1, column.lanes));
  transposeVectors(b, block);
  return block;
}

Value TileVectorizer::load(const View &operand, const Point &point) {
  return loadStrided(b, operand.source, getPosition(operand, point),
                     operand.strides[plan.getLoop()], point.lanes);
}

void TileVectorizer::prefetch(const View &operand, const Point &point) {
  memref::PrefetchOp::create(b, operand.source, getPosition(operand, point),
                             /*isWrite=*/false, /*localityHint=*/1,
                             /*isDataCache=*/true);
}

void TileVectorizer::store(Value value, const View &operand,
                           const Point &point) {
  storeStrided(b, value, operand.source, getPosition(operand, point),
               operand.strides[plan.getLoop()], point.lanes);
}

/// Returns, for each operand that a step loads at its start, its value at each
/// of `points`.
SmallVector<SmallVector<Value>>
TileVectorizer::loadAhead(ArrayRef<Point> points) {
  SmallVector<SmallVector<Value>> loaded(operands.size());
  ArrayRef<View> inputs = ArrayRef(operands).take_front(op.getNumDpsInputs());
  for (auto [input, values] : llvm::zip(inputs, loaded))
    values = loadTransposed(input, points);
  if (!whole.scalable || reductions.empty() || !isOuterProduct())
    return loaded;

  // Most cores with scalable vectors run in order. So the vector that the rows
  // share goes first, and their scalars are loaded while it arrives.
  for (auto [input, values] : llvm::zip(inputs, loaded))
    if (llvm::all_of(unrolled,
                     [&](int64_t loop) { return input.strides[loop] == 0; }))
      values.assign(points.size(), load(input, points.front()));
  for (auto [input, values] : llvm::zip(inputs, loaded))
    if (values.empty() && input.strides[plan.getLoop()] == 0)
      for (const Point &point : points)
        values.push_back(load(input, point));
  return loaded;
}

/// Runs the body once at each of `points`, and returns the new accumulators.
SmallVector<Value> TileVectorizer::buildStep(ArrayRef<Point> points,
                                             ValueRange partial) {
  if (plan.getGroup() > 1)
    return buildGroupStep(points, partial);
  SmallVector<SmallVector<Value>> loaded = loadAhead(points);
  SmallVector<Value> updated;
  for (auto [index, point] : llvm::enumerate(points)) {
    if (whole.scalable && index != 0 && reductions.empty())
      separateLoads();
    SmallVector<Value> arguments(operands.size());
    for (auto [offset, accumulator] : llvm::enumerate(accumulators))
      arguments[accumulator.operand] = partial[updated.size() + offset];
    // Groups of registers are few, so a scalable vector waits for its first
    // use.
    for (auto [operand, argument, block, declared] : llvm::zip_equal(
             operands, arguments, loaded, op.getBody()->getArguments())) {
      if (!block.empty())
        argument = block[index];
      else if (!argument && !declared.use_empty() && !whole.scalable)
        argument = load(operand, point);
    }
    auto getArgument = [&](unsigned number) {
      return arguments[number] ? arguments[number]
                               : load(operands[number], point);
    };

    SmallVector<Value> yielded =
        evaluateBody(b, *op.getBody(), getArgument, point.indices,
                     plan.getLoop(), point.lanes);
    for (auto [number, value] : llvm::zip(
             llvm::seq<int64_t>(op.getNumDpsInputs(), op->getNumOperands()),
             yielded)) {
      if (llvm::none_of(accumulators, [&](const Accumulator &a) {
            return a.operand == number;
          })) {
        store(value, operands[number], point);
        continue;
      }
      updated.push_back(spread(b, value, whole));
      if (reducesLanes() && point.lanes.mask)
        updated.back() = arith::SelectOp::create(
            b, point.lanes.mask, updated.back(), arguments[number]);
    }
  }
  return updated;
}
