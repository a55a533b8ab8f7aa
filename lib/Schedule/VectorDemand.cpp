//===- VectorDemand.cpp - What code asks of a vector unit -----------------===//

#include "ingot/Schedule/VectorDemand.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

static int64_t getBits(Type type) {
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth()
                             : IndexType::kInternalStorageBitWidth;
}

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

/// Returns whether the expansion of `op` computes in f64 whatever its types.
static bool goesThroughF64(Operation *op) {
  return isa<math::SinOp, math::CosOp, math::SincosOp, math::TanOp,
             math::PowFOp, math::FPowIOp>(op) ||
         (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
          op->getResult(0).getType().isBF16());
}

/// Returns how many vectors `op` needs beside its operands, once `lib/Math` has
/// expanded it. Those of a polynomial are mostly its coefficients.
static int64_t countTemporaries(Operation *op) {
  constexpr int64_t kShortExp = 5;
  constexpr int64_t kFunction = 12;
  constexpr int64_t kRounding = 3;
  if (op->getNumResults() == 0)
    return 0;
  Type from = op->getOperand(0).getType();
  Type to = op->getResult(0).getType();
  if (isa<math::AbsFOp, math::CopySignOp, math::FmaOp, math::SqrtOp>(op) &&
      !isHalf(to))
    return 0;
  if (isa<math::AbsIOp, math::RsqrtOp, math::CeilOp, math::FloorOp,
          math::RoundOp, math::RoundEvenOp, math::TruncOp, arith::FPToSIOp,
          arith::FPToUIOp, CheckedIndexOp>(op))
    return kRounding;
  if (getIngotDialect(op->getContext())
          .getNonpositiveAttrHelper()
          .isAttrPresent(op) &&
      to.isF32())
    return kShortExp;
  if (isa<math::MathDialect>(op->getDialect()) || isa<arith::RemFOp>(op))
    return from.isF64() ? 2 * kFunction : kFunction;
  if (isHalf(from) || isHalf(to) || mayTrap(op))
    return kRounding;
  // A mask must be in v0, and so keeps the first group from holding a vector.
  if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    return matchPattern(op->getOperand(1), m_Constant()) ? 1 : 2;
  // A result of another width cannot take the place of its operand.
  return isa<arith::SelectOp>(op) || (from.isIntOrIndexOrFloat() && from != to);
}

namespace {
/// Follows the vectors of straight-line code from their loads to their last
/// uses.
struct Liveness {
  ArrayRef<Operation *> ops;
  function_ref<Value(Value)> resolve;
  /// The values that are vectors, which at first are those that come in.
  DenseSet<Value> vectors;
  VectorDemand demand;

  void addType(Type type) {
    // An anchor's tensor stands for its element, and halves are computed in
    // f32.
    type = getElementTypeOrSelf(type);
    if (isa<FloatType>(type))
      demand.floatBits =
          std::max({demand.floatBits, getBits(type), int64_t{32}});
    else
      demand.integerBits = std::max(demand.integerBits, getBits(type));
  }

  /// `carried` are in registers from the start, and others from their first
  /// use.
  VectorDemand measure(ArrayRef<Value> carried, ArrayRef<Value> results);
};
} // namespace

