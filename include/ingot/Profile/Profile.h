//===- Profile.h - Where a call's time goes ---------------------*- C++ -*-===//

#ifndef INGOT_PROFILE_PROFILE_H
#define INGOT_PROFILE_PROFILE_H

#include "ingot/Profile/Probes.h"
#include "ingot/Profile/Roofline.h"

namespace mlir::ingot {

/// The dispatches of one call, each beside the least time that it could take.
class Profile {
public:
  Profile(ArrayRef<Site> sites, ArrayRef<Lap> laps, Roofline &roofline);

  /// Writes a row for each kernel and size, the slowest first.
  void writeTable(raw_ostream &os) const;

  /// Writes each dispatch in order, with the keys of docs/profile.md.
  void writeJson(raw_ostream &os) const;

  /// Writes Chrome's trace events, which Perfetto opens.
  void writeTrace(raw_ostream &os) const;

  /// One dispatch, or the sum of several.
  struct Entry {
    const Site *site = nullptr;
    int64_t count = 0;
    double operations = 0;
    double bytes = 0;
    double seconds = 0;
    double leastSeconds = 0;

    Entry &operator+=(const Entry &other);
  };

private:
  std::vector<Entry> entries;
  Entry total;
  double peak;
  double weightBandwidth;
};

} // namespace mlir::ingot

#endif // INGOT_PROFILE_PROFILE_H
