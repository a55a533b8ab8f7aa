//===- CanonicalizeMasks.cpp - Simplify masked ops ------------------------===//
//
// This walks the function itself, because the greedy driver would also fold
// and move other ops, and a register tile depends on its order.
//
//===----------------------------------------------------------------------===//

#include "Masks.h"
#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_CANONICALIZEMASKSPASS
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct CanonicalizeMasksPass
    : ingot::impl::CanonicalizeMasksPassBase<CanonicalizeMasksPass> {
  void runOnOperation() override {
    // Each step makes work only for those after it.
    getOperation().walk([](vector::CreateMaskOp op) { foldBoundedMask(op); });
    getOperation().walk([](vector::MaskOp op) { unwrapMaskRegion(op); });
    getOperation().walk([](Operation *op) { foldUniformMask(op); });
    getOperation().walk([](Operation *op) { forwardMaskedWrite(op); });
  }
};
} // namespace
