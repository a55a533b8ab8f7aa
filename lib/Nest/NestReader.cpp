//===- NestReader.cpp - Read ops as nests ---------------------------------===//

#include "Padding.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Columns.h"
#include "ingot/Nest/Nest.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

bool ingot::hasVectorizableElements(Type type) {
  type = getElementTypeOrSelf(type);
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type, IndexType>(
             type) ||
         (type.isSignlessInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                             type.getIntOrFloatBitWidth()));
}

static bool isVectorizable(Operation &op) {
  if (!llvm::all_of(op.getResultTypes(),
                    [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return false;
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return extract.getIndices().size() == 1 &&
           hasVectorizableElements(extract.getType()) &&
           extract.getTensor().getParentBlock() != op.getBlock() &&
           View::of(extract.getTensor()).offset.isZero() &&
           View::of(extract.getTensor()).isDense();
  return isa<arith::ConstantOp, CheckedIndexOp>(op) ||
         (OpTrait::hasElementwiseMappableTraits(&op) &&
          isMemoryEffectFree(&op));
}

/// Adds the code of `body` to `formula`.
static LogicalResult readBody(Block &body, int64_t numLoops, Formula &formula) {
  for (Operation &op : body.without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      Access position{{}, {}, Shape(numLoops, 0)};
      position.strides[index.getDim()] = 1;
      formula.addRead({index, position});
    } else if (isVectorizable(op)) {
      formula.ops.push_back(&op);
    } else {
      return failure();
    }
  }
  return success();
}

static Access toAccess(const View &view) {
  return {view.source, view.offset, view.strides};
}

static std::optional<Nest> readGeneric(linalg::GenericOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumResults() == 0)
    return std::nullopt;
  Nest nest;
  for (auto [extent, iterator] :
       llvm::zip(getLoopExtents(op), op.getIteratorTypesArray()))
    nest.loops.push_back({extent, iterator == utils::IteratorType::parallel
                                      ? Role::Parallel
                                      : Role::Reduction});

  bool reduces = op.getNumReductionLoops() != 0;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    if (!map.isProjectedPermutation() ||
        (!reduces && op.payloadUsesValueFromOperand(&init)))
      return std::nullopt;
    for (auto [index, loop] : llvm::enumerate(nest.loops))
      if (loop.extent != 1 &&
          map.isFunctionOfDim(index) != loop.indexesResults())
        return std::nullopt;
    Value result = op.getTiedOpResult(&init);
    Shape shape;
    for (unsigned axis : llvm::seq(map.getNumResults()))
      shape.push_back(nest.loops[map.getDimPosition(axis)].extent);
    View whole{result, {}, shape, getDenseStrides(shape)};
    nest.writes.push_back(
        {reduces ? result : op.getMatchingYieldValue(&init)->get(),
         toAccess(whole.through(map, getLoopExtents(op)).value_or(whole))});
  }

  if (reduces) {
    auto fill = op.getDpsInits().front().getDefiningOp<linalg::FillOp>();
    if (op.getNumResults() != 1 || !fill ||
        fill.value().getType() != getElementTypeOrSelf(fill.output()))
      return std::nullopt;
    nest.anchor = op;
    nest.init = fill.value();
    nest.headArgument = op.getRegionOutputArgs().front();
    nest.headResult = op.getBody()->getTerminator()->getOperand(0);
  }

  Formula &formula = reduces ? nest.head : nest.tail;
  bool skipsPadding = false;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    std::optional<View> view = View::ofOperand(op, *input);
    if (!view)
      return std::nullopt;
    std::optional<Access> unpadded;
    if (reduces && !skipsPadding)
      unpadded = getUnpaddedAccess(op, *input);
    skipsPadding |= unpadded.has_value();
    formula.addRead({op.getMatchingBlockArgument(input),
                     unpadded.value_or(toAccess(*view))});
  }
  if (failed(readBody(*op.getBody(), nest.getNumLoops(), formula)))
    return std::nullopt;
  return nest;
}

template <typename OpT>
static Nest readRow(OpT op) {
  Value input = op.getInput();
  View view = View::of(input);
  Nest nest;
  nest.anchor = op;
  for (auto [index, size] : llvm::enumerate(view.sizes))
    nest.loops.push_back(
        {size, index == op.getAxis() ? Role::Row : Role::Parallel});
  nest.head.addRead({input, toAccess(view)});
  nest.headResult = input;
  for (Value result : op->getResults())
    nest.writes.push_back(
        {result, {result, {}, getDenseStrides(getShape(result))}});
  for (Value statistic : op.getSummary()) {
    nest.chunks = Extent::of(statistic, op.getAxis());
    if (statistic.getDefiningOp() != op)
      nest.operands.push_back(toAccess(View::of(statistic)));
  }
  return nest;
}

