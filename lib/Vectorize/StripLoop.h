//===- StripLoop.h - Walk a range in groups of vectors ----------*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_STRIPLOOP_H
#define INGOT_LIB_VECTORIZE_STRIPLOOP_H

#include "VectorMemory.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// One vector's worth of a loop.
struct Strip {
  Offset start;
  Lanes lanes;
};

/// Takes consecutive strips and the loop-carried values, and returns the new
/// ones.
using StripBody = function_ref<SmallVector<Value>(ArrayRef<Strip>, ValueRange)>;

/// Builds loops over `extent` iterations from `start` on, `group` strips of
/// `lanes` at a time, and returns the final values of `carried`.
///
/// The tail is peeled, so only the last strip of all has a mask. With one lane,
/// the strips are plain iterations and this unrolls.
SmallVector<Value> buildStripLoop(ImplicitLocOpBuilder &b, const Offset &start,
                                  const Extent &extent, int64_t lanes,
                                  int64_t group, ValueRange carried,
                                  StripBody body);

/// The same for scalable vectors, with one strip at a time. Each has a mask of
/// its length, and there is no tail.
SmallVector<Value> buildScalableStripLoop(ImplicitLocOpBuilder &b,
                                          const Target &target,
                                          const Offset &start,
                                          const Extent &extent, int64_t lanes,
                                          ValueRange carried, StripBody body);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_STRIPLOOP_H
