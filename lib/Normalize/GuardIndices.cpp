//===- GuardIndices.cpp - Keep computed indices in range ------------------===//

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GUARDINDICESPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `0 <= index < size` needs no check at run time.
static bool isPlainlyBelow(Value index, const Extent &size) {
  if (index.getDefiningOp<CheckedIndexOp>())
    return true;
  if (auto loop = index.getDefiningOp<linalg::IndexOp>()) {
    Extent extent = getLoopExtents(
        cast<linalg::LinalgOp>(loop->getParentOp()))[loop.getDim()];
    return extent == size || (extent.isStatic() && size.isStatic() &&
                              extent.getFactor() <= size.getFactor());
  }
  std::optional<int64_t> constant = getConstantIntValue(index);
  return constant && *constant >= 0 && *constant < size.getStatic().value_or(0);
}

static void guardElement(OpBuilder &b, Value tensor,
                         MutableOperandRange indices) {
  for (auto [index, size] : llvm::zip(indices, getShape(tensor))) {
    Location loc = index.getOwner()->getLoc();
    if (!isPlainlyBelow(index.get(), size))
      index.set(
          CheckedIndexOp::create(b, loc, index.get(), size.buildValue(b, loc)));
  }
}

/// Keeps each dynamic offset low enough for the whole slice to fit in `tensor`.
static void guardSlice(OpBuilder &b, Value tensor,
                       OffsetSizeAndStrideOpInterface op) {
  Location loc = op.getLoc();
  for (auto [axis, size] : llvm::enumerate(getShape(tensor))) {
    if (!op.isDynamicOffset(axis))
      continue;
    OpOperand &offset = op->getOpOperand(op.getIndexOfDynamicOffset(axis));
    if (offset.get().getDefiningOp<CheckedIndexOp>())
      continue;
    Extent stride = Extent::of(op.getMixedStrides()[axis]);
    Offset starts;
    starts += size;
    starts += stride;
    starts += stride * Extent::of(op.getMixedSizes()[axis]) * -1;
    offset.set(CheckedIndexOp::create(b, loc, offset.get(),
                                      starts.buildValue(b, loc)));
  }
}

/// Withdraws the promise of `op` that its lanes are within the tensor, so that
/// those beyond the end are masked off, and checks where it starts.
template <typename TransferOp>
static void guardTransfer(OpBuilder &b, TransferOp op) {
  Location loc = op.getLoc();
  AffineMap map = op.getPermutationMap();
  for (auto [axis, index, size] :
       llvm::enumerate(op.getIndicesMutable(), getShape(op.getBase()))) {
    if (isPlainlyBelow(index.get(), size))
      continue;
    Value start = index.get();
    Value starts = size.buildValue(b, loc);
    if (map.isFunctionOfDim(axis)) {
      start = arith::MinSIOp::create(b, loc, start, starts);
      starts = b.createOrFold<arith::AddIOp>(loc, starts,
                                             Extent(1).buildValue(b, loc));
    }
    index.set(CheckedIndexOp::create(b, loc, start, starts));
  }
  // A broadcast reads no further than its one element.
  op.setInBoundsAttr(b.getBoolArrayAttr(
      llvm::map_to_vector(map.getResults(), [](AffineExpr lanes) {
        return isa<AffineConstantExpr>(lanes);
      })));
}

namespace {
struct GuardIndicesPass : ingot::impl::GuardIndicesPassBase<GuardIndicesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      OpBuilder b(op);
      TypeSwitch<Operation *>(op)
          .Case([&](tensor::ExtractOp extract) {
            guardElement(b, extract.getTensor(), extract.getIndicesMutable());
          })
          .Case([&](tensor::InsertOp insert) {
            guardElement(b, insert.getDest(), insert.getIndicesMutable());
          })
          .Case<vector::TransferReadOp, vector::TransferWriteOp>(
              [&](auto transfer) {
                if (isa<RankedTensorType>(transfer.getBase().getType()))
                  guardTransfer(b, transfer);
              })
          .Case([&](tensor::ExtractSliceOp slice) {
            guardSlice(b, slice.getSource(), slice);
          })
          .Case([&](tensor::InsertSliceOp slice) {
            guardSlice(b, slice.getDest(), slice);
          });
    });
  }
};
} // namespace
