//===- Bench.cpp - The bench command --------------------------------------===//

#include "Bench.h"

#include "Library.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Runner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kBenchHelp[] =
    R"(Usage: ingot bench MODEL|LIB.so [OPTIONS]

Times a model, or a library that ingot compile wrote. Inputs that are not given
are made up: floats between -1 and 1, integers 0, and dynamic sizes 1 unless
--dim says otherwise. For RISC-V it counts the instructions of one call on one
thread, since qemu's time says nothing about a real core. For a GPU it times the
call with and without the copies of inputs and outputs.)";

/// Warming up takes this share of the measuring time.
static constexpr double kWarmUpShare = 0.2;

/// Reading the clock takes some 30 ns, so short calls are timed in batches.
static constexpr double kLeastSampleSeconds = 20e-6;

/// Waiting for a GPU takes some 10 us, once for each batch.
static constexpr double kLeastGpuSampleSeconds = 2e-3;

static constexpr size_t kLeastSamples = 5;

namespace {
struct CallTimes {
  double medianMs;
  double minMs;
  int64_t runs;
};
} // namespace

/// Times `repeat`, which makes a number of calls, in batches of at least
/// `sampleSeconds`.
static CallTimes timeCalls(function_ref<void(int64_t)> repeat, double seconds,
                           double sampleSeconds) {
  auto timeBatch = [&](int64_t count) {
    auto start = std::chrono::steady_clock::now();
    repeat(count);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         start)
        .count();
  };
  double fastest = timeBatch(1);
  for (double spent = fastest; spent < kWarmUpShare * seconds;) {
    double time = timeBatch(1);
    fastest = std::min(fastest, time);
    spent += time;
  }
  int64_t batch =
      1 + static_cast<int64_t>(sampleSeconds / std::max(fastest, 1e-8));

  std::vector<double> milliseconds;
  for (double spent = 0;
       spent < seconds || milliseconds.size() < kLeastSamples;) {
    double time = timeBatch(batch);
    milliseconds.push_back(1e3 * time / static_cast<double>(batch));
    spent += time;
  }
  llvm::sort(milliseconds);
  return {milliseconds[milliseconds.size() / 2], milliseconds.front(),
          batch * std::ssize(milliseconds)};
}

static void measure(runtime::Call &call, double seconds, bool asJson) {
  CallTimes times = timeCalls(
      [&](int64_t count) {
        for (int64_t i = 0; i < count; ++i)
          call.run();
      },
      seconds, kLeastSampleSeconds);
  const char *format =
      asJson ? R"({{"median_ms": {0:f6}, "min_ms": {1:f6}, "runs": {2}, )"
               R"("threads": {3}, "arena_bytes": {4})"
             : "median {0:f4} ms, minimum {1:f4} ms (runs: {2}, threads: {3}, "
               "arena: {4} bytes)";
  std::string text =
      llvm::formatv(format, times.medianMs, times.minMs, times.runs,
                    call.getThreads(), call.getArenaBytes());

  if (call.isOnGpu()) {
    times = timeCalls([&](int64_t count) { call.replay(count); }, seconds,
                      kLeastGpuSampleSeconds);
    format = asJson ? R"(, "device_median_ms": {0:f6}, "device_min_ms": {1:f6})"
                    : "\nwithout the copies to and from the GPU: median {0:f4} "
                      "ms, minimum {1:f4} ms";
    text += llvm::formatv(format, times.medianMs, times.minMs);
  }
  llvm::outs() << text << (asJson ? "}\n" : "\n");
}

static void countInstructions(runtime::Call &call, const EmulatedModel &model,
                              bool asJson) {
  call.run();
  const char *format =
      asJson ? R"({{"instructions": {0}, "vlen": {1}, "median_ms": null, )"
               R"("threads": 1, "arena_bytes": {2}})"
             : "{0} instructions under qemu (VLEN: {1}, threads: 1, arena: {2} "
               "bytes)";
  llvm::outs() << llvm::formatv(format, model.getInstructions(),
                                model.getVlen(), call.getArenaBytes())
               << '\n';
}

static double parseSeconds(const std::string &text) {
  double seconds = 0;
  if (!llvm::to_float(text, seconds) || !std::isfinite(seconds) || seconds < 0)
    throw runtime::Error("expected a number of seconds, but found '" + text +
                         "'");
  return seconds;
}

void ingot::addBenchOptions(runtime::CommandLine &commandLine,
                            BenchOptions &options) {
  commandLine.add(
      "--seconds", "S",
      "Measure for S seconds, and at least five calls. The default is 1.",
      [&](const std::string &value) { options.seconds = parseSeconds(value); });
  commandLine.add("--json", "", "Print the result as JSON.",
                  [&](const std::string &) { options.asJson = true; });
}

LogicalResult ingot::benchCommand(const runtime::Arguments &arguments) {
  runtime::CallOptions options = {.makeUpInputs = true};
  CompileOptions compileOptions;
  EmulatorOptions emulator = {.countsInstructions = true};
  BenchOptions bench;
  runtime::CommandLine commandLine(kBenchHelp);
  addCallOptions(commandLine, options);
  addBenchOptions(commandLine, bench);
  addCompileOptions(commandLine, compileOptions);
  addEmulatorOptions(commandLine, emulator);
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, compileOptions);
  if (!path)
    return success();

  FailureOr<LoadedModel> model =
      loadLibraryOrModel(*path, compileOptions, emulator, options);
  if (failed(model))
    return failure();
  if (model->emulated)
    options.threads = 1;
  blameModel(*path, [&] {
    runtime::Call call(*model->descriptor, options);
    if (model->emulated)
      countInstructions(call, *model->emulated, bench.asJson);
    else
      measure(call, bench.seconds, bench.asJson);
  });
  return success();
}
