//===- UniformMasks.cpp - Fold all-true and all-false masks ---------------===//

#include "Masks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

bool ingot::isUniformMask(Value mask, bool value) {
  if (!mask)
    return false;
  if (auto constant = mask.getDefiningOp<vector::ConstantMaskOp>())
    return value ? constant.isAllOnesMask()
                 : llvm::is_contained(constant.getMaskDimSizes(), 0);
  SplatElementsAttr splat;
  return matchPattern(mask, m_Constant(&splat)) &&
         splat.getSplatValue<bool>() == value;
}

/// Erases `op`, and gives `value` to the users of its result if it has one.
static void replaceMaskedOp(Operation *op, Value value) {
  for (Value result : op->getResults())
    result.replaceAllUsesWith(value);
  op->erase();
}

static void foldMaskOf(vector::TransferReadOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  if (isUniformMask(op.getMask(), true))
    op.getMaskMutable().clear();
  else if (isUniformMask(op.getMask(), false))
    replaceMaskedOp(
        op, vector::BroadcastOp::create(b, op.getType(), op.getPadding()));
}

static void foldMaskOf(vector::TransferWriteOp op) {
  if (isUniformMask(op.getMask(), true))
    op.getMaskMutable().clear();
  else if (isUniformMask(op.getMask(), false))
    replaceMaskedOp(op, op.getBase());
}

static void foldMaskOf(vector::MaskedLoadOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  if (isUniformMask(op.getMask(), false))
    return replaceMaskedOp(op, op.getPassThru());
  if (!isUniformMask(op.getMask(), true) ||
      !op.getMemRefType().isLastDimUnitStride())
    return;
  auto load =
      vector::LoadOp::create(b, op.getType(), op.getBase(), op.getIndices());
  load.setAlignment(op.getAlignment());
  replaceMaskedOp(op, load);
}

static void foldMaskOf(vector::MaskedStoreOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  if (isUniformMask(op.getMask(), false))
    return op.erase();
  if (!isUniformMask(op.getMask(), true) ||
      !op.getMemRefType().isLastDimUnitStride())
    return;
  vector::StoreOp::create(b, op.getValueToStore(), op.getBase(),
                          op.getIndices())
      .setAlignment(op.getAlignment());
  op.erase();
}

// A gather and a scatter have no form without a mask.
static void foldMaskOf(vector::GatherOp op) {
  if (isUniformMask(op.getMask(), false))
    replaceMaskedOp(op, op.getPassThru());
}

static void foldMaskOf(vector::ScatterOp op) {
  if (isUniformMask(op.getMask(), false))
    replaceMaskedOp(op, op.getBase());
}

static void foldMaskOf(arith::SelectOp op) {
  if (!isa<VectorType>(op.getCondition().getType()))
    return;
  if (isUniformMask(op.getCondition(), true))
    replaceMaskedOp(op, op.getTrueValue());
  else if (isUniformMask(op.getCondition(), false))
    replaceMaskedOp(op, op.getFalseValue());
}

void ingot::foldUniformMask(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<vector::TransferReadOp, vector::TransferWriteOp,
            vector::MaskedLoadOp, vector::MaskedStoreOp, vector::GatherOp,
            vector::ScatterOp, arith::SelectOp>(
          [](auto masked) { foldMaskOf(masked); });
}
