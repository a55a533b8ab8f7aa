//===- IndependentLoops.h - Loops that threads can share --------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_INDEPENDENTLOOPS_H
#define INGOT_LIB_GPUTILE_INDEPENDENTLOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ingot {

/// Returns nested loops in `scope`, which may itself be one, outermost first.
/// If each thread runs all of `scope` with one iteration of each of them, then
/// no thread touches what another writes. So a loop may lie inside a sequential
/// one, as the channels of a scatter do.
///
/// Their bounds are defined outside `scope` and pass `isUsable`, if given.
SmallVector<scf::ForOp>
findIndependentLoops(Operation *scope, function_ref<bool(Value)> isUsable = {});

/// Returns whether `op`, or an op in it, writes to a buffer.
bool writesBuffers(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_INDEPENDENTLOOPS_H
