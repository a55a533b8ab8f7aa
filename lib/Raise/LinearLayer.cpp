//===- LinearLayer.cpp - Products with a constant matrix ------------------===//

#include "LinearLayer.h"

#include "ingot/Analysis/Combiner.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `view` has static sizes and strides in a plain weight, which
/// no other op reads and so is not stored once it is composed.
static bool isOwnWeight(const View &view) {
  auto weight = view.source.getDefiningOp<WeightOp>();
  auto isStatic = [](const Extent &extent) { return extent.isStatic(); };
  return weight && hasOneReader(weight) && !weight.getType().getEncoding() &&
         view.offset.getStatic() && llvm::all_of(view.sizes, isStatic) &&
         llvm::all_of(view.strides, isStatic);
}

/// Returns the last `rank` axes of `view`, if it repeats along the others and
/// they are an own weight.
static std::optional<View> getTrailingWeight(View view, int64_t rank) {
  for (; view.getRank() > rank; view.strides.erase(view.strides.begin())) {
    if (view.strides.front() != 0 && view.sizes.front() != 1)
      return std::nullopt;
    view.sizes.erase(view.sizes.begin());
  }
  return view.getRank() == rank && isOwnWeight(view) ? std::optional(view)
                                                     : std::nullopt;
}

/// Returns whether `scalar` is an `Op` of the two inputs of `op`, all in f32.
template <typename Op>
static bool combinesInputs(linalg::GenericOp op, Value scalar) {
  auto combine = scalar.getDefiningOp<Op>();
  return combine && op.getNumDpsInputs() == 2 && op.getNumResults() == 1 &&
         scalar.getType().isF32() &&
         std::is_permutation(combine->operand_begin(), combine->operand_end(),
                             op.getBody()->args_begin());
}

std::optional<LinearLayer> LinearLayer::match(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 || op.getNumParallelLoops() == 0)
    return std::nullopt;
  OpOperand *init = op.getDpsInitOperand(0);
  auto fill = init->get().getDefiningOp<linalg::FillOp>();
  std::optional<Combiner> sum = Combiner::match(
      op.getMatchingYieldValue(init)->get(), op.getMatchingBlockArgument(init));
  unsigned rank = op.getNumParallelLoops();
  int64_t columns = rank - 1;
  // A convolution of one tap has reduction loops of one step.
  Shape extents = getLoopExtents(op);
  SmallVector<int64_t> loops =
      llvm::filter_to_vector(llvm::seq(std::ssize(extents)), [&](int64_t loop) {
        return loop <= columns || extents[loop] != 1;
      });
  if (loops.size() != rank + 1 || !fill ||
      !matchPattern(fill.value(), m_AnyZeroFloat()) || !sum ||
      !sum->isFloatSum() ||
      !combinesInputs<arith::MulFOp>(op, sum->getTerm()) ||
      op.getMatchingIndexingMap(init) !=
          Builder(op)
              .getMultiDimIdentityMap(op.getNumLoops())
              .getMajorSubMap(rank))
    return std::nullopt;

  for (int64_t side : {0, 1}) {
    std::optional<View> rows =
        View::ofOperand(op, *op.getDpsInputOperand(side));
    std::optional<View> weight =
        View::ofOperand(op, *op.getDpsInputOperand(1 - side));
    if (weight)
      weight = getTrailingWeight(weight->permute(loops), 2);
    if (!rows || !weight || rows->strides[columns] != 0)
      continue;
    loops.erase(loops.begin() + columns);
    return LinearLayer{op, rows->permute(loops), weight->permute({1, 0})};
  }
  return std::nullopt;
}

std::optional<ColumnStep> ColumnStep::peel(Value &tensor, int64_t columns) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 || op.getNumReductionLoops() != 0 ||
      !op.getIndexingMapsArray().back().isIdentity())
    return std::nullopt;
  Value yielded = getYielded(op);
  bool adds = combinesInputs<arith::AddFOp>(op, yielded);
  if (!adds && !combinesInputs<arith::MulFOp>(op, yielded))
    return std::nullopt;
  for (int64_t side : {0, 1}) {
    std::optional<View> input =
        View::ofOperand(op, *op.getDpsInputOperand(side));
    std::optional<View> constants =
        View::ofOperand(op, *op.getDpsInputOperand(1 - side));
    if (constants)
      constants = getTrailingWeight(*constants, 1);
    if (input && constants && input->isReshape() &&
        hasOneReader(input->source) && constants->sizes.front() == columns) {
      tensor = input->source;
      return ColumnStep{adds, *constants};
    }
  }
  return std::nullopt;
}
