//===- StoredBooleans.h - Booleans in memory --------------------*- C++ -*-===//

#ifndef INGOT_NEST_STOREDBOOLEANS_H
#define INGOT_NEST_STOREDBOOLEANS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// A buffer holds a boolean in a byte, while a vector holds it in a bit. So
/// booleans pass through memory as i8, in a cast that lowers to nothing.
inline Value asStored(ImplicitLocOpBuilder &b, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.getElementType().isInteger(1))
    return buffer;
  return UnrealizedConversionCastOp::create(b, type.clone(b.getI8Type()),
                                            buffer)
      .getResult(0);
}

} // namespace mlir::ingot

#endif // INGOT_NEST_STOREDBOOLEANS_H
