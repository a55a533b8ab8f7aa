//===- StackUsage.h - How much stack a model takes --------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_STACKUSAGE_H
#define INGOT_LIB_OUTPUT_STACKUSAGE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mlir::ingot {

/// Adds up frames along the call graph. An indirect call, such as the one to
/// the executor, may reach any internal function whose address is taken.
class StackUsage {
public:
  /// Each call takes `callBytes` besides the frame of its function.
  StackUsage(const llvm::Module &code, int64_t callBytes);

  void setFrameBytes(const llvm::Function &function, uint64_t bytes) {
    nodes[&function].frameBytes = static_cast<int64_t>(bytes);
  }

  /// Returns the bytes of the deepest chain of calls from an exported function.
  int64_t getDeepestBytes();

private:
  struct Node {
    int64_t frameBytes = 0;
    llvm::SmallVector<const llvm::Function *> callees;
    /// The deepest chain from here, or -1 before the first visit.
    int64_t chainBytes = -1;
  };

  int64_t getChainBytes(const llvm::Function *function);

  int64_t callBytes;
  llvm::DenseMap<const llvm::Function *, Node> nodes;
  llvm::SmallVector<const llvm::Function *> exported;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_STACKUSAGE_H
