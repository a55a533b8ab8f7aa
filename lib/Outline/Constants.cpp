//===- Constants.cpp - Kernels that differ only in constants --------------===//

#include "Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::ingot;

static void updateSignature(func::FuncOp kernel) {
  kernel.setType(FunctionType::get(kernel.getContext(),
                                   kernel.front().getArgumentTypes(),
                                   kernel.getResultTypes()));
}

SmallVector<TypedAttr> ingot::liftConstants(func::FuncOp kernel) {
  // The tiles of the other kinds have no register to spare.
  KernelKind kind = getIngotDialect(kernel.getContext())
                        .getKernelAttrHelper()
                        .getAttr(kernel)
                        .getKind();
  if (kind != KernelKind::Elementwise && kind != KernelKind::Row)
    return {};

  // The code for these ops is the same whatever the value is, which does not
  // hold for a divisor, an exponent or a bound.
  SmallVector<OpOperand *> uses;
  for (auto generic : kernel.getOps<linalg::GenericOp>())
    for (Operation &op : *generic.getBody())
      if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
        llvm::append_range(uses, llvm::make_pointer_range(op.getOpOperands()));

  SmallVector<TypedAttr> values;
  for (OpOperand *use : uses) {
    auto constant = use->get().getDefiningOp<arith::ConstantOp>();
    if (!constant)
      continue;
    values.push_back(constant.getValue());
    use->set(kernel.front().addArgument(constant.getType(), constant.getLoc()));
    if (constant->use_empty())
      constant.erase();
  }
  updateSignature(kernel);
  return values;
}

void ingot::restoreConstants(func::FuncOp kernel, size_t count,
                             ArrayRef<DispatchOp> dispatches) {
  Block &body = kernel.front();
  unsigned end = body.getNumArguments();
  for (unsigned index : llvm::reverse(llvm::seq<unsigned>(end - count, end))) {
    auto getConstant = [&](DispatchOp dispatch) {
      return dispatch.getInputs()[index].getDefiningOp<arith::ConstantOp>();
    };
    arith::ConstantOp first = getConstant(dispatches.front());
    if (llvm::any_of(dispatches, [&](DispatchOp dispatch) {
          return getConstant(dispatch).getValue() != first.getValue();
        }))
      continue;
    body.getArgument(index).replaceAllUsesWith(
        OpBuilder::atBlockBegin(&body).clone(*first)->getResult(0));
    body.eraseArgument(index);
    for (DispatchOp dispatch : dispatches) {
      arith::ConstantOp constant = getConstant(dispatch);
      dispatch.getInputsMutable().erase(index);
      constant.erase();
    }
  }
  updateSignature(kernel);
}
