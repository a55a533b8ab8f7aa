//===- GpuTilePass.cpp - Apply a kernel's schedule for a GPU --------------===//

#include "GpuLowerings.h"
#include "ingot/GpuTile/Passes.h"
#include "ingot/Tile/FindBatch.h"
#include "ingot/Tile/KernelSignature.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GPUTILEPASS
#include "ingot/GpuTile/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static LogicalResult tileGpuNest(BlockBuilder &b, const Nest &nest,
                                 ScheduleAttr schedule) {
  switch (schedule.getKind()) {
  case KernelKind::Elementwise:
    return tileGpuElementwise(b, nest, schedule);
  case KernelKind::Contraction:
    return tileGpuContraction(b, nest, schedule);
  case KernelKind::Window:
    return tileGpuWindow(b, nest, schedule);
  case KernelKind::Row:
    return tileGpuRows(b, nest, schedule);
  case KernelKind::Attention:
    return tileGpuAttention(b, nest, schedule);
  default:
    return failure();
  }
}

static LogicalResult tileGpuKernel(func::FuncOp kernel, ScheduleAttr schedule,
                                   const Target &target) {
  Block &body = kernel.front();
  IRMapping buffers = addBufferArguments(kernel);
  BlockBuilder b(body, buffers, target, schedule.getThreads());
  if (schedule.getKind() == KernelKind::Batch) {
    BatchOp batch = findBatch(body);
    return batch ? tileGpuBatch(b, batch) : failure();
  }
  if (schedule.getKind() == KernelKind::Assembly) {
    std::optional<Assembly> assembly = Assembly::ofKernel(body);
    return assembly ? tileGpuAssembly(b, *assembly, schedule) : failure();
  }
  std::optional<Nest> nest = Nest::ofKernel(body);
  return nest ? tileGpuNest(b, *nest, schedule) : failure();
}

namespace {
struct GpuTilePass : ingot::impl::GpuTilePassBase<GpuTilePass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    ScheduleAttr schedule = getScheduleToApply(kernel);
    if (!schedule)
      return;
    FailureOr<Target> target = Target::of(kernel);
    if (failed(target))
      return signalPassFailure();
    if (succeeded(tileGpuKernel(kernel, schedule, *target)))
      return dropTensors(kernel);
    refuseSchedule(kernel, schedule);
    signalPassFailure();
  }
};
} // namespace
