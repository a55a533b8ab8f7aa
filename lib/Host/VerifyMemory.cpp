//===- VerifyMemory.cpp - Every buffer has one owner and its own place ----===//
//
// This shares no code with the passes that plan and deallocate. It reads only
// the IR that they leave.
//
//===----------------------------------------------------------------------===//

#include "ArenaOverlaps.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_VERIFYMEMORYPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `op` takes over the buffers among its operands.
static bool takesOver(Operation *op) {
  return isa<memref::DeallocOp, RegionBranchOpInterface>(op) ||
         op->hasTrait<OpTrait::IsTerminator>();
}

/// Returns whether the block that defines `buffer` must give it up.
static bool isOwned(Value buffer) {
  if (Operation *op = buffer.getDefiningOp())
    return isa<memref::AllocOp, RegionBranchOpInterface>(op);
  return !isa<func::FuncOp>(buffer.getParentBlock()->getParentOp());
}

/// Checks that `buffer` is given up once on every path, and not used after it.
static LogicalResult verifyOwned(Value buffer) {
  SmallVector<Operation *> takers;
  SmallVector<Operation *> readers;
  for (OpOperand *use : collectUses(buffer))
    (takesOver(use->getOwner()) ? takers : readers).push_back(use->getOwner());
  if (takers.empty())
    return emitError(buffer.getLoc(), "this buffer has no owner: nothing frees "
                                      "it or passes it on");
  Operation *taker = takers.front();
  if (takers.size() > 1)
    return emitError(taker->getLoc(), "a buffer is freed or passed on twice");
  Block *block = buffer.getParentBlock();
  if (taker->getBlock() != block)
    return emitError(taker->getLoc(), "a buffer is freed or passed on outside "
                                      "the block that owns it");
  for (Operation *reader : readers)
    if (!block->findAncestorOpInBlock(*reader)->isBeforeInBlock(taker))
      return emitError(reader->getLoc(),
                       "a buffer is used after it is freed or passed on");
  return success();
}

static LogicalResult verifyOwners(func::FuncOp host) {
  auto verifyDefined = [](ValueRange values) {
    return llvm::all_of(values, [](Value value) {
      return !isa<BaseMemRefType>(value.getType()) || !isOwned(value) ||
             succeeded(verifyOwned(value));
    });
  };
  WalkResult walk = host.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands()) {
      if (!isa<BaseMemRefType>(operand.getType()) || !takesOver(op))
        continue;
      while (auto cast = operand.getDefiningOp<memref::CastOp>())
        operand = cast.getSource();
      if (!isOwned(operand))
        return emitError(
            op->getLoc(),
            "a buffer that is not on the heap is freed or passed on");
    }
    for (Region &region : op->getRegions())
      if (!region.empty() && !verifyDefined(region.getArguments()))
        return failure();
    return success(verifyDefined(op->getResults()));
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult verifyMemory(ModuleOp module, func::FuncOp host) {
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    if (isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp>(op) &&
        !host->isAncestor(op))
      return op->emitOpError("has no owner: only the host function may use the "
                             "heap");
    if (host->isAncestor(op) && llvm::any_of(op->getRegions(), [](Region &r) {
          return !r.empty() && !r.hasOneBlock();
        }))
      return emitError(op->getLoc(), "expected only structured control flow");
    return success();
  });
  return success(!walk.wasInterrupted() && succeeded(verifyOwners(host)) &&
                 succeeded(verifyArena(module, host)));
}

namespace {
struct VerifyMemory : ingot::impl::VerifyMemoryPassBase<VerifyMemory> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host) || failed(verifyMemory(getOperation(), *host)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
