//===- PoisonArena.cpp - Telling AddressSanitizer what is in use ----------===//

#include "HostModule.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_POISONARENAPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Declares a function of AddressSanitizer that takes an address and a size.
static LLVM::LLVMFuncOp declareRegionFunction(func::FuncOp host,
                                              StringRef name) {
  OpBuilder b(host);
  auto type = LLVM::LLVMFunctionType::get(
      b.getType<LLVM::LLVMVoidType>(),
      {b.getType<LLVM::LLVMPointerType>(), b.getI64Type()});
  return LLVM::LLVMFuncOp::create(b, host.getLoc(), name, type);
}

/// Builds the address and the size in bytes of the dense `buffer`.
static SmallVector<Value, 2> buildRegion(OpBuilder &b, Value buffer) {
  Location loc = buffer.getLoc();
  auto type = cast<MemRefType>(buffer.getType());
  Value bytes = arith::ConstantIndexOp::create(
      b, loc, getElementBytes(type.getElementType()));
  for (int64_t axis : llvm::seq(type.getRank()))
    bytes = b.createOrFold<arith::MulIOp>(
        loc, bytes, b.createOrFold<memref::DimOp>(loc, buffer, axis));
  auto buildWord = [&](Value index) {
    return b.createOrFold<arith::IndexCastOp>(loc, b.getI64Type(), index);
  };
  Value address =
      buildWord(memref::ExtractAlignedPointerAsIndexOp::create(b, loc, buffer));
  return {LLVM::IntToPtrOp::create(b, loc, b.getType<LLVM::LLVMPointerType>(),
                                   address),
          buildWord(bytes)};
}

/// Adds the ops that read or write `buffer`, or an alias of it, to `accesses`.
static void collectAccesses(Value buffer, SetVector<Operation *> &accesses) {
  for (Operation *user : buffer.getUsers()) {
    if (!isMemoryEffectFree(user))
      accesses.insert(user);
    for (Value alias : user->getResults())
      if (isa<BaseMemRefType>(alias.getType()))
        collectAccesses(alias, accesses);
  }
}

static void poisonArena(func::FuncOp host, Value arena) {
  LLVM::LLVMFuncOp poison =
      declareRegionFunction(host, "__asan_poison_memory_region");
  LLVM::LLVMFuncOp unpoison =
      declareRegionFunction(host, "__asan_unpoison_memory_region");

  OpBuilder b(host);
  for (Operation *user : llvm::to_vector(arena.getUsers())) {
    auto buffer = dyn_cast<memref::ViewOp>(user);
    if (!buffer)
      continue;
    SetVector<Operation *> accesses;
    collectAccesses(buffer, accesses);
    b.setInsertionPointAfter(buffer);
    SmallVector<Value, 2> region = buildRegion(b, buffer);
    for (Operation *access : accesses) {
      b.setInsertionPoint(access);
      LLVM::CallOp::create(b, access->getLoc(), unpoison, region);
      b.setInsertionPointAfter(access);
      LLVM::CallOp::create(b, access->getLoc(), poison, region);
    }
  }

  b.setInsertionPointToStart(&host.front());
  SmallVector<Value, 2> whole = buildRegion(b, arena);
  LLVM::CallOp::create(b, host.getLoc(), poison, whole);
  for (func::ReturnOp exit : host.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(exit);
    LLVM::CallOp::create(b, exit.getLoc(), unpoison, whole);
  }
}

namespace {
struct PoisonArena : ingot::impl::PoisonArenaPassBase<PoisonArena> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host))
      return signalPassFailure();
    Value arena = findArgument(*host, Role::Arena);
    if (!arena || arena.getType() != getBytesType(&getContext())) {
      emitError(host->getLoc(), "expected a host function with an arena");
      return signalPassFailure();
    }
    poisonArena(*host, arena);
  }
};
} // namespace
