//===- LowerAllocations.cpp - From allocations to the caller's allocator --===//

#include "Descriptors.h"
#include "Failures.h"
#include "Heap.h"
#include "HostModule.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_LOWERALLOCATIONSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static int64_t countBuffers(TypeRange types) {
  return llvm::count_if(types, llvm::IsaPred<MemRefType>);
}

/// Returns the most blocks that are held at once in `block`, which starts with
/// `held`. Control flow owns the buffers that it takes and gives.
static int64_t countHeldBlocks(Block &block, int64_t held) {
  int64_t most = held;
  for (Operation &op : block) {
    if (isa<memref::DeallocOp>(op) || op.getNumRegions() != 0)
      held -= countBuffers(op.getOperandTypes());
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        most = std::max(
            most, countHeldBlocks(
                      nested, held + countBuffers(nested.getArgumentTypes())));
    if (isa<memref::AllocOp>(op) || op.getNumRegions() != 0)
      held += countBuffers(op.getResultTypes());
    most = std::max(most, held);
  }
  return most;
}

static LogicalResult lowerAlloc(memref::AllocOp alloc, Value heap) {
  if (!isFlatBuffer(alloc.getType()))
    return alloc.emitOpError("expected a flat buffer, found ")
           << alloc.getType();
  OpBuilder b(alloc);
  Location loc = alloc.getLoc();
  Value elements = b.createOrFold<arith::IndexCastOp>(
      loc, b.getI64Type(),
      getValueOrCreateConstantIndexOp(b, loc, alloc.getMixedSizes().front()));
  Value bytes = b.createOrFold<arith::MulIOp>(
      loc, elements,
      arith::ConstantIntOp::create(
          b, loc, getElementBytes(alloc.getType().getElementType()), 64));
  Value block = buildAllocate(b, loc, heap, bytes);
  Value null = LLVM::ZeroOp::create(b, loc, block.getType());
  buildRequirement(
      b, loc,
      LLVM::ICmpOp::create(b, loc, LLVM::ICmpPredicate::ne, block, null),
      INGOT_ERROR_OUT_OF_MEMORY, "the allocator has no memory");
  alloc.replaceAllUsesWith(
      buildFlatBuffer(b, loc, alloc.getType(), block, elements));
  alloc.erase();
  return success();
}

static LogicalResult lowerAllocations(ModuleOp module, func::FuncOp host) {
  int64_t slots = countHeldBlocks(host.front(), 0);
  if (slots == 0)
    return success();
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();
  if (target->isGpu()) {
    Location loc = host.getLoc();
    host.walk([&](memref::AllocOp alloc) { loc = alloc.getLoc(); });
    return emitError(loc, "this tensor's size varies with control flow, but a "
                          "GPU's memory is all planned before it runs");
  }
  recordStatistic(module, kHeapBlocks, slots);
  addHeapFunctions(module, slots, target->pointerBits);
  Value heap = appendArgument(host, Role::Heap,
                              LLVM::LLVMPointerType::get(host.getContext()));
  host.walk([&](memref::DeallocOp dealloc) {
    OpBuilder b(dealloc);
    Location loc = dealloc.getLoc();
    buildRelease(b, loc, heap, buildPointer(b, loc, dealloc.getMemref()));
    dealloc.erase();
  });
  WalkResult walk = host.walk([&](memref::AllocOp alloc) -> WalkResult {
    return lowerAlloc(alloc, heap);
  });
  return failure(walk.wasInterrupted());
}

namespace {
struct LowerAllocations
    : ingot::impl::LowerAllocationsPassBase<LowerAllocations> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host) || failed(lowerAllocations(getOperation(), *host)))
      signalPassFailure();
  }
};
} // namespace
