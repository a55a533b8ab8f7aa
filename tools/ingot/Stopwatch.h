//===- Stopwatch.h - Where a compilation is, and was ------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_STOPWATCH_H
#define INGOT_TOOLS_INGOT_STOPWATCH_H

#include "mlir/Support/Timing.h"
#include "llvm/ADT/DenseMap.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::ingot {

/// Times the phases of a compilation, which are the timers right below its own.
/// If stderr is a terminal, a line there names the phase of a compilation that
/// takes long. Between phases that line is blank, so anything may be printed.
class Stopwatch : private DefaultTimingManager {
public:
  explicit Stopwatch(bool printsReport);
  ~Stopwatch() override { finish(); }

  Timer getTimer() { return root; }

  /// Calls `print`, which writes whole lines to stderr during a phase.
  void interject(function_ref<void()> print);

  /// Stops for good, and prints the report if one is wanted.
  void finish();

private:
  void *nestTimer(void *handle, const void *id,
                  function_ref<std::string()> buildName) override;
  void startTimer(void *handle) override;
  void stopTimer(void *handle) override;

  void showProgress();
  void eraseProgress();

  bool printsReport;
  Timer root;
  void *rootHandle = nullptr;
  std::thread ticker;

  /// Guards stderr and the members below.
  std::mutex mutex;
  std::condition_variable finished;
  bool isFinished = false;
  bool isShowing = false;
  llvm::DenseMap<void *, std::string> phases;
  void *currentPhase = nullptr;
};

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_STOPWATCH_H
