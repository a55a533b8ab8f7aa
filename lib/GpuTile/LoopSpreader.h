//===- LoopSpreader.h - Scalar loops, shared among threads ------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_LOOPSPREADER_H
#define INGOT_LIB_GPUTILE_LOOPSPREADER_H

#include "BlockBuilder.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ingot {

/// Some independent loops of an op, whose iterations are numbered as one.
class LoopSpreader {
public:
  /// Computes the trip counts where `b` stands.
  LoopSpreader(BlockBuilder &b, Operation *scope, ArrayRef<scf::ForOp> loops);

  Index getCount() const { return product(counts); }

  /// Moves the op to where `b` stands, and leaves of its loops only the
  /// iteration `number`.
  void takeIteration(const Index &number);

private:
  BlockBuilder &b;
  Operation *scope;
  SmallVector<scf::ForOp> loops;
  Indices counts;
};

/// Returns how many iterations `loops` have together, by a guess if dynamic.
double estimateIterations(ArrayRef<scf::ForOp> loops);

/// Returns whether some part of `scope` has independent loops besides `taken`.
bool hasOtherIndependentLoops(Operation *scope, ArrayRef<scf::ForOp> taken);

/// Makes the threads of a block run the sequential code in `code` together.
/// They share its independent loops, all follow its other control flow, and
/// leave any other write to the first of them.
void shareAmongThreads(BlockBuilder &b, Block &code);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_LOOPSPREADER_H
