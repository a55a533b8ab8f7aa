//===- Combiner.cpp - Operations that accumulate --------------------------===//

#include "Combiner.h"

#include "ingot/Dialect/IngotOps.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;
using arith::AtomicRMWKind;

Combiner Combiner::sum(Type element) {
  if (isa<FloatType>(element))
    return {AtomicRMWKind::addf, getAccumulatorType(element)};
  return {AtomicRMWKind::addi, element};
}

Combiner Combiner::product(Type element) {
  if (isa<FloatType>(element))
    return {AtomicRMWKind::mulf, getAccumulatorType(element)};
  return {AtomicRMWKind::muli, element};
}

Combiner Combiner::maximum(Type element, tosa::NanPropagationMode nans,
                           bool isUnsigned) {
  if (!isa<FloatType>(element))
    return {isUnsigned ? AtomicRMWKind::maxu : AtomicRMWKind::maxs, element};
  return {nans == tosa::NanPropagationMode::IGNORE ? AtomicRMWKind::maxnumf
                                                   : AtomicRMWKind::maximumf,
          element};
}

Combiner Combiner::minimum(Type element, tosa::NanPropagationMode nans,
                           bool isUnsigned) {
  if (!isa<FloatType>(element))
    return {isUnsigned ? AtomicRMWKind::minu : AtomicRMWKind::mins, element};
  return {nans == tosa::NanPropagationMode::IGNORE ? AtomicRMWKind::minnumf
                                                   : AtomicRMWKind::minimumf,
          element};
}

TypedAttr Combiner::getIdentity(TosaBuilder &b) const {
  return arith::getIdentityValueAttr(kind, type, b, b.getLoc());
}

Value Combiner::build(TosaBuilder &b, Value lhs, Value rhs) const {
  return arith::getReductionOp(kind, b, b.getLoc(), lhs, rhs);
}

Value from_tosa::buildSaturation(TosaBuilder &b, Value value, Type type,
                                 bool isUnsigned) {
  Type wide = value.getType();
  if (wide == type)
    return value;
  unsigned bits = type.getIntOrFloatBitWidth();
  int64_t low = isUnsigned ? 0 : llvm::minIntN(bits);
  int64_t high = llvm::maxIntN(isUnsigned ? bits + 1 : bits);
  value = arith::MaxSIOp::create(b, value, b.getConstant(wide, low));
  value = arith::MinSIOp::create(b, value, b.getConstant(wide, high));
  return b.convert(value, type);
}
