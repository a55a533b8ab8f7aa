//===- MaskForwarding.cpp - A read after a write under one mask -----------===//

#include "Masks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::ingot;

/// How many ops before a read are searched, which keeps the pass linear.
static constexpr int kForwardingWindow = 64;

Value ingot::selectReadLanes(ImplicitLocOpBuilder &b,
                             vector::TransferReadOp read, Value mask,
                             Value active, Value inactive) {
  // A transfer's mask has its axes in the order of memory, and lacks those that
  // are broadcast. These go in front, and a transpose puts all in their places.
  AffineMap map = compressUnusedDims(read.getPermutationMap());
  VectorType type = read.getVectorType();
  int64_t firstInMemory = type.getRank() - map.getNumDims();
  int64_t broadcasts = 0;
  SmallVector<int64_t> order;
  SmallVector<int64_t> shape(type.getRank());
  SmallVector<bool> scalable(type.getRank());
  for (auto [axis, expr] : llvm::enumerate(map.getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    order.push_back(dim ? firstInMemory + dim.getPosition() : broadcasts++);
    shape[order.back()] = type.getDimSize(axis);
    scalable[order.back()] = type.getScalableDims()[axis];
  }
  if (broadcasts > 0)
    mask = vector::BroadcastOp::create(
        b, VectorType::get(shape, b.getI1Type(), scalable), mask);
  if (!llvm::is_sorted(order))
    mask = vector::TransposeOp::create(b, mask, order);
  if (order.empty())
    mask = vector::ExtractOp::create(b, mask, 0);
  return arith::SelectOp::create(b, mask, active, inactive);
}

/// Returns the last op before `read` that may change any memory, if it is near.
static Operation *findLastWriter(Operation *read) {
  Operation *op = read->getPrevNode();
  for (int distance = 0; op && distance < kForwardingWindow; ++distance) {
    // Looking into regions would have no bound on its cost.
    if (op->getNumRegions() != 0 ||
        !(isMemoryEffectFree(op) || hasSingleEffect<MemoryEffects::Read>(op)))
      return op;
    op = op->getPrevNode();
  }
  return nullptr;
}

template <typename Write, typename Read>
static bool accessSameLanes(Write write, Read read) {
  return write && write.getMask() == read.getMask() &&
         write.getVectorType() == read.getVectorType() &&
         llvm::equal(write.getIndices(), read.getIndices());
}

static Value buildForwarded(vector::MaskedLoadOp read) {
  auto write = dyn_cast_if_present<vector::MaskedStoreOp>(findLastWriter(read));
  if (!accessSameLanes(write, read) || write.getBase() != read.getBase())
    return {};
  ImplicitLocOpBuilder b(read.getLoc(), read);
  return arith::SelectOp::create(b, read.getMask(), write.getValueToStore(),
                                 read.getPassThru());
}

static Value buildForwarded(vector::TransferReadOp read) {
  if (!read.getMask())
    return {};
  bool isTensor = isa<TensorType>(read.getShapedType());
  auto write = dyn_cast_if_present<vector::TransferWriteOp>(
      isTensor ? read.getBase().getDefiningOp() : findLastWriter(read));
  if (!accessSameLanes(write, read) ||
      (!isTensor && write.getBase() != read.getBase()) ||
      write.getPermutationMap() != read.getPermutationMap())
    return {};
  // An enabled lane past the end is not written, and reads as padding.
  if (write.hasOutOfBoundsDim() && read.hasOutOfBoundsDim())
    return {};
  ImplicitLocOpBuilder b(read.getLoc(), read);
  Value padding =
      vector::BroadcastOp::create(b, read.getType(), read.getPadding());
  return selectReadLanes(b, read, read.getMask(), write.getValueToStore(),
                         padding);
}

void ingot::forwardMaskedWrite(Operation *op) {
  Value forwarded;
  if (auto load = dyn_cast<vector::MaskedLoadOp>(op))
    forwarded = buildForwarded(load);
  else if (auto read = dyn_cast<vector::TransferReadOp>(op))
    forwarded = buildForwarded(read);
  if (!forwarded)
    return;
  op->getResult(0).replaceAllUsesWith(forwarded);
  op->erase();
}
