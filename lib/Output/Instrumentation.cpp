//===- Instrumentation.cpp - Sanitizers' checks in LLVM IR ----------------===//

#include "Instrumentation.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Instrumentation/AddressSanitizer.h"
#include "llvm/Transforms/Instrumentation/ThreadSanitizer.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct VectorAccess {
  llvm::FixedVectorType *type;
  /// The first element's address, or a vector with that of each lane.
  llvm::Value *address;
  /// Null if all lanes are accessed.
  llvm::Value *mask;
};

/// Tells ThreadSanitizer of vector accesses. LLVM's own pass skips those that
/// are masked or over 16 bytes wide, which is nearly all that a kernel does.
struct ReportVectorAccesses : llvm::PassInfoMixin<ReportVectorAccesses> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &);
};
} // namespace

static std::optional<VectorAccess> matchVectorAccess(llvm::Instruction &op) {
  auto match = [](llvm::Type *type, llvm::Value *address,
                  llvm::Value *mask) -> std::optional<VectorAccess> {
    if (auto *vector = dyn_cast<llvm::FixedVectorType>(type))
      return VectorAccess{vector, address, mask};
    return std::nullopt;
  };
  if (llvm::Value *address = llvm::getLoadStorePointerOperand(&op))
    return match(llvm::getLoadStoreType(&op), address, nullptr);
  auto *call = dyn_cast<llvm::IntrinsicInst>(&op);
  switch (call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
  case llvm::Intrinsic::masked_load:
  case llvm::Intrinsic::masked_gather:
    return match(op.getType(), op.getOperand(0), op.getOperand(1));
  case llvm::Intrinsic::masked_store:
  case llvm::Intrinsic::masked_scatter:
    return match(op.getOperand(0)->getType(), op.getOperand(1),
                 op.getOperand(2));
  default:
    return std::nullopt;
  }
}

static void reportVectorAccess(llvm::Instruction &op,
                               const VectorAccess &access) {
  llvm::IRBuilder<> b(&op);
  llvm::FunctionCallee report = op.getModule()->getOrInsertFunction(
      op.getType()->isVoidTy() ? "__tsan_write_range" : "__tsan_read_range",
      b.getVoidTy(), b.getPtrTy(), b.getInt64Ty());
  auto getBytes = [&](llvm::Type *type) {
    return b.getInt64(op.getDataLayout().getTypeStoreSize(type));
  };
  op.setNoSanitizeMetadata();
  if (!access.mask) {
    b.CreateCall(report, {access.address, getBytes(access.type)});
    return;
  }
  // A lane that is off is an empty range, which saves a branch.
  llvm::Type *element = access.type->getElementType();
  for (unsigned lane : llvm::seq(access.type->getNumElements())) {
    llvm::Value *address =
        access.address->getType()->isVectorTy()
            ? b.CreateExtractElement(access.address, lane)
            : b.CreateConstGEP1_64(element, access.address, lane);
    llvm::Value *isOn = b.CreateExtractElement(access.mask, lane);
    b.CreateCall(report, {address, b.CreateSelect(isOn, getBytes(element),
                                                  b.getInt64(0))});
  }
}

llvm::PreservedAnalyses
ReportVectorAccesses::run(llvm::Function &function,
                          llvm::FunctionAnalysisManager &) {
  for (llvm::Instruction &op : llvm::instructions(function))
    if (std::optional<VectorAccess> access = matchVectorAccess(op))
      reportVectorAccess(op, *access);
  return llvm::PreservedAnalyses::none();
}

void ingot::markForSanitizer(llvm::Function &function, Sanitizer sanitizer) {
  function.addFnAttr(sanitizer == Sanitizer::Address
                         ? llvm::Attribute::SanitizeAddress
                         : llvm::Attribute::SanitizeThread);
  // A report unwinds the stack.
  function.setUWTableKind(llvm::UWTableKind::Default);
}

void ingot::addSanitizerPasses(llvm::ModulePassManager &passes,
                               Sanitizer sanitizer) {
  if (sanitizer == Sanitizer::Address) {
    passes.addPass(llvm::AddressSanitizerPass({}, /*UseGlobalGC=*/false));
    return;
  }
  llvm::FunctionPassManager functions;
  functions.addPass(ReportVectorAccesses());
  functions.addPass(llvm::ThreadSanitizerPass());
  passes.addPass(llvm::ModuleThreadSanitizerPass());
  passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(functions)));
}
