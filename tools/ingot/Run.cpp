//===- Run.cpp - The run and bench commands -------------------------------===//

#include "Library.h"
#include "SanitizedRun.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Runner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kRunHelp[] =
    R"(Usage: ingot run MODEL|LIB.so --input X.npy ... --output Y.npy ... [OPTIONS]

Runs a model, or a library that ingot compile wrote, on NumPy files. The shapes
of the inputs give the sizes of dynamic dimensions. RISC-V code runs under
qemu.)";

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

static void addEmulatorOptions(runtime::CommandLine &commandLine,
                               EmulatorOptions &options) {
  commandLine.add(
      "--vlen", "BITS",
      "For RISC-V, the vector length of the core that qemu emulates: 128, 256, "
      "512 or 1024. The default is 256.",
      [&](const std::string &value) {
        options.vlen = runtime::parseInteger(value, Qemu::kShortestVector,
                                             Qemu::kLongestVector);
        if (!llvm::isPowerOf2_64(*options.vlen))
          throw runtime::Error("expected a power of two, but found " + value);
      });
  commandLine.add(
      "--agnostic", "keep|ones",
      "What that core leaves in the elements that RISC-V calls agnostic: those "
      "in a tail or masked off. The default is keep.",
      [&](const std::string &value) {
        if (value != "keep" && value != "ones")
          throw runtime::Error("expected keep or ones, but found '" + value +
                               "'");
        options.fillsAgnostic = value == "ones";
      });
}

/// Refuses the options that would have `library`, at `path`, sanitized in
/// another way.
static void checkSanitizedLibrary(const LibraryInfo &library,
                                  const std::string &path,
                                  const CompileOptions &options) {
  if (options.output.sanitizer && options.output.sanitizer != library.sanitizer)
    throw runtime::Error(
        path + ": this library is already compiled, without that sanitizer");
  if (options.pipeline.target || !options.pipeline.dimensions.empty() ||
      !options.output.cpu.empty())
    throw runtime::Error(
        path + ": a sanitized library takes none of --target, --dim and --cpu");
}

LogicalResult ingot::runCommand(const runtime::Arguments &arguments) {
  runtime::RunOptions options;
  CompileOptions compileOptions;
  EmulatorOptions emulator;
  runtime::CommandLine commandLine(kRunHelp);
  addRunOptions(commandLine, options);
  addCompileOptions(commandLine, compileOptions);
  addEmulatorOptions(commandLine, emulator);
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, compileOptions);
  if (!path)
    return success();
  options.modelPath = *path;

  std::optional<LibraryInfo> library = inspectLibrary(*path);
  std::optional<Sanitizer> sanitizer = compileOptions.output.sanitizer;
  if (library && library->sanitizer)
    sanitizer = library->sanitizer;
  if (sanitizer && !library)
    return runSanitizedModel(compileOptions, emulator, options);
  if (sanitizer) {
    checkSanitizedLibrary(*library, *path, compileOptions);
    return runSanitizedLibrary(*library, emulator, options);
  }

  FailureOr<LoadedModel> model =
      loadLibraryOrModel(*path, compileOptions, emulator, options.call);
  if (failed(model))
    return failure();
  blameModel(*path, [&] { runOnFiles(*model->descriptor, options); });
  return success();
}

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

LogicalResult ingot::benchCommand(const runtime::Arguments &arguments) {
  runtime::CallOptions options = {.makeUpInputs = true};
  CompileOptions compileOptions;
  EmulatorOptions emulator = {.countsInstructions = true};
  double seconds = 1;
  bool asJson = false;
  runtime::CommandLine commandLine(kBenchHelp);
  addCallOptions(commandLine, options);
  commandLine.add(
      "--seconds", "S",
      "Measure for S seconds, and at least five calls. The default is 1.",
      [&](const std::string &value) { seconds = parseSeconds(value); });
  commandLine.add("--json", "", "Print the result as JSON.",
                  [&](const std::string &) { asJson = true; });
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
      countInstructions(call, *model->emulated, asJson);
    else
      measure(call, seconds, asJson);
  });
  return success();
}
