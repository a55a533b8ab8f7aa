//===- Widening.h - A tensor of floats that need not exist ------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_WIDENING_H
#define INGOT_LIB_RAISE_WIDENING_H

#include "Dequantization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {

/// An elementwise generic that dequantises or extends a narrower tensor. Its
/// readers can read that instead, and convert each element themselves.
class Widening {
public:
  static std::optional<Widening> match(linalg::GenericOp op);

  /// Returns the tensor that `tensor` shows through views and one pad.
  static Value findSource(Value tensor);

  linalg::GenericOp getOp() const { return op; }
  const Dequantization &getFormula() const { return formula; }

  /// Returns whether the narrow tensor is as small as a bias or a gain.
  bool readsVector() const;

  /// If a reduction loop reads `input` across blocks that have parameters of
  /// their own, gives its generic a second loop, within a block.
  void splitLoopAtBlocks(OpOperand &input) const;

  /// `input` belongs to a generic, and its source is the widened tensor.
  bool canInlineInto(OpOperand &input) const;
  void inlineInto(OpOperand &input);

  /// `lookup` stands in a generic, and its source is the widened tensor.
  bool canInlineInto(tensor::ExtractOp lookup) const;
  void inlineInto(tensor::ExtractOp lookup);

private:
  Widening(linalg::GenericOp op, Dequantization formula,
           SmallVector<View, 0> inputs)
      : op(op), formula(std::move(formula)), inputs(std::move(inputs)) {}

  const View &getStored() const {
    return inputs[formula.stored.getArgNumber()];
  }
  Value buildNarrow(OpBuilder &b, Value tensor);

  linalg::GenericOp op;
  Dequantization formula;
  /// What each element of the result reads of each input.
  SmallVector<View, 0> inputs;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_WIDENING_H
