//===- Pieces.h - The parts that make up a tensor ---------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_PIECES_H
#define INGOT_LIB_BATCH_PIECES_H

#include "ingot/Analysis/View.h"

namespace mlir::ingot::batch {

/// The most elements of a small op. Past this its operands outgrow L2, and a
/// tuned kernel's blocking is worth more than the copy that a job saves.
constexpr int64_t kMaxSmallElements = 1 << 16;

/// Says that a part of an assembled tensor is a copy of an operand.
struct Piece {
  OpOperand *from;
  /// Where the elements go, in the operand's shape.
  View to;

  int64_t getNumElements() const { return product(to.sizes).getFactor(); }
  bool isSmall() const { return getNumElements() <= kMaxSmallElements; }
};

/// Returns whether no size, stride or offset of `view` is a run-time value.
bool isStatic(const View &view);

/// Returns whether `op` is an insertion or a concatenation that only involves
/// static views.
bool isAssembly(Operation *op);

/// Takes assemblies apart, each of them once.
class Disassembler {
public:
  /// Returns the pieces of what `assembly` gives, through all the assemblies
  /// that only lead up to it. Where two overlap, the first of them counts.
  SmallVector<Piece, 0> getPieces(Operation *assembly);

  /// The same for any static operand, which may be its own only piece.
  SmallVector<Piece, 0> getPieces(OpOperand &operand);

  /// Returns whether `op` has been taken apart already.
  bool hasSeen(Operation *op) const { return seen.contains(op); }

private:
  void addOperands(Operation *assembly, const View &to);
  SmallVector<Piece, 0> finish();

  /// Chains are thousands of ops long, which rules out recursion.
  SmallVector<Piece, 0> pending;
  DenseSet<Operation *> seen;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_PIECES_H
