//===- MaskRegions.cpp - Move a region's mask into its op -----------------===//

#include "Masks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;
using vector::CombiningKind;

static APInt getIntegerIdentity(CombiningKind kind, unsigned width) {
  switch (kind) {
  case CombiningKind::MUL:
    return APInt(width, 1);
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return APInt::getAllOnes(width);
  case CombiningKind::MINSI:
    return APInt::getSignedMaxValue(width);
  case CombiningKind::MAXSI:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

static APFloat getFloatIdentity(CombiningKind kind,
                                const llvm::fltSemantics &semantics,
                                arith::FastMathFlags flags) {
  if (kind == CombiningKind::ADD)
    return APFloat::getZero(semantics, /*Negative=*/true);
  if (kind == CombiningKind::MUL)
    return APFloat::getOne(semantics);
  // A value that the flags rule out would make the result poison.
  if ((kind == CombiningKind::MINNUMF || kind == CombiningKind::MAXNUMF) &&
      APFloat::semanticsHasNaN(semantics) &&
      !bitEnumContainsAny(flags, arith::FastMathFlags::nnan))
    return APFloat::getQNaN(semantics);
  bool negative =
      kind == CombiningKind::MAXNUMF || kind == CombiningKind::MAXIMUMF;
  if (APFloat::semanticsHasInf(semantics) &&
      !bitEnumContainsAny(flags, arith::FastMathFlags::ninf))
    return APFloat::getInf(semantics, negative);
  return APFloat::getLargest(semantics, negative);
}

/// Returns the scalar or splat that changes no value when `kind` combines them.
static Value buildIdentity(ImplicitLocOpBuilder &b, Type type,
                           CombiningKind kind, arith::FastMathFlags flags) {
  Type element = getElementTypeOrSelf(type);
  Attribute identity;
  if (auto real = dyn_cast<FloatType>(element)) {
    identity = b.getFloatAttr(
        real, getFloatIdentity(kind, real.getFloatSemantics(), flags));
  } else {
    unsigned width = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                       : element.getIntOrFloatBitWidth();
    identity = b.getIntegerAttr(element, getIntegerIdentity(kind, width));
  }
  if (auto shaped = dyn_cast<VectorType>(type))
    identity = DenseElementsAttr::get(shaped, identity);
  return arith::ConstantOp::create(b, cast<TypedAttr>(identity));
}

/// Returns the lanes that both masks enable. `own` may be null.
static Value intersectMasks(ImplicitLocOpBuilder &b, Value outer, Value own) {
  if (!own || isUniformMask(own, true) || isUniformMask(outer, false))
    return outer;
  if (isUniformMask(own, false))
    return own;
  return arith::AndIOp::create(b, outer, own);
}

/// Returns the result of `op` if it is a reduction, when it has no terms.
static Value buildEmptyReduction(ImplicitLocOpBuilder &b, Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](vector::ReductionOp reduction) -> Value {
        if (reduction.getAcc())
          return reduction.getAcc();
        return buildIdentity(b, reduction.getType(), reduction.getKind(),
                             reduction.getFastmath());
      })
      .Case<vector::MultiDimReductionOp, vector::ContractionOp,
            vector::OuterProductOp>(
          [](auto reduction) -> Value { return reduction.getAcc(); })
      .Default([](Operation *) { return Value(); });
}

/// Makes `op` obey `mask` through its operands, if it can.
static LogicalResult absorbMask(ImplicitLocOpBuilder &b, Operation *op,
                                Value mask) {
  auto padTerms = [&](OpOperand &terms, CombiningKind kind,
                      arith::FastMathFlags flags) {
    Value identity = buildIdentity(b, terms.get().getType(), kind, flags);
    terms.set(arith::SelectOp::create(b, mask, terms.get(), identity));
    return success();
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<vector::TransferReadOp, vector::TransferWriteOp>(
          [&](auto transfer) {
            // A transfer of vector elements cannot have a mask operand.
            if (isa<VectorType>(transfer.getShapedType().getElementType()))
              return failure();
            transfer.getMaskMutable().assign(
                intersectMasks(b, mask, transfer.getMask()));
            return success();
          })
      .Case([&](vector::GatherOp gather) {
        gather.getMaskMutable().set(intersectMasks(b, mask, gather.getMask()));
        return success();
      })
      .Case([&](vector::ReductionOp reduction) {
        return padTerms(reduction.getVectorMutable(), reduction.getKind(),
                        reduction.getFastmath());
      })
      .Case([&](vector::MultiDimReductionOp reduction) {
        return padTerms(reduction.getSourceMutable(), reduction.getKind(),
                        arith::FastMathFlags::none);
      })
      .Default([](Operation *) { return failure(); });
}

void ingot::unwrapMaskRegion(vector::MaskOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value mask = op.getMask();
  Operation *inner = op.getMaskableOp();
  if (inner && isUniformMask(mask, false)) {
    if (Value result = buildEmptyReduction(b, inner)) {
      op.getResult(0).replaceAllUsesWith(result);
      return op.erase();
    }
  }
  bool isFull = isUniformMask(mask, true);
  if (inner) {
    if (!isFull && failed(absorbMask(b, inner, mask)))
      return;
    inner->moveBefore(op);
  }

  SmallVector<Value> results =
      op.getMaskBlock()->getTerminator()->getOperands();
  if (Value passthru = op.getPassthru(); passthru && !isFull) {
    Value &result = results.front();
    if (isUniformMask(mask, false))
      result = passthru;
    else if (auto read = dyn_cast_if_present<vector::TransferReadOp>(inner))
      result = selectReadLanes(b, read, mask, result, passthru);
    else
      result = arith::SelectOp::create(b, mask, result, passthru);
  }
  op->replaceAllUsesWith(results);
  op.erase();
}
