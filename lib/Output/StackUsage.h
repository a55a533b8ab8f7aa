//===- StackUsage.h - How much stack a model takes --------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_STACKUSAGE_H
#define INGOT_LIB_OUTPUT_STACKUSAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mlir::ingot {

/// The bytes of stack along the chains of calls from exported functions.
struct StackDepth {
  int64_t deepest = 0;
  /// The most that is in use at an indirect call, or 0 if there is none.
  int64_t atIndirectCall = 0;
};

/// Adds up frames along the call graph. An indirect call, such as the one to
/// the executor, may reach any internal function whose address is taken.
class StackUsage {
public:
  /// Each call takes `callBytes` besides the frame of its function.
  StackUsage(const llvm::Module &code, int64_t callBytes);

  void setFrameBytes(const llvm::Function &function, uint64_t bytes) {
    nodes[&function].frameBytes = static_cast<int64_t>(bytes);
  }

  StackDepth getDepth() { return getDepth(exported); }

private:
  struct Node {
    int64_t frameBytes = 0;
    llvm::SmallVector<const llvm::Function *> callees;
    bool callsIndirectly = false;
    /// The chains from here, once they are known.
    std::optional<StackDepth> depth;
  };

  StackDepth getDepth(llvm::ArrayRef<const llvm::Function *> functions);
  StackDepth getDepth(Node &node);

  int64_t callBytes;
  llvm::DenseMap<const llvm::Function *, Node> nodes;
  llvm::SmallVector<const llvm::Function *> exported;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_STACKUSAGE_H
