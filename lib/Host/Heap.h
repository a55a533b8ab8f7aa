//===- Heap.h - The blocks that a call holds --------------------*- C++ -*-===//
//
// A heap is an array of pointers on the stack of the entry point: the caller's
// allocator, and then a slot for each block that may be held at once. So an
// error may return from anywhere, and one loop frees what was held there.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_HOST_HEAP_H
#define INGOT_LIB_HOST_HEAP_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Adds the functions that work on a heap with so many `slots`.
void addHeapFunctions(ModuleOp module, int64_t slots, int64_t pointerBits);

/// Builds, in the entry block of a function, the room for such a heap.
Value buildHeap(OpBuilder &b, Location loc, int64_t slots);

/// Makes `heap` an empty one over `allocator`.
void buildOpenHeap(OpBuilder &b, Location loc, Value heap, Value allocator);

/// Builds a pointer to so many `bytes`, which is null if there is no memory.
Value buildAllocate(OpBuilder &b, Location loc, Value heap, Value bytes);
void buildRelease(OpBuilder &b, Location loc, Value heap, Value block);

/// Releases all blocks unless `status` is zero. Then they are the outputs.
void buildCloseHeap(OpBuilder &b, Location loc, Value heap, Value status);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_HEAP_H
