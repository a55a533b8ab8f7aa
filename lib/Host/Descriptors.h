//===- Descriptors.h - From C pointers to memrefs ---------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_DESCRIPTORS_H
#define INGOT_LIB_HOST_DESCRIPTORS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::ingot {

/// Returns whether `type` is a memref that a pointer and a length describe.
bool isFlatBuffer(Type type);

/// Builds a flat buffer of `type` over the `i64` count of `elements` at
/// `pointer`. It ends in a cast, which the conversion to LLVM resolves.
Value buildFlatBuffer(OpBuilder &b, Location loc, Type type, Value pointer,
                      Value elements);

/// Builds the pointer to the first element of a flat `buffer`.
Value buildPointer(OpBuilder &b, Location loc, Value buffer);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_DESCRIPTORS_H
