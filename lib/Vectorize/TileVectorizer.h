//===- TileVectorizer.h - One generic as vector ops -------------*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_TILEVECTORIZER_H
#define INGOT_LIB_VECTORIZE_TILEVECTORIZER_H

#include "StripLoop.h"
#include "ingot/Analysis/Combiner.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// One vector of the iteration space.
struct Point {
  SmallVector<Offset> indices;
  Lanes lanes;
};

/// An output that the reduction loops leave in place, and so in registers.
struct Accumulator {
  int64_t operand;
  std::optional<Combiner> combiner;
};

/// Vectorizes one generic. Accumulators are kept as a flat list, by interleaved
/// set, then by point, then by output.
class TileVectorizer {
public:
  TileVectorizer(linalg::GenericOp op, VectorAttr plan, const Target &target)
      : op(op), plan(plan), target(target),
        whole{plan.getLanes(), target.scalable && plan.getLanes() > 1},
        b(op.getLoc(), op) {}

  LogicalResult analyze();
  void build();

private:
  SmallVector<Point> getPoints(ArrayRef<Strip> strips) const;
  Value getPosition(const View &operand, const Point &point);
  SmallVector<Value> loadTransposed(const View &operand,
                                    ArrayRef<Point> points);
  SmallVector<SmallVector<Value>> loadAhead(ArrayRef<Point> points);
  Value load(const View &operand, const Point &point);
  void prefetch(const View &operand, const Point &point);
  void store(Value value, const View &operand, const Point &point);
  SmallVector<Value> buildStep(ArrayRef<Point> points, ValueRange partial);
  /// These take the outermost reduction loop with one dot product.
  LogicalResult analyzeGroup();
  SmallVector<Value> buildGroupStep(ArrayRef<Point> points, ValueRange partial);
  SmallVector<Value> buildVectorLoop(const Offset &start, const Extent &extent,
                                     ValueRange carried, StripBody body);
  SmallVector<Value> buildInnermost(ArrayRef<Point> points, const Offset &start,
                                    const Extent &extent, ValueRange partial);
  SmallVector<Value> buildBlocks(ArrayRef<Point> points, ValueRange partial);
  SmallVector<Value> buildReduction(size_t depth, ArrayRef<Point> points,
                                    ValueRange partial);
  SmallVector<Value> buildIdentities(size_t count);
  Value combine(size_t index, Value lhs, Value rhs);
  void buildTile(ArrayRef<Point> points);

  bool reducesLanes() const {
    return llvm::is_contained(reductions, plan.getLoop());
  }
  bool isOuterProduct() const;
  void separateLoads();
  int64_t getNumSets() const {
    if (!reducesLanes())
      return plan.getInterleave();
    return whole.scalable ? 1 : plan.getVectors();
  }

  linalg::GenericOp op;
  VectorAttr plan;
  const Target &target;
  /// All the lanes of a vector.
  Lanes whole;
  ImplicitLocOpBuilder b;
  /// Each operand over all the loops, with a flat buffer as its source.
  SmallVector<View, 0> operands;
  Shape extents;
  /// Outermost first. The vector loop is last, if it is one of them.
  SmallVector<int64_t> reductions;
  SmallVector<int64_t> unrolled;
  SmallVector<Accumulator> accumulators;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_TILEVECTORIZER_H
