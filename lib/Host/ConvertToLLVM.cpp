//===- ConvertToLLVM.cpp - The conversion to the LLVM dialect -------------===//

#include "ingot/Host/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_CONVERTTOLLVMDIALECTPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

static LogicalResult applyLLVMConversions(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);

  // These would call `malloc` and `free`. They stay, and so get reported.
  LLVMConversionTarget target(*context);
  target.addLegalOp<memref::AllocOp, memref::DeallocOp>();
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Reports the first op that is not in the LLVM dialect. A cast is only the
/// symptom of another such op, if there is one.
static LogicalResult checkConverted(ModuleOp module) {
  Operation *culprit = nullptr;
  module.getBody()->walk([&](Operation *op) {
    if (!isa_and_present<LLVM::LLVMDialect>(op->getDialect()) &&
        (!culprit || isa<UnrealizedConversionCastOp>(culprit)))
      culprit = op;
  });
  if (culprit)
    return culprit->emitOpError("cannot be compiled to machine code");
  return success();
}

/// Upstream promises LLVM that the arithmetic of an address has no unsigned
/// wrap, which the negative stride of a reversed view breaks.
static void allowNegativeStrides(Operation *op) {
  auto clear = [](auto arithmetic) {
    arithmetic.setOverflowFlags(bitEnumClear(arithmetic.getOverflowFlags(),
                                             LLVM::IntegerOverflowFlags::nuw));
  };
  if (auto address = dyn_cast<LLVM::GEPOp>(op))
    address.setNoWrapFlags(
        bitEnumClear(address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw));
  else if (auto product = dyn_cast<LLVM::MulOp>(op))
    clear(product);
  else if (auto sum = dyn_cast<LLVM::AddOp>(op))
    clear(sum);
}

namespace {
struct ConvertToLLVMDialect
    : ingot::impl::ConvertToLLVMDialectPassBase<ConvertToLLVMDialect> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(applyLLVMConversions(module)) || failed(checkConverted(module)))
      return signalPassFailure();
    module.walk([](Operation *op) { allowNegativeStrides(op); });
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      function.setNoUnwind(true);
      if (function.isPrivate() && !function.isExternal())
        function.setLinkage(LLVM::Linkage::Internal);
    }
  }
};
} // namespace
