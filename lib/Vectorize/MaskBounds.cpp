//===- MaskBounds.cpp - Masks that loop bounds make full ------------------===//
//
// Upstream's value bounds would not do: the proof needs a loop's step, the
// remainder that peeling takes off its end, and a lower bound of a minimum.
// Like them, this assumes that index arithmetic does not wrap.
//
//===----------------------------------------------------------------------===//

#include "Masks.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::ingot;
using llvm::DynamicAPInt;

namespace {
/// A constant plus multiples of opaque values.
struct LinearSum {
  DynamicAPInt constant;
  llvm::SmallMapVector<Value, DynamicAPInt, 4> terms;
};

/// Proves lower bounds of index values, with a fixed amount of work.
class BoundProver {
public:
  bool isAtLeast(Value value, int64_t bound);

private:
  bool spend() { return --budget >= 0; }
  void add(LinearSum &sum, Value value, const DynamicAPInt &factor);
  bool add(LinearSum &sum, AffineExpr expr, ValueRange dims, ValueRange symbols,
           const DynamicAPInt &factor);
  bool addMinimum(LinearSum &sum, Value value, const DynamicAPInt &factor);
  DynamicAPInt getLastStride(scf::ForOp loop);
  bool isAtLeast(LinearSum sum, int64_t bound);

  /// How many more values to look at. A tiled and peeled loop takes about 20.
  int budget = 128;
};
} // namespace

/// Returns the divisor if `value` is a remainder by a positive constant.
static std::optional<int64_t> getModulus(Value value) {
  auto op = value.getDefiningOp<arith::RemUIOp>();
  std::optional<int64_t> modulus =
      op ? getConstantIntValue(op.getRhs()) : std::nullopt;
  return modulus > 0 ? modulus : std::nullopt;
}

void BoundProver::add(LinearSum &sum, Value value, const DynamicAPInt &factor) {
  if (std::optional<int64_t> constant = getConstantIntValue(value)) {
    sum.constant += factor * *constant;
    return;
  }
  Operation *op = spend() ? value.getDefiningOp() : nullptr;
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op)) {
    add(sum, op->getOperand(0), factor);
    add(sum, op->getOperand(1), isa<arith::AddIOp>(op) ? factor : -factor);
    return;
  }
  if (auto product = dyn_cast_if_present<arith::MulIOp>(op))
    if (std::optional<int64_t> scale = getConstantIntValue(product.getRhs()))
      return add(sum, product.getLhs(), factor * *scale);
  sum.terms[value] += factor;
}

/// Fails if `expr` is not linear.
bool BoundProver::add(LinearSum &sum, AffineExpr expr, ValueRange dims,
                      ValueRange symbols, const DynamicAPInt &factor) {
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr)) {
    if (expr.getKind() == AffineExprKind::Add)
      return add(sum, binary.getLHS(), dims, symbols, factor) &&
             add(sum, binary.getRHS(), dims, symbols, factor);
    auto scale = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return expr.getKind() == AffineExprKind::Mul && scale &&
           add(sum, binary.getLHS(), dims, symbols, factor * scale.getValue());
  }
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    add(sum, dims[dim.getPosition()], factor);
  else if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    add(sum, symbols[symbol.getPosition()], factor);
  else
    sum.constant += factor * cast<AffineConstantExpr>(expr).getValue();
  return true;
}

/// Returns how far, at least, the index of `loop` stays below its upper bound.
DynamicAPInt BoundProver::getLastStride(scf::ForOp loop) {
  DynamicAPInt one(1);
  int64_t step = getConstantIntValue(loop.getStep()).value_or(1);
  if (step <= 1)
    return one;
  LinearSum length;
  add(length, loop.getUpperBound(), one);
  add(length, loop.getLowerBound(), -one);

  // A remainder is congruent to its dividend. An unsigned one may have added
  // 2^64 to that, which only a power of two divides.
  LinearSum congruent{length.constant, {}};
  for (auto &[value, factor] : length.terms) {
    std::optional<int64_t> modulus = getModulus(value);
    if (modulus && *modulus % step == 0 && llvm::isPowerOf2_64(step))
      add(congruent, value.getDefiningOp()->getOperand(0), factor);
    else
      congruent.terms[value] += factor;
  }
  for (auto &[value, factor] : congruent.terms)
    if (factor % step != 0)
      return one;
  return mod(congruent.constant - 1, DynamicAPInt(step)) + 1;
}

/// Adds a lower bound of `factor * value`, and fails if there is none.
bool BoundProver::addMinimum(LinearSum &sum, Value value,
                             const DynamicAPInt &factor) {
  if (std::optional<int64_t> modulus = getModulus(value)) {
    if (factor < 0)
      sum.constant += factor * (*modulus - 1);
    return true;
  }
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  if (!loop || loop.getUnsignedCmp())
    return false;
  add(sum, factor < 0 ? loop.getUpperBound() : loop.getLowerBound(), factor);
  if (factor < 0)
    sum.constant -= factor * getLastStride(loop);
  return true;
}

bool BoundProver::isAtLeast(LinearSum sum, int64_t bound) {
  while (spend()) {
    sum.terms.remove_if([](const auto &term) { return term.second == 0; });
    if (sum.terms.empty())
      return sum.constant >= bound;
    // Loop indices go first, since their bounds may cancel the other terms.
    auto *next = llvm::find_if(sum.terms, [](const auto &term) {
      return static_cast<bool>(scf::getForInductionVarOwner(term.first));
    });
    if (next == sum.terms.end())
      next = sum.terms.begin();
    auto [value, factor] = *next;
    sum.terms.erase(next);
    if (!addMinimum(sum, value, factor))
      return false;
  }
  return false;
}

bool BoundProver::isAtLeast(Value value, int64_t bound) {
  DynamicAPInt one(1);
  Operation *op = spend() ? value.getDefiningOp() : nullptr;
  if (auto minimum = dyn_cast_if_present<arith::MinSIOp>(op))
    return isAtLeast(minimum.getLhs(), bound) &&
           isAtLeast(minimum.getRhs(), bound);

  auto areAllAtLeast = [&](AffineMap map) {
    ValueRange operands = op->getOperands();
    return llvm::all_of(map.getResults(), [&](AffineExpr expr) {
      LinearSum sum;
      return add(sum, expr, operands, operands.drop_front(map.getNumDims()),
                 one) &&
             isAtLeast(sum, bound);
    });
  };
  if (auto minimum = dyn_cast_if_present<affine::AffineMinOp>(op))
    return areAllAtLeast(minimum.getMap());
  if (auto apply = dyn_cast_if_present<affine::AffineApplyOp>(op))
    return areAllAtLeast(apply.getMap());
  LinearSum sum;
  add(sum, value, one);
  return isAtLeast(sum, bound);
}

void ingot::foldBoundedMask(vector::CreateMaskOp op) {
  VectorType type = op.getVectorType();
  bool isEmpty = llvm::any_of(op->getOperands(), [](Value size) {
    return getConstantIntValue(size).value_or(1) <= 0;
  });
  auto isFull = [](Value size, int64_t lanes) {
    return BoundProver().isAtLeast(size, lanes);
  };
  if (!isEmpty && (type.isScalable() ||
                   !llvm::equal(op->getOperands(), type.getShape(), isFull)))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value constant =
      arith::ConstantOp::create(b, DenseElementsAttr::get(type, !isEmpty));
  op.replaceAllUsesWith(constant);
  op.erase();
}
