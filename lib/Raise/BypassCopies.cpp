//===- BypassCopies.cpp - Reading attention's operands where they are -----===//
//
// PyTorch scales the queries and the keys, and repeats the keys and values that
// several heads share. For a decoder's step, each of those is a pass over the
// whole cache that costs more than the attention itself.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"

#include "Composition.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Moving a factor changes where the dot product overflows, so it stays within
/// this ratio of one. The inverse root of any head's width does.
static constexpr double kMaxMovedFactor = 256;

/// Returns `c` if `scalar` is `c * argument`, but for rounding.
static std::optional<double> matchMultiple(Value scalar, Value argument) {
  if (scalar == argument)
    return 1;
  Operation *op = scalar.getDefiningOp();
  if (isa_and_present<arith::ExtFOp>(op) ||
      (isa_and_present<arith::TruncFOp>(op) &&
       scalar.getType() == argument.getType()))
    return matchMultiple(op->getOperand(0), argument);
  if (!isa_and_present<arith::MulFOp, arith::DivFOp>(op))
    return std::nullopt;
  bool isProduct = isa<arith::MulFOp>(op);
  for (unsigned side : llvm::seq(isProduct ? 2U : 1U))
    if (FloatAttr constant;
        matchPattern(op->getOperand(1 - side), m_Constant(&constant)))
      if (auto factor = matchMultiple(op->getOperand(side), argument))
        return isProduct ? *factor * constant.getValueAsDouble()
                         : *factor / constant.getValueAsDouble();
  return std::nullopt;
}

/// If a generic makes the elements of `vectors` as a multiple of its input's,
/// moves the view to that input and returns the factor.
static std::optional<double> stepBack(View &vectors) {
  auto op = vectors.source.getDefiningOp<linalg::GenericOp>();
  if (!op || !isElementwiseGeneric(op) || op.getInputs().size() != 1 ||
      !hasOneReader(vectors.source))
    return std::nullopt;
  Value argument = op.getBody()->getArgument(0);
  Value yielded = getYielded(op);
  std::optional<double> factor = matchMultiple(yielded, argument);
  std::optional<View> read = View::ofOperand(op, *op.getDpsInputOperand(0));
  if (!factor || !read || yielded.getType() != argument.getType())
    return std::nullopt;
  std::optional<View> composed = compose(vectors, *read);
  if (!composed || composed->sizes.back() != vectors.sizes.back())
    return std::nullopt;
  vectors = *composed;
  return factor;
}

/// Returns whether the steps from `source` to `operand` will be the tail of the
/// kernel that computes `source`. They then cost nothing, and may well leave a
/// better layout.
static bool joinsProducer(Value source, Value operand) {
  return source.getDefiningOp<linalg::GenericOp>() && hasOneReader(source) &&
         product(getShape(source)) == product(getShape(operand));
}

/// Bypasses the steps that make `operand`, as long as the product of their
/// factors is within `limit` of one, and returns that product.
static double bypassSteps(AttentionOperand &operand, double limit) {
  View vectors = operand.starts;
  vectors.sizes.push_back(operand.vectorSize);
  vectors.strides.push_back(operand.vectorStride);
  double total = 1;
  for (View earlier = vectors; auto factor = stepBack(earlier);) {
    double next = total * *factor;
    if (!(next >= 1 / limit && next <= limit))
      break;
    total = next;
    vectors = earlier;
  }
  if (joinsProducer(vectors.source, operand.starts.source))
    return 1;
  operand = AttentionOperand::ofVectors(vectors);
  return total;
}

void AttentionMatch::bypassCopies() {
  scale *= bypassSteps(query, kMaxMovedFactor);
  scale *= bypassSteps(key, kMaxMovedFactor);
  bypassSteps(value, /*limit=*/1);
}
