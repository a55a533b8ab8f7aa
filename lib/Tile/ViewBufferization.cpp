//===- ViewBufferization.cpp - Bufferize ingot.view -----------------------===//

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Tile/Passes.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::ingot;

namespace {
/// A view is a `memref.reinterpret_cast`. Every slice in a kernel is a view,
/// and no view is the source of another, so each source has a dense buffer.
struct ViewBufferization
    : BufferizableOpInterface::ExternalModel<ViewBufferization, ViewOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return false;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Unknown}};
  }

  /// Several elements of a view may share an address.
  bool isWritable(Operation *, Value, const AnalysisState &) const {
    return false;
  }

  FailureOr<BufferLikeType> getBufferType(Operation *op, Value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    auto view = cast<ViewOp>(op);
    auto layout = StridedLayoutAttr::get(op->getContext(),
                                         view.getStaticOffsets().front(),
                                         view.getStaticStrides());
    return cast<BufferLikeType>(MemRefType::get(
        view.getStaticSizes(), view.getType().getElementType(), layout));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto view = cast<ViewOp>(op);
    FailureOr<Value> source =
        getBuffer(rewriter, view.getSource(), options, state);
    FailureOr<BufferLikeType> type =
        bufferization::getBufferType(view, options, state);
    if (failed(source) || failed(type))
      return failure();
    replaceOpWithNewBufferizedOp<memref::ReinterpretCastOp>(
        rewriter, op, cast<MemRefType>(*type), *source, view.getMixedOffset(),
        view.getMixedSizes(), view.getMixedStrides());
    return success();
  }
};
} // namespace

void ingot::registerViewBufferization(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, IngotDialect *) {
    ViewOp::attachInterface<ViewBufferization>(*context);
  });
}
