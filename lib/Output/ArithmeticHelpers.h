//===- ArithmeticHelpers.h - What libgcc would supply -----------*- C++ -*-===//
//
// LLVM calls a helper for integer arithmetic that a core has no instruction
// for, such as a 64-bit division on rv32. A model may need no library, so it
// carries its own copy of each helper that it calls.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_OUTPUT_ARITHMETICHELPERS_H
#define INGOT_LIB_OUTPUT_ARITHMETICHELPERS_H

#include "ingot/Target/Target.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::ingot {

/// Defines the helper `name` in `code`, as a hidden function that calls no
/// other. Does nothing if `name` is no such helper, or is already there.
void defineArithmeticHelper(StringRef name, const Target &target,
                            llvm::Module &code);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_ARITHMETICHELPERS_H
