//===- Convolution.h - A nest as windows that overlap -----------*- C++ -*-===//

#ifndef INGOT_NEST_CONVOLUTION_H
#define INGOT_NEST_CONVOLUTION_H

#include "ingot/Nest/Contraction.h"

#include <array>

namespace mlir::ingot {

/// How a filter slides along one axis of an image.
struct Slide {
  /// The loops over the results and over the filter's taps, or -1 if the
  /// convolution has no such axis.
  int64_t resultLoop = -1;
  int64_t tapLoop = -1;
  int64_t taps = 1;
  int64_t stride = 1;

  /// Returns the inputs that `results` neighbours read. Winograd's algorithm
  /// takes as many multiplications for them.
  int64_t countInputs(int64_t results) const {
    return ((results - 1) * stride) + taps;
  }

  /// Returns the most neighbours that it computes together within its
  /// documented error. Less than 2 is of no use.
  int64_t getLongestPatch() const;
};

/// An f32 sum of products of an image and a filter, over channels and over one
/// or two axes along which neighbouring windows overlap.
struct Convolution {
  /// The nest, with taps and channels as separate loops. Its result loops are
  /// those of the original.
  Nest nest;
  Access image;
  Access filter;
  /// What makes a float of a stored element of the filter.
  Factor tap;
  /// The result loops that do not move the filter, outermost first.
  SmallVector<int64_t> pixelLoops;
  int64_t filterLoop = -1;
  int64_t channelLoop = -1;
  /// Down the image, and across it. With one axis, the first is absent.
  std::array<Slide, 2> slides;

  /// Returns `nest` as a convolution, if it is one whose sums need not be
  /// computed term by term.
  static std::optional<Convolution> of(const Nest &nest, int64_t filterLoop);
};

} // namespace mlir::ingot

#endif // INGOT_NEST_CONVOLUTION_H
