//===- ExtractKernels.cpp - From tasks to blocks --------------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/GpuCode/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <limits>

namespace mlir::ingot {
#define GEN_PASS_DEF_GPUEXTRACTKERNELSPASS
#include "ingot/GpuCode/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// A kernel's last arguments are `begin`, `end` and `worker`.
static constexpr size_t kTaskArguments = 3;

/// The most threads that a block of either vendor's has.
static constexpr int64_t kMaxBlockThreads = 1024;

/// Returns the type of the word that passes an argument of `type`. A buffer of
/// rank 0 is passed as a bare pointer.
static Type getWordType(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return MemRefType::get({}, buffer.getElementType());
  return type.isIndex() ? type : IntegerType::get(type.getContext(), 64);
}

static Value unpackWord(ImplicitLocOpBuilder &b, Value word, Type type) {
  if (word.getType() == type)
    return word;
  if (auto buffer = dyn_cast<MemRefType>(type)) {
    // Kernels take their sizes from scalar operands, never from a buffer.
    OpFoldResult size = b.getIndexAttr(buffer.getDimSize(0));
    if (buffer.isDynamicDim(0))
      size = b.createOrFold<arith::ConstantIndexOp>(
          std::numeric_limits<int64_t>::max());
    return memref::ReinterpretCastOp::create(
        b, buffer, word, b.getIndexAttr(0), ArrayRef(size),
        ArrayRef<OpFoldResult>(b.getIndexAttr(1)));
  }
  if (unsigned bits = type.getIntOrFloatBitWidth(); bits < 64)
    word = arith::TruncIOp::create(b, b.getIntegerType(bits), word);
  return b.createOrFold<arith::BitcastOp>(type, word);
}

/// Moves the body of `kernel` to a new function at `b`.
static gpu::GPUFuncOp buildDeviceFunction(ImplicitLocOpBuilder &b,
                                          func::FuncOp kernel) {
  ArrayRef<Type> operands = kernel.getArgumentTypes().drop_back(kTaskArguments);
  SmallVector<Type> words = llvm::map_to_vector(operands, getWordType);
  words.push_back(b.getIndexType());
  auto function =
      gpu::GPUFuncOp::create(b, kernel.getName(), b.getFunctionType(words, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());

  Block &entry = function.front();
  b.setInsertionPointToStart(&entry);
  SmallVector<Value> arguments;
  for (auto [index, type] : llvm::enumerate(operands)) {
    arguments.push_back(unpackWord(b, entry.getArgument(index), type));
    for (NamedAttribute attribute :
         function_interface_impl::getArgAttrs(kernel, index))
      if (isa_and_present<LLVM::LLVMDialect>(attribute.getNameDialect()))
        function.setArgAttr(index, attribute.getName(), attribute.getValue());
  }
  // That no sum wraps lets LLVM see that the loop over tasks runs once.
  auto exact = arith::IntegerOverflowFlags::nsw;
  Value block = gpu::BlockIdOp::create(b, gpu::Dimension::x);
  Value begin =
      arith::AddIOp::create(b, entry.getArguments().back(), block, exact);
  Value one = arith::ConstantIndexOp::create(b, 1);
  arguments.append({begin, arith::AddIOp::create(b, begin, one, exact),
                    arith::ConstantIndexOp::create(b, 0)});

  IRRewriter rewriter(b.getContext());
  for (func::ReturnOp exit :
       llvm::make_early_inc_range(kernel.getOps<func::ReturnOp>())) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<gpu::ReturnOp>(exit);
  }
  Block *first = &kernel.front();
  rewriter.inlineRegionBefore(kernel.getBody(), function.getBody(),
                              function.getBody().end());
  rewriter.mergeBlocks(first, &entry, arguments);
  return function;
}

/// Makes each shared buffer of `function` an attribution.
static LogicalResult attributeSharedMemory(gpu::GPUFuncOp function,
                                           const Target &target) {
  Builder b(function);
  int64_t bytes = 0;
  function.walk([&](memref::AllocaOp buffer) {
    MemRefType type = buffer.getType();
    if (type.getMemorySpace() != b.getI64IntegerAttr(kSharedAddressSpace))
      return;
    unsigned index = function.getNumWorkgroupAttributions();
    buffer.replaceAllUsesWith(
        function.addWorkgroupAttribution(type, buffer.getLoc()));
    buffer.erase();
    // Upstream aligns it for one element, and a vector's load would fault.
    function.setWorkgroupAttributionAttr(
        index, LLVM::LLVMDialect::getAlignAttrName(),
        b.getI64IntegerAttr(target.vectorBytes));
    bytes += llvm::alignToPowerOf2(type.getNumElements() *
                                       getElementBytes(type.getElementType()),
                                   target.vectorBytes);
  });
  if (bytes > target.sharedBytes)
    return emitError(function.getLoc(), "the kernel '")
           << function.getName() << "' needs " << bytes
           << " bytes of shared memory, and a block has " << target.sharedBytes;
  return success();
}

static LogicalResult extractKernel(func::FuncOp kernel, ScheduleAttr schedule,
                                   gpu::GPUModuleOp device,
                                   const Target &target) {
  int64_t threads = schedule.getThreads();
  if (kernel.isExternal() || kernel.getNumArguments() < kTaskArguments)
    return kernel.emitOpError("expected a function of a range of tasks");
  if (threads > kMaxBlockThreads)
    return kernel.emitOpError("expected at most ")
           << kMaxBlockThreads << " threads, found " << threads;
  auto b = ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), device.getBody());
  gpu::GPUFuncOp function = buildDeviceFunction(b, kernel);
  function.setKnownBlockSize({{static_cast<int32_t>(threads), 1, 1}});
  // Told nothing, ptxas may spill a little to fit one more block on a
  // multiprocessor. Only a contraction's largest tiles count on that block.
  constexpr int64_t kLargeTileSums = 64;
  bool needsNeighbours =
      schedule.getKind() == KernelKind::Contraction &&
      schedule.getRows() * schedule.getVectors() * schedule.getLanes() >=
          kLargeTileSums;
  if (!needsNeighbours && target.name == "cuda")
    function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                      b.getI32IntegerAttr(1));
  kernel.erase();
  return attributeSharedMemory(function, target);
}

namespace {
struct GpuExtractKernelsPass
    : ingot::impl::GpuExtractKernelsPassBase<GpuExtractKernelsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::of(module);
    if (failed(target))
      return signalPassFailure();
    auto b = OpBuilder::atBlockEnd(module.getBody());
    auto device = gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
    auto schedules = getIngotDialect(&getContext()).getKernelAttrHelper();
    for (func::FuncOp kernel :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (ScheduleAttr schedule = schedules.getAttr(kernel))
        if (failed(extractKernel(kernel, schedule, device, *target)))
          return signalPassFailure();
  }
};
} // namespace
