//===- CarryBF16AsI16.cpp - Move bf16 values as integers ------------------===//

#include "Term.h"
#include "ingot/Math/Passes.h"
#include "ingot/Target/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_CARRYBF16ASI16PASS
#include "ingot/Math/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static bool isValueOf(Type half, Type type) {
  return isa<FloatType, VectorType>(type) && getElementTypeOrSelf(type) == half;
}

static Type getCarrierType(Type type) {
  return formula::withElementType(type,
                                  IntegerType::get(type.getContext(), 16));
}

/// Returns whether `op` does the same to a value whatever its element type.
static bool onlyMovesValues(Operation *op) {
  // The region of a mask has no room for casts.
  if (isa<vector::MaskOp>(op->getParentOp()) ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return false;
  return isa<arith::SelectOp, memref::LoadOp, memref::StoreOp, scf::ForOp,
             scf::IfOp, scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             scf::ConditionOp, scf::YieldOp, vector::BroadcastOp,
             vector::ExtractOp, vector::ExtractStridedSliceOp,
             vector::FromElementsOp, vector::ToElementsOp, vector::InsertOp,
             vector::InsertStridedSliceOp, vector::InterleaveOp,
             vector::DeinterleaveOp, vector::ShuffleOp, vector::ShapeCastOp,
             vector::TransposeOp, vector::LoadOp, vector::StoreOp,
             vector::MaskedLoadOp, vector::MaskedStoreOp, vector::GatherOp,
             vector::ScatterOp, vector::ExpandLoadOp, vector::CompressStoreOp,
             vector::TransferReadOp, vector::TransferWriteOp>(op);
}

/// Makes `value` an integer, and gives its users a cast back.
static void retypeDefinition(Type half, Value value, OpBuilder &builder) {
  Type type = value.getType();
  if (!isValueOf(half, type))
    return;
  value.setType(getCarrierType(type));
  builder.setInsertionPointAfterValue(value);
  auto back = arith::BitcastOp::create(builder, value.getLoc(), type, value);
  value.replaceAllUsesExcept(back, back);
}

static void retypeUse(Type half, OpOperand &use, OpBuilder &builder) {
  Operation *op = use.getOwner();
  Type type = use.get().getType();
  builder.setInsertionPoint(op);
  if (isValueOf(half, type)) {
    use.set(builder.createOrFold<arith::BitcastOp>(
        op->getLoc(), getCarrierType(type), use.get()));
  } else if (isa<MemRefType>(type) && getElementTypeOrSelf(type) == half &&
             !isa<scf::SCFDialect>(op->getDialect())) {
    // No op changes the element type of a memref. Both types have the same
    // descriptor in LLVM, so this cast vanishes there.
    use.set(UnrealizedConversionCastOp::create(builder, op->getLoc(),
                                               getCarrierType(type), use.get())
                .getResult(0));
  }
}

static void carryAsIntegers(Type half, Operation *op) {
  OpBuilder builder(op);
  for (OpOperand &use : op->getOpOperands())
    retypeUse(half, use, builder);
  for (Value result : op->getResults())
    retypeDefinition(half, result, builder);
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      retypeDefinition(half, argument, builder);
}

/// Folds a cast of a cast to `half`, and erases what has no users left.
static void foldRoundTrips(Type half, Operation *root) {
  SmallVector<arith::BitcastOp> casts;
  root->walk([&](arith::BitcastOp op) {
    if (isValueOf(half, op.getType()))
      casts.push_back(op);
  });
  for (arith::BitcastOp op : casts) {
    for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
      if (isa<arith::BitcastOp>(user) &&
          user->getResult(0).getType() == op.getIn().getType()) {
        user->getResult(0).replaceAllUsesWith(op.getIn());
        user->erase();
      }
    }
    if (op->use_empty())
      op->erase();
  }
}

static void carryAllAsIntegers(Type half, Operation *root) {
  auto isCarried = [&](Type type) { return isValueOf(half, type); };
  SmallVector<Operation *> movers;
  root->walk([&](Operation *op) {
    if ((llvm::any_of(op->getOperandTypes(), isCarried) ||
         llvm::any_of(op->getResultTypes(), isCarried)) &&
        onlyMovesValues(op))
      movers.push_back(op);
  });
  for (Operation *op : movers)
    carryAsIntegers(half, op);
  foldRoundTrips(half, root);
}

namespace {
struct CarryBF16AsI16Pass
    : ingot::impl::CarryBF16AsI16PassBase<CarryBF16AsI16Pass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    carryAllAsIntegers(BFloat16Type::get(&getContext()), getOperation());
    if (!target->convertsHalves || !target->scalarHalves)
      carryAllAsIntegers(Float16Type::get(&getContext()), getOperation());
  }
};
} // namespace
