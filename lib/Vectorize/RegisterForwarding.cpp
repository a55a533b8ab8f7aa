//===- RegisterForwarding.cpp - Keep scalable tiles in registers ----------===//

#include "RegisterForwarding.h"

#include "ingot/Nest/VectorLength.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A load or a store of the start of a row.
struct RowAccess {
  Operation *op;
  int64_t position;
  VectorType type;
  Value length;
};
} // namespace

template <typename Op>
static std::optional<RowAccess> matchRowAccess(Operation *user) {
  auto op = dyn_cast<Op>(user);
  if (!op)
    return std::nullopt;
  auto mask = op.getMask().template getDefiningOp<vector::CreateMaskOp>();
  std::optional<int64_t> position = getConstantIntValue(op.getIndices()[0]);
  if (!mask || !position)
    return std::nullopt;
  return RowAccess{op, *position, op.getVectorType(), mask->getOperand(0)};
}

/// Returns the accesses to `buffer` in order, or none unless all are alike.
static SmallVector<RowAccess> getRowAccesses(memref::AllocaOp buffer) {
  SmallVector<RowAccess> accesses;
  for (Operation *user : buffer->getUsers()) {
    // The operands of the generics that are now vector ops.
    if (isOpTriviallyDead(user))
      continue;
    std::optional<RowAccess> access =
        matchRowAccess<vector::MaskedLoadOp>(user);
    if (!access)
      access = matchRowAccess<vector::MaskedStoreOp>(user);
    if (!access || user->getBlock() != buffer->getBlock())
      return {};
    accesses.push_back(*access);
    if (access->type != accesses[0].type ||
        access->length != accesses[0].length)
      return {};
  }
  llvm::sort(accesses, [](const RowAccess &lhs, const RowAccess &rhs) {
    return lhs.op->isBeforeInBlock(rhs.op);
  });
  return accesses;
}

static void forwardRows(memref::AllocaOp buffer) {
  DenseMap<int64_t, Value> rows;
  for (const RowAccess &access : getRowAccesses(buffer)) {
    if (auto store = dyn_cast<vector::MaskedStoreOp>(access.op)) {
      rows[access.position] = store.getValueToStore();
    } else {
      auto load = cast<vector::MaskedLoadOp>(access.op);
      OpBuilder b(load);
      Value row = rows.lookup(access.position);
      load.replaceAllUsesWith(row ? arith::SelectOp::create(b, load.getLoc(),
                                                            load.getMask(), row,
                                                            load.getPassThru())
                                  : Value(load.getPassThru()));
    }
    access.op->erase();
  }
}

void ingot::forwardRegisters(Operation *root) {
  SmallVector<memref::AllocaOp> buffers;
  root->walk([&](memref::AllocaOp buffer) {
    if (buffer->removeAttr(kRegistersAttrName))
      buffers.push_back(buffer);
  });
  llvm::for_each(buffers, forwardRows);
}
