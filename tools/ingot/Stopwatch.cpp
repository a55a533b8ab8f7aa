//===- Stopwatch.cpp - Where a compilation is, and was --------------------===//

#include "Stopwatch.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::ingot;

/// A shorter wait needs no explaining.
static constexpr std::chrono::seconds kQuietTime{1};
static constexpr std::chrono::milliseconds kRedrawTime{200};

static constexpr char kEraseLine[] = "\r\033[K";

namespace {
/// Prints the wall time of each timer. MLIR's own table adds a column of user
/// time, in which work on threads is counted once for each level above it.
struct WallTimeTable : OutputStrategy {
  using OutputStrategy::OutputStrategy;

  void printHeader(const TimeRecord &) override {
    os << " Seconds   Share  Step\n";
  }
  void printFooter() override {}
  void printTime(const TimeRecord &time, const TimeRecord &total) override {
    os << llvm::format("%8.3f  %5.1f%%  ", time.wall,
                       100 * time.wall / total.wall);
  }
  void printListEntry(StringRef name, const TimeRecord &time,
                      const TimeRecord &total, bool) override {
    printTreeEntry(0, name, time, total);
  }
  void printTreeEntry(unsigned indent, StringRef name, const TimeRecord &time,
                      const TimeRecord &total) override {
    printTime(time, total);
    os.indent(indent) << name << '\n';
  }
  void printTreeEntryEnd(unsigned, bool) override {}
};
} // namespace

static bool canRedrawLines() {
  return llvm::sys::Process::StandardErrIsDisplayed() &&
         llvm::sys::Process::GetEnv("TERM") != "dumb";
}

Stopwatch::Stopwatch(bool printsReport) : printsReport(printsReport) {
  bool showsProgress = canRedrawLines();
  setOutput(std::make_unique<WallTimeTable>(llvm::errs()));
  setEnabled(printsReport || showsProgress);
  rootHandle = rootTimer().value_or(nullptr);
  root = getRootTimer();
  root.start();
  if (showsProgress)
    ticker = std::thread([this] { showProgress(); });
}

void Stopwatch::finish() {
  {
    std::scoped_lock lock(mutex);
    if (std::exchange(isFinished, true))
      return;
  }
  finished.notify_one();
  if (ticker.joinable())
    ticker.join();
  std::exchange(root, Timer()).stop();
  if (printsReport)
    print();
  setEnabled(false);
}

void *Stopwatch::nestTimer(void *handle, const void *id,
                           function_ref<std::string()> buildName) {
  void *nested = DefaultTimingManager::nestTimer(handle, id, buildName);
  if (handle == rootHandle) {
    std::scoped_lock lock(mutex);
    phases[nested] = buildName();
  }
  return nested;
}

void Stopwatch::startTimer(void *handle) {
  DefaultTimingManager::startTimer(handle);
  std::scoped_lock lock(mutex);
  if (phases.contains(handle))
    currentPhase = handle;
}

void Stopwatch::stopTimer(void *handle) {
  DefaultTimingManager::stopTimer(handle);
  std::scoped_lock lock(mutex);
  if (handle != currentPhase)
    return;
  currentPhase = nullptr;
  eraseProgress();
}

void Stopwatch::interject(function_ref<void()> print) {
  std::scoped_lock lock(mutex);
  eraseProgress();
  print();
}

void Stopwatch::eraseProgress() {
  if (std::exchange(isShowing, false))
    llvm::errs() << kEraseLine;
}

void Stopwatch::showProgress() {
  auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex);
  for (std::chrono::milliseconds wait = kQuietTime;
       !finished.wait_for(lock, wait, [&] { return isFinished; });
       wait = kRedrawTime) {
    if (!currentPhase)
      continue;
    auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(
        std::chrono::steady_clock::now() - start);
    llvm::errs() << (kEraseLine + ("compiling, " + Twine(elapsed.count())) +
                     " s: " + phases[currentPhase])
                        .str();
    isShowing = true;
  }
}
