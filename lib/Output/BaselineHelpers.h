//===- BaselineHelpers.h - What the first x86-64 lacks ----------*- C++ -*-===//
//
// The host of a GPU computes only with sizes and other scalars, but may round
// them, fuse a multiply-add or convert to f16. For each, LLVM calls a library.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_OUTPUT_BASELINEHELPERS_H
#define INGOT_LIB_OUTPUT_BASELINEHELPERS_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::ingot {

/// Defines the helper `name` in `code`, as a hidden function that calls no
/// other. Does nothing if `name` is no such helper, or is already there.
void defineBaselineHelper(llvm::StringRef name, llvm::Module &code);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_BASELINEHELPERS_H
