//===- VectorLength.h - Loops over scalable vectors -------------*- C++ -*-===//
//
// A scalable vector of `lanes` holds that many elements for each 64 bits of a
// register. A loop over such vectors asks the processor, on each turn, how many
// of the remaining iterations it takes. So it has no tail, and suits registers
// of any length.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_NEST_VECTORLENGTH_H
#define INGOT_NEST_VECTORLENGTH_H

#include "ingot/Analysis/Extent.h"
#include "ingot/Target/Target.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// Marks a `memref.alloca` inside such a loop that has a row for each vector of
/// a register tile. No row reaches into the next.
inline constexpr llvm::StringLiteral kRegistersAttrName = "ingot.registers";

/// Takes the first iteration of a strip, the strip's length and the
/// loop-carried values, and returns the new ones.
using VectorLengthBody =
    function_ref<SmallVector<Value>(const Extent &, Value, ValueRange)>;

/// Builds a loop over `extent` iterations in strips of at most one scalable
/// vector of `lanes`, and returns the final values of `carried`.
SmallVector<Value> buildVectorLengthLoop(ImplicitLocOpBuilder &b,
                                         const Target &target,
                                         const Extent &extent, int64_t lanes,
                                         ValueRange carried,
                                         VectorLengthBody body);

/// Returns whether `extent` is the length of one of those strips, and fits one
/// scalable vector of `lanes`.
bool isVectorLength(const Extent &extent, int64_t lanes);

} // namespace mlir::ingot

#endif // INGOT_NEST_VECTORLENGTH_H
