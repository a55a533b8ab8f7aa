//===- Failures.cpp - How generated code reports an error -----------------===//

#include "Failures.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr StringLiteral kStatusAttribute = "ingot.status";

Value ingot::buildStatus(OpBuilder &b, Location loc, ingot_status status) {
  return arith::ConstantOp::create(b, loc, b.getI32IntegerAttr(status));
}

void ingot::buildRequirement(OpBuilder &b, Location loc, Value condition,
                             ingot_status status, StringRef message) {
  if (!matchPattern(condition, m_One()))
    cf::AssertOp::create(b, loc, condition, message)
        ->setDiscardableAttr(kStatusAttribute, b.getI32IntegerAttr(status));
}

ingot_status ingot::getFailureStatus(cf::AssertOp assertion) {
  if (auto status = assertion->getAttrOfType<IntegerAttr>(kStatusAttribute))
    return static_cast<ingot_status>(status.getValue().getLimitedValue());
  return INGOT_ERROR_SHAPE_MISMATCH;
}

void ingot::buildReport(OpBuilder &b, Location loc, Value status, Value word) {
  Value zero = arith::ConstantIndexOp::create(b, loc, 0);
  memref::AtomicRMWOp::create(b, loc, arith::AtomicRMWKind::assign, status,
                              word, zero);
}
