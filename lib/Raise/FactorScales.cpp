//===- FactorScales.cpp - Scale a sum once, and not each term -------------===//

#include "Dequantization.h"
#include "Generics.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FACTORSCALESPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `argument` may differ between the terms of one sum of `op`.
static bool changesWithinSum(linalg::GenericOp op, BlockArgument argument) {
  std::optional<View> read =
      View::ofOperand(op, *op.getMatchingOpOperand(argument));
  AffineMap written = op.getIndexingMapsArray().back();
  return !read || argument == op.getRegionOutputArgs().front() ||
         llvm::any_of(llvm::seq(read->getRank()), [&](int64_t loop) {
           return !written.isFunctionOfDim(loop) && read->sizes[loop] != 1 &&
                  read->strides[loop] != 0;
         });
}

/// Builds `stored - zero` in `type`, which is i32 or f32.
static Value buildUnscaled(ImplicitLocOpBuilder &b,
                           const Dequantization &factor, Type type) {
  Value value = factor.stored;
  bool hasFloatZero = factor.zero && isa<FloatType>(factor.zero.getType());
  if (isa<FloatType>(value.getType())) {
    value = arith::ExtFOp::create(b, type, value);
  } else {
    Type i32 = b.getI32Type();
    value = factor.isUnsigned ? Value(arith::ExtUIOp::create(b, i32, value))
                              : arith::ExtSIOp::create(b, i32, value);
    std::optional<int64_t> zero = factor.getConstantZero();
    if (!hasFloatZero && zero != 0)
      value = arith::SubIOp::create(
          b, value,
          zero ? arith::ConstantIntOp::create(b, i32, *zero) : factor.zero);
    if (type != i32)
      value = arith::SIToFPOp::create(b, type, value);
  }
  if (!hasFloatZero)
    return value;
  return arith::SubFOp::create(
      b, value, buildFloatCast(b, b.getLoc(), factor.zero, type));
}

/// Makes `op` add the products of the integers `lhs` and `rhs`.
static void sumAsIntegers(ImplicitLocOpBuilder &b, linalg::GenericOp op,
                          Value lhs, Value rhs) {
  Value running = op.getRegionOutputArgs().front();
  running.setType(lhs.getType());
  op.getBody()->getTerminator()->setOperand(
      0, arith::AddIOp::create(b, running, arith::MulIOp::create(b, lhs, rhs)));
  b.setInsertionPoint(op);
  Value zero = arith::ConstantIntOp::create(b, lhs.getType(), 0);
  Value empty =
      buildEmpty(b, b.getLoc(), getShape(op.getResult(0)), lhs.getType());
  auto type =
      cast<RankedTensorType>(op.getResult(0).getType()).clone(lhs.getType());
  op.getDpsInitOperand(0)->set(
      linalg::FillOp::create(b, zero,
                             View::of(empty).buildAs(b, b.getLoc(), type))
          .getResult(0));
  op.getResult(0).setType(type);
}

/// Builds the sums of `op` times `scales`, which its body computes, in the
/// tensor `empty`.
static Value buildScaledSums(linalg::GenericOp op, ArrayRef<Value> scales,
                             Value empty) {
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  b.setInsertionPointAfter(op);
  AffineMap written = op.getIndexingMapsArray().back();
  SmallVector<int64_t> loops;
  for (unsigned axis : llvm::seq(written.getNumResults()))
    loops.push_back(written.getDimPosition(axis));
  AffineMap identity = b.getMultiDimIdentityMap(loops.size());
  auto scaled = linalg::GenericOp::create(
      b, empty.getType(), op.getResult(0), empty, ArrayRef{identity, identity},
      SmallVector<utils::IteratorType>(loops.size(),
                                       utils::IteratorType::parallel),
      [](OpBuilder &, Location, ValueRange) {});

  b.setInsertionPointToStart(scaled.getBody());
  Type real = b.getF32Type();
  Value factor;
  for (Value scale : scales) {
    scale = copyScalarCode(b, op.getBody(), scale, [&](BlockArgument argument) {
      return appendInput(scaled,
                         View::ofOperand(op, *op.getMatchingOpOperand(argument))
                             ->permute(loops));
    });
    scale = buildFloatCast(b, b.getLoc(), scale, real);
    factor = factor ? b.createOrFold<arith::MulFOp>(factor, scale) : scale;
  }
  Value sum = scaled.getBody()->getArgument(0);
  if (sum.getType() != real)
    sum = arith::SIToFPOp::create(b, real, sum);
  linalg::YieldOp::create(b,
                          factor ? arith::MulFOp::create(b, sum, factor) : sum);
  return scaled.getResult(0);
}

static void factorScales(linalg::GenericOp op) {
  std::optional<std::array<Value, 2>> factors = matchSummedFactors(op);
  if (!factors)
    return;
  SmallVector<Value> scales;
  SmallVector<std::optional<Dequantization>, 2> formulas;
  for (Value factor : *factors) {
    formulas.push_back(Dequantization::match(factor, [&](BlockArgument input) {
      return changesWithinSum(op, input);
    }));
    if (formulas.back())
      scales.append(formulas.back()->scales);
  }
  bool isIntegral = formulas[0] && formulas[1] &&
                    canSumAsIntegers(op, *formulas[0], *formulas[1]);
  if (scales.empty() && !isIntegral)
    return;

  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(op->getUses()));
  Value empty =
      op.getOutputs().front().getDefiningOp<linalg::FillOp>().output();
  ImplicitLocOpBuilder b(op.getLoc(), op.getBody()->getTerminator());
  for (auto [factor, formula] : llvm::zip_equal(*factors, formulas))
    if (formula)
      factor = buildUnscaled(
          b, *formula, isIntegral ? Type(b.getI32Type()) : b.getF32Type());
  auto [lhs, rhs] = *factors;
  if (isIntegral)
    sumAsIntegers(b, op, lhs, rhs);
  else
    op.getBody()->getTerminator()->setOperand(
        0, arith::AddFOp::create(b, op.getRegionOutputArgs().front(),
                                 arith::MulFOp::create(b, lhs, rhs)));

  Value scaled = buildScaledSums(op, scales, empty);
  for (OpOperand *use : uses)
    use->set(scaled);
  eraseDeadOps(op);
  for (int64_t index : llvm::reverse(llvm::seq(op.getNumDpsInputs())))
    if (op.getBody()->getArgument(index).use_empty() &&
        op.canOpOperandsBeDropped(op.getDpsInputOperand(index)))
      eraseInput(op, index);
}

namespace {
struct FactorScalesPass : ingot::impl::FactorScalesPassBase<FactorScalesPass> {
  void runOnOperation() override { getOperation()->walk(factorScales); }
};
} // namespace
