//===- Padding.cpp - Read a padded operand without a copy -----------------===//

#include "Padding.h"

#include "ingot/Analysis/View.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each tile that meets the padding is code of its own, so past this many
/// elements on one side of an axis a padded copy is the better deal.
static constexpr int64_t kMaxPadding = 16;

/// Returns the constant that `value` is when `element` is `padding`, if any.
static Attribute foldWithPadding(Value value, Value element, Attribute padding,
                                 int depth = 4) {
  Attribute constant;
  if (value == element)
    return padding;
  if (matchPattern(value, m_Constant(&constant)))
    return constant;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumResults() != 1)
    return {};

  SmallVector<Attribute> operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return foldWithPadding(operand, element, padding, depth - 1);
      });
  if (isa<arith::MulFOp, arith::MulIOp>(op))
    for (Attribute operand : operands)
      if (operand && operand == Builder(op).getZeroAttr(value.getType()))
        return operand;
  if (llvm::is_contained(operands, Attribute()))
    return {};
  // Some folders change the op that they are given.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult> folded;
  if (failed(copy.get()->fold(operands, folded)) || folded.empty())
    return {};
  return dyn_cast<Attribute>(folded.front());
}

/// Returns the bound of one padded axis, if tiling can honour it: one reduction
/// loop, and at most one parallel loop that is not the vector loop, walk it.
static std::optional<Bound> getBound(linalg::GenericOp op, AffineMap map,
                                     tensor::PadOp pad, int64_t axis) {
  int64_t low = pad.getStaticLow()[axis];
  int64_t high = pad.getStaticHigh()[axis];
  std::optional<int64_t> size = Extent::of(pad.getSource(), axis).getStatic();
  Shape extents = getLoopExtents(op);
  std::optional<View> index =
      View{{}, {}, {0}, {1}}.through(map.getSubMap(axis), extents);
  if (!size || !index || !index->offset.isZero() || std::min(low, high) < 0 ||
      std::max(low, high) > kMaxPadding)
    return std::nullopt;

  AffineMap written = op.getIndexingMapsArray().back();
  int64_t vectorLoop = -1;
  for (unsigned result : llvm::seq(written.getNumResults()))
    if (extents[written.getDimPosition(result)] != 1)
      vectorLoop = written.getDimPosition(result);

  Bound bound{-low, *size, SmallVector<int64_t>(extents.size())};
  int64_t last = -low;
  int64_t parallel = 0;
  int64_t reduction = 0;
  for (int64_t loop : llvm::seq(index->getRank())) {
    if (index->strides[loop] == 0 || extents[loop] == 1)
      continue;
    int64_t step = index->strides[loop].getFactor();
    if (step < 0 || loop == vectorLoop || !extents[loop].isStatic() ||
        map.dropResult(axis).isFunctionOfDim(loop))
      return std::nullopt;
    bound.steps[loop] = step;
    last += step * (extents[loop].getFactor() - 1);
    ++(written.isFunctionOfDim(loop) ? parallel : reduction);
  }
  bound.size = std::min(bound.size, last + 1);
  if (parallel > 1 || reduction != 1 || bound.size < 1)
    return std::nullopt;
  return bound;
}

std::optional<Access> ingot::getUnpaddedAccess(linalg::GenericOp op,
                                               OpOperand &input) {
  auto pad = input.get().getDefiningOp<tensor::PadOp>();
  TypedAttr padding;
  if (!pad || !pad.getConstantPaddingValue() ||
      !matchPattern(pad.getConstantPaddingValue(), m_Constant(&padding)))
    return std::nullopt;
  std::optional<Combiner> combiner =
      Combiner::match(op.getBody()->getTerminator()->getOperand(0),
                      op.getRegionOutputArgs().front());
  if (!combiner ||
      foldWithPadding(combiner->getTerm(), op.getMatchingBlockArgument(&input),
                      padding) != combiner->getIdentity())
    return std::nullopt;

  AffineMap map = op.getMatchingIndexingMap(&input);
  View source = View::of(pad.getSource());
  std::optional<View> read = source.through(map, getLoopExtents(op));
  if (!read)
    return std::nullopt;
  Access access{read->source, read->offset, read->strides, {}, padding};
  llvm::SmallBitVector padded = pad.getPaddedDims();
  for (int64_t axis : padded.set_bits()) {
    std::optional<Bound> bound = getBound(op, map, pad, axis);
    if (!bound)
      return std::nullopt;
    access.offset += source.strides[axis] * bound->start;
    access.bounds.push_back(*bound);
  }
  return access;
}
