//===- Pieces.cpp - The parts that make up a tensor -----------------------===//

#include "Pieces.h"

#include "ingot/Nest/Nest.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

bool batch::isStatic(const View &view) {
  return view.offset.getStatic() &&
         llvm::all_of(llvm::concat<const Extent>(view.sizes, view.strides),
                      [](const Extent &extent) { return extent.isStatic(); });
}

static View getWhole(Value tensor) {
  Shape shape = getShape(tensor);
  return {tensor, {}, shape, getDenseStrides(shape)};
}

bool batch::isAssembly(Operation *op) {
  if (!isa_and_present<tensor::InsertSliceOp, tensor::ConcatOp>(op))
    return false;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  return type.hasStaticShape() && hasVectorizableElements(type) &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           return isa<TensorType>(operand.getType())
                      ? isStatic(View::of(operand))
                      : Extent::of(operand).isStatic();
         });
}

void Disassembler::addOperands(Operation *assembly, const View &to) {
  seen.insert(assembly);
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(assembly)) {
    pending.push_back({&insert.getDestMutable(), to});
    pending.push_back({&insert.getSourceMutable(),
                       to.slice(insert, insert.getDroppedDims())});
    return;
  }
  auto axis = static_cast<int64_t>(cast<tensor::ConcatOp>(assembly).getDim());
  int64_t start = 0;
  for (OpOperand &input : assembly->getOpOperands()) {
    Extent size = Extent::of(input.get(), axis);
    pending.push_back({&input, to.slice(axis, start, size)});
    start += size.getFactor();
  }
}

SmallVector<Piece, 0> Disassembler::finish() {
  SmallVector<Piece, 0> pieces;
  while (!pending.empty()) {
    Piece piece = pending.pop_back_val();
    Value operand = piece.from->get();
    View from = View::of(operand);
    Operation *producer = from.source.getDefiningOp();
    if (piece.getNumElements() == 0 ||
        isa_and_present<tensor::EmptyOp>(producer))
      continue;
    std::optional<View> to;
    if (isAssembly(producer) && operand.hasOneUse() &&
        from.source.hasOneUse() && from.isReshape())
      to = piece.to.reshape(getShape(from.source));
    if (to)
      addOperands(producer, *to);
    else
      pieces.push_back(std::move(piece));
  }
  return pieces;
}

SmallVector<Piece, 0> Disassembler::getPieces(Operation *assembly) {
  addOperands(assembly, getWhole(assembly->getResult(0)));
  return finish();
}

SmallVector<Piece, 0> Disassembler::getPieces(OpOperand &operand) {
  pending.push_back({&operand, getWhole(operand.get())});
  return finish();
}
