//===- Deallocate.cpp - One owner for each buffer on the heap -------------===//
//
// Upstream tracks ownership in flags and compares pointers at run time, which
// no verifier can follow, and frees at the end of each block. Here ownership is
// static: a block owns what it allocates or receives, and either passes it on
// or frees it after its last use.
//
//===----------------------------------------------------------------------===//

#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_DEALLOCATEPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// What becomes of one buffer in the block that owns it.
struct Tenure {
  /// The last op of the block that uses the buffer, or null.
  Operation *last = nullptr;
  /// Whether that op uses it in one of its regions.
  bool isUsedWithin = false;
  bool isGivenUp = false;

  void addUses(Value buffer, Block &block);
};
} // namespace

void Tenure::addUses(Value buffer, Block &block) {
  for (Operation *user : buffer.getUsers()) {
    Operation *op = block.findAncestorOpInBlock(*user);
    if (!last || last->isBeforeInBlock(op)) {
      last = op;
      isUsedWithin = false;
    }
    isUsedWithin |= op == last && op != user;
    isGivenUp |= isa<memref::DeallocOp>(user);
    if (isa<ViewLikeOpInterface>(user))
      addUses(user->getResult(0), block);
  }
}

static llvm::MapVector<Value, Tenure> findOwned(Block &block) {
  llvm::MapVector<Value, Tenure> owned;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (isa<MemRefType>(value.getType()))
        owned[value].addUses(value, block);
  };
  if (!isa<func::FuncOp>(block.getParentOp()))
    add(block.getArguments());
  for (Operation &op : block)
    if (isa<memref::AllocOp, RegionBranchOpInterface>(op))
      add(op.getResults());
  return owned;
}

/// Gives `use` a copy of its buffer, for its owner to pass on.
static void passCopy(OpOperand &use) {
  OpBuilder b(use.getOwner());
  Value buffer = use.get();
  Location loc = use.getOwner()->getLoc();
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Value> sizes;
  for (int64_t axis : llvm::seq(type.getRank()))
    if (type.isDynamicDim(axis))
      sizes.push_back(b.createOrFold<memref::DimOp>(loc, buffer, axis));
  Value copy = memref::AllocOp::create(b, loc, type, sizes);
  memref::CopyOp::create(b, loc, buffer, copy);
  use.set(copy);
}

/// Sees that `op` passes on only buffers that nothing else will use.
static void passBuffers(Operation &op, llvm::MapVector<Value, Tenure> &owned) {
  for (OpOperand &use : op.getOpOperands()) {
    if (!isa<MemRefType>(use.get().getType()))
      continue;
    Value buffer = use.get();
    while (auto cast = buffer.getDefiningOp<memref::CastOp>())
      buffer = cast.getSource();
    auto *found = owned.find(buffer);
    Tenure *tenure = found == owned.end() ? nullptr : &found->second;
    if (tenure && tenure->last == &op && !tenure->isUsedWithin &&
        !tenure->isGivenUp)
      tenure->isGivenUp = true;
    else
      passCopy(use);
  }
}

static void deallocateIn(Block &block) {
  llvm::MapVector<Value, Tenure> owned = findOwned(block);
  for (Operation &op : block)
    if (isa<RegionBranchOpInterface>(op) || &op == &block.back())
      passBuffers(op, owned);

  for (auto [buffer, tenure] : owned) {
    if (tenure.isGivenUp)
      continue;
    OpBuilder b(buffer.getContext());
    if (!tenure.last)
      b.setInsertionPointAfterValue(buffer);
    else if (tenure.last == &block.back())
      b.setInsertionPoint(tenure.last);
    else
      b.setInsertionPointAfter(tenure.last);
    memref::DeallocOp::create(b, buffer.getLoc(), buffer);
  }
}

namespace {
struct Deallocate : ingot::impl::DeallocatePassBase<Deallocate> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host))
      return signalPassFailure();
    if (!host->getBody().hasOneBlock()) {
      emitError(host->getLoc(), "expected only structured control flow");
      return signalPassFailure();
    }
    host->walk([](Block *block) { deallocateIn(*block); });
  }
};
} // namespace
