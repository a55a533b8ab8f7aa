//===- ForkLevels.cpp - One copy of a model for each level ----------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Pipeline/Passes.h"
#include "ingot/Target/Fleet.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FORKLEVELSPASS
#include "ingot/Pipeline/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct ForkLevelsPass : ingot::impl::ForkLevelsPassBase<ForkLevelsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::of(module);
    if (failed(target))
      return signalPassFailure();
    if (!isFleet(*target) || !module.getOps<ModuleOp>().empty())
      return markAllAnalysesPreserved();

    SmallVector<ModuleOp> copies;
    for (const Target &level : getFleetLevels()) {
      copies.push_back(module.clone());
      copies.back().removeSymNameAttr();
      level.record(copies.back());
    }
    module.getBody()->clear();
    for (ModuleOp copy : copies)
      module.push_back(copy);
  }
};
} // namespace
