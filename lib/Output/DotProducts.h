//===- DotProducts.h - Dot products for a lesser processor ------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_DOTPRODUCTS_H
#define INGOT_LIB_OUTPUT_DOTPRODUCTS_H

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace mlir::ingot {

/// Replaces each of x86's integer dot products that `machine` lacks with its
/// definition, as LLVM does for any other vector op. So `--cpu` can run one
/// target's kernels on another's processor.
void expandMissingDotProducts(llvm::Function &function,
                              const llvm::TargetMachine &machine);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_DOTPRODUCTS_H
