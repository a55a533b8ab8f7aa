//===- Launches.cpp - The host's calls of a GPU's runtime -----------------===//

#include "Launches.h"

#include "Descriptors.h"
#include "HostModule.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ingot;

static void callGpuRuntime(OpBuilder &b, Location loc, StringRef name,
                           ValueRange operands) {
  auto module = b.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!function) {
    auto atStart = OpBuilder::atBlockBegin(module.getBody());
    function = LLVM::LLVMFuncOp::create(
        atStart, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                    llvm::to_vector(operands.getTypes())));
  }
  LLVM::CallOp::create(b, loc, function, operands);
}

void ingot::buildClearStatus(OpBuilder &b, Location loc, Value queue,
                             Value word) {
  callGpuRuntime(b, loc, "ingot_gpu_clear", {queue, word});
}

static void lowerDeviceCopy(memref::CopyOp copy, Value queue) {
  OpBuilder b(copy);
  Location loc = copy.getLoc();
  Value source = copy.getSource();
  Value elements = arith::IndexCastOp::create(
      b, loc, b.getI64Type(), b.createOrFold<memref::DimOp>(loc, source, 0));
  Value elementBytes = arith::ConstantIntOp::create(
      b, loc,
      getElementBytes(cast<MemRefType>(source.getType()).getElementType()), 64);
  callGpuRuntime(b, loc, "ingot_gpu_copy",
                 {queue, buildPointer(b, loc, copy.getTarget()),
                  buildPointer(b, loc, source),
                  arith::MulIOp::create(b, loc, elements, elementBytes)});
  copy.erase();
}

static bool readsHostWeights(Operation *op, Value weights) {
  auto load = dyn_cast<memref::LoadOp>(op);
  auto view = load ? load.getMemref().getDefiningOp<memref::ViewOp>() : nullptr;
  return view && view.getSource() == weights;
}

LogicalResult ingot::lowerDeviceAccesses(func::FuncOp host, Value queue) {
  Value weights = findArgument(host, Role::HostWeights);
  WalkResult result = host.walk([&](Operation *op) -> WalkResult {
    auto copy = dyn_cast<memref::CopyOp>(op);
    if (copy && llvm::all_of(op->getOperandTypes(), isFlatBuffer))
      lowerDeviceCopy(copy, queue);
    else if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) &&
             !isa<DispatchOp>(op) && !isMemoryEffectFree(op) &&
             !readsHostWeights(op, weights))
      return op->emitOpError("would have the host access a GPU's memory");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
