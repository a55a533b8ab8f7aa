//===- EvaluateGeneric.cpp - Running a generic at compile time ------------===//
//
// A program computes a block of neighbouring results at once. A reduction runs
// it again for each of its iterations.
//
//===----------------------------------------------------------------------===//

#include "Evaluate.h"
#include "LaneProgram.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class GenericEvaluator {
public:
  GenericEvaluator(linalg::GenericOp op, const KnownTensors &known)
      : op(op), known(known), program(known) {}

  LogicalResult compile();
  std::optional<Bytes> run();

private:
  using Step = LaneProgram::Step;

  /// Each of these returns an empty step if it cannot be run.
  Step compileWalk(const View &view);
  Step compileRead(OpOperand &operand);
  Step compileIndex(linalg::IndexOp index);

  Lane *getYielded() {
    return program.getBlock(op.getBody()->getTerminator()->getOperand(0));
  }

  linalg::GenericOp op;
  const KnownTensors &known;

  /// The loops in the order of the result's axes, and then the others.
  SmallVector<int64_t> resultLoops;
  SmallVector<int64_t> reducedLoops;

  LaneProgram program;
  Step readInitial;

  // Where the run has got to.
  int64_t firstResult = 0;
  int64_t iteration = 0;
};
} // namespace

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
  if (const Lane *block = program.getBlock(source))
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

GenericEvaluator::Step GenericEvaluator::compileIndex(linalg::IndexOp index) {
  View counter{{}, {}, getLoopExtents(op), Shape(op.getNumLoops(), 0)};
  counter.strides[index.getDim()] = 1;
  return compileWalk(counter);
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

  program.addBlock(op.getMatchingBlockArgument(&output));
  if (op.payloadUsesValueFromOperand(&output))
    if (readInitial = compileRead(output); !readInitial)
      return failure();

  for (OpOperand *input : op.getDpsInputOperands())
    if (failed(program.addStep(op.getMatchingBlockArgument(input),
                               compileRead(*input))))
      return failure();
  for (Operation &scalar : op.getBody()->without_terminator()) {
    auto index = dyn_cast<linalg::IndexOp>(scalar);
    if (failed(index ? program.addStep(index, compileIndex(index))
                     : program.addOp(&scalar)))
      return failure();
  }
  return success(getYielded() != nullptr);
}

std::optional<Bytes> GenericEvaluator::run() {
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  int64_t total = type.getNumElements();
  int64_t elementBytes = getElementBytes(type.getElementType());
  Shape loops = getLoopExtents(op);
  int64_t iterations = 1;
  for (int64_t loop : reducedLoops)
    iterations *= loops[loop].getFactor();
  Lane *running = program.getBlock(op.getRegionOutputArgs().front());
  const Lane *yielded = getYielded();

  Bytes bytes;
  bytes.resize_for_overwrite(total * elementBytes);
  for (firstResult = 0; firstResult < total; firstResult += kLanes) {
    size_t count = std::min<size_t>(kLanes, total - firstResult);
    if (readInitial)
      readInitial({running, count});
    for (iteration = 0; iteration < iterations; ++iteration) {
      if (failed(program.run(count)))
        return std::nullopt;
      std::memmove(running, yielded, count * sizeof(Lane));
    }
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
