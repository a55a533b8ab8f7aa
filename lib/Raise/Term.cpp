//===- Term.cpp - Scalar expressions that span generic ops ----------------===//

#include "Term.h"

#include "Composition.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

// Both limits are above what any converter writes. They make the cost of a
// match independent of the size of the graph.
static constexpr int kMaxSkippedOps = 16;
static constexpr int kMaxComparedDepth = 5;

Term Term::of(linalg::GenericOp op, Value scalar) {
  return of(op, scalar, llvm::to_vector(llvm::seq<int64_t>(op.getNumLoops())));
}

Term Term::of(linalg::GenericOp op, Value scalar, ArrayRef<int64_t> order) {
  Shape loops = getLoopExtents(op);
  View iterations{scalar, {}, loops, getDenseStrides(loops)};
  return Term(op, iterations.permute(order).coalesce()).getSibling(scalar);
}

Term Term::getSibling(Value scalar) const {
  Term sibling = *this;
  sibling.view.source = scalar;
  linalg::GenericOp op = owner;
  auto argument = dyn_cast<BlockArgument>(scalar);
  if (!argument || argument.getOwner() != op.getBody())
    return sibling;
  OpOperand &operand = *op.getMatchingOpOperand(argument);
  if (!op.isDpsInput(&operand))
    return sibling;
  if (op.isScalar(&operand))
    return getSibling(operand.get());
  if (std::optional<View> read = View::ofOperand(op, operand))
    if (std::optional<View> composed = compose(view, *read))
      return {{}, composed->coalesce()};
  return sibling;
}

Term Term::getOperand(unsigned number) const {
  return getSibling(getSource().getDefiningOp()->getOperand(number));
}

/// Returns which operand of `op` has the value of its result, but for rounding.
static std::optional<unsigned> getPassedOperand(Operation *op) {
  // To round to 8 bits or fewer is to quantise, which a model does on purpose.
  if (isa<arith::ExtFOp>(op) ||
      (isa<arith::TruncFOp>(op) &&
       getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() >= 16))
    return 0;
  if (!isa<arith::AddFOp, arith::MulFOp>(op))
    return std::nullopt;
  for (unsigned number : {0, 1}) {
    Value other = op->getOperand(1 - number);
    if (isa<arith::AddFOp>(op) ? matchPattern(other, m_AnyZeroFloat())
                               : matchPattern(other, m_OneFloat()))
      return number;
  }
  return std::nullopt;
}

Term Term::resolve() const {
  Term term = *this;
  for (int skipped = 0; skipped < kMaxSkippedOps; ++skipped) {
    Operation *op = term.getSource().getDefiningOp();
    auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
    if (generic && isElementwiseGeneric(generic))
      term = Term(generic, term.view).getSibling(getYielded(generic));
    else if (auto passed =
                 op && term.owner ? getPassedOperand(op) : std::nullopt)
      term = term.getOperand(*passed);
    else
      break;
  }
  return term;
}

std::optional<View> Term::matchRead() const {
  Term term = resolve();
  return term.owner ? std::nullopt : std::optional(term.view);
}

std::optional<double> Term::matchConstant() const {
  FloatAttr constant;
  if (!matchPattern(resolve().getSource(), m_Constant(&constant)))
    return std::nullopt;
  return constant.getValueAsDouble();
}

bool Term::isSameAs(const Term &other) const {
  return isSameAs(other, kMaxComparedDepth);
}

bool Term::isSameAs(const Term &other, int depth) const {
  Term lhs = resolve();
  Term rhs = other.resolve();
  if (lhs.view == rhs.view)
    return true;
  if (!lhs.owner || !rhs.owner)
    return false;
  // A scalar from above is the same in every iteration.
  if (lhs.getSource() == rhs.getSource() &&
      lhs.getSource().getParentBlock() != lhs.owner.getBody())
    return true;

  Operation *left = lhs.getSource().getDefiningOp();
  Operation *right = rhs.getSource().getDefiningOp();
  if (depth == 0 || !left || !right || left->getName() != right->getName() ||
      left->getNumResults() != 1 || lhs.getType() != rhs.getType() ||
      left->getAttrDictionary() != right->getAttrDictionary() ||
      !(left->hasTrait<OpTrait::Elementwise>() ||
        left->hasTrait<OpTrait::ConstantLike>()))
    return false;
  auto areSame = [&](unsigned i, unsigned j) {
    return lhs.getOperand(i).isSameAs(rhs.getOperand(j), depth - 1);
  };
  return llvm::all_of(llvm::seq(left->getNumOperands()),
                      [&](unsigned i) { return areSame(i, i); }) ||
         (left->hasTrait<OpTrait::IsCommutative>() && areSame(0, 1) &&
          areSame(1, 0));
}

View Term::materialize(OpBuilder &b, Location loc) const {
  if (!owner)
    return view;
  linalg::GenericOp op = owner;
  Value empty = buildEmpty(b, loc, getLoopExtents(op), getType());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.back() = b.getMultiDimIdentityMap(op.getNumLoops());
  auto copy = linalg::GenericOp::create(
      b, loc, empty.getType(), op.getInputs(), empty, maps,
      SmallVector<utils::IteratorType>(op.getNumLoops(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &b, Location loc, ValueRange elements) {
        IRMapping mapping;
        mapping.map(op.getRegionInputArgs(), elements.drop_back());
        // In a reduction, the term is known before it is accumulated.
        for (Operation &step : op.getBody()->without_terminator()) {
          if (llvm::is_contained(step.getOperands(),
                                 op.getRegionOutputArgs().front()))
            break;
          b.clone(step, mapping);
        }
        linalg::YieldOp::create(b, loc, mapping.lookupOrDefault(getSource()));
      });
  pruneElementwise(copy);
  return {copy.getResult(0), view.offset, view.sizes, view.strides};
}
