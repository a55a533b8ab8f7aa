//===- TilePass.cpp - Apply a kernel's schedule ---------------------------===//

#include "Lowerings.h"
#include "TileBatch.h"
#include "TileChain.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Schedule/Legality.h"
#include "ingot/Tile/KernelSignature.h"
#include "ingot/Tile/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_TILEPASS
#include "ingot/Tile/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Makes the gathers in the new generics read buffers.
static void loadFromBuffers(func::FuncOp kernel, const IRMapping &buffers) {
  kernel.walk([&](tensor::ExtractOp extract) {
    auto generic = extract->getParentOfType<linalg::GenericOp>();
    if (generic && generic.hasPureBufferSemantics())
      IRRewriter(extract).replaceOpWithNewOp<memref::LoadOp>(
          extract, buffers.lookup(View::of(extract.getTensor()).source),
          extract.getIndices());
  });
}

void ingot::tileReduction(KernelBuilder &b, const Nest &nest,
                          ScheduleAttr schedule) {
  if (auto pace = findSlidingPace(nest, schedule, b.getTarget()))
    return tileSlidingWindow(b, nest, schedule, *pace);
  tileContraction(b, nest, schedule);
}

namespace {
struct TilePass : ingot::impl::TilePassBase<TilePass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    ScheduleAttr schedule = getScheduleToApply(kernel);
    if (!schedule)
      return;
    if (schedule.getKind() == KernelKind::Chain) {
      if (failed(tileChain(kernel, schedule)))
        signalPassFailure();
      return;
    }

    FailureOr<Target> target = Target::of(kernel);
    if (failed(target))
      return signalPassFailure();

    std::optional<Assembly> assembly;
    std::optional<Nest> nest;
    BatchOp batch;
    if (schedule.getKind() == KernelKind::Batch)
      batch = findBatch(kernel.front());
    else if (schedule.getKind() == KernelKind::Assembly)
      assembly = Assembly::ofKernel(kernel.front());
    else
      nest = Nest::ofKernel(kernel.front());
    bool isWinograd = schedule.getKind() == KernelKind::Winograd;
    if (!batch && !assembly &&
        !(nest && (isWinograd ? suitsWinograd(schedule, *nest, *target)
                              : suits(schedule, *nest)))) {
      refuseSchedule(kernel, schedule);
      return signalPassFailure();
    }

    IRMapping buffers = addBufferArguments(kernel);
    KernelBuilder b(kernel.front(), buffers, *target);
    if (batch)
      tileBatch(b, batch, buffers, schedule);
    else if (assembly)
      tileAssembly(b, *assembly, schedule);
    else if (schedule.getKind() == KernelKind::Elementwise)
      tileElementwise(b, *nest, schedule);
    else if (schedule.getKind() == KernelKind::Row)
      tileRows(b, *nest, schedule);
    else if (schedule.getKind() == KernelKind::Attention)
      tileAttention(b, *nest, schedule);
    else if (isWinograd)
      tileWinograd(b, *nest, schedule);
    else
      tileReduction(b, *nest, schedule);
    loadFromBuffers(kernel, buffers);
    dropTensors(kernel);
  }
};
} // namespace
