//===- LaneProgram.cpp - Scalar code on blocks of scalars -----------------===//

#include "LaneProgram.h"

#include "LaneOps.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

Lane *LaneProgram::addBlock(Value scalar) {
  auto &block = blocks[scalar];
  block = std::make_unique<std::array<Lane, kLanes>>();
  return block->data();
}

Lane *LaneProgram::getBlock(Value scalar) {
  if (auto found = blocks.find(scalar); found != blocks.end())
    return found->second->data();
  TypedAttr constant;
  if (!fitsLane(scalar.getType()) ||
      !matchPattern(scalar, m_Constant(&constant)))
    return nullptr;
  Lane *block = addBlock(scalar);
  std::fill_n(block, kLanes, toLane(constant));
  return block;
}

LaneProgram::Step LaneProgram::compileExtract(Value tensor,
                                              ArrayRef<const Lane *> indices) {
  View view = View::of(tensor);
  const char *data = findSourceData(known, view);
  if (!data)
    return {};
  return
      [this, view, indices = llvm::to_vector(indices),
       type = getElementTypeOrSelf(tensor), data](MutableArrayRef<Lane> lanes) {
        llvm::fill(lanes, view.offset.getStatic().value_or(0));
        for (auto [index, size, stride] :
             llvm::zip_equal(indices, view.sizes, view.strides))
          for (size_t i = 0; i < lanes.size(); ++i) {
            outOfRange |= index[i] < 0 || index[i] >= size.getFactor();
            if (outOfRange)
              return;
            lanes[i] += index[i] * stride.getFactor();
          }
        gatherLanes(type, data, lanes);
      };
}

LaneProgram::Step LaneProgram::compileOp(Operation *op) {
  auto extract = dyn_cast<tensor::ExtractOp>(op);
  SmallVector<const Lane *> operands;
  for (Value operand : extract ? extract.getIndices() : op->getOperands())
    operands.push_back(getBlock(operand));
  if (llvm::is_contained(operands, nullptr))
    return {};
  if (extract)
    return compileExtract(extract.getTensor(), operands);
  if (isa<CheckedIndexOp>(op))
    return [this, operands](MutableArrayRef<Lane> lanes) {
      for (size_t i = 0; i < lanes.size(); ++i) {
        lanes[i] = operands[0][i];
        outOfRange |= lanes[i] < 0 || lanes[i] >= operands[1][i];
      }
    };

  LaneOp compute = getLaneOp(op);
  if (!compute)
    return {};
  // These give one of their operands' values, which needs no rounding.
  if (isa<arith::SelectOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return [compute, operands](MutableArrayRef<Lane> lanes) {
      compute(lanes, operands);
    };
  return [compute, operands,
          type = op->getResult(0).getType()](MutableArrayRef<Lane> lanes) {
    compute(lanes, operands);
    encodeLanes(type, lanes);
    decodeLanes(type, lanes);
  };
}

LogicalResult LaneProgram::addStep(Value scalar, const Step &step) {
  steps.emplace_back(addBlock(scalar), step);
  return success(static_cast<bool>(step));
}

LogicalResult LaneProgram::addOp(Operation *op) {
  if (op->getNumResults() != 1 || !fitsLane(op->getResult(0).getType()))
    return failure();
  Value result = op->getResult(0);
  return getBlock(result) ? success() : addStep(result, compileOp(op));
}

LogicalResult LaneProgram::run(size_t count) {
  for (auto &[block, step] : steps)
    step({block, count});
  return failure(outOfRange);
}
