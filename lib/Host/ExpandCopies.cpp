//===- ExpandCopies.cpp - From strided copies to loops --------------------===//

#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDCOPIESPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

/// Returns whether upstream takes `type` to be one run of bytes.
static bool suitsMemcpy(MemRefType type) {
  return type.getLayout().isIdentity() ||
         (type.hasStaticShape() && type.getNumElements() > 0 &&
          memref::isStaticShapeAndContiguousRowMajor(type));
}

static void expandCopy(memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target || (suitsMemcpy(source) && suitsMemcpy(target)))
    return;

  OpBuilder b(copy);
  Location loc = copy.getLoc();
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      b, loc, memref::getMixedSizes(b, loc, copy.getSource()));
  SmallVector<Value> zeros(sizes.size(),
                           arith::ConstantIndexOp::create(b, loc, 0));
  SmallVector<Value> ones(sizes.size(),
                          arith::ConstantIndexOp::create(b, loc, 1));
  scf::buildLoopNest(
      b, loc, zeros, sizes, ones,
      [&](OpBuilder &body, Location, ValueRange indices) {
        Value element =
            memref::LoadOp::create(body, loc, copy.getSource(), indices);
        memref::StoreOp::create(body, loc, element, copy.getTarget(), indices);
      });
  copy.erase();
}

namespace {
struct ExpandCopies : ingot::impl::ExpandCopiesPassBase<ExpandCopies> {
  void runOnOperation() override {
    getOperation().walk([](memref::CopyOp copy) { expandCopy(copy); });
  }
};
} // namespace
