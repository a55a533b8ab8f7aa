//===- VectorDemand.h - What code asks of a vector unit ---------*- C++ -*-===//
//
// RISC-V joins 1, 2, 4 or 8 of its 32 registers into one vector. Larger groups
// take fewer instructions and leave room for fewer values, so each loop gets
// the largest at which its own values fit.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_SCHEDULE_VECTORDEMAND_H
#define INGOT_SCHEDULE_VECTORDEMAND_H

#include "ingot/Nest/Nest.h"
#include "ingot/Target/Target.h"

namespace mlir::linalg {
class GenericOp;
} // namespace mlir::linalg

namespace mlir::ingot {

/// A scalable vector has its `lanes` once for each block of a register.
constexpr int64_t kVectorBlockBits = 64;
constexpr int64_t kMaxRegistersInGroup = 8;

/// One lane means scalar code, so a scalable vector has at least two.
constexpr int64_t kMinScalableLanes = 2;

/// What some scalar code needs in order to run on vectors.
struct VectorDemand {
  /// How many vectors are live at once, with masks and the temporaries of math
  /// functions.
  int64_t vectors = 0;
  /// The widest integer and float among them.
  int64_t integerBits = 0;
  int64_t floatBits = 0;

  /// Measures code whose vectors run along `loop`. That of a head or a tail
  /// includes the vector that it shares with the anchor.
  static VectorDemand of(linalg::GenericOp op, int64_t loop);
  static VectorDemand ofHead(const Nest &nest, int64_t loop);
  static VectorDemand ofTail(const Nest &nest, int64_t loop);

  /// Returns whether the vectors of `target` hold these elements.
  bool suits(const Target &target) const;

  /// Returns how many registers one scalable vector of `lanes` takes.
  int64_t getGroupSize(int64_t lanes) const;

  /// Returns whether the code runs with no spill on scalable vectors of
  /// `lanes`, while `taken` registers hold something else.
  bool fits(int64_t lanes, int64_t taken, const Target &target) const;

  /// Returns the most lanes, up to `lanes`, that the code should run on.
  int64_t fitLanes(int64_t lanes, const Target &target) const;
};

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_VECTORDEMAND_H
