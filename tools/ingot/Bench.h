//===- Bench.h - What the commands that time share --------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_BENCH_H
#define INGOT_TOOLS_INGOT_BENCH_H

#include "ingot/Runtime/CommandLine.h"

namespace mlir::ingot {

struct BenchOptions {
  double seconds = 1;
  bool asJson = false;
};

/// Adds `--seconds` and `--json`.
void addBenchOptions(runtime::CommandLine &commandLine, BenchOptions &options);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_BENCH_H
