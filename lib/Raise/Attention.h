//===- Attention.h - Recognising attention ----------------------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_ATTENTION_H
#define INGOT_LIB_RAISE_ATTENTION_H

#include "Generics.h"

namespace mlir::ingot {

/// An operand of a contraction within attention.
struct AttentionOperand {
  /// Takes the last axis of `view` for the vectors.
  static AttentionOperand ofVectors(View view);

  /// For each score, where the vector that goes with it starts.
  View starts;
  Extent vectorSize;
  Extent vectorStride;
};

/// An elementwise op between the dot products and the softmax.
struct ScoreStep {
  linalg::GenericOp op;
  /// For each input, what it reads for each score. There is nothing for the
  /// input that is the score so far, or for a scalar.
  SmallVector<std::optional<View>, 2> extras;
};

/// A softmax between two contractions. Each view has an element for each score,
/// with the keys last, though in a shape of its own.
struct AttentionMatch {
  /// Recognises attention whose last contraction gives `result`.
  static std::optional<AttentionMatch> match(Value result);

  /// Reads the operands from before the generics that only copy, repeat or
  /// scale them, where those would be kernels of their own.
  void bypassCopies();

  Extent rows;
  Extent keys;
  AttentionOperand query;
  AttentionOperand key;
  AttentionOperand value;
  AttentionOperand result;
  /// What the dot products are multiplied by, before they are rounded.
  double scale = 1;
  /// The type in which the first contraction gives the dot products.
  Type productType;
  SmallVector<ScoreStep, 4> steps;
  bool nanAsZero = false;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_ATTENTION_H
