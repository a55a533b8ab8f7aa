//===- LowerGenericKernel.cpp - The path for everything else --------------===//

#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Decompose.h"
#include "ingot/Tile/KernelSignature.h"
#include "ingot/Tile/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_LOWERGENERICKERNELPASS
#include "ingot/Tile/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Makes the tensor code of `kernel` read and write buffer arguments.
static void connectBuffers(func::FuncOp kernel) {
  IRMapping buffers = addBufferArguments(kernel);
  Block &body = kernel.front();
  ImplicitLocOpBuilder b(kernel.getLoc(), body.getTerminator());
  for (Value result : body.getTerminator()->getOperands()) {
    Shape shape = getShape(result);
    SmallVector<OpFoldResult> sizes;
    for (auto [axis, size] : llvm::enumerate(shape))
      sizes.push_back(cast<ShapedType>(result.getType()).isDynamicDim(axis)
                          ? size.buildValue(b, b.getLoc())
                          : size.build(b, b.getLoc()));
    SmallVector<OpFoldResult> strides =
        buildExtents(b, b.getLoc(), getDenseStrides(shape));
    Value destination = memref::ReinterpretCastOp::create(
        b, buffers.lookup(result), b.getIndexAttr(0), sizes, strides);
    bufferization::MaterializeInDestinationOp::create(b, result, destination)
        .setWritable(true);
  }

  b.setInsertionPointToStart(&body);
  for (BlockArgument argument : body.getArguments())
    if (isa<TensorType>(argument.getType()))
      argument.replaceAllUsesWith(bufferization::ToTensorOp::create(
          b, argument.getType(), buffers.lookup(argument), /*restrict=*/true));
  dropTensors(kernel);
}

/// Upstream takes a destination that the body does not read for wholly
/// overwritten, and so loses the elements that the loops do not reach.
static void copyPartialDestinations(linalg::GenericOp op) {
  OpBuilder b(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    auto type = dyn_cast<RankedTensorType>(init.get().getType());
    if (type && !op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isPermutation())
      init.set(bufferization::AllocTensorOp::create(b, op.getLoc(), type,
                                                    ValueRange(), init.get()));
  }
}

/// The host can size scratch only from scalars, and upstream does not fold
/// this.
static void resolveSizeOfView(memref::DimOp op) {
  auto view = op.getSource().getDefiningOp<memref::ReinterpretCastOp>();
  if (std::optional<int64_t> axis = op.getConstantIndex(); view && axis) {
    IRRewriter rewriter(op);
    rewriter.replaceOp(
        op, getValueOrCreateConstantIndexOp(rewriter, op.getLoc(),
                                            view.getMixedSizes()[*axis]));
  }
}

static LogicalResult bufferizeKernel(func::FuncOp kernel) {
  bufferization::OneShotBufferizationOptions options;
  // A strided `memref.copy` would be a call to a library.
  options.memCpyFn = [](OpBuilder &b, Location loc, Value from, Value to) {
    linalg::makeMemRefCopyOp(b, loc, from, to);
    return success();
  };
  kernel.walk(copyPartialDestinations);
  bufferization::BufferizationState state;
  if (failed(bufferization::runOneShotBufferize(kernel, options, state)))
    return failure();
  kernel.walk(resolveSizeOfView);
  return success();
}

namespace {
struct LowerGenericKernelPass
    : ingot::impl::LowerGenericKernelPassBase<LowerGenericKernelPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    ScheduleAttr schedule =
        getIngotDialect(&getContext()).getKernelAttrHelper().getAttr(kernel);
    if (!schedule || schedule.getKind() != KernelKind::Generic ||
        kernel.getNumResults() == 0)
      return;

    IRRewriter rewriter(&getContext());
    kernel.walk([&](Operation *op) {
      if (isa<SoftmaxOp, NormOp, SummarizeOp, AttentionOp>(op))
        (void)decompose(rewriter, op);
    });
    connectBuffers(kernel);

    OpPassManager before(kernel->getName());
    before.addPass(bufferization::createEmptyTensorToAllocTensorPass());
    OpPassManager after(kernel->getName());
    after.addPass(createForallToForLoopPass());
    after.addPass(createCanonicalizerPass());
    after.addPass(createConvertLinalgToLoopsPass());
    after.addPass(createLowerAffinePass());
    after.addPass(createCanonicalizerPass());
    after.addPass(bufferization::createBufferHoistingPass());
    after.addPass(bufferization::createBufferLoopHoistingPass());
    if (failed(runPipeline(before, kernel)) ||
        failed(bufferizeKernel(kernel)) || failed(runPipeline(after, kernel)))
      return signalPassFailure();
  }
};
} // namespace
