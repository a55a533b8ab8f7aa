//===- ConvertToLLVM.cpp - The conversion to the LLVM dialect -------------===//

#include "ingot/Host/ConvertToLLVM.h"

#include "ingot/Host/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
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

/// Returns whether `op` belongs to LLVM's dialect, or to one of its intrinsics.
static bool isLLVMOp(Operation *op) {
  return llvm::is_contained({"llvm", "nvvm", "rocdl"},
                            op->getName().getDialectNamespace());
}

static LogicalResult applyLLVMConversions(Operation *module,
                                          LLVMTypeConverter &converter,
                                          RewritePatternSet patterns) {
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
  LLVMConversionTarget target(*module->getContext());
  target.addLegalOp<memref::AllocOp, memref::DeallocOp>();
  target.addLegalDialect("nvvm", "rocdl");
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Reports the first op that is not in the LLVM dialect. A cast is only the
/// symptom of another such op, if there is one.
static LogicalResult checkConverted(Operation *module) {
  Operation *culprit = nullptr;
  module->walk([&](Operation *op) {
    if (!isLLVMOp(op) && !op->hasTrait<OpTrait::SymbolTable>() &&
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

/// A float that is out of range converts to poison. Back ends then take a wider
/// register to hold a narrow integer, and one that indexes a table of its whole
/// range has no check. Frozen, the result is some value of its type.
static void freezeConversion(Operation *op) {
  if (!isa<LLVM::FPToSIOp, LLVM::FPToUIOp>(op))
    return;
  OpBuilder b(op->getBlock(), std::next(op->getIterator()));
  auto frozen = LLVM::FreezeOp::create(b, op->getLoc(), op->getResult(0));
  op->getResult(0).replaceAllUsesExcept(frozen, frozen);
}

LogicalResult ingot::convertToLLVM(Operation *module,
                                   LLVMTypeConverter &converter,
                                   RewritePatternSet patterns) {
  if (failed(applyLLVMConversions(module, converter, std::move(patterns))) ||
      failed(checkConverted(module)))
    return failure();
  module->walk([](Operation *op) {
    allowNegativeStrides(op);
    freezeConversion(op);
    if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
      function.setNoUnwind(true);
  });
  return success();
}

namespace {
struct ConvertToLLVMDialect
    : ingot::impl::ConvertToLLVMDialectPassBase<ConvertToLLVMDialect> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    LLVMTypeConverter converter(&getContext());
    if (failed(ingot::convertToLLVM(module, converter, &getContext())))
      return signalPassFailure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (function.isPrivate() && !function.isExternal())
        function.setLinkage(LLVM::Linkage::Internal);
  }
};
} // namespace
