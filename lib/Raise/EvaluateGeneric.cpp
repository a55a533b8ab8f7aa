//===- EvaluateGeneric.cpp - Running a generic at compile time ------------===//
//
// The body is translated once into a list of steps, each of which computes one
// scalar for a block of neighbouring results. A reduction runs the list again
// for each of its iterations.
//
//===----------------------------------------------------------------------===//

#include "Evaluate.h"
#include "Generics.h"
#include "LaneOps.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class GenericEvaluator {
public:
  GenericEvaluator(linalg::GenericOp op, const KnownTensors &known)
      : op(op), known(known) {}

  LogicalResult compile();
  std::optional<Bytes> run();

private:
  using Step = std::function<void(MutableArrayRef<Lane>)>;

  /// Returns the block of `scalar`, or null if it is not known.
  Lane *getBlock(Value scalar);
  Lane *addBlock(Value scalar);

  /// Each of these returns an empty step if it cannot be run.
  Step compileWalk(const View &view);
  Step compileRead(OpOperand &operand);
  Step compileExtract(tensor::ExtractOp extract,
                      ArrayRef<const Lane *> indices);
  Step compileOp(Operation *scalar);

  linalg::GenericOp op;
  const KnownTensors &known;

  /// The loops in the order of the result's axes, and then the others.
  SmallVector<int64_t> resultLoops;
  SmallVector<int64_t> reducedLoops;

  DenseMap<Value, std::unique_ptr<std::array<Lane, kLanes>>> blocks;
  Step readInitial;
  SmallVector<std::pair<Lane *, Step>> steps;

  // Where the run has got to.
  int64_t firstResult = 0;
  int64_t iteration = 0;
  bool outOfRange = false;
};
} // namespace

Lane *GenericEvaluator::addBlock(Value scalar) {
  auto &block = blocks[scalar];
  block = std::make_unique<std::array<Lane, kLanes>>();
  return block->data();
}

Lane *GenericEvaluator::getBlock(Value scalar) {
  if (auto found = blocks.find(scalar); found != blocks.end())
    return found->second->data();
  TypedAttr constant;
  if (!fitsLane(scalar.getType()) ||
      !matchPattern(scalar, m_Constant(&constant)))
    return nullptr;
  Lane *block = addBlock(scalar);
  std::fill_n(block, kLanes, toLane(constant));
  return block;
}

/// Gives the positions that `view`, which has an axis for each loop, reads.
GenericEvaluator::Step GenericEvaluator::compileWalk(const View &view) {
  View reduced = view.permute(reducedLoops);
  reduced.offset = {};
  auto across = StaticLayout::of(view.permute(resultLoops));
  auto along = StaticLayout::of(reduced);
  if (!across || !along)
    return {};
  return [this, across = *across, along = *along,
          start = across->offset](MutableArrayRef<Lane> lanes) mutable {
    along.getPositions(iteration, across.offset);
    across.offset += start;
    across.getPositions(firstResult, lanes);
  };
}

GenericEvaluator::Step GenericEvaluator::compileRead(OpOperand &operand) {
  Value source = operand.get();
  if (auto fill = source.getDefiningOp<linalg::FillOp>())
    source = fill.value();
  if (const Lane *block = getBlock(source))
    return [block](MutableArrayRef<Lane> lanes) {
      std::copy_n(block, lanes.size(), lanes.begin());
    };

  Type type = getElementTypeOrSelf(operand.get());
  std::optional<View> view = View::ofOperand(op, operand);
  const char *data = view ? findSourceData(known, *view) : nullptr;
  Step walk = data ? compileWalk(*view) : Step();
  if (!walk || !fitsLane(type))
    return {};
  return [walk, type, data](MutableArrayRef<Lane> lanes) {
    walk(lanes);
    gatherLanes(type, data, lanes);
  };
}

GenericEvaluator::Step
GenericEvaluator::compileExtract(tensor::ExtractOp extract,
                                 ArrayRef<const Lane *> indices) {
  View view = View::of(extract.getTensor());
  const char *data = findSourceData(known, view);
  if (!data)
    return {};
  return [this, view, indices = llvm::to_vector(indices),
          type = extract.getType(), data](MutableArrayRef<Lane> lanes) {
    llvm::fill(lanes, view.offset.getStatic().value_or(0));
    for (auto [index, size, stride] :
         llvm::zip_equal(indices, view.sizes, view.strides))
      for (size_t i = 0; i < lanes.size(); ++i) {
        outOfRange |= index[i] < 0 || index[i] >= size.getFactor();
        if (outOfRange)
          return;
        lanes[i] += index[i] * stride.getFactor();
      }
    gatherLanes(type, data, lanes);
  };
}

