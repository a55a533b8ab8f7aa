//===- FactorStage.h - A factor's way into shared memory --------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_FACTORSTAGE_H
#define INGOT_LIB_GPUTILE_FACTORSTAGE_H

#include "BlockBuilder.h"
#include "ingot/Schedule/BlockTile.h"

namespace mlir::ingot {

/// The rows, the columns or the depth of a contraction: loops whose iterations
/// are numbered as one.
class MatrixAxis {
public:
  MatrixAxis(BlockBuilder &b, const Nest &nest, ArrayRef<int64_t> loops)
      : b(b), loops(loops), sizes(b.getSizes(nest, loops)),
        size(product(sizes)) {}

  const Index &getSize() const { return size; }
  int64_t getInnermostLoop() const { return loops.back(); }

  /// Returns how many of `count` iterations, from a multiple of `count` on,
  /// differ only in the innermost loop.
  int64_t getRunLanes(int64_t count) const;

  /// Moves `run` to the iteration `index`, and guards it against the end.
  void place(Run &run, const Index &index) const;

private:
  BlockBuilder &b;
  ArrayRef<int64_t> loops;
  Indices sizes;
  Index size;
};

/// Copies a block's share of one factor into shared memory, a step at a time.
/// The factor is computed on the way, once for all the threads that use it.
class FactorStage {
public:
  /// The block has the iterations of `outer` from `first` on, and those of the
  /// batch that `origin` has.
  FactorStage(BlockBuilder &b, const Factor &factor, const SharedLayout &layout,
              const MatrixAxis &outer, const MatrixAxis &depth, Indices origin,
              const Index &first);

  /// Starts the loads of the step whose first term is `term`. The values are
  /// whole vectors, since to take a narrow element out would wait for it.
  Scalars load(const Index &term);

  /// Returns zeros of the types that `load` gives.
  Scalars getPlaceholders();

  /// Stores the step from the element `start` of `shared` on. With `asHalves`,
  /// its elements are the halves of that buffer's.
  void store(const Index &term, ValueRange loaded, Value shared,
             const Index &start, bool asHalves);

private:
  /// Where a piece starts in the step, and whether the thread has one.
  struct Piece {
    Index outer, term;
    Value guard;
  };

  Run locateRun(const Piece &piece, const Index &term, int64_t lane) const;
  Value loadRun(const Access &read, Run run);

  BlockBuilder &b;
  const Factor &factor;
  const SharedLayout &layout;
  const MatrixAxis &outer;
  const MatrixAxis &depth;
  Indices origin;
  Index first;
  /// A piece is loaded in runs of this many elements.
  int64_t lanes;
  SmallVector<Piece, 0> pieces;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_FACTORSTAGE_H
