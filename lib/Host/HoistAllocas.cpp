//===- HoistAllocas.cpp - One stack frame of a fixed size -----------------===//

#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_HOISTALLOCASPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

namespace {
struct HoistAllocas : ingot::impl::HoistAllocasPassBase<HoistAllocas> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    function.walk([&](memref::AllocaOp op) {
      if (op->getNumOperands() != 0) {
        op.emitOpError("expected a static size, so that the stack is bounded");
        return signalPassFailure();
      }
      op->moveBefore(&function.front().front());
    });
  }
};
} // namespace
