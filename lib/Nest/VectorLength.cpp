//===- VectorLength.cpp - Loops over scalable vectors ---------------------===//

#include "ingot/Nest/VectorLength.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

/// Becomes one `vsetvli`. No upstream op says it.
static constexpr llvm::StringLiteral kGetVectorLength =
    "llvm.experimental.get.vector.length";

static Value buildVectorLength(ImplicitLocOpBuilder &b, const Target &target,
                               Value remaining, int64_t lanes) {
  Value count = arith::IndexCastUIOp::create(
      b, b.getIntegerType(target.pointerBits), remaining);
  Value factor = arith::ConstantIntOp::create(b, lanes, /*width=*/32);
  Value isScalable = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  auto call = LLVM::CallIntrinsicOp::create(
      b, b.getI32Type(), b.getStringAttr(kGetVectorLength),
      ValueRange{count, factor, isScalable});
  return arith::IndexCastUIOp::create(b, b.getIndexType(), call.getResult(0));
}

SmallVector<Value>
ingot::buildVectorLengthLoop(ImplicitLocOpBuilder &b, const Target &target,
                             const Extent &extent, int64_t lanes,
                             ValueRange carried, VectorLengthBody body) {
  if (isVectorLength(extent, lanes))
    return body(0, extent.buildValue(b, b.getLoc()), carried);

  Value end = extent.buildValue(b, b.getLoc());
  SmallVector<Value> initial{arith::ConstantIndexOp::create(b, 0)};
  llvm::append_range(initial, carried);
  SmallVector<Type> types(ValueRange(initial).getTypes());
  SmallVector<Location> locs(types.size(), b.getLoc());
  auto loop = scf::WhileOp::create(b, types, initial);
  OpBuilder::InsertionGuard guard(b);

  ValueRange values =
      b.createBlock(&loop.getBefore(), {}, types, locs)->getArguments();
  scf::ConditionOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::slt, values[0], end),
      values);

  values = b.createBlock(&loop.getAfter(), {}, types, locs)->getArguments();
  Value first = values[0];
  Value length =
      buildVectorLength(b, target, arith::SubIOp::create(b, end, first), lanes);
  SmallVector<Value> next =
      body(Extent::of(first), length, values.drop_front());
  next.insert(next.begin(), arith::AddIOp::create(b, first, length));
  scf::YieldOp::create(b, next);
  return loop.getResults().drop_front();
}

bool ingot::isVectorLength(const Extent &extent, int64_t lanes) {
  if (extent.getFactor() != 1 || extent.getAtoms().size() != 1)
    return false;
  auto cast = extent.getAtoms()[0].value.getDefiningOp<arith::IndexCastUIOp>();
  auto call =
      cast ? cast.getIn().getDefiningOp<LLVM::CallIntrinsicOp>() : nullptr;
  return call && call.getIntrin() == kGetVectorLength &&
         getConstantIntValue(call.getArgs()[1]).value_or(lanes + 1) <= lanes;
}
