//===- CallMemory.h - The memory that a call needs --------------*- C++ -*-===//

#ifndef INGOT_HOST_CALLMEMORY_H
#define INGOT_HOST_CALLMEMORY_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// On the module: the indices of the outputs whose shapes depend on data.
constexpr StringLiteral kAllocatedOutputs = "ingot.allocated_outputs";

/// In `ingot.statistics`, if the model needs an allocator: the most blocks that
/// a call holds at once.
constexpr StringLiteral kHeapBlocks = "heap_blocks";

/// In `ingot.statistics`, if the arena starts with room for a stamp that says
/// that the processor has been checked.
constexpr StringLiteral kStampBytes = "arena_stamp_bytes";

/// In `ingot.statistics`, if the arena starts with room for the status word of
/// a GPU's kernels.
constexpr StringLiteral kStatusBytes = "arena_status_bytes";

/// On the module of a GPU: the names of its kernels, as launches number them.
constexpr StringLiteral kLaunchedKernels = "ingot.launched";

/// In `ingot.statistics`, if the arena's size may overflow within the bounds of
/// the dimensions.
constexpr StringLiteral kArenaOverflows = "arena_overflows";

/// In `ingot.statistics`, for a level of a fleet: the bytes of weights that the
/// levels save by sharing.
constexpr StringLiteral kSharedWeightBytes = "shared_weight_bytes";

inline bool isAllocatedOutput(ModuleOp module, size_t index) {
  auto indices = module->getAttrOfType<DenseI64ArrayAttr>(kAllocatedOutputs);
  return indices &&
         llvm::is_contained(indices.asArrayRef(), static_cast<int64_t>(index));
}

} // namespace mlir::ingot

#endif // INGOT_HOST_CALLMEMORY_H
