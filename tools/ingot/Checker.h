//===- Checker.h - Running a model in both ways -----------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_CHECKER_H
#define INGOT_TOOLS_INGOT_CHECKER_H

#include "Library.h"
#include "ingot/Check/Findings.h"

namespace mlir::ingot {

struct CheckOptions : CompileOptions {
  runtime::CallOptions call;
  EmulatorOptions emulator;
  /// Each is `FILE` or `NAME=FILE`, or an archive.
  std::vector<std::string> expected;
  std::optional<double> tolerance;
};

/// Compares the outputs of `library` with the expected ones.
check::Findings checkLibrary(LoadedModel library, const CheckOptions &options);

/// Compares the tuned build of `module`, which has just been imported from
/// `path`, with the expected outputs, or else with the generic path.
check::Findings checkModel(ModuleOp module, const std::string &path,
                           const CheckOptions &options);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_CHECKER_H
