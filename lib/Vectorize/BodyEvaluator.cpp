//===- BodyEvaluator.cpp - Scalar code on vectors -------------------------===//

#include "BodyEvaluator.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Formula.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `op` takes a float remainder, as that of an f64 angle.
static bool reducesByDivision(Operation *op) {
  return isa<arith::RemFOp>(op) ||
         (isa<math::SinOp, math::CosOp, math::SincosOp, math::TanOp>(op) &&
          op->getOperand(0).getType().isF64());
}

namespace {
struct BodyEvaluator {
  ImplicitLocOpBuilder &b;
  ArrayRef<Offset> indices;
  int64_t vectorLoop;
  Lanes lanes;
  IRMapping values;
  /// For each vector of consecutive indices, the first of them.
  DenseMap<Value, Value> firstIndices;

  static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

  Value buildConsecutive(Value first) {
    Value vector = arith::AddIOp::create(b, spread(b, first, lanes),
                                         buildRamp(b, 1, lanes));
    firstIndices[vector] = first;
    return vector;
  }

  /// Returns `vector` with `filler` in the lanes that are masked off.
  Value fillInactive(Value vector, int64_t filler) {
    if (!lanes.mask)
      return vector;
    Type element = getElementTypeOrSelf(vector);
    Value constant = arith::ConstantOp::create(
        b, isa<FloatType>(element)
               ? TypedAttr(b.getFloatAttr(element, static_cast<double>(filler)))
               : b.getIntegerAttr(element, filler));
    return arith::SelectOp::create(b, lanes.mask, vector,
                                   spread(b, constant, lanes));
  }

  Value evaluate(linalg::IndexOp op) {
    Value first = indices[op.getDim()].buildValue(b, b.getLoc());
    return std::cmp_equal(op.getDim(), vectorLoop) && lanes.count > 1
               ? buildConsecutive(first)
               : first;
  }

  Value evaluate(memref::LoadOp op) {
    Value position = values.lookupOrDefault(op.getIndices().front());
    if (!isVector(position))
      return loadStrided(b, op.getMemRef(), position, 0, lanes);
    if (Value first = firstIndices.lookup(position))
      return loadStrided(b, op.getMemRef(), first, 1, lanes);
    return loadGathered(b, op.getMemRef(), position, lanes);
  }

  Value evaluate(CheckedIndexOp op) {
    Value index = values.lookupOrDefault(op.getIndex());
    return CheckedIndexOp::create(
        b, isVector(index) ? fillInactive(index, 0) : index,
        values.lookupOrDefault(op.getSize()));
  }

  SmallVector<Value> evaluateElementwise(Operation *op) {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return values.lookupOrDefault(operand);
        });
    if (isa<arith::AddIOp>(op))
      for (int side : {0, 1})
        if (Value first = firstIndices.lookup(operands[side]);
            first && !isVector(operands[1 - side]))
          return {buildConsecutive(
              arith::AddIOp::create(b, first, operands[1 - side]))};

    bool onVectors = llvm::any_of(operands, isVector);
    if (onVectors) {
      for (Value &operand : operands)
        operand = spread(b, operand, lanes);
      // Only a division can trap, and it must not on a lane that is not there.
      if (mayTrap(op))
        operands.back() = fillInactive(operands.back(), 1);
    }
    // These loop until every lane is done, so none may be undefined.
    if (onVectors && lanes.scalable && reducesByDivision(op))
      for (Value &operand : operands)
        operand = fillInactive(operand, 1);
    Operation *clone = b.clone(*op);
    clone->setOperands(operands);
    if (onVectors)
      for (Value result : clone->getResults())
        result.setType(lanes.getType(result.getType()));
    if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
      clone->setAttr(
          cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
          arith::FastMathFlagsAttr::get(b.getContext(),
                                        arith::FastMathFlags::contract));
    return clone->getResults();
  }
};
} // namespace

SmallVector<Value>
ingot::evaluateBody(ImplicitLocOpBuilder &b, Block &body,
                    function_ref<Value(unsigned)> getArgument,
                    ArrayRef<Offset> indices, int64_t vectorLoop, Lanes lanes) {
  BodyEvaluator evaluator{b,     indices, vectorLoop,
                          lanes, {},      DenseMap<Value, Value>()};
  auto fetchArguments = [&](Operation *user) {
    for (Value operand : user->getOperands())
      if (auto argument = dyn_cast<BlockArgument>(operand);
          argument && argument.getOwner() == &body &&
          !evaluator.values.contains(operand))
        evaluator.values.map(operand, getArgument(argument.getArgNumber()));
  };
  for (Operation &op : body.without_terminator()) {
    fetchArguments(&op);
    TypeSwitch<Operation *>(&op)
        .Case<linalg::IndexOp, memref::LoadOp, CheckedIndexOp>(
            [&](auto special) {
              evaluator.values.map(op.getResult(0),
                                   evaluator.evaluate(special));
            })
        .Default([&](Operation *) {
          evaluator.values.map(op.getResults(),
                               evaluator.evaluateElementwise(&op));
        });
  }
  fetchArguments(body.getTerminator());
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return evaluator.values.lookupOrDefault(value); });
}

Operation *ingot::findUnvectorizableOp(Block &body) {
  for (Operation &op : body.without_terminator()) {
    auto load = dyn_cast<memref::LoadOp>(op);
    bool isFlatLoad = load && load.getIndices().size() == 1 &&
                      load.getMemRefType().getLayout().isIdentity();
    if (!isFlatLoad &&
        !isa<linalg::IndexOp, CheckedIndexOp, arith::ConstantOp>(op) &&
        !OpTrait::hasElementwiseMappableTraits(&op))
      return &op;
  }
  return nullptr;
}
