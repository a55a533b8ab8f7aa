//===- Timeline.cpp - When each kernel ran --------------------------------===//

#include "ingot/Profile/Timeline.h"

#include <algorithm>
#include <chrono>

using namespace mlir::ingot;

/// Fewer calls have no median to speak of, and more do not move it.
static constexpr size_t kLeastCalls = 5;
static constexpr size_t kMostCalls = 1000;

/// The call in progress. Each lap holds its start until the next probe.
static thread_local std::vector<Lap> currentLaps;

static double readClock() {
  auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(now).count();
}

// NOLINTNEXTLINE(readability-identifier-naming): generated code calls it.
extern "C" void ingot_probe(int64_t site, int64_t operations,
                            int64_t weightBytes, int64_t otherBytes) {
  double now = readClock();
  if (!currentLaps.empty())
    currentLaps.back().seconds = now - currentLaps.back().seconds;
  Work work{static_cast<double>(operations), static_cast<double>(weightBytes),
            static_cast<double>(otherBytes)};
  if (site >= 0)
    currentLaps.push_back({site, work, now});
}

std::vector<Lap> mlir::ingot::recordTimeline(llvm::function_ref<void()> call,
                                             double seconds) {
  // The first call touches each page for the first time. All take the same
  // path, since they have the same inputs.
  currentLaps.clear();
  call();
  std::vector<Lap> laps = currentLaps;
  std::vector<std::vector<double>> samples(laps.size());
  double end = readClock() + seconds;
  for (size_t calls = 0;
       calls < kLeastCalls || (calls < kMostCalls && readClock() < end);
       ++calls) {
    currentLaps.clear();
    call();
    for (size_t index = 0; index < laps.size(); ++index)
      samples[index].push_back(currentLaps.at(index).seconds);
  }
  for (size_t index = 0; index < laps.size(); ++index) {
    std::ranges::sort(samples[index]);
    laps[index].seconds = samples[index][samples[index].size() / 2];
  }
  return laps;
}
