//===- QualifyBuffers.cpp - Address spaces and aliasing -------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/GpuCode/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GPUQUALIFYBUFFERSPASS
#include "ingot/GpuCode/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether an op may have `Effect` on `buffer`, or on a view of it.
template <typename Effect>
static bool mayAccess(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (auto view = dyn_cast<ViewLikeOpInterface>(user))
      return mayAccess<Effect>(view.getViewDest());
    bool isAccess = hasEffect<MemoryEffects::Read>(user, buffer) ||
                    hasEffect<MemoryEffects::Write>(user, buffer);
    return !isAccess || hasEffect<Effect>(user, buffer);
  });
}

/// Upstream's lowering of vectors knows address spaces only as numbers.
static void numberAddressSpaces(func::FuncOp kernel) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](gpu::AddressSpaceAttr space) -> Attribute {
    bool isShared = space.getValue() == gpu::AddressSpace::Workgroup;
    return Builder(space.getContext())
        .getI64IntegerAttr(isShared ? kSharedAddressSpace : 0);
  });
  replacer.recursivelyReplaceElementsIn(kernel, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct GpuQualifyBuffersPass
    : ingot::impl::GpuQualifyBuffersPassBase<GpuQualifyBuffersPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    ScheduleAttr schedule =
        getIngotDialect(&getContext()).getKernelAttrHelper().getAttr(kernel);
    if (!schedule)
      return;
    numberAddressSpaces(kernel);

    // Threads of a generic kernel may overwrite each other's elements, and LLVM
    // would move a store with no aliases past the barrier between them.
    bool writesOnce = schedule.getKind() != KernelKind::Generic;
    Builder b(kernel);
    for (BlockArgument buffer : kernel.getArguments()) {
      if (!isa<MemRefType>(buffer.getType()))
        continue;
      if ((writesOnce && !mayAccess<MemoryEffects::Read>(buffer)) ||
          !mayAccess<MemoryEffects::Write>(buffer))
        kernel.setArgAttr(buffer.getArgNumber(),
                          LLVM::LLVMDialect::getNoAliasAttrName(),
                          b.getUnitAttr());
    }
  }
};
} // namespace
