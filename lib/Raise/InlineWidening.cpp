//===- InlineWidening.cpp - Read narrow tensors as they are stored --------===//

#include "Generics.h"
#include "Widening.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_INLINEWIDENINGPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Visits generics in order, so one that has taken a cast in may then widen for
/// its own readers.
class WideningInliner {
public:
  explicit WideningInliner(bool everywhere) : everywhere(everywhere) {}

  void visit(linalg::GenericOp op);

  /// Returns whether any op may have lost its readers.
  bool hasFoundAny() const { return !widenings.empty(); }

private:
  Widening *findWidening(Value tensor);
  Widening *findInlinable(OpOperand &input);
  bool isConstant(Value tensor) const;
  bool widensMatrix(const Widening &widening) const;
  bool multipliesBytes(linalg::GenericOp op, std::array<Value, 2> factors);
  void inlineOperands(linalg::GenericOp op);

  bool everywhere;
  DenseMap<Value, Widening> widenings;
  DenseSet<Operation *> constants;
};
} // namespace

Widening *WideningInliner::findWidening(Value tensor) {
  auto found = widenings.find(Widening::findSource(tensor));
  return found == widenings.end() ? nullptr : &found->second;
}

Widening *WideningInliner::findInlinable(OpOperand &input) {
  Widening *widening = findWidening(input.get());
  return widening && widening->canInlineInto(input) ? widening : nullptr;
}

/// Two activations are left as floats, as only a weight can be laid out for the
/// dot products that make integers faster.
bool WideningInliner::multipliesBytes(linalg::GenericOp op,
                                      std::array<Value, 2> factors) {
  SmallVector<Dequantization, 2> formulas;
  bool hasWeight = false;
  for (Value factor : factors) {
    if (auto extended = factor.getDefiningOp<arith::ExtFOp>())
      factor = extended.getIn();
    auto element = dyn_cast<BlockArgument>(factor);
    Widening *widening = element && element.getOwner() == op.getBody()
                             ? findInlinable(*op.getMatchingOpOperand(element))
                             : nullptr;
    if (!widening)
      return false;
    formulas.push_back(widening->getFormula());
    hasWeight |= constants.contains(widening->getOp());
  }
  return hasWeight && canSumAsIntegers(op, formulas[0], formulas[1]);
}

/// Returns whether `tensor` is a weight, or looks as if it will fold to one.
bool WideningInliner::isConstant(Value tensor) const {
  Operation *op = Widening::findSource(tensor).getDefiningOp();
  if (auto generic = dyn_cast_if_present<linalg::GenericOp>(op))
    return constants.contains(generic);
  return isa_and_present<WeightOp>(op);
}

/// Other constants are better folded: they are small, and go into tails.
bool WideningInliner::widensMatrix(const Widening &widening) const {
  return constants.contains(widening.getOp()) && !widening.readsVector();
}

void WideningInliner::inlineOperands(linalg::GenericOp op) {
  for (OpOperand *input : op.getDpsInputOperands())
    if (Widening *widening = findWidening(input->get());
        widening && widensMatrix(*widening) && !widening->canInlineInto(*input))
      widening->splitLoopAtBlocks(*input);

  // A product in floats would convert each activation many times over.
  std::optional<std::array<Value, 2>> factors = matchSummedFactors(op);
  bool isIntegral = factors && multipliesBytes(op, *factors);
  for (int64_t index : llvm::seq(op.getNumDpsInputs())) {
    OpOperand &input = *op.getDpsInputOperand(index);
    Widening *widening = findInlinable(input);
    if (widening &&
        (isIntegral || widensMatrix(*widening) ||
         (everywhere && !factors && widening->getFormula().isBytes() &&
          !widening->getFormula().scales.empty())))
      widening->inlineInto(input);
  }
  for (tensor::ExtractOp lookup :
       llvm::make_early_inc_range(op.getBody()->getOps<tensor::ExtractOp>()))
    if (Widening *table = findWidening(lookup.getTensor());
        table && widensMatrix(*table) && table->canInlineInto(lookup))
      table->inlineInto(lookup);
}

void WideningInliner::visit(linalg::GenericOp op) {
  if (!op.hasPureTensorSemantics())
    return;
  if (!op.getInputs().empty() &&
      op.getBody()->getOps<tensor::ExtractOp>().empty() &&
      llvm::all_of(op.getInputs(),
                   [&](Value input) { return isConstant(input); }))
    constants.insert(op);
  if (hasFoundAny())
    inlineOperands(op);
  if (std::optional<Widening> widening = Widening::match(op))
    widenings.try_emplace(op.getResult(0), *widening);
}

namespace {
struct InlineWideningPass
    : ingot::impl::InlineWideningPassBase<InlineWideningPass> {
  using Base::Base;

  void runOnOperation() override {
    WideningInliner inliner(everywhere);
    getOperation()->walk([&](linalg::GenericOp op) { inliner.visit(op); });
    if (inliner.hasFoundAny())
      eraseDeadOps(getOperation());
  }
};
} // namespace
