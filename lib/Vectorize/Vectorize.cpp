//===- Vectorize.cpp - Register tiles become vector ops -------------------===//

#include "RegisterForwarding.h"
#include "TileVectorizer.h"
#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct VectorizePass : ingot::impl::VectorizePassBase<VectorizePass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    auto plans = getIngotDialect(&getContext()).getVectorAttrHelper();
    WalkResult result = getOperation().walk([&](linalg::GenericOp op) {
      if (!plans.isAttrPresent(op))
        return WalkResult::advance();
      TileVectorizer vectorizer(op, plans.getAttr(op), *target);
      if (failed(vectorizer.analyze()))
        return WalkResult::interrupt();
      vectorizer.build();
      op.erase();
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    forwardRegisters(getOperation());
  }
};
} // namespace
