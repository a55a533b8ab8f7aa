//===- ExpandCheckedIndex.cpp - Clamping and reporting indices ------------===//

#include "Failures.h"
#include "HostModule.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDCHECKEDINDEXPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Builds whether `flags`, or any lane of it, is set.
static Value buildAnyLane(OpBuilder &b, Location loc, Value flags) {
  auto type = dyn_cast<VectorType>(flags.getType());
  if (!type)
    return flags;
  auto flat =
      VectorType::get(type.getNumElements(), b.getI1Type(), type.isScalable());
  return vector::ReductionOp::create(
      b, loc, vector::CombiningKind::OR,
      b.createOrFold<vector::ShapeCastOp>(loc, flat, flags));
}

/// Builds the result of `op`. Without a status `word`, an index out of range
/// ends the function.
static Value buildCheckedIndex(CheckedIndexOp op, Value word) {
  OpBuilder b(op);
  Location loc = op.getLoc();
  auto splat = [&](Value scalar) -> Value {
    if (!isa<VectorType>(op.getType()))
      return scalar;
    return b.createOrFold<vector::BroadcastOp>(loc, op.getType(), scalar);
  };
  // A negative index is a very large unsigned one.
  Value index = op.getIndex();
  Value outside =
      buildAnyLane(b, loc,
                   arith::CmpIOp::create(b, loc, arith::CmpIPredicate::uge,
                                         index, splat(op.getSize())));
  // The size is negative for a slice that is longer than its tensor, and would
  // then pass for a very large one too.
  Value zero = arith::ConstantIndexOp::create(b, loc, 0);
  buildRequirement(b, loc,
                   b.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::sgt,
                                                 op.getSize(), zero),
                   INGOT_ERROR_INDEX_RANGE, "an indexed axis is empty");
  if (!word) {
    Value inside = arith::XOrIOp::create(
        b, loc, outside,
        arith::ConstantOp::create(b, loc, b.getBoolAttr(true)));
    buildRequirement(b, loc, inside, INGOT_ERROR_INDEX_RANGE,
                     "an index is out of range");
    return index;
  }

  Value one = arith::ConstantIndexOp::create(b, loc, 1);
  OpBuilder rarely = scf::IfOp::create(b, loc, outside).getThenBodyBuilder();
  buildReport(rarely, loc, buildStatus(rarely, loc, INGOT_ERROR_INDEX_RANGE),
              word);
  Value last = splat(b.createOrFold<arith::SubIOp>(loc, op.getSize(), one));
  return arith::MinSIOp::create(
      b, loc, arith::MaxSIOp::create(b, loc, index, splat(zero)), last);
}

namespace {
struct ExpandCheckedIndex
    : ingot::impl::ExpandCheckedIndexPassBase<ExpandCheckedIndex> {
  void runOnOperation() override {
    Value word = findArgument(getOperation(), Role::Status);
    getOperation().walk([&](CheckedIndexOp op) {
      op.replaceAllUsesWith(buildCheckedIndex(op, word));
      op.erase();
    });
  }
};
} // namespace
