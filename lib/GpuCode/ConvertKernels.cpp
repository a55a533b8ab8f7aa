//===- ConvertKernels.cpp - From gpu to NVVM and ROCDL --------------------===//

#include "ingot/GpuCode/Passes.h"
#include "ingot/Host/ConvertToLLVM.h"
#include "ingot/Target/Target.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GPUCONVERTTOLLVMPASS
#include "ingot/GpuCode/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Lowers a shuffle in which the whole subgroup takes part. Upstream derives a
/// mask from the width, which is undefined for a subgroup of AMD's size, and
/// the tests run those schedules as PTX.
struct WholeShuffleToNVVM : ConvertOpToLLVMPattern<gpu::ShuffleOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(gpu::ShuffleOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    std::optional<int64_t> width = getConstantIntValue(op.getWidth());
    bool isXor = op.getMode() == gpu::ShuffleMode::XOR;
    if (!width || *width < 32 || !op.getValid().use_empty() ||
        (!isXor && op.getMode() != gpu::ShuffleMode::IDX))
      return failure();
    auto constant = [&](int64_t value) -> Value {
      return LLVM::ConstantOp::create(rewriter, op.getLoc(),
                                      rewriter.getI32Type(), value);
    };
    Value everyLane = constant(-1);
    Value shuffled = NVVM::ShflOp::create(
        rewriter, op.getLoc(), adaptor.getValue().getType(), everyLane,
        adaptor.getValue(), adaptor.getOffset(), constant(*width - 1),
        isXor ? NVVM::ShflKind::bfly : NVVM::ShflKind::idx, UnitAttr());
    rewriter.replaceOp(op, {shuffled, Value()});
    return success();
  }
};
} // namespace

/// Drops the patterns that make arithmetic a call of libdevice or OCML.
static void dropLibraryCalls(RewritePatternSet &patterns) {
  llvm::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    std::optional<OperationName> root = pattern->getRootKind();
    return root && isa_and_present<arith::ArithDialect, math::MathDialect>(
                       root->getDialect());
  });
}

/// AMD's stack has an address space of its own, which `memref.alloca` ignores.
static void moveToPrivateMemory(LLVM::AllocaOp op) {
  auto b = OpBuilder(op->getBlock(), std::next(op->getIterator()));
  auto generic =
      LLVM::AddrSpaceCastOp::create(b, op.getLoc(), op.getType(), op);
  op.getRes().replaceAllUsesExcept(generic, generic);
  op.getRes().setType(b.getType<LLVM::LLVMPointerType>(
      ROCDL::ROCDLDialect::kPrivateMemoryAddressSpace));
}

/// Told nothing, LLVM compiles for blocks of up to 256 threads whatever size is
/// required, and HIP refuses to launch a larger one.
static void boundBlockSize(LLVM::LLVMFuncOp kernel) {
  auto *rocdl = kernel.getContext()->getLoadedDialect<ROCDL::ROCDLDialect>();
  if (auto sizes = rocdl->getReqdWorkGroupSizeAttrHelper().getAttr(kernel))
    rocdl->getFlatWorkGroupSizeAttrHelper().setAttr(
        kernel, StringAttr::get(kernel.getContext(),
                                Twine(sizes[0]) + "," + Twine(sizes[0])));
}

static LogicalResult convertKernels(gpu::GPUModuleOp device,
                                    const Target &target) {
  MLIRContext *context = device.getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  LLVMTypeConverter converter(context, options);
  RewritePatternSet patterns(context);
  FailureOr<amdgpu::Chipset> chipset = amdgpu::Chipset::parse(target.gpuArch);
  if (succeeded(chipset)) {
    populateGpuToROCDLConversionPatterns(converter, patterns,
                                         gpu::amd::Runtime::HIP, *chipset);
  } else {
    populateGpuToNVVMConversionPatterns(converter, patterns);
    patterns.add<WholeShuffleToNVVM>(converter, /*benefit=*/2);
  }
  dropLibraryCalls(patterns);
  if (failed(convertToLLVM(device, converter, std::move(patterns))))
    return failure();
  if (succeeded(chipset)) {
    device.walk(moveToPrivateMemory);
    device.walk(boundBlockSize);
  }
  return success();
}

namespace {
struct GpuConvertToLLVMPass
    : ingot::impl::GpuConvertToLLVMPassBase<GpuConvertToLLVMPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(convertKernels(device, *target)))
        return signalPassFailure();
  }
};
} // namespace
