//===- Library.h - Loading a compiled model ---------------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_LIBRARY_H
#define INGOT_TOOLS_INGOT_LIBRARY_H

#include "Compiler.h"
#include "ingot/Emulator/EmulatedModel.h"
#include "ingot/Runtime/Call.h"

namespace mlir::ingot {

/// What the symbols of a library say about it.
struct LibraryInfo {
  std::string modelName;
  std::optional<Sanitizer> sanitizer;
  bool isRISCV = false;
};

/// A model that this process can call.
struct LoadedModel {
  const ingot_descriptor *descriptor;
  /// Null unless the model runs under qemu.
  std::unique_ptr<EmulatedModel> emulated;
  /// Otherwise, what keeps its library loaded.
  std::shared_ptr<void> library;
};

/// Describes the library at `path`, or returns nothing if that may be a model.
std::optional<LibraryInfo> inspectLibrary(const std::string &path);

/// Loads the library at `path`, or else compiles the model there and loads
/// that. For a library it is too late to fix a dimension, so `--dim` goes to
/// `call`. Fails after printing a fault in the model.
FailureOr<LoadedModel> loadLibraryOrModel(const std::string &path,
                                          const CompileOptions &options,
                                          const EmulatorOptions &emulator,
                                          runtime::CallOptions &call);

/// Loads `module`, which came from `path` and has been through the pipeline.
FailureOr<LoadedModel> loadCompiled(ModuleOp module, const std::string &path,
                                    OutputOptions output,
                                    const EmulatorOptions &emulator,
                                    Timer timer);

/// Adds `--vlen` and `--agnostic`.
void addEmulatorOptions(runtime::CommandLine &commandLine,
                        EmulatorOptions &options);

/// Refuses the options that only an emulated core has, unless the code
/// `isRISCV`.
void checkEmulatorOptions(bool isRISCV, const EmulatorOptions &emulator);

/// Calls `action`, and puts the model's `path` before what it throws.
void blameModel(const std::string &path, function_ref<void()> action);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_LIBRARY_H
