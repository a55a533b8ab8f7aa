//===- Runner.h - Running a model on .npy files -----------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_RUNNER_H
#define INGOT_RUNTIME_RUNNER_H

#include "ingot/Runtime/Call.h"
#include "ingot/Runtime/CommandLine.h"

namespace mlir::ingot::runtime {

struct RunOptions {
  CallOptions call;
  /// Each is `FILE` or `NAME=FILE`.
  std::vector<std::string> outputs;
  int64_t repeat = 1;
  /// The file that the model came from, which no output may replace.
  std::string modelPath;
};

/// Adds `--input` and `--threads`.
void addCallOptions(CommandLine &commandLine, CallOptions &options);

/// Adds those, and `--output` and `--repeat`.
void addRunOptions(CommandLine &commandLine, RunOptions &options);

/// Runs `model` and saves its outputs, or prints them if no file is given.
void runOnFiles(const ingot_descriptor &model, const RunOptions &options);

/// The `main` of a program that `--emit exe` writes.
int runProgram(const ingot_descriptor &model, int argc, char **argv);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_RUNNER_H
