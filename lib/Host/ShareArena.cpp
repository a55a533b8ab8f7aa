//===- ShareArena.cpp - One size of arena for a fleet ---------------------===//

#include "Failures.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Fleet.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SHAREARENAPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns the function that measures the arena of `level`, as it is planned.
static FailureOr<func::FuncOp> findArenaFunction(ModuleOp level) {
  FailureOr<func::FuncOp> function = findFunction(level, kArenaBytesName);
  if (failed(function))
    return failure();
  if (!function->getBody().hasOneBlock() || function->getNumResults() != 2 ||
      !function->getResultTypes().back().isIndex() ||
      getSizeArguments(*function).size() != function->getNumArguments())
    return emitError(function->getLoc(), "expected one block that takes sizes, "
                                         "and returns a status and a size");
  return function;
}

/// Returns a function that makes the checks of all `functions`, and gives the
/// largest of their sizes.
static OwningOpRef<func::FuncOp>
buildLargestArena(MutableArrayRef<func::FuncOp> functions) {
  Location loc = functions.front().getLoc();
  OpBuilder b(loc.getContext());
  auto largest = func::FuncOp::create(
      loc, kArenaBytesName,
      b.getFunctionType({}, functions.front().getResultTypes()));
  b.setInsertionPointToEnd(largest.addEntryBlock());

  // Only a level that has scratch takes the workers.
  SmallVector<Value> dimensions;
  Value bytes = arith::ConstantIndexOp::create(b, loc, 0);
  for (func::FuncOp function : functions) {
    IRMapping mapping;
    size_t next = 0;
    for (BlockArgument argument : function.getArguments()) {
      if (getRole(function, argument) == Role::Workers) {
        mapping.map(argument, getOrAppendArgument(largest, Role::Workers,
                                                  argument.getType()));
        continue;
      }
      if (next == dimensions.size())
        dimensions.push_back(
            appendArgument(largest, Role::Dimension, argument.getType()));
      mapping.map(argument, dimensions[next++]);
    }
    for (Operation &op : function.front().without_terminator())
      b.clone(op, mapping);
    bytes = b.createOrFold<arith::MaxSIOp>(
        loc, bytes, mapping.lookup(function.front().back().getOperand(1)));
  }
  func::ReturnOp::create(b, loc,
                         ValueRange{buildStatus(b, loc, INGOT_OK), bytes});
  return largest;
}

namespace {
struct ShareArena : ingot::impl::ShareArenaPassBase<ShareArena> {
  void runOnOperation() override {
    FailureOr<SmallVector<ModuleOp>> levels = findLevels(getOperation());
    if (failed(levels))
      return signalPassFailure();
    SmallVector<func::FuncOp> functions;
    for (ModuleOp level : *levels) {
      FailureOr<func::FuncOp> function = findArenaFunction(level);
      if (failed(function))
        return signalPassFailure();
      functions.push_back(*function);
    }
    OwningOpRef<func::FuncOp> largest = buildLargestArena(functions);
    for (func::FuncOp function : functions) {
      OpBuilder(function).insert(largest->clone());
      function.erase();
    }
  }
};
} // namespace
