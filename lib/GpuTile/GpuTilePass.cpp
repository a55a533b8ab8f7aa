//===- GpuTilePass.cpp - Apply a kernel's schedule for a GPU --------------===//

#include "ingot/Dialect/IngotOps.h"
#include "ingot/GpuTile/Passes.h"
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

namespace {
struct GpuTilePass : ingot::impl::GpuTilePassBase<GpuTilePass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    ScheduleAttr schedule =
        getIngotDialect(&getContext()).getKernelAttrHelper().getAttr(kernel);
    if (!schedule || schedule.getKind() == KernelKind::Generic ||
        kernel.getNumResults() == 0)
      return;
    emitError(kernel.getLoc(), "the schedule ")
        << schedule << " does not suit the kernel " << kernel.getSymNameAttr();
    signalPassFailure();
  }
};
} // namespace