VectorDemand Liveness::measure(ArrayRef<Value> carried,
                               ArrayRef<Value> results) {
  DenseMap<Value, Operation *> lastUses;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      lastUses[resolve(operand)] = op;
  for (Value result : results) {
    lastUses[resolve(result)] = nullptr;
    addType(result.getType());
  }

  vectors.insert_range(carried);
  DenseSet<Value> live(llvm::from_range, carried);
  demand.vectors = std::max<int64_t>(live.size(), 1);
  for (Operation *op : ops) {
    SmallVector<Value> operands = llvm::filter_to_vector(
        llvm::map_range(op->getOperands(), resolve),
        [&](Value operand) { return vectors.contains(operand); });
    if (operands.empty())
      continue;
    live.insert_range(operands);
    int64_t during = live.size() + countTemporaries(op);
    for (Value operand : operands) {
      addType(operand.getType());
      if (lastUses.lookup(operand) == op)
        live.erase(operand);
    }
    for (Value result : op->getResults()) {
      addType(result.getType());
      vectors.insert(result);
      live.insert(result);
    }
    demand.vectors = std::max<int64_t>({demand.vectors, during, live.size()});
    if (goesThroughF64(op))
      addType(Float64Type::get(op->getContext()));
    if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
      demand.integerBits =
          std::max(demand.integerBits, 2 * getBits(op->getResult(0).getType()));
  }
  return demand;
}

VectorDemand VectorDemand::of(linalg::GenericOp op, int64_t loop) {
  Block &body = *op.getBody();
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(body.without_terminator()));
  auto resolve = [](Value value) { return value; };
  Liveness liveness{ops, resolve, DenseSet<Value>()};
  SmallVector<Value> carried;
  for (OpOperand &operand : op->getOpOperands()) {
    BlockArgument argument = op.getMatchingBlockArgument(&operand);
    if (op.isDpsInit(&operand) && !argument.use_empty())
      carried.push_back(argument);
    else if (op.getMatchingIndexingMap(&operand).isFunctionOfDim(loop))
      liveness.vectors.insert(argument);
  }
  for (linalg::IndexOp index : body.getOps<linalg::IndexOp>())
    if (std::cmp_equal(index.getDim(), loop))
      liveness.vectors.insert(index);
  return liveness.measure(
      carried, SmallVector<Value>(body.getTerminator()->getOperands()));
}

static VectorDemand measureFormula(const Formula &formula, int64_t loop,
                                   Value shared, ArrayRef<Value> results) {
  auto resolve = [&](Value value) { return formula.resolve(value); };
  Liveness liveness{formula.ops, resolve, DenseSet<Value>()};
  for (const Element &read : formula.reads)
    if (read.access.variesAlong(loop))
      liveness.vectors.insert(read.scalar);
  return liveness.measure(shared ? ArrayRef(shared) : ArrayRef<Value>(),
                          results);
}

VectorDemand VectorDemand::ofHead(const Nest &nest, int64_t loop) {
  return measureFormula(nest.head, loop, nest.headArgument, nest.headResult);
}

VectorDemand VectorDemand::ofTail(const Nest &nest, int64_t loop) {
  return measureFormula(
      nest.tail, loop, nest.anchor ? nest.anchor->getResult(0) : Value(),
      llvm::map_to_vector(nest.writes,
                          [](const Element &write) { return write.scalar; }));
}

bool VectorDemand::suits(const Target &target) const {
  return target.vectorBytes != 0 && integerBits <= target.vectorIntegerBits &&
         floatBits <= target.vectorFloatBits;
}

int64_t VectorDemand::getGroupSize(int64_t lanes) const {
  return llvm::divideCeil(
      lanes * std::max({integerBits, floatBits, int64_t{8}}), kVectorBlockBits);
}

bool VectorDemand::fits(int64_t lanes, int64_t taken,
                        const Target &target) const {
  int64_t group = getGroupSize(lanes);
  return suits(target) && group <= kMaxRegistersInGroup &&
         taken + (vectors * group) <= target.vectorRegisters;
}

int64_t VectorDemand::fitLanes(int64_t lanes, const Target &target) const {
  // LLVM splits a fixed vector that the target lacks, but not a scalable one.
  if (!target.scalable)
    return target.vectorBytes == 0 ? 1 : lanes;
  if (!suits(target))
    return 1;
  // One group is left for a scalar that an instruction takes only as a vector.
  while (lanes > kMinScalableLanes && !fits(lanes, getGroupSize(lanes), target))
    lanes /= 2;
  return lanes;
}
