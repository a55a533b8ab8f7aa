//===- StackUsage.cpp - How much stack a model takes ----------------------===//

#include "StackUsage.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace mlir::ingot;

StackUsage::StackUsage(const llvm::Module &code, int64_t callBytes)
    : callBytes(callBytes) {
  llvm::SmallVector<const llvm::Function *> tasks;
  for (const llvm::Function &function : code)
    if (function.hasLocalLinkage() && function.hasAddressTaken())
      tasks.push_back(&function);

  for (const llvm::Function &function : code) {
    if (function.isDeclaration())
      continue;
    if (!function.hasLocalLinkage())
      exported.push_back(&function);
    Node &node = nodes[&function];
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call)
        continue;
      node.callsIndirectly |= call->isIndirectCall();
      const llvm::Function *callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration())
        node.callees.push_back(callee);
    }
    if (node.callsIndirectly)
      node.callees.append(tasks);
  }
}

StackDepth StackUsage::getDepth(Node &node) {
  if (node.depth)
    return *node.depth;
  // Models do not recurse, so a way back here is not a real one.
  node.depth = StackDepth();
  StackDepth depth = getDepth(node.callees);
  int64_t own = callBytes + node.frameBytes;
  depth.deepest += own;
  if (node.callsIndirectly || depth.atIndirectCall != 0)
    depth.atIndirectCall += own;
  node.depth = depth;
  return depth;
}

StackDepth
StackUsage::getDepth(llvm::ArrayRef<const llvm::Function *> functions) {
  StackDepth most;
  for (const llvm::Function *function : functions) {
    StackDepth depth = getDepth(nodes.find(function)->second);
    most.deepest = std::max(most.deepest, depth.deepest);
    most.atIndirectCall = std::max(most.atIndirectCall, depth.atIndirectCall);
  }
  return most;
}
