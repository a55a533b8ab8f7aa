//===- Term.h - Scalar expressions that span generic ops --------*- C++ -*-===//
//
// What a graph computes for one element does not depend on how its scalar ops
// are spread over generics, or on the shapes in between. A term hides both, so
// that a matcher reads like the formula that it looks for.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_RAISE_TERM_H
#define INGOT_LIB_RAISE_TERM_H

#include "Generics.h"

namespace mlir::ingot {

/// A scalar that has a value for each point of one iteration space, the points
/// being counted in row-major order. It is an element of a tensor or a value in
/// the body of a generic, and is expanded only as far as a matcher asks.
class Term {
public:
  using Pairs = SmallVector<std::pair<Term, Term>, 2>;

  /// Returns a scalar of the body of `op`, whose loops are the iteration space.
  static Term of(linalg::GenericOp op, Value scalar);

  /// The same, where the iteration space has the loops of `op` in `order`.
  static Term of(linalg::GenericOp op, Value scalar, ArrayRef<int64_t> order);

  Type getType() const { return getElementTypeOrSelf(view.source); }

  /// Returns the scalar or the tensor that the term takes its values from.
  Value getSource() const { return view.source; }

  /// Returns the elements that the term reads, if it comes from a tensor that
  /// is not elementwise.
  std::optional<View> matchRead() const;

  std::optional<double> matchConstant() const;

  /// Returns the operand, if the term is an `OpT` of one.
  template <typename OpT>
  std::optional<Term> matchUnary() const {
    Term term = resolve();
    if (!term.owner || !term.getSource().getDefiningOp<OpT>())
      return std::nullopt;
    return term.getOperand(0);
  }

  /// Returns the operands in each order that gives the term, if it is an `OpT`
  /// of two.
  template <typename OpT>
  Pairs matchBinary() const {
    Term term = resolve();
    if (!term.owner || !term.getSource().getDefiningOp<OpT>())
      return {};
    Pairs pairs{{term.getOperand(0), term.getOperand(1)}};
    if (OpT::template hasTrait<OpTrait::IsCommutative>())
      pairs.emplace_back(term.getOperand(1), term.getOperand(0));
    return pairs;
  }

  /// Returns the op and its operands, if the term is an `OpT`.
  template <typename OpT>
  std::pair<OpT, SmallVector<Term, 0>> matchOp() const {
    Term term = resolve();
    auto op = term.owner ? term.getSource().getDefiningOp<OpT>() : OpT();
    SmallVector<Term, 0> operands;
    for (unsigned number : llvm::seq(op ? op->getNumOperands() : 0))
      operands.push_back(term.getOperand(number));
    return {op, operands};
  }

  /// Returns whether the two are known to be equal at every point, but for
  /// rounding.
  bool isSameAs(const Term &other) const;

  /// Builds what is needed to have the term's values in a tensor.
  View materialize(OpBuilder &b, Location loc) const;

private:
  Term(linalg::GenericOp owner, View view)
      : owner(owner), view(std::move(view)) {}

  /// Returns the term for another scalar of the same body.
  Term getSibling(Value scalar) const;
  Term getOperand(unsigned number) const;

  /// Skips what leaves the value as it is: the boundaries of elementwise
  /// generics, changes of precision, and adding zero or multiplying by one.
  Term resolve() const;

  bool isSameAs(const Term &other, int depth) const;

  /// The generic whose body uses the scalar, or null for a tensor.
  linalg::GenericOp owner;
  /// For each point, an element of the tensor or an iteration of `owner`. It is
  /// coalesced, so equal positions compare equal.
  View view;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_TERM_H
