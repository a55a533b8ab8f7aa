//===- SanitizedRun.h - Running a model in a child program ------*- C++ -*-===//
//
// A sanitizer's runtime must be in a process from its start, so instrumented
// code cannot be loaded into this one.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_TOOLS_INGOT_SANITIZEDRUN_H
#define INGOT_TOOLS_INGOT_SANITIZEDRUN_H

#include "Library.h"
#include "ingot/Runtime/Runner.h"

namespace mlir::ingot {

/// Compiles the model that `options` names into a program, and runs that.
LogicalResult runSanitizedModel(const CompileOptions &compileOptions,
                                const EmulatorOptions &emulator,
                                const runtime::RunOptions &options);

/// Builds a program around the library that `options` names, and runs that.
LogicalResult runSanitizedLibrary(const LibraryInfo &library,
                                  const EmulatorOptions &emulator,
                                  const runtime::RunOptions &options);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_SANITIZEDRUN_H
