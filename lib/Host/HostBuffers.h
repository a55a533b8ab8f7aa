//===- HostBuffers.h - Where the host's tensors live ------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_HOSTBUFFERS_H
#define INGOT_LIB_HOST_HOSTBUFFERS_H

#include "SizeFunction.h"
#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// The shape and the buffer of each tensor of the old host function, in terms
/// of the new one. All sizes are computed at its start, from its dimensions.
class HostBuffers {
public:
  /// `prologue` builds at the start of `host`. Every shape gets checked in
  /// `checks`.
  HostBuffers(func::FuncOp host, OpBuilder &prologue, SizeFunction &checks)
      : host(host), prologue(prologue), checks(checks) {}

  /// Adds an argument for the input `tensor`.
  LogicalResult addInput(Value tensor, PortAttr port);

  /// Adds and returns an argument for the output `tensor`. It is also where
  /// `tensor` gets computed, unless that has a place already.
  FailureOr<Value> addOutput(Value tensor);

  /// Gives `tensor` a new shape, or the one of `source` if it has none.
  LogicalResult defineShape(Value tensor, const Shape &shape);
  void copyShape(Value tensor, Value source);
  Shape getShape(Value tensor) const { return shapes.lookup(tensor); }

  /// Lets `tensor` have the buffer of `source`.
  void alias(Value tensor, Value source);

  /// Returns the buffer of `tensor`, to be read at `b`.
  Value get(OpBuilder &b, Value tensor);

  /// Gives `tensor` a buffer that is allocated at `b`, unless it has one.
  Value define(OpBuilder &b, Value tensor);

  /// Builds copies of each tensor of `from` to its counterpart in `to`, as if
  /// all at once. Those that have no buffer yet get one before `control`.
  LogicalResult carry(OpBuilder &b, Operation *control, ValueRange from,
                      ValueRange to);

  /// Returns the weights that `get` has met, in the order of their offsets.
  ArrayAttr getWeights() const { return prologue.getArrayAttr(weights); }

private:
  Value getOwner(Value tensor) const {
    return owners.lookup_or(tensor, tensor);
  }
  Value allocate(OpBuilder &b, Value tensor);
  Value buildWeight(WeightOp op);

  func::FuncOp host;
  OpBuilder &prologue;
  SizeFunction &checks;
  DenseMap<Value, Shape> shapes;
  DenseMap<Value, Value> buffers;
  /// For a tensor that shares a buffer, the one that it was made for.
  DenseMap<Value, Value> owners;

  SmallVector<Attribute> weights;
  DenseMap<Attribute, Value> weightBuffers;
  int64_t weightBytes = 0;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_HOSTBUFFERS_H
