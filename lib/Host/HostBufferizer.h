//===- HostBufferizer.h - Rebuilding the host on buffers --------*- C++ -*-===//
//
// Every dispatch overwrites a destination of its own, so there are no conflicts
// to analyse, and one walk does what can take one-shot bufferization cubic
// time.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_HOST_HOSTBUFFERIZER_H
#define INGOT_LIB_HOST_HOSTBUFFERIZER_H

#include "HostBuffers.h"
#include "HostModule.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {

/// Rebuilds the body of the old host function in the new one.
class HostBufferizer {
public:
  /// `host` has its dimensions as arguments, and only returns a constant.
  explicit HostBufferizer(func::FuncOp host)
      : host(host), prologue(&host.front().front()), b(&host.front().back()),
        sizes(prologue), checks(host, kShapesName),
        buffers(host, prologue, checks) {}

  LogicalResult run(func::FuncOp old, InterfaceAttr interface);
  ArrayAttr getWeights() const { return buffers.getWeights(); }

private:
  static bool isTensorValue(Value value) {
    return isa<TensorType>(value.getType());
  }
  static SmallVector<Value> dropTensors(ValueRange values);

  LogicalResult defineSizes(Value tensor, ArrayRef<OpFoldResult> mixed);

  LogicalResult convertBody(Block &block);
  LogicalResult convertAny(Operation *op);
  LogicalResult convert(ViewOp op);
  LogicalResult convert(tensor::DimOp op);
  LogicalResult convert(tensor::ExtractOp op);
  LogicalResult convert(cf::AssertOp op);
  LogicalResult convert(DispatchOp op);

  Operation *cloneWithoutTensors(Operation *op);
  LogicalResult convertControlFlow(Operation *op);
  LogicalResult convertTerminator(Operation *op, Operation *control);

  func::FuncOp host;
  OpBuilder prologue;
  OpBuilder b;
  /// The scalars of the old function: in the prologue, and in their own place.
  Recomputation sizes;
  IRMapping scalars;
  SizeFunction checks;
  HostBuffers buffers;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_HOSTBUFFERIZER_H
