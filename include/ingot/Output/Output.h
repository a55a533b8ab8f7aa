//===- Output.h - From the LLVM dialect to files ----------------*- C++ -*-===//

#ifndef INGOT_OUTPUT_OUTPUT_H
#define INGOT_OUTPUT_OUTPUT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"

#include <optional>
#include <string>

namespace mlir::ingot {

enum class OutputKind : uint8_t { Shared, Object, Executable, Assembly, LLVM };

enum class Sanitizer : uint8_t { Address, Thread };

struct OutputOptions {
  OutputKind kind = OutputKind::Shared;
  /// The prefix of every symbol: a C identifier.
  std::string name;
  /// The processor to generate code for, if not the target's own. LLVM splits
  /// the vectors that are too wide for it.
  std::string cpu;
  /// Instruments the code, which then needs that sanitizer's runtime.
  std::optional<Sanitizer> sanitizer;
  /// A function that the code may call, which whoever loads it defines.
  StringRef import;
};

/// What a compiled model costs. docs/command-line.md defines each figure.
struct Report {
  std::string target;
  std::string instructions;
  int64_t kernels = 0;
  int64_t dispatches = 0;
  int64_t fallbackKernels = 0;
  int64_t codeBytes = 0;
  int64_t tableBytes = 0;
  int64_t weightBytes = 0;
  /// Only for a fleet.
  std::optional<int64_t> sharedWeightBytes;
  int64_t stackBytes = 0;
  int64_t arenaBytes = 0;
  bool usesAllocator = false;

  std::string toJson() const;
};

/// Writes the code and weights of `module`, which has been through the whole
/// pipeline, to `path`. A failure may leave a part of the file. The module is
/// of no further use. Each phase of the work is timed below `timer`.
FailureOr<Report> writeOutput(ModuleOp module, const OutputOptions &options,
                              StringRef path, Timer timer = {});

/// Writes to `path` a program that runs the model `name` on files. `code` is an
/// object or a library that `writeOutput` wrote with the same `sanitizer`.
LogicalResult writeProgram(StringRef code, StringRef name,
                           std::optional<Sanitizer> sanitizer, StringRef path,
                           Location loc);

/// Returns the C header for what `writeOutput` makes of `module`.
FailureOr<std::string> makeHeader(ModuleOp module, StringRef name);

/// Returns `text` as a C identifier: each run of other characters becomes one
/// underscore, and "model" goes before a leading digit.
std::string makeModelName(StringRef text);

/// Creates the file at `path` with what `write` writes. Reports at `loc` if the
/// file system fails.
LogicalResult writeFile(StringRef path, Location loc,
                        function_ref<LogicalResult(raw_ostream &)> write);
LogicalResult writeFile(StringRef path, Location loc, StringRef bytes);

} // namespace mlir::ingot

#endif // INGOT_OUTPUT_OUTPUT_H
