//===- GroupPressure.cpp - The registers that a loop leaves free ----------===//

#include "GroupPressure.h"

#include "ingot/Schedule/VectorDemand.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr int64_t kScalableRegisters = 32;

/// Returns the registers that `value` takes. A broadcast or a constant takes
/// none, as instructions take the scalar, and neither does a length.
static int64_t countRegisters(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  Operation *op = value.getDefiningOp();
  if (!type || !type.isScalable() ||
      (op && (op->hasTrait<OpTrait::ConstantLike>() ||
              isa<vector::BroadcastOp, vector::CreateMaskOp>(op))))
    return 0;
  int64_t bits = type.getElementType().isIndex()
                     ? IndexType::kInternalStorageBitWidth
                     : type.getElementTypeBitWidth();
  return llvm::divideCeil(type.getNumElements() * bits, kVectorBlockBits);
}

int64_t ingot::countFreeGroups(Block &body) {
  if (!body.getOps<LoopLikeOpInterface>().empty())
    return 0;
  // Backwards, a value is live from its last use to its definition. One from
  // outside is needed again on the next turn.
  DenseSet<Value> live;
  DenseSet<Value> invariant;
  int64_t group = 1;
  unsigned peak = 0;
  for (Operation &op : llvm::reverse(body)) {
    for (Value result : op.getResults())
      live.erase(result);
    for (Value operand : op.getOperands()) {
      int64_t registers = countRegisters(operand);
      if (registers != 0)
        (operand.getParentBlock() == &body ? live : invariant).insert(operand);
      group = std::max(group, registers);
    }
    peak = std::max(peak, live.size());
  }
  // A select wants its mask in v0, so values must be able to make way.
  bool hasMasks =
      llvm::any_of(body.getOps<arith::CmpFOp>(),
                   [](arith::CmpFOp test) { return !test->use_empty(); });
  int64_t spare = hasMasks ? 2 : 0;
  return (kScalableRegisters / group) - spare -
         static_cast<int64_t>(peak + invariant.size());
}