static std::optional<Nest> readAttention(AttentionOp op) {
  Shape queries = getShape(op.getQuery());
  Shape values = getShape(op.getValue());
  int64_t batch = std::ssize(queries) - 2;
  Nest nest;
  nest.anchor = op;
  for (const Extent &size : ArrayRef(queries).take_front(batch))
    nest.loops.push_back({size, Role::Parallel});
  nest.loops.append({{queries[batch], Role::Query},
                     {values.back(), Role::Feature},
                     {values[batch], Role::Key},
                     {queries.back(), Role::Depth}});

  auto access = [&](const View &view, Role rows, Role columns) {
    Access result{view.source, view.offset,
                  Shape(ArrayRef(view.strides).take_front(batch))};
    result.strides.resize(nest.getNumLoops());
    result.strides[nest.getLoops(rows).front()] = view.strides[batch];
    result.strides[nest.getLoops(columns).front()] = view.strides.back();
    return result;
  };
  nest.operands = {access(View::of(op.getQuery()), Role::Query, Role::Depth),
                   access(View::of(op.getKey()), Role::Key, Role::Depth),
                   access(View::of(op.getValue()), Role::Key, Role::Feature)};
  Shape shape = nest.getExtents(nest.getResultLoops());
  nest.writes.push_back({op, access({op, {}, shape, getDenseStrides(shape)},
                                    Role::Query, Role::Feature)});

  Block &score = *op.getBody();
  nest.headArgument = score.getArgument(0);
  nest.headResult = score.getTerminator()->getOperand(0);
  for (auto [extra, element] :
       llvm::zip(op.getExtras(), score.getArguments().drop_front()))
    nest.head.addRead(
        {element, access(View::of(extra), Role::Query, Role::Key)});
  if (failed(readBody(score, nest.getNumLoops(), nest.head)) ||
      !nest.head.isHarmless())
    return std::nullopt;
  return nest;
}

static std::optional<Nest> readOp(Operation *op) {
  std::optional<Nest> nest = TypeSwitch<Operation *, std::optional<Nest>>(op)
                                 .Case(readGeneric)
                                 .Case<SoftmaxOp, NormOp, SummarizeOp>(
                                     [](auto row) { return readRow(row); })
                                 .Case(readAttention)
                                 .Default(std::optional<Nest>());
  if (!nest || !llvm::all_of(op->getOperandTypes(), hasVectorizableElements) ||
      !llvm::all_of(op->getResultTypes(), hasVectorizableElements))
    return std::nullopt;

  // A scalar result still needs a loop to vectorize, and it comes first.
  if (nest->getResultLoops().empty()) {
    nest->loops.insert(nest->loops.begin(), {1, Role::Parallel});
    nest->forEachAccess([](Access &access) {
      access.strides.insert(access.strides.begin(), 0);
      for (Bound &bound : access.bounds)
        bound.steps.insert(bound.steps.begin(), 0);
    });
  }
  nest->clearUnitStrides();
  return nest;
}

std::optional<Nest> Nest::of(Operation *op) {
  std::optional<Nest> nest = readOp(op);
  return nest && !nest->chunks ? nest : std::nullopt;
}

std::optional<Nest> Nest::ofKernel(Block &body) {
  SmallVector<Nest, 0> parts;
  for (Operation &op : body.without_terminator()) {
    if (isa<ViewOp, WeightOp, tensor::EmptyOp, tensor::PadOp,
            tensor::InsertSliceOp, linalg::FillOp>(op) ||
        (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>) &&
         op.getNumRegions() == 0))
      continue;
    std::optional<Nest> part = readOp(&op);
    if (!part)
      return std::nullopt;
    parts.push_back(std::move(*part));
  }
  if (parts.empty())
    return std::nullopt;

  if (parts.size() > 1 && !parts[0].anchor) {
    if (failed(parts[1].inlineProducer(parts[0])))
      return std::nullopt;
    parts.erase(parts.begin());
  }
  Nest nest = parts.front();
  for (Nest &consumer : llvm::drop_begin(parts))
    if (failed(nest.appendConsumer(consumer)))
      return std::nullopt;
  for (auto insert : body.getOps<tensor::InsertSliceOp>())
    if (failed(addColumnsWrite(nest, insert)))
      return std::nullopt;

  SmallVector<Element, 1> produced = std::exchange(nest.writes, {});
  for (Value result : body.getTerminator()->getOperands())
    for (const Element &write : produced)
      if (write.access.source == result)
        nest.writes.push_back(write);
  // Whatever the kernel reads must exist before it runs.
  bool readsOwnTensor = false;
  for (const Element &read :
       llvm::concat<Element>(nest.head.reads, nest.tail.reads))
    if (Operation *producer =
            read.access.source ? read.access.source.getDefiningOp() : nullptr)
      readsOwnTensor |=
          producer->getBlock() == &body && !isa<WeightOp>(producer);
  // A summary has no tail, and is written whole.
  if (isa_and_present<SummarizeOp>(nest.anchor) &&
      !llvm::equal(nest.anchor->getResults(),
                   body.getTerminator()->getOperands()))
    return std::nullopt;
  if (readsOwnTensor ||
      nest.writes.size() != body.getTerminator()->getNumOperands())
    return std::nullopt;
  return nest;
}
