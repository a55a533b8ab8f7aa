//===- SizeFunction.cpp - Checking and measuring a call -------------------===//

#include "SizeFunction.h"

#include "Failures.h"
#include "HostModule.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

/// Builds a requirement that `value` relates to `bound` as `predicate` says.
static void requireComparison(OpBuilder &b, Value value,
                              arith::CmpIPredicate predicate, int64_t bound,
                              StringRef message) {
  Location loc = value.getLoc();
  Type type = value.getType();
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  Value constant = arith::ConstantOp::create(
      b, loc, b.getIntegerAttr(type, APInt(64, bound).sextOrTrunc(width)));
  buildRequirement(
      b, loc, b.createOrFold<arith::CmpIOp>(loc, predicate, value, constant),
      INGOT_ERROR_DIMENSION_RANGE, message);
}

/// Puts the checks that make `op` exact before it.
static void guardArithmetic(Operation *op) {
  OpBuilder b(op);
  Location loc = op->getLoc();
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    requireComparison(b, op->getOperand(1), arith::CmpIPredicate::ne, 0,
                      "a size divides by zero");
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) ||
      !op->getResult(0).getType().isIndex())
    return;

  Type wide = b.getIntegerType(128);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value v) -> Value {
    return arith::IndexCastOp::create(b, loc, wide, v);
  });
  Value exact = b.create(loc, op->getName().getIdentifier(), operands, wide)
                    ->getResult(0);
  int64_t limit = std::numeric_limits<int64_t>::max();
  requireComparison(b, exact, arith::CmpIPredicate::sle, limit,
                    "a size overflows");
  requireComparison(b, exact, arith::CmpIPredicate::sge, -limit,
                    "a size overflows");
}

SizeFunction::SizeFunction(func::FuncOp host, StringRef name)
    : b(host), values(b) {
  b.setInsertionPointAfter(host);
  function =
      func::FuncOp::create(b, host.getLoc(), name, b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(function.addEntryBlock());
  for (BlockArgument argument : getSizeArguments(host))
    if (std::optional<Role> role = getRole(host, argument))
      values.map(argument, appendArgument(function, *role, argument.getType()));
}

void SizeFunction::require(Value condition, ingot_status status,
                           StringRef message) {
  buildRequirement(b, condition.getLoc(), values.get(condition), status,
                   message);
}

void SizeFunction::requireAtLeast(Value size, int64_t low) {
  requireComparison(b, values.get(size), arith::CmpIPredicate::sge, low,
                    "a size is too small");
}

void SizeFunction::requireAtMost(Value size, int64_t high) {
  requireComparison(b, values.get(size), arith::CmpIPredicate::sle, high,
                    "a size is too large");
}

void SizeFunction::finish(ValueRange sizes) {
  SmallVector<Value> results{buildStatus(b, function.getLoc(), INGOT_OK)};
  for (Value size : sizes)
    results.push_back(values.get(size));
  func::ReturnOp::create(b, function.getLoc(), results);
  function.setType(b.getFunctionType(function.getArgumentTypes(),
                                     ValueRange(results).getTypes()));
  for (Operation &op : function.front())
    guardArithmetic(&op);
}
