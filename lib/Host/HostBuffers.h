//===- HostBuffers.h - Where the host's tensors live ------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_HOSTBUFFERS_H
#define INGOT_LIB_HOST_HOSTBUFFERS_H

#include "HostModule.h"
#include "SizeFunction.h"
#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// What a walk of the old host function learns only after it needed to know.
/// The walk is repeated until it learns nothing more.
struct LateSizes {
  /// The axes, of the results and arguments of control flow, that do not have
  /// the same early size on every path.
  DenseSet<std::pair<Value, int64_t>> varyingAxes;
  /// The outputs that have a late size.
  DenseSet<size_t> outputs;

  size_t count() const { return varyingAxes.size() + outputs.size(); }
};

/// Returns whether the dispatch `op` can update `output` in its buffer: an
/// earlier dispatch of its block gave it, and nothing reads it afterwards.
bool isLastUpdate(DispatchOp op, Value output);

/// Returns the first of the tensors that share the buffer of `tensor`, through
/// reshapes and updates.
Value getFirstInBuffer(Value tensor);

/// The shape and the buffer of each tensor of the old host function, in terms
/// of the new one. An early size follows from the dimensions, and is computed
/// at its start. A late one depends on data, and is computed in its place.
class HostBuffers {
public:
  /// `prologue` builds at the start of `host`. Every shape gets checked in
  /// `checks`.
  HostBuffers(func::FuncOp host, OpBuilder &prologue, SizeFunction &checks,
              LateSizes &late)
      : host(host), prologue(prologue), checks(checks), late(late) {}

  /// Returns the extent of `size`, which depends on data.
  Extent addLateSize(Value size);
  bool isLate(const Extent &size) const;

  /// Builds `size` at `b` if it is late, and otherwise in the prologue.
  Value buildSize(OpBuilder &b, Location loc, const Extent &size);

  /// Adds an argument for the input `tensor`.
  LogicalResult addInput(ArgumentAppender &arguments, Value tensor,
                         PortAttr port);

  /// Adds and returns an argument for the output `tensor`. It is also where
  /// `tensor` gets computed, unless that has a place already.
  FailureOr<Value> addOutput(ArgumentAppender &arguments, Value tensor);

  /// Gives `tensor` a new shape, whose late sizes are checked at `b`, or the
  /// one of `source` if it has none.
  LogicalResult defineShape(OpBuilder &b, Value tensor, const Shape &shape);
  void copyShape(Value tensor, Value source);
  Shape getShape(Value tensor) const { return shapes.lookup(tensor); }

  /// Lets `tensor` have the buffer of `source`.
  void alias(Value tensor, Value source);

  /// Returns the buffer of `tensor`, to be read at `b`.
  Value get(OpBuilder &b, Value tensor);

  /// Gives `tensor` a buffer that is allocated at `b`, unless it has one.
  Value define(OpBuilder &b, Value tensor);

  /// Returns `buffer` with a type that suits any size.
  static Value buildUnsized(OpBuilder &b, Value buffer);

  /// Lets control flow carry each tensor of `from` to its counterpart in `to`,
  /// as if all at once. One of a steady shape is copied, to a buffer that is
  /// allocated at `outside`. For the others, returns the operands that pass on
  /// their buffers and their varying sizes.
  SmallVector<Value> carry(OpBuilder &b, OpBuilder &outside, ValueRange from,
                           ValueRange to);

  /// Lets the dispatch that computes `tensor`, which the branch `control`
  /// yields, write to the buffer of its `result`.
  void forward(Value tensor, Value result, Operation *control);

  /// Returns the types of what `carry` returns for `to`.
  SmallVector<Type> getPassedTypes(ValueRange to) const;

  /// Lets each of `tensors` be what was carried to its counterpart in `to`.
  /// `passed` is what became of the operands.
  void receive(ValueRange tensors, ValueRange to, ValueRange passed);

  /// Returns the weights that `get` has met, in the order of their offsets.
  ArrayAttr getWeights() const { return prologue.getArrayAttr(weights); }

private:
  Value getOwner(Value tensor) const {
    return owners.lookup_or(tensor, tensor);
  }
  SmallVector<int64_t> getVaryingAxes(Value tensor) const;
  void checkLateSize(OpBuilder &b, Location loc, const Extent &size);
  Value allocate(OpBuilder &b, Value tensor);
  Value buildWeight(WeightOp op);

  func::FuncOp host;
  OpBuilder &prologue;
  SizeFunction &checks;
  LateSizes &late;
  /// The factors of late sizes, each with the sizes that start with it and the
  /// blocks in which those have been checked.
  DenseMap<Value, SmallVector<std::pair<Extent, Block *>, 0>> lateFactors;
  DenseMap<Value, Shape> shapes;
  DenseMap<Value, Value> buffers;
  /// For a tensor that shares a buffer, the one that it was made for.
  DenseMap<Value, Value> owners;
  DenseMap<Value, std::pair<Value, Operation *>> forwarded;

  SmallVector<Attribute> weights;
  DenseMap<Attribute, Value> weightBuffers;
  int64_t weightBytes = 0;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_HOSTBUFFERS_H
