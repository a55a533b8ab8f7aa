//===- Distance.cpp - How far apart two tensors are -----------------------===//

#include "ingot/Check/Distance.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

using namespace mlir::ingot;
using namespace mlir::ingot::check;
using runtime::Tensor;

static constexpr double kInfiniteError =
    std::numeric_limits<double>::infinity();

/// One disturbed run is a sample, and the tuned build another.
static constexpr double kNoiseMargin = 3;

/// Unlike the largest magnitude, the median is not swayed by the huge scores of
/// a mask. Zeros are left out, since half of a ReLU's results are.
static double findTypicalMagnitude(const Tensor &tensor) {
  std::vector<double> magnitudes;
  for (size_t i = 0, count = tensor.countElements(); i < count; ++i)
    if (double x = std::abs(tensor.getElement(i)); x > 0 && std::isfinite(x))
      magnitudes.push_back(x);
  if (magnitudes.empty())
    return 1;
  auto median = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::ranges::nth_element(magnitudes, median);
  // Near underflow a float has few digits, and a softmax flushes it to zero.
  return std::max(*median,
                  tensor.type->code == INGOT_TYPE_FLOAT16 ? 0x1p-14 : 0x1p-100);
}

Distance check::measureDistance(const Tensor &actual, const Tensor &reference,
                                bool excusesNaN) {
  if (actual.shape != reference.shape)
    return {kInfiniteError, kInfiniteError};
  Distance distance;
  double typical = findTypicalMagnitude(reference);
  size_t count = reference.countElements();
  size_t bytes = reference.type->bytes;
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    double x = actual.getElement(i);
    double wanted = reference.getElement(i);
    double difference = std::abs(x - wanted);
    if (std::isnan(wanted)) {
      ++distance.nans;
      if (excusesNaN || std::isnan(x))
        continue;
    } else if (x == wanted) {
      // Integers of 64 bits may differ by less than a double can tell.
      if (reference.type->isFloat() ||
          std::memcmp(actual.buffer.data() + i * bytes,
                      reference.buffer.data() + i * bytes, bytes) == 0)
        continue;
      difference = 1;
    }
    double error = std::isfinite(difference)
                       ? difference / (std::abs(wanted) + typical)
                       : kInfiniteError;
    squares += error * error;
    if (error > distance.largest) {
      distance.largest = error;
      distance.worst = i;
    }
  }
  distance.rms =
      std::sqrt(squares / static_cast<double>(std::max<size_t>(count, 1)));
  return distance;
}

/// These hold for a well-conditioned model, and leave f16 and bf16 a few units
/// in their last place.
static double getPlainTolerance(ingot_type type) {
  switch (type) {
  case INGOT_TYPE_FLOAT64:
    return 1e-11;
  case INGOT_TYPE_FLOAT32:
    return 1e-4;
  case INGOT_TYPE_FLOAT16:
    return 4e-3;
  case INGOT_TYPE_BFLOAT16:
    return 3e-2;
  default:
    return 0;
  }
}

Distance check::getTolerance(const runtime::ElementType &type,
                             const Distance &noise) {
  double plain = getPlainTolerance(type.code);
  return {plain + kNoiseMargin * noise.largest,
          plain + kNoiseMargin * noise.rms};
}

bool check::isFinite(const Tensor &tensor) {
  for (size_t i = 0, count = tensor.countElements(); i < count; ++i)
    if (!std::isfinite(tensor.getElement(i)))
      return false;
  return true;
}
