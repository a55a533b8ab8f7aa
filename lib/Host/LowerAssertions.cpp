//===- LowerAssertions.cpp - From assertions to early returns -------------===//

#include "Failures.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_LOWERASSERTIONSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Builds a block that ends `function` with the status that it is given.
static FailureOr<Block *> buildFailureBlock(func::FuncOp function) {
  Location loc = function.getLoc();
  ArrayRef<Type> types = function.getResultTypes();
  Value word = findArgument(function, Role::Status);
  if (!word && (types.empty() || !types.front().isInteger(32)))
    return emitError(
        loc, "expected a status word or result in a function that can fail");

  OpBuilder b(function);
  Block *block =
      b.createBlock(&function.getBody(), function.end(), b.getI32Type(), loc);
  SmallVector<Value> results;
  if (word)
    buildReport(b, loc, block->getArgument(0), word);
  else
    results.push_back(block->getArgument(0));
  for (Type type : types.drop_front(results.size()))
    results.push_back(ub::PoisonOp::create(b, loc, type));
  func::ReturnOp::create(b, loc, results);
  return block;
}

static LogicalResult lowerAssertions(func::FuncOp function) {
  SmallVector<cf::AssertOp> assertions;
  function.walk([&](cf::AssertOp op) { assertions.push_back(op); });
  if (assertions.empty())
    return success();
  FailureOr<Block *> exit = buildFailureBlock(function);
  if (failed(exit))
    return failure();

  // Splitting from the back moves each op once.
  for (cf::AssertOp op : llvm::reverse(assertions)) {
    if (op->getParentOp() != function)
      return op.emitOpError("expected no structured control flow around it");
    Block *rest = op->getBlock()->splitBlock(std::next(op->getIterator()));
    OpBuilder b(op);
    Value status = buildStatus(b, op.getLoc(), getFailureStatus(op));
    cf::CondBranchOp::create(b, op.getLoc(), op.getArg(), rest, ValueRange(),
                             *exit, status);
    op.erase();
  }
  return success();
}

namespace {
struct LowerAssertions : ingot::impl::LowerAssertionsPassBase<LowerAssertions> {
  void runOnOperation() override {
    if (failed(lowerAssertions(getOperation())))
      signalPassFailure();
  }
};
} // namespace