GenericEvaluator::Step GenericEvaluator::compileOp(Operation *scalar) {
  if (auto index = dyn_cast<linalg::IndexOp>(scalar)) {
    View counter{{}, {}, getLoopExtents(op), Shape(op.getNumLoops(), 0)};
    counter.strides[index.getDim()] = 1;
    return compileWalk(counter);
  }

  auto extract = dyn_cast<tensor::ExtractOp>(scalar);
  SmallVector<const Lane *> operands;
  for (Value operand : extract ? extract.getIndices() : scalar->getOperands())
    operands.push_back(getBlock(operand));
  if (llvm::is_contained(operands, nullptr))
    return {};
  if (extract)
    return compileExtract(extract, operands);
  if (isa<CheckedIndexOp>(scalar))
    return [this, operands](MutableArrayRef<Lane> lanes) {
      for (size_t i = 0; i < lanes.size(); ++i) {
        lanes[i] = operands[0][i];
        outOfRange |= lanes[i] < 0 || lanes[i] >= operands[1][i];
      }
    };

  LaneOp compute = getLaneOp(scalar);
  if (!compute)
    return {};
  return [compute, operands,
          type = scalar->getResult(0).getType()](MutableArrayRef<Lane> lanes) {
    compute(lanes, operands);
    encodeLanes(type, lanes);
    decodeLanes(type, lanes);
  };
}

LogicalResult GenericEvaluator::compile() {
  OpOperand &output = *op.getDpsInitOperand(0);
  std::optional<View> written = View::ofOperand(op, output);
  auto order = written ? written->getDenseOrder() : std::nullopt;
  if (!order || !written->permute(*order).isReshape() ||
      written->source != output.get() || !StaticLayout::of(*written) ||
      product(written->sizes) == 0)
    return failure();
  resultLoops = *order;
  for (int64_t loop : llvm::seq(written->getRank()))
    if (!llvm::is_contained(resultLoops, loop))
      reducedLoops.push_back(loop);

  addBlock(op.getMatchingBlockArgument(&output));
  if (op.payloadUsesValueFromOperand(&output))
    if (readInitial = compileRead(output); !readInitial)
      return failure();

  auto addStep = [&](Value scalar, const Step &step) {
    steps.emplace_back(addBlock(scalar), step);
    return static_cast<bool>(step);
  };
  for (OpOperand *input : op.getDpsInputOperands())
    if (!addStep(op.getMatchingBlockArgument(input), compileRead(*input)))
      return failure();
  for (Operation &scalar : op.getBody()->without_terminator()) {
    if (scalar.getNumResults() != 1 || !fitsLane(scalar.getResult(0).getType()))
      return failure();
    Value result = scalar.getResult(0);
    if (!getBlock(result) && !addStep(result, compileOp(&scalar)))
      return failure();
  }
  return success(getBlock(getYielded(op)) != nullptr);
}

std::optional<Bytes> GenericEvaluator::run() {
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  int64_t total = type.getNumElements();
  int64_t elementBytes = getElementBytes(type.getElementType());
  Shape loops = getLoopExtents(op);
  int64_t iterations = 1;
  for (int64_t loop : reducedLoops)
    iterations *= loops[loop].getFactor();
  Lane *running = getBlock(op.getRegionOutputArgs().front());
  const Lane *yielded = getBlock(getYielded(op));

  Bytes bytes;
  bytes.resize_for_overwrite(total * elementBytes);
  for (firstResult = 0; firstResult < total; firstResult += kLanes) {
    size_t count = std::min<size_t>(kLanes, total - firstResult);
    if (readInitial)
      readInitial({running, count});
    for (iteration = 0; iteration < iterations; ++iteration) {
      for (auto &[block, step] : steps)
        step({block, count});
      std::memmove(running, yielded, count * sizeof(Lane));
    }
    if (outOfRange)
      return std::nullopt;
    storeLanes(type.getElementType(), {running, count},
               bytes.data() + firstResult * elementBytes);
  }
  return bytes;
}

std::optional<Bytes> ingot::evaluate(linalg::GenericOp op,
                                     const KnownTensors &known) {
  GenericEvaluator evaluator(op, known);
  return succeeded(evaluator.compile()) ? evaluator.run() : std::nullopt;
}
