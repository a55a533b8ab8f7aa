//===- Roofline.h - What this machine can do at best ------------*- C++ -*-===//

#ifndef INGOT_PROFILE_ROOFLINE_H
#define INGOT_PROFILE_ROOFLINE_H

#include "ingot/Profile/Timeline.h"

#include <map>

namespace mlir::ingot {

/// The peak of arithmetic and the bandwidths of this machine, measured with a
/// number of threads on vectors of a number of bytes.
class Roofline {
public:
  Roofline(int32_t threads, int64_t vectorBytes);

  /// Returns the f32 operations in a second.
  double getPeak() const { return peak; }

  /// Returns the bytes in a second at which `bytes` are read over and over.
  double getBandwidth(double bytes);

  /// Returns the least time for `work`. Its weights come from wherever all
  /// `modelBytes` of them fit, and the rest from wherever it alone does.
  double getSeconds(const Work &work, double modelBytes);

private:
  int32_t threads;
  bool isWide;
  double peak;
  std::map<size_t, double> bandwidths;
};

} // namespace mlir::ingot

#endif // INGOT_PROFILE_ROOFLINE_H
