//===- BufferContents.h - What each memref holds, as a tensor ---*- C++ -*-===//

#ifndef INGOT_LIB_NORMALIZE_BUFFERCONTENTS_H
#define INGOT_LIB_NORMALIZE_BUFFERCONTENTS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::ingot {

/// Follows the elements of buffers through a program. A buffer is a memref that
/// is no view of another; a view is read and written as a part of its buffer.
class BufferContents {
public:
  explicit BufferContents(ImplicitLocOpBuilder &b) : b(b) {}

  /// Returns whether `op` is a view that this class sees through.
  static bool isView(Operation *op);
  static Value getBuffer(Value memref);

  /// Returns the tensor type for a ranked memref, and any other type as it is.
  static Type getValueType(Type type);

  bool knows(Value memref) const { return tensors.contains(getBuffer(memref)); }

  /// Returns what `value` holds now if it is a memref, and otherwise `value`.
  Value read(Value value);
  void write(Value memref, Value tensor);

private:
  Value reshapeLike(Value tensor, Value model);

  ImplicitLocOpBuilder &b;
  DenseMap<Value, Value> tensors;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_NORMALIZE_BUFFERCONTENTS_H
