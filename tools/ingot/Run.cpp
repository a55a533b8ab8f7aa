//===- Run.cpp - The run command ------------------------------------------===//

#include "Library.h"
#include "SanitizedRun.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Runner.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kRunHelp[] =
    R"(Usage: ingot run MODEL|LIB.so --input X.npy ... --output Y.npy ... [OPTIONS]

Runs a model, or a library that ingot compile wrote, on NumPy files. The shapes
of the inputs give the sizes of dynamic dimensions. RISC-V code runs under
qemu.)";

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
