//===- AddStatus.cpp - A status word for the kernels that can fail --------===//

#include "Failures.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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
  // A kernel that has stopped leaves any values, on which a loop may never end.
  // One that has clamped an index went on.
  host.walk([&](scf::ConditionOp next) {
    b.setInsertionPoint(next);
    Value status = memref::LoadOp::create(b, loc, word, zero);
    auto is = [&](ingot_status code) {
      return arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq, status,
                                   buildStatus(b, loc, code));
    };
    Value isOk = is(INGOT_OK);
    Value isWell =
        arith::OrIOp::create(b, loc, isOk, is(INGOT_ERROR_INDEX_RANGE));
    next.getConditionMutable().assign(
        arith::AndIOp::create(b, loc, next.getCondition(), isWell));
  });
  return word;
}

namespace {
struct AddStatus : ingot::impl::AddStatusPassBase<AddStatus> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(program) || failed(target))
      return signalPassFailure();
    Value word;
    for (auto &[kernel, dispatches] : program->kernels) {
      if (!canFail(kernel))
        continue;
      if (!word && target->isGpu())
        word = appendArgument(
            program->host, Role::DeviceStatus,
            MemRefType::get(1, IntegerType::get(&getContext(), 32)));
      else if (!word)
        word = buildStatusWord(program->host);
      setRole(kernel, addDestination(kernel, dispatches, word.getType()),
              Role::Status);
      for (DispatchOp dispatch : dispatches)
        dispatch.getOutputsMutable().append(word);
    }
  }
};
} // namespace
