//===- GuardSizes.cpp - Exact arithmetic on sizes that come from data -----===//

#include "HostModule.h"
#include "SizeChecks.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GUARDSIZESPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static void guardSizes(func::FuncOp function) {
  SetVector<Value> trusted;
  function.walk([&](Operation *op) {
    if (isa<cf::AssertOp, memref::AllocOp>(op))
      trusted.insert_range(op->getOperands());
  });
  // Any other op ends the search. What it gives is checked as it is, and its
  // operands, such as the unused side of a select, may wrap.
  for (size_t next = 0; next < trusted.size(); ++next) {
    Operation *op = trusted[next].getDefiningOp();
    if (op &&
        (mayOverflow(op) || isa<arith::CmpIOp, arith::AndIOp, arith::OrIOp,
                                arith::MaxSIOp, arith::CeilDivSIOp>(op)))
      trusted.insert_range(op->getOperands());
  }
  for (Value value : trusted)
    if (Operation *op = value.getDefiningOp(); op && mayOverflow(op))
      guardOverflow(op);
}

namespace {
struct GuardSizes : ingot::impl::GuardSizesPassBase<GuardSizes> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    if (failed(program))
      return signalPassFailure();
    guardSizes(program->host);
    program->host.walk(guardDivision);
    for (auto &[kernel, dispatches] : program->kernels)
      if (findArgument(kernel, Role::Status))
        guardSizes(kernel);
  }
};
} // namespace
