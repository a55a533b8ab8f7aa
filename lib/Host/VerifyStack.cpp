//===- VerifyStack.cpp - The stack of a call is bounded -------------------===//

#include "ingot/Host/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_VERIFYSTACKPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Visits each function once, and its callees before it is done.
class StackVerifier {
public:
  explicit StackVerifier(ModuleOp module) : symbols(module) {}

  LogicalResult verify(LLVM::LLVMFuncOp function);

private:
  LogicalResult verify(Operation *op, LLVM::LLVMFuncOp function);

  SymbolTable symbols;
  DenseMap<Operation *, bool> isDone;
};
} // namespace

LogicalResult StackVerifier::verify(Operation *op, LLVM::LLVMFuncOp function) {
  auto refuse = [&](StringRef cause) {
    return emitError(op->getLoc(), "the stack of '")
           << function.getName() << "' is unbounded: " << cause;
  };
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op)) {
    if (!matchPattern(alloca.getArraySize(), m_Constant()))
      return refuse("the size of this allocation is no constant");
    if (!op->getBlock()->isEntryBlock())
      return refuse("this allocation is not at its start, and so may repeat");
  }
  auto call = dyn_cast<LLVM::CallOp>(op);
  FlatSymbolRefAttr name = call ? call.getCalleeAttr() : nullptr;
  auto callee =
      name ? symbols.lookup<LLVM::LLVMFuncOp>(name.getAttr()) : nullptr;
  if (!callee)
    return success();
  if (!isDone.lookup_or(callee, true))
    return refuse("this call is recursive");
  return verify(callee);
}

LogicalResult StackVerifier::verify(LLVM::LLVMFuncOp function) {
  if (!isDone.try_emplace(function, false).second)
    return success();
  for (Operation &op : function.getBody().getOps())
    if (failed(verify(&op, function)))
      return failure();
  isDone[function] = true;
  return success();
}

namespace {
struct VerifyStack : ingot::impl::VerifyStackPassBase<VerifyStack> {
  void runOnOperation() override {
    StackVerifier verifier(getOperation());
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (failed(verifier.verify(function)))
        return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
