//===- Profile.cpp - Where a call's time goes -----------------------------===//

#include "ingot/Profile/Profile.h"

#include "ingot/Analysis/NodeNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::ingot;

Profile::Entry &Profile::Entry::operator+=(const Entry &other) {
  site = site ? site : other.site;
  count += other.count;
  operations += other.operations;
  bytes += other.bytes;
  seconds += other.seconds;
  leastSeconds += other.leastSeconds;
  return *this;
}

Profile::Profile(ArrayRef<Site> sites, ArrayRef<Lap> laps, Roofline &roofline)
    : peak(roofline.getPeak()) {
  // A loop reads the same weights again.
  DenseSet<int64_t> seen;
  double modelBytes = 0;
  for (const Lap &lap : laps)
    if (seen.insert(lap.site).second)
      modelBytes += lap.work.weightBytes;
  weightBandwidth = roofline.getBandwidth(modelBytes);

  for (const auto &[site, work, seconds] : laps) {
    entries.push_back({&sites[site], 1, work.operations,
                       work.weightBytes + work.otherBytes, seconds,
                       roofline.getSeconds(work, modelBytes)});
    total += entries.back();
  }
}

/// Returns 0 for a time that is too short for the clock.
static double per(double amount, double seconds) {
  return seconds > 0 ? amount / seconds : 0;
}

static void writeFigures(raw_ostream &os, const Profile::Entry &entry,
                         double totalSeconds) {
  os << llvm::formatv("{0,5:p0} {1,9:f3} {2,6} {3,8:f1} {4,7:f1} {5,5:p0}  ",
                      per(entry.seconds, totalSeconds), 1e3 * entry.seconds,
                      entry.count, 1e-9 * per(entry.operations, entry.seconds),
                      1e-9 * per(entry.bytes, entry.seconds),
                      per(entry.leastSeconds, entry.seconds));
}

void Profile::writeTable(raw_ostream &os) const {
  using Key = std::tuple<StringRef, int64_t, int64_t>;
  llvm::MapVector<Key, Entry> groups;
  for (const Entry &entry : entries)
    groups[{entry.site->kernel, static_cast<int64_t>(entry.operations),
            static_cast<int64_t>(entry.bytes)}] += entry;
  auto rows = llvm::to_vector(groups.values());
  llvm::sort(rows, [](const Entry &lhs, const Entry &rhs) {
    return lhs.seconds > rhs.seconds;
  });

  const char *names = "{0,-16} {1,-28} ";
  os << "share        ms  calls  GFLOP/s    GB/s  roof  "
     << llvm::formatv(names, "kernel", "loops") << "first node\n";
  for (const Entry &row : rows) {
    writeFigures(os, row, total.seconds);
    os << llvm::formatv(names, row.site->kernel, row.site->loops)
       << makePrintable(row.site->node) << '\n';
  }
  writeFigures(os, total, total.seconds);
  os << llvm::formatv("total\n\nThe roof is {0:f1} GFLOP/s in f32, and {1:f1} "
                      "GB/s for this model's weights.\n",
                      1e-9 * peak, 1e-9 * weightBandwidth);
}

static llvm::json::Object describe(const Profile::Entry &entry) {
  return llvm::json::Object{
      {"node", llvm::json::fixUTF8(entry.site->node)},
      {"kernel", entry.site->kernel},
      {"loops", entry.site->loops},
      {"ms", 1e3 * entry.seconds},
      {"roofline_ms", 1e3 * entry.leastSeconds},
      {"operations", static_cast<int64_t>(entry.operations)},
      {"bytes", static_cast<int64_t>(entry.bytes)}};
}

void Profile::writeJson(raw_ostream &os) const {
  llvm::json::Array dispatches;
  for (const Entry &entry : entries)
    dispatches.push_back(describe(entry));
  llvm::json::Value profile =
      llvm::json::Object{{"total_ms", 1e3 * total.seconds},
                         {"peak_gflops", 1e-9 * peak},
                         {"weight_gb_per_s", 1e-9 * weightBandwidth},
                         {"dispatches", std::move(dispatches)}};
  os << llvm::formatv("{0:2}\n", profile);
}

void Profile::writeTrace(raw_ostream &os) const {
  llvm::json::Array events;
  double start = 0;
  for (const Entry &entry : entries) {
    const Site &site = *entry.site;
    events.push_back(llvm::json::Object{
        {"name",
         site.node.empty() ? site.kernel : llvm::json::fixUTF8(site.node)},
        {"ph", "X"},
        {"pid", 1},
        {"tid", 1},
        {"ts", 1e6 * start},
        {"dur", 1e6 * entry.seconds},
        {"args", describe(entry)}});
    start += entry.seconds;
  }
  os << llvm::json::Object{{"traceEvents", std::move(events)}} << '\n';
}
