//===- RecordStage.cpp - Note where to resume -----------------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Pipeline/Passes.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RECORDSTAGEPASS
#include "ingot/Pipeline/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct RecordStagePass : ingot::impl::RecordStagePassBase<RecordStagePass> {
  using Base::Base;

  void runOnOperation() override {
    getIngotDialect(&getContext())
        .getStageAttrHelper()
        .setAttr(getOperation(), StringAttr::get(&getContext(), stage));
    markAllAnalysesPreserved();
  }
};
} // namespace
