//===- Passes.h - The host function and its C interface ---------*- C++ -*-===//

#ifndef INGOT_HOST_PASSES_H
#define INGOT_HOST_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Host/Passes.h.inc"

/// Adds the passes that give every tensor of `@main` its place in memory, and
/// make every kernel a function of a range of tasks. `poisonArena` leaves gaps
/// between buffers.
void addPlanPasses(OpPassManager &pm, bool poisonArena);

/// Adds the passes that take a planned module with vectorized kernels to the
/// LLVM dialect, and give it the C entry points. With `poisonArena`, the code
/// calls AddressSanitizer.
void addLLVMPasses(OpPassManager &pm, bool poisonArena);

} // namespace mlir::ingot

#endif // INGOT_HOST_PASSES_H
