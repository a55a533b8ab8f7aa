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
of the inputs give the sizes of dynamic dimensions.)";

static constexpr char kBenchHelp[] =
    R"(Usage: ingot bench MODEL|LIB.so [OPTIONS]

Times a model, or a library that ingot compile wrote. Inputs that are not given
are made up: floats between -1 and 1, integers 0, and dynamic sizes 1 unless
--dim says otherwise.)";

/// Warming up takes this share of the measuring time.
static constexpr double kWarmUpShare = 0.2;

/// Reading the clock takes some 30 ns, so short calls are timed in batches.
static constexpr double kLeastSampleSeconds = 20e-6;

static constexpr size_t kLeastSamples = 5;

/// Calls `action`, and puts the model's `path` before what it throws.
static void blameModel(const std::string &path, function_ref<void()> action) {
  try {
    action();
  } catch (const runtime::Error &error) {
    throw runtime::Error(path + ": " + error.what());
  }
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
  runtime::CommandLine commandLine(kRunHelp);
  addRunOptions(commandLine, options);
  addCompileOptions(commandLine, compileOptions);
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
    return runSanitizedModel(compileOptions, options);
  if (sanitizer) {
    checkSanitizedLibrary(*library, *path, compileOptions);
    return runSanitizedLibrary(library->modelName, *sanitizer, options);
  }

  const ingot_descriptor *model =
      loadLibraryOrModel(*path, compileOptions, options.call);
  if (!model)
    return failure();
  blameModel(*path, [&] { runOnFiles(*model, options); });
  return success();
}

/// Returns the seconds that `count` calls take.
static double timeCalls(runtime::Call &call, int64_t count) {
  auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i)
    call.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

static void measure(runtime::Call &call, double seconds, bool asJson) {
  double fastest = timeCalls(call, 1);
  for (double spent = fastest; spent < kWarmUpShare * seconds;) {
    double time = timeCalls(call, 1);
    fastest = std::min(fastest, time);
    spent += time;
  }
  int64_t batch =
      1 + static_cast<int64_t>(kLeastSampleSeconds / std::max(fastest, 1e-8));

  std::vector<double> milliseconds;
  for (double spent = 0;
       spent < seconds || milliseconds.size() < kLeastSamples;) {
    double time = timeCalls(call, batch);
    milliseconds.push_back(1e3 * time / static_cast<double>(batch));
    spent += time;
  }
  llvm::sort(milliseconds);

  const char *format =
      asJson ? R"({{"median_ms": {0:f6}, "min_ms": {1:f6}, "runs": {2}, )"
               R"("threads": {3}, "arena_bytes": {4}})"
             : "median {0:f4} ms, minimum {1:f4} ms (runs: {2}, threads: {3}, "
               "arena: {4} bytes)";
  llvm::outs() << llvm::formatv(format, milliseconds[milliseconds.size() / 2],
                                milliseconds.front(),
                                batch * std::ssize(milliseconds),
                                call.getThreads(), call.getArenaBytes())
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
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, compileOptions);
  if (!path)
    return success();

  const ingot_descriptor *model =
      loadLibraryOrModel(*path, compileOptions, options);
  if (!model)
    return failure();
  blameModel(*path, [&] {
    runtime::Call call(*model, options);
    measure(call, seconds, asJson);
  });
  return success();
}
