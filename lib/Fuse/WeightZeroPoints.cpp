//===- WeightZeroPoints.cpp - Stored zero points leave the sum ------------===//

#include "WeightZeroPoints.h"

#include "ingot/Lowering/GenericBuilder.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns how `op` reads `element`, with `loops` in place of its own.
static lowering::Access readOperand(linalg::GenericOp op,
                                    const Element &element,
                                    ArrayRef<AffineExpr> loops) {
  OpOperand *operand =
      op.getMatchingOpOperand(cast<BlockArgument>(element.scalar));
  return {operand->get(),
          llvm::map_to_vector(
              op.getMatchingIndexingMap(operand).getResults(),
              [&](AffineExpr index) { return index.replaceDims(loops); })};
}

static Value extendLike(lowering::GenericBuilder &b, const NarrowFactor &factor,
                        Value element) {
  return convertScalarToDtype(b, b.getLoc(), element, b.getI32Type(),
                              factor.isUnsigned);
}

/// Builds the sums of the centered inputs, in `shape`. `loops` says which of
/// its axes each parallel loop of `nest` is.
static Value sumInputs(lowering::GenericBuilder &b, const Nest &nest,
                       const NarrowFactor &input, ArrayRef<Extent> shape,
                       SmallVector<AffineExpr> loops) {
  SmallVector<int64_t> depth = nest.getLoops(Role::Reduction);
  SmallVector<AffineExpr> window = b.getLoops(depth.size(), shape.size());
  for (auto [loop, index] : llvm::zip_equal(depth, window))
    loops[loop] = index;
  // Only the weights gave a window's loops their extents.
  SmallVector<lowering::Access> reads{
      {buildEmpty(b, b.getLoc(), nest.getExtents(depth), b.getI1Type()),
       window},
      readOperand(cast<linalg::GenericOp>(nest.anchor), input.read, loops)};
  if (std::optional<View> zero = input.getScalarZeroPoint())
    reads.push_back({zero->build(b, b.getLoc()), {}});
  return b.buildReduction(
      shape, depth.size(), b.getI32IntegerAttr(0), reads, [&](ValueRange x) {
        Value zero = input.storedZeroPoint
                         ? extendLike(b, input, x[2])
                         : arith::ConstantIntOp::create(b, input.zeroPoint, 32);
        Value term = arith::SubIOp::create(b, extendLike(b, input, x[1]), zero);
        return arith::AddIOp::create(b, x.back(), term);
      });
}

void ingot::extractWeightZeroPoints(const Nest &nest,
                                    const ByteProduct &product) {
  auto op = cast<linalg::GenericOp>(nest.anchor);
  const NarrowFactor &weight = product.weight;
  if (!weight.storedZeroPoint)
    return;
  lowering::GenericBuilder b(op.getLoc());
  Value sums = op.getResult(0);
  Shape shape = getShape(sums);
  AffineMap written = op.getIndexingMapsArray().back();
  AffineMap inputMap = op.getMatchingIndexingMap(
      op.getMatchingOpOperand(cast<BlockArgument>(product.input.read.scalar)));

  AffineExpr first = b.getAffineConstantExpr(0);
  SmallVector<AffineExpr> loops(nest.getNumLoops(), first);
  SmallVector<AffineExpr> axes = b.getLoops(shape.size());
  SmallVector<AffineExpr> rowAxes = axes;
  Shape rows = shape;
  for (auto [axis, index] : llvm::enumerate(axes)) {
    loops[written.getDimPosition(axis)] = index;
    if (!inputMap.isFunctionOfDim(written.getDimPosition(axis))) {
      rows[axis] = 1;
      rowAxes[axis] = first;
    }
  }
  lowering::Access zeros = readOperand(op, *weight.storedZeroPoint, loops);
  correctSums(b, sums, [&] {
    Value inputSums = sumInputs(b, nest, product.input, rows, loops);
    return b.buildMap(
        shape, b.getI32Type(), {{sums, axes}, {inputSums, rowAxes}, zeros},
        [&](ValueRange x) {
          Value excess =
              arith::MulIOp::create(b, x[1], extendLike(b, weight, x[2]));
          return arith::SubIOp::create(b, x[0], excess);
        });
  });
  Value centered = weight.value;
  centered.replaceAllUsesWith(centered.getDefiningOp()->getOperand(0));
  eraseDeadOps(op);
}

void ingot::correctSums(OpBuilder &b, Value sums,
                        function_ref<Value()> correct) {
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(sums.getUses()));
  b.setInsertionPointAfterValue(sums);
  Value corrected = View::of(correct()).buildAs(
      b, sums.getLoc(), cast<RankedTensorType>(sums.getType()));
  for (OpOperand *use : uses)
    use->set(corrected);
}
