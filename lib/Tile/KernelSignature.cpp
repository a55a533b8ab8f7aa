//===- KernelSignature.cpp - From tensors to buffers ----------------------===//

#include "ingot/Tile/KernelSignature.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::ingot;

ScheduleAttr ingot::getScheduleToApply(func::FuncOp kernel) {
  ScheduleAttr schedule = getIngotDialect(kernel.getContext())
                              .getKernelAttrHelper()
                              .getAttr(kernel);
  if (!schedule || schedule.getKind() == KernelKind::Generic ||
      kernel.getNumResults() == 0)
    return {};
  return schedule;
}

void ingot::refuseSchedule(func::FuncOp kernel, ScheduleAttr schedule) {
  emitError(kernel.getLoc(), "the schedule ")
      << schedule << " does not suit the kernel " << kernel.getSymNameAttr();
}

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
