//===- KernelSignature.cpp - From tensors to buffers ----------------------===//

#include "ingot/Tile/KernelSignature.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

IRMapping ingot::addBufferArguments(func::FuncOp kernel) {
  Block &body = kernel.front();
  IRMapping buffers;
  auto addBuffer = [&](Value tensor, unsigned position) {
    auto type =
        MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(tensor));
    buffers.map(tensor, body.insertArgument(position, type, tensor.getLoc()));
  };
  for (BlockArgument argument : llvm::to_vector(body.getArguments()))
    if (isa<TensorType>(argument.getType()))
      addBuffer(argument, argument.getArgNumber() + 1);
  for (Value result : body.getTerminator()->getOperands())
    addBuffer(result, body.getNumArguments());
  return buffers;
}

void ingot::dropTensors(func::FuncOp kernel) {
  Block &body = kernel.front();
  body.getTerminator()->setOperands({});
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  body.eraseArguments([](BlockArgument argument) {
    return isa<TensorType>(argument.getType());
  });
  kernel.setType(
      FunctionType::get(kernel.getContext(), body.getArgumentTypes(), {}));
}
