//===- Chain.h - Kernels that run band by band together ---------*- C++ -*-===//

#ifndef INGOT_FUSE_CHAIN_H
#define INGOT_FUSE_CHAIN_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// One group of a chain. Its result is a batch of images, each of `height` rows
/// of `rowElements`.
struct ChainLink {
  FusedOp op;
  ScheduleAttr schedule;
  Nest nest;
  int64_t height = 0;
  int64_t rowElements = 0;
  /// The loop that walks down an image, by `unit` iterations a row. It walks
  /// the batch too, unless that has a loop of its own.
  int64_t bandLoop = 0;
  int64_t unit = 1;
  int64_t batchLoop = -1;
  /// Row `r` reads `span` rows of the link before, from `r * pace + start` on.
  /// Those outside the image are padding.
  int64_t pace = 1;
  int64_t start = 0;
  int64_t span = 1;

  Type getElementType() const;
};

/// The rows of one link that a step of the chain needs.
struct ChainBand {
  int64_t rows;
  /// How far they move from a step to the next.
  int64_t advance;
  /// How many of the last are read again in the next step.
  int64_t kept;
};

/// Scheduled reductions, each of which reads a few rows of the one before for a
/// row of its own.
struct Chain {
  Extent batch;
  SmallVector<ChainLink, 0> links;

  /// Returns `groups` as a chain. Only the next may read each but the last.
  static std::optional<Chain> of(ArrayRef<FusedOp> groups);

  /// Returns the body of an `ingot.fused`, or of the kernel made of it, as one.
  static std::optional<Chain> ofKernel(Block &body);

  /// Returns a band for each link, where the last takes `step` rows at a time.
  /// Fails if that is too few for the rows that are kept to move aside at once.
  std::optional<SmallVector<ChainBand>> getBands(int64_t step) const;
};

} // namespace mlir::ingot

#endif // INGOT_FUSE_CHAIN_H
