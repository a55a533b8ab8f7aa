//===- Assembly.cpp - Results made of copied pieces -----------------------===//

#include "ingot/Nest/Assembly.h"

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

/// Adds a piece that sets the part `to` of the result to `from`: a tensor of
/// that shape, or a scalar.
static void addPiece(Assembly &assembly, Value from, View to) {
  if (llvm::is_contained(to.sizes, 0))
    return;
  to = to.broadcast(0, 1);
  Nest piece;
  for (const Extent &size : to.sizes)
    piece.loops.push_back({size, Role::Parallel});
  if (isa<TensorType>(from.getType())) {
    View source = View::of(from).broadcast(0, 1);
    piece.tail.addRead({from, {source.source, source.offset, source.strides}});
  }
  piece.writes.push_back({from, {to.source, to.offset, to.strides}});
  piece.clearUnitStrides();
  piece.coalesce();
  assembly.pieces.push_back(std::move(piece));
}

static LogicalResult addPieces(Assembly &assembly, tensor::ConcatOp op,
                               const View &result) {
  auto axis = static_cast<int64_t>(op.getDim());
  int64_t start = 0;
  for (Value input : op.getInputs()) {
    std::optional<int64_t> size = Extent::of(input, axis).getStatic();
    if (!size)
      return failure();
    addPiece(assembly, input, result.slice(axis, start, *size));
    start += *size;
  }
  return success();
}

static LogicalResult addPieces(Assembly &assembly, tensor::PadOp op,
                               View inside) {
  Value padding = op.getConstantPaddingValue();
  llvm::SmallBitVector padded = op.getPaddedDims();
  for (int64_t axis : padded.set_bits()) {
    int64_t low = op.getStaticLow()[axis];
    int64_t high = op.getStaticHigh()[axis];
    std::optional<int64_t> size = Extent::of(op.getSource(), axis).getStatic();
    if (!padding || !size || std::min(low, high) < 0)
      return failure();
    addPiece(assembly, padding, inside.slice(axis, 0, low));
    addPiece(assembly, padding, inside.slice(axis, low + *size, high));
    inside = inside.slice(axis, low, *size);
  }
  if (padding && op->isAncestor(padding.getParentRegion()->getParentOp()))
    for (Nest &piece : assembly.pieces)
      piece.tail.ops.push_back(padding.getDefiningOp());
  addPiece(assembly, op.getSource(), inside);
  return success();
}

static void addPieces(Assembly &assembly, tensor::InsertSliceOp op,
                      const View &result) {
  auto earlier = op.getDest().getDefiningOp<tensor::InsertSliceOp>();
  if (earlier && earlier->getBlock() == op->getBlock())
    addPieces(assembly, earlier, result);
  else if (!op.getDest().getDefiningOp<tensor::EmptyOp>())
    addPiece(assembly, op.getDest(), result);
  addPiece(assembly, op.getSource(), result.slice(op, op.getDroppedDims()));
  assembly.isOrdered = true;
}

std::optional<Assembly> Assembly::ofKernel(Block &body) {
  Operation *terminator = body.getTerminator();
  if (terminator->getNumOperands() != 1 ||
      !hasVectorizableElements(terminator->getOperand(0).getType()))
    return std::nullopt;
  Value result = terminator->getOperand(0);
  Assembly assembly;
  LogicalResult status = success();
  if (auto concat = result.getDefiningOp<tensor::ConcatOp>())
    status = addPieces(assembly, concat, View::of(result));
  else if (auto pad = result.getDefiningOp<tensor::PadOp>())
    status = addPieces(assembly, pad, View::of(result));
  else if (auto insert = result.getDefiningOp<tensor::InsertSliceOp>())
    addPieces(assembly, insert, View::of(result));
  else
    return std::nullopt;

  for (const Nest &piece : assembly.pieces)
    for (const Element &read : piece.tail.reads)
      if (Operation *producer = read.access.source.getDefiningOp())
        if (producer->getBlock() == &body)
          return std::nullopt;
  return succeeded(status) ? std::optional(assembly) : std::nullopt;
}
