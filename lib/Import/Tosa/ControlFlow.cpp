//===- ControlFlow.cpp - Branches and loops -------------------------------===//
//
// The regions move to `scf` ops with their TOSA ops, which are lowered next.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// TOSA asks only that types be compatible where `scf` wants them equal.
static SmallVector<Value> castEach(TosaBuilder &b, ValueRange values,
                                   TypeRange types) {
  SmallVector<Value> result;
  for (auto [value, type] : llvm::zip(values, types))
    result.push_back(value.getType() == type
                         ? value
                         : tensor::CastOp::create(b, type, value));
  return result;
}

/// Moves the ops of `from` to the end of `to`, with `arguments` in place of its
/// own. Leaves `b` after them, and returns what they yielded.
static SmallVector<Value> moveBody(TosaBuilder &b, Block &from, Block &to,
                                   ValueRange arguments) {
  b.setInsertionPointToEnd(&to);
  for (auto [old, value] :
       llvm::zip(from.getArguments(),
                 castEach(b, arguments, from.getArgumentTypes())))
    old.replaceAllUsesWith(value);
  Operation *terminator = from.getTerminator();
  SmallVector<Value> yielded = terminator->getOperands();
  terminator->erase();
  to.getOperations().splice(to.end(), from.getOperations());
  return yielded;
}

/// Returns the only element of `condition`, which may have any rank.
static Value readCondition(TosaBuilder &b, Value condition) {
  if (!isa<RankedTensorType>(condition.getType()))
    condition = tensor::CastOp::create(
        b, RankedTensorType::get({}, b.getI1Type()), condition);
  return b.getScalar(condition);
}

Results from_tosa::lower(tosa::IfOp op, TosaBuilder &b) {
  auto branch = scf::IfOp::create(b, op.getResultTypes(),
                                  readCondition(b, op.getCondition()),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [from, to] : llvm::zip(op->getRegions(), branch->getRegions())) {
    SmallVector<Value> yielded =
        moveBody(b, from.front(), to.front(), op.getInputList());
    scf::YieldOp::create(b, castEach(b, yielded, op.getResultTypes()));
  }
  return SmallVector<Value>(branch.getResults());
}

Results from_tosa::lower(tosa::WhileOp op, TosaBuilder &b) {
  // The body's arguments say which sizes may change between iterations.
  SmallVector<Type> types(op.getBodyGraph().getArgumentTypes());
  auto loop = scf::WhileOp::create(
      b, types, castEach(b, op.getInputList(), types), nullptr, nullptr);
  OpBuilder::InsertionGuard guard(b);
  SmallVector<Value> condition =
      moveBody(b, op.getCondGraph().front(), *loop.getBeforeBody(),
               loop.getBeforeArguments());
  scf::ConditionOp::create(b, readCondition(b, condition.front()),
                           loop.getBeforeArguments());
  SmallVector<Value> next =
      moveBody(b, op.getBodyGraph().front(), *loop.getAfterBody(),
               loop.getAfterArguments());
  scf::YieldOp::create(b, castEach(b, next, types));
  return SmallVector<Value>(loop.getResults());
}
