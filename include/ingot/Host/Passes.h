//===- Passes.h - The host function and its C interface ---------*- C++ -*-===//

#ifndef INGOT_HOST_PASSES_H
#define INGOT_HOST_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Host/Passes.h.inc"

/// Adds the passes that give every tensor of `@main` a buffer.
void addHostBufferPasses(OpPassManager &pm);

/// Adds the passes that give every buffer of `@main` its place in memory, and
/// make every kernel a function of a range of tasks. `poisonArena` leaves gaps
/// between buffers.
void addPlanPasses(OpPassManager &pm, bool poisonArena);

/// Adds the passes that lower the vectors, loops and allocations of a planned
/// module, and turn its dispatches into tables. With `poisonArena`, the code
/// calls AddressSanitizer.
void addDispatchPasses(OpPassManager &pm, bool poisonArena);

/// Adds the passes that follow those: they give the module its C entry points,
/// and take it to the LLVM dialect.
void addEntryPointPasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_HOST_PASSES_H
