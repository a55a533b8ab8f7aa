//===- Dequantization.cpp - Floats that are stored narrower ---------------===//

#include "Dequantization.h"

#include "Generics.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// The most ops between an element or a parameter and the float made of it.
/// Three ops on f16 tensors, each between two casts, stay within this.
static constexpr int kMaxDequantizationSteps = 16;
static constexpr int kMaxParameterSteps = 3;

static bool isParameter(Value scalar, Dequantization::IsElement isElement,
                        int steps = kMaxParameterSteps) {
  if (!isa<linalg::GenericOp>(scalar.getParentBlock()->getParentOp()) ||
      matchPattern(scalar, m_Constant()))
    return true;
  if (auto argument = dyn_cast<BlockArgument>(scalar))
    return !isElement(argument);
  Operation *op = scalar.getDefiningOp();
  return steps > 0 && isa<CastOpInterface, arith::MulFOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isParameter(operand, isElement, steps - 1);
         });
}

/// Takes `op` into `found`, and returns the operand that is nearer to the
/// stored element, or null.
static Value peelStep(Operation *op, Dequantization &found,
                      Dequantization::IsElement isElement) {
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::SIToFPOp>(op))
    return op->getOperand(0);
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::UIToFPOp>(op)) {
    found.isUnsigned = !isa<arith::ExtSIOp>(op);
    return dyn_cast<BlockArgument>(op->getOperand(0));
  }
  if (isa<arith::SubIOp, arith::SubFOp>(op) && !found.zero &&
      isParameter(op->getOperand(1), isElement)) {
    found.zero = op->getOperand(1);
    // A narrower difference may wrap.
    bool wraps = isa<arith::SubIOp>(op) && !found.zero.getType().isInteger(32);
    return wraps ? Value() : op->getOperand(0);
  }
  if (isa<arith::MulFOp>(op) && !found.zero)
    for (unsigned side : {1U, 0U})
      if (isParameter(op->getOperand(side), isElement)) {
        found.scales.push_back(op->getOperand(side));
        return op->getOperand(1 - side);
      }
  return {};
}

std::optional<Dequantization> Dequantization::match(Value scalar,
                                                    IsElement isElement) {
  Dequantization found;
  Block *body = scalar.getParentBlock();
  if (!isa<FloatType>(scalar.getType()) ||
      !isa<linalg::GenericOp>(body->getParentOp()))
    return std::nullopt;
  for (int steps = kMaxDequantizationSteps; scalar.getDefiningOp(); --steps) {
    if (steps == 0 || scalar.getType().isF64())
      return std::nullopt;
    scalar = peelStep(scalar.getDefiningOp(), found, isElement);
    if (!scalar || scalar.getParentBlock() != body)
      return std::nullopt;
  }
  found.stored = cast<BlockArgument>(scalar);
  Type type = scalar.getType();
  if (!isElement(found.stored) ||
      !(type.isInteger(8) || type.isInteger(16) || type.isFloat(16)))
    return std::nullopt;
  return found;
}

std::optional<int64_t> Dequantization::getConstantZero() const {
  if (!zero)
    return 0;
  Operation *op = zero.getDefiningOp();
  bool isExtended = isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op);
  APInt number;
  if (!matchPattern(isExtended ? op->getOperand(0) : zero,
                    m_ConstantInt(&number)))
    return std::nullopt;
  return isa<arith::ExtUIOp>(op) ? static_cast<int64_t>(number.getZExtValue())
                                 : number.getSExtValue();
}

bool Dequantization::isBytes() const {
  if (!stored.getType().isInteger(8))
    return false;
  if (std::optional<int64_t> number = getConstantZero())
    return isUnsigned ? llvm::isUInt<8>(*number) : llvm::isInt<8>(*number);
  Operation *op = zero.getDefiningOp();
  return (isUnsigned ? isa_and_present<arith::ExtUIOp>(op)
                     : isa_and_present<arith::ExtSIOp>(op)) &&
         op->getOperand(0).getType().isInteger(8);
}

std::optional<std::array<Value, 2>>
ingot::matchSummedFactors(linalg::GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() == 0 ||
      !op.getIndexingMapsArray().back().isProjectedPermutation())
    return std::nullopt;
  std::optional<Accumulation> sum = Accumulation::match(op.getResult(0));
  if (!sum || !isa<arith::AddFOp>(sum->combiner) || !sum->initial.isZero() ||
      !sum->element.getType().isF32() || !sum->combiner->hasOneUse())
    return std::nullopt;
  auto term = sum->element.getDefiningOp<arith::MulFOp>();
  if (!term)
    return std::nullopt;
  return std::array<Value, 2>{term.getLhs(), term.getRhs()};
}

/// Returns how far from its zero point a byte can be.
static int64_t getLargestStep(const Dequantization &bytes) {
  std::optional<int64_t> zero = bytes.getConstantZero();
  int64_t low = bytes.isUnsigned ? 0 : INT8_MIN;
  return zero ? std::max(*zero - low, low + UINT8_MAX - *zero) : UINT8_MAX;
}

bool ingot::canSumAsIntegers(linalg::GenericOp op, const Dequantization &lhs,
                             const Dequantization &rhs) {
  if (!lhs.isBytes() || !rhs.isBytes())
    return false;
  Extent terms = 1;
  for (auto [extent, iterator] :
       llvm::zip_equal(getLoopExtents(op), op.getIteratorTypesArray()))
    if (iterator == utils::IteratorType::reduction)
      terms = terms * extent;
  return terms.isStatic() &&
         terms.getFactor() <=
             INT32_MAX / (getLargestStep(lhs) * getLargestStep(rhs));
}

BlockArgument ingot::appendInput(linalg::GenericOp op, const View &read) {
  OpBuilder b(op);
  SmallVector<int64_t> loops =
      llvm::filter_to_vector(llvm::seq(read.getRank()), [&](int64_t loop) {
        return read.strides[loop] != 0 && read.sizes[loop] != 1;
      });
  int64_t index = op.getNumDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + index,
              b.getMultiDimIdentityMap(op.getNumLoops())
                  .getSubMap(llvm::to_vector_of<unsigned>(loops)));
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  op.getInputsMutable().append(read.permute(loops).build(b, op.getLoc()));
  return op.getBody()->insertArgument(index, getElementTypeOrSelf(read.source),
                                      op.getLoc());
}

Value ingot::copyScalarCode(OpBuilder &b, Block *body, Value scalar,
                            function_ref<Value(BlockArgument)> getArgument) {
  if (scalar.getParentBlock() != body)
    return scalar;
  if (auto argument = dyn_cast<BlockArgument>(scalar))
    return getArgument(argument);
  IRMapping mapping;
  for (Value operand : scalar.getDefiningOp()->getOperands())
    mapping.map(operand, copyScalarCode(b, body, operand, getArgument));
  return b.clone(*scalar.getDefiningOp(), mapping)->getResult(0);
}
