//===- Parts.cpp - Modules that LLVM can compile side by side -------------===//

#include "Parts.h"

#include "Oversized.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::ingot;

/// Setting LLVM up for a part takes about as long as compiling 100 ops.
static constexpr int64_t kMinOpsInPart = 1500;

namespace {
/// A function that is only called through a pointer, and all that it needs.
struct MovableKernel {
  LLVM::LLVMFuncOp task;
  SetVector<Operation *> symbols;
  int64_t ops = 0;
};

/// Which symbols of a module refer to which.
class References {
public:
  explicit References(ModuleOp module);

  /// Fails if `function` is no kernel, or shares a definition with others.
  std::optional<MovableKernel> getKernel(LLVM::LLVMFuncOp function) const;

private:
  DenseMap<Operation *, SetVector<Operation *>> referred;
  DenseMap<Operation *, int64_t> referrers;
  DenseSet<Operation *> called;
};
} // namespace

static bool isDeclaredFunction(Operation *symbol) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
  return function && function.isExternal();
}

References::References(ModuleOp module) {
  SymbolTable table(module);
  for (Operation &symbol : module.getOps()) {
    auto add = [&](FlatSymbolRefAttr name) {
      Operation *target = table.lookup(name.getAttr());
      if (referred[&symbol].insert(target))
        ++referrers[target];
      return target;
    };
    symbol.walk([&](Operation *op) {
      if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
        add(address.getGlobalNameAttr());
      else if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
        called.insert(add(call.getCalleeAttr()));
    });
  }
}

std::optional<MovableKernel>
References::getKernel(LLVM::LLVMFuncOp function) const {
  if (function.getLinkage() != LLVM::Linkage::Internal ||
      !referrers.contains(function) || called.contains(function))
    return std::nullopt;
  MovableKernel kernel{function};
  kernel.symbols.insert(function);
  for (size_t next = 0; next < kernel.symbols.size(); ++next) {
    Operation *symbol = kernel.symbols[next];
    if (next != 0 && !isDeclaredFunction(symbol) && referrers.at(symbol) != 1)
      return std::nullopt;
    symbol->walk([&](Operation *) { ++kernel.ops; });
    kernel.symbols.insert_range(referred.lookup(symbol));
  }
  return kernel;
}

static OwningOpRef<ModuleOp> moveToPart(MutableArrayRef<MovableKernel> kernels,
                                        Location loc) {
  OwningOpRef<ModuleOp> part = ModuleOp::create(loc);
  SetVector<Operation *> symbols;
  for (MovableKernel &kernel : kernels) {
    kernel.task.setLinkage(LLVM::Linkage::External);
    kernel.task.setVisibility_(LLVM::Visibility::Hidden);
    OpBuilder(kernel.task).cloneWithoutRegions(kernel.task);
    symbols.insert_range(kernel.symbols);
  }
  for (Operation *symbol : symbols) {
    if (isDeclaredFunction(symbol))
      part->push_back(symbol->clone());
    else
      symbol->moveBefore(part->getBody(), part->end());
  }
  return part;
}

SmallVector<OwningOpRef<ModuleOp>> ingot::splitOffKernels(ModuleOp module) {
  References references(module);
  SmallVector<MovableKernel, 0> kernels;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (std::optional<MovableKernel> kernel = references.getKernel(function))
      kernels.push_back(std::move(*kernel));

  int64_t hostOps = 0;
  module.walk([&](Operation *) { ++hostOps; });
  for (const MovableKernel &kernel : kernels)
    hostOps -= kernel.ops;
  bool hostKeepsSome = hostOps <= kMaxHostInstructions;

  SmallVector<OwningOpRef<ModuleOp>> parts;
  for (MutableArrayRef<MovableKernel> rest = kernels; !rest.empty();) {
    size_t count = 0;
    for (int64_t ops = 0; ops < kMinOpsInPart && count < rest.size(); ++count)
      ops += rest[count].ops;
    if (count == rest.size() && hostKeepsSome)
      break;
    parts.push_back(moveToPart(rest.take_front(count), module.getLoc()));
    rest = rest.drop_front(count);
  }
  return parts;
}
