//===- Distance.h - How far apart two tensors are ---------------*- C++ -*-===//

#ifndef INGOT_CHECK_DISTANCE_H
#define INGOT_CHECK_DISTANCE_H

#include "ingot/Runtime/Tensor.h"

namespace mlir::ingot::check {

/// An element's error is its difference from the reference, over the sum of the
/// reference's magnitude there and its median magnitude. It is infinite where
/// shapes, infinities or NaNs disagree.
struct Distance {
  double largest = 0;
  /// The root of the mean square, which tells many small errors from a few.
  double rms = 0;
  /// The position of the largest error.
  size_t worst = 0;
  /// How many of the reference's elements are NaN.
  size_t nans = 0;

  bool isWithin(const Distance &limit) const {
    return largest <= limit.largest && rms <= limit.rms;
  }
};

/// With `excusesNaN`, anything may stand where `reference` has NaN.
Distance measureDistance(const runtime::Tensor &actual,
                         const runtime::Tensor &reference, bool excusesNaN);

/// Returns the errors that elements of `type` may have, where disturbed
/// roundings have been seen to cause those of `noise`.
Distance getTolerance(const runtime::ElementType &type,
                      const Distance &noise = {});

bool isFinite(const runtime::Tensor &tensor);

} // namespace mlir::ingot::check

#endif // INGOT_CHECK_DISTANCE_H
