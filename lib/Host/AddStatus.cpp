//===- AddStatus.cpp - A status word for the kernels that can fail --------===//

#include "Failures.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_ADDSTATUSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static bool canFail(func::FuncOp kernel) {
  WalkResult result = kernel.walk([](Operation *op) {
    return isa<CheckedIndexOp, cf::AssertOp>(op) ? WalkResult::interrupt()
                                                 : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// Builds a word that `host` clears at its start and returns at its end.
static Value buildStatusWord(func::FuncOp host) {
  Location loc = host.getLoc();
  auto b = OpBuilder::atBlockBegin(&host.front());
  Value word =
      memref::AllocOp::create(b, loc, MemRefType::get(1, b.getI32Type()));
  Value zero = arith::ConstantIndexOp::create(b, loc, 0);
  memref::StoreOp::create(b, loc, buildStatus(b, loc, INGOT_OK), word, zero);
  for (func::ReturnOp exit : host.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(exit);
    exit.setOperand(0, memref::LoadOp::create(b, loc, word, zero));
  }
  return word;
}

namespace {
struct AddStatus : ingot::impl::AddStatusPassBase<AddStatus> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    if (failed(program))
      return signalPassFailure();
    Value word;
    for (auto &[kernel, dispatches] : program->kernels) {
      if (!canFail(kernel))
        continue;
      if (!word)
        word = buildStatusWord(program->host);
      setRole(kernel, addDestination(kernel, dispatches, word.getType()),
              Role::Status);
      for (DispatchOp dispatch : dispatches)
        dispatch.getOutputsMutable().append(word);
    }
  }
};
} // namespace
