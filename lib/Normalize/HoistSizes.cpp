//===- HoistSizes.cpp - Keep sizes out of scalar code ---------------------===//

#include "ingot/Normalize/HoistSizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

void ingot::hoistSizes(linalg::GenericOp op) {
  OpBuilder b(op);
  for (auto dim :
       llvm::make_early_inc_range(op.getBody()->getOps<tensor::DimOp>())) {
    std::optional<int64_t> axis = dim.getConstantIndex();
    if (!axis || dim.getSource().getParentBlock() == op.getBody())
      continue;
    dim.replaceAllUsesWith(
        tensor::DimOp::create(b, dim.getLoc(), dim.getSource(), *axis)
            .getResult());
    dim.erase();
  }
}
