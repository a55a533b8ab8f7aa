//===- SizeBounds.cpp - The most that a size can be -----------------------===//
//
// A size may shrink as a dimension grows, so it is not enough to evaluate it at
// the upper bounds. This evaluates it on intervals.
//
//===----------------------------------------------------------------------===//

#include "SizeBounds.h"

#include "HostModule.h"
#include "ingot/Analysis/Divisions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace mlir::ingot;

/// No arena is larger, and sums of such sizes stay far from overflow.
static constexpr int64_t kMaxBoundedSize = int64_t{1} << 56;

namespace {
class Intervals {
public:
  void set(Value value, int64_t low, int64_t high) {
    ranges.try_emplace(
        value, ConstantIntRanges::fromSigned(APInt(64, low), APInt(64, high)));
  }
  void evaluate(Operation *op);

  ConstantIntRanges get(Value value) const {
    if (auto known = ranges.find(value); known != ranges.end())
      return known->second;
    return ConstantIntRanges::maxRange(
        ConstantIntRanges::getStorageBitwidth(value.getType()));
  }

private:
  Attribute getConstant(Value value) const;
  void foldFloats(Operation *op);

  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<Value, Attribute> floats;
};
} // namespace

Attribute Intervals::getConstant(Value value) const {
  if (!value.getType().isIntOrIndex())
    return floats.lookup(value);
  std::optional<APInt> constant = get(value).getConstantValue();
  return constant ? IntegerAttr::get(value.getType(), *constant) : Attribute();
}

/// A float has no interval, so it is known only where all before it is.
void Intervals::foldFloats(Operation *op) {
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value value) { return getConstant(value); });
  SmallVector<OpFoldResult> folded;
  if (llvm::is_contained(operands, Attribute()) ||
      failed(op->fold(operands, folded)) || folded.size() != 1)
    return;
  auto constant = dyn_cast<Attribute>(folded.front());
  if (auto integer = dyn_cast_if_present<IntegerAttr>(constant))
    ranges.try_emplace(op->getResult(0),
                       ConstantIntRanges::constant(integer.getValue()));
  else
    floats[op->getResult(0)] = constant;
}

void Intervals::evaluate(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<FloatType>) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<FloatType>))
    return foldFloats(op);
  auto inferable = dyn_cast<InferIntRangeInterface>(op);
  if (!inferable || op->getNumResults() != 1)
    return;
  SmallVector<ConstantIntRanges, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(get(operand));

  // A call with a divisor of zero is refused, and needs no arena.
  if (dividesIntegers(op) && operands[1].smin().isZero() &&
      !operands[1].smax().isZero())
    operands[1] = ConstantIntRanges::fromSigned(operands[1].smin() + 1,
                                                operands[1].smax());
  // Rounding down is monotonic, while upstream widens to a power of two.
  if (APInt mask; isa<arith::AndIOp>(op) &&
                  matchPattern(op->getOperand(1), m_ConstantInt(&mask)) &&
                  mask.isNegatedPowerOf2()) {
    ranges.try_emplace(op->getResult(0), ConstantIntRanges::fromSigned(
                                             operands[0].smin() & mask,
                                             operands[0].smax() & mask));
    return;
  }
  inferable.inferResultRanges(
      operands, [&](Value result, const ConstantIntRanges &range) {
        ranges.try_emplace(result, range);
      });
}

std::optional<int64_t> ingot::findUpperBound(func::FuncOp host,
                                             ArrayRef<DimensionAttr> bounds,
                                             Value size, int64_t workers) {
  Intervals intervals;
  for (BlockArgument argument : getSizeArguments(host)) {
    int64_t low = getRole(host, argument) == Role::Workers ? workers : 1;
    int64_t high = low;
    if (getRole(host, argument) == Role::Dimension && !bounds.empty()) {
      DimensionAttr dimension = bounds.consume_front();
      bool isBounded = dimension.getHigh() >= 0;
      low = isBounded ? dimension.getLow() : std::max(dimension.getLow(), low);
      high = isBounded ? dimension.getHigh() : low;
    }
    intervals.set(argument, low, high);
  }
  for (Operation &op : host.front()) {
    intervals.evaluate(&op);
    if (&op == size.getDefiningOp())
      break;
  }
  int64_t bound = intervals.get(size).smax().getSExtValue();
  if (bound > kMaxBoundedSize)
    return std::nullopt;
  return std::max<int64_t>(bound, 0);
}
