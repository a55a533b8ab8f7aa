//===- Compiler.h - What the commands share ---------------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_COMPILER_H
#define INGOT_TOOLS_INGOT_COMPILER_H

#include "Stopwatch.h"
#include "ingot/Lowering/Survey.h"
#include "ingot/Output/Output.h"
#include "ingot/Pipeline/Pipeline.h"
#include "ingot/Runtime/CommandLine.h"

namespace mlir::ingot {

struct CompileOptions {
  /// What `parseCommand` makes the pipeline's target of.
  TargetChoice target;
  PipelineOptions pipeline;
  OutputOptions output;
  bool timePasses = false;
};

/// Adds the options that every command takes.
void addCompileOptions(runtime::CommandLine &commandLine,
                       CompileOptions &options);

/// Parses `arguments` and returns the model's path, or nothing if it has
/// printed the help. `options` are those that `commandLine` fills in.
std::optional<std::string> parseCommand(const runtime::CommandLine &commandLine,
                                        const runtime::Arguments &arguments,
                                        CompileOptions &options);

/// Runs the pipeline up to `stage`, or to its end if that is empty, and leaves
/// `options` fit to go on from there.
LogicalResult runThrough(StringRef stage, ModuleOp module,
                         PipelineOptions &options, Timer timer);

/// Returns whether `module` was saved after a later stage than `stage`.
bool isPastStage(ModuleOp module, StringRef stage);

/// Holds one model on its way through the compiler, and prints its errors.
class Compiler {
public:
  explicit Compiler(std::string modelPath, bool timePasses = false);

  /// Returns the model, or null after an error.
  ModuleOp load(ArrayRef<std::string> dimensions);

  /// Returns the names of the files in the model's folder that it refers to.
  ArrayRef<std::string> getExternalData() const { return survey.externalData; }

  /// Returns what an ONNX or TFLite file declares, even if loading failed.
  const Survey &getSurvey() const { return survey; }

  /// Returns the timer for the phases after loading.
  Timer getTimer() { return stopwatch.getTimer(); }

  /// Ends the timing before the compiler itself ends.
  void stopTiming() { stopwatch.finish(); }

  /// Returns a location for errors about the file as a whole.
  Location getLoc() { return UnknownLoc::get(&context); }

private:
  std::string path;
  Survey survey;
  Stopwatch stopwatch;
  MLIRContext context;
  OwningOpRef<ModuleOp> module;
};

enum class ExitStatus : uint8_t { Success, Error, Differs };

/// The commands. A fault in the model is printed and is a failure; any other
/// throws.
LogicalResult compileCommand(const runtime::Arguments &arguments);
LogicalResult runCommand(const runtime::Arguments &arguments);
LogicalResult benchCommand(const runtime::Arguments &arguments);
LogicalResult profileCommand(const runtime::Arguments &arguments);
LogicalResult inspectCommand(const runtime::Arguments &arguments);
ExitStatus checkCommand(const runtime::Arguments &arguments);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_COMPILER_H
