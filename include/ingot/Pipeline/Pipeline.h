//===- Pipeline.h - From a model to the LLVM dialect ------------*- C++ -*-===//

#ifndef INGOT_PIPELINE_PIPELINE_H
#define INGOT_PIPELINE_PIPELINE_H

#include "ingot/Target/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"

namespace mlir::ingot {

/// A part of the pipeline, after which the IR can be saved and later resumed.
struct Stage {
  StringRef name;
  StringRef summary;
};

struct PipelineOptions {
  /// Absent means the target that the module records, or else the host.
  std::optional<Target> target;
  /// Each is `NAME=N` or `NAME=LOW:HIGH`.
  std::vector<std::string> dimensions;
  /// The name of the last stage to run. Empty means all of them.
  std::string stopAfter;
  /// Leaves gaps in the arena, and has AddressSanitizer guard what is not in
  /// use.
  bool poisonArena = false;
};

/// Returns the stages, in order.
SmallVector<Stage> getStages();

/// Runs the stages that `module` has not been through. Errors go to the
/// context's diagnostic handler. Each stage is timed below `timer`.
LogicalResult runPipeline(ModuleOp module, const PipelineOptions &options,
                          Timer timer = {});

/// Adds every dialect, extension and translation that a model or a stage needs.
void registerDialects(DialectRegistry &registry);

/// Makes the passes, and each stage as `ingot-stage-NAME`, known to
/// `ingot-opt`.
void registerPasses();

} // namespace mlir::ingot

#endif // INGOT_PIPELINE_PIPELINE_H
