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
    bool callsIndirectly = false;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call)
        continue;
      callsIndirectly |= call->isIndirectCall();
      const llvm::Function *callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration())
        node.callees.push_back(callee);
    }
    if (callsIndirectly)
      node.callees.append(tasks);
  }
}

int64_t StackUsage::getChainBytes(const llvm::Function *function) {
  Node &node = nodes.find(function)->second;
  if (node.chainBytes >= 0)
    return node.chainBytes;
  // Models do not recurse, so a way back here is not a real one.
  node.chainBytes = 0;
  int64_t deepest = 0;
  for (const llvm::Function *callee : node.callees)
    deepest = std::max(deepest, getChainBytes(callee));
  node.chainBytes = callBytes + node.frameBytes + deepest;
  return node.chainBytes;
}

int64_t StackUsage::getDeepestBytes() {
  int64_t deepest = 0;
  for (const llvm::Function *function : exported)
    deepest = std::max(deepest, getChainBytes(function));
  return deepest;
}
