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
  HostBufferizer(func::FuncOp host, LateSizes &late)
      : host(host), late(late), prologue(&host.front().front()),
        b(&host.front().back()), sizes(prologue), checks(host, kShapesName),
        buffers(host, prologue, checks, late) {}

  /// Leaves valid IR only if it adds nothing to the late sizes.
  LogicalResult run(func::FuncOp old, InterfaceAttr interface);
  ArrayAttr getWeights() const { return buffers.getWeights(); }
  func::FuncOp getShapesFunction() const { return checks.getFunction(); }

private:
  static bool isTensorValue(Value value) {
    return isa<TensorType>(value.getType());
  }
  static SmallVector<Value> dropTensors(ValueRange values);

  Extent convertSize(OpFoldResult size);
  LogicalResult defineSizes(Value tensor, ArrayRef<OpFoldResult> mixed);

  LogicalResult convertBody(Block &block);
  LogicalResult convertAny(Operation *op);
  LogicalResult convert(ViewOp op);
  LogicalResult convert(tensor::DimOp op);
  LogicalResult convert(tensor::ExtractOp op);
  LogicalResult convert(cf::AssertOp op);
  LogicalResult convert(DispatchOp op);

  Operation *cloneWithoutTensors(Operation *op, ValueRange passed);
  LogicalResult convertControlFlow(Operation *op);
  void convertArguments(Region &region, Region &copy);
  void convertTerminator(Operation *op, Operation *control);

  void convertReturn(ValueRange results, ValueRange outputs);

  func::FuncOp host;
  LateSizes &late;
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
