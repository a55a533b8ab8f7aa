//===- AnalysisExtentTest.cpp - Tests of extents, offsets and views -------===//

#include "ingot/Analysis/View.h"
#include "mlir/IR/Block.h"
#include "mlir/IR/BuiltinTypes.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Has a `tensor<?x6x?xf32>`, whose sizes are `m`, 6 and `n`.
class SymbolicTest : public testing::Test {
protected:
  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder b{&context};
  Block block;
  Value tensor = block.addArgument(
      RankedTensorType::get({ShapedType::kDynamic, 6, ShapedType::kDynamic},
                            b.getF32Type()),
      b.getUnknownLoc());
  Extent m = Extent::of(tensor, 0);
  Extent n = Extent::of(tensor, 2);
  View whole = View::of(tensor);
};
} // namespace

TEST_F(SymbolicTest, ProductsCommute) {
  EXPECT_EQ(m * 2 * n * 3, n * m * 6);
  EXPECT_NE(m * m * n, m * n * n);
  EXPECT_EQ((m * 0).getStatic(), 0);
  EXPECT_EQ(m.getStatic(), std::nullopt);
}

TEST_F(SymbolicTest, DivisionIsExactForAllValues) {
  EXPECT_EQ((m * n * 6).divide(n * -2), m * -3);
  EXPECT_EQ((m * m).divide(m), m);
  EXPECT_EQ(Extent(0).divide(m), Extent(0));
  EXPECT_EQ((m * 6).divide(4), std::nullopt);
  EXPECT_EQ(m.divide(n), std::nullopt);
  EXPECT_EQ(m.divide(0), std::nullopt);
}

TEST_F(SymbolicTest, LikeTermsCancel) {
  Offset offset;
  offset += m * n * 2;
  offset += 5;
  EXPECT_EQ(offset.getStatic(), std::nullopt);
  Offset scaled = offset * 3;
  scaled += n * m * -6;
  EXPECT_EQ(scaled.getStatic(), 15);
  EXPECT_TRUE((offset * 0).isZero());
}

TEST_F(SymbolicTest, ShapesRefineToTheirCommonSplit) {
  EXPECT_EQ(refineShapes({6, 4}, {2, 1, 12}), Shape({2, 3, 4}));
  EXPECT_EQ(refineShapes({m * 6, n}, {m, n * 6}), Shape({m, 6, n}));
  EXPECT_EQ(refineShapes({1, 1}, {}), Shape());
  EXPECT_EQ(refineShapes({2, 3}, {3, 2}), std::nullopt);
  EXPECT_EQ(refineShapes({m, n}, {n, m}), std::nullopt);
  EXPECT_EQ(refineShapes({2, 4}, {4}), std::nullopt);
  EXPECT_EQ(refineShapes({0, 4}, {4, 0}), std::nullopt);
}

TEST_F(SymbolicTest, OnlyAWholeDenseViewIsAReshape) {
  EXPECT_TRUE(whole.broadcast(1, 1).isReshape());
  EXPECT_FALSE(whole.broadcast(1, 2).isDense());
  EXPECT_FALSE(whole.permute({1, 0, 2}).isDense());
  EXPECT_TRUE(whole.slice(0, 0, 1).isDense());
  EXPECT_FALSE(whole.slice(0, 0, 1).isReshape());
}

TEST_F(SymbolicTest, TheDenseOrderUndoesATranspose) {
  View turned = whole.permute({2, 0, 1}).broadcast(0, 5);
  EXPECT_EQ(turned.getDenseOrder(), SmallVector<int64_t>({2, 3, 1}));
  EXPECT_EQ(whole.slice(1, 0, 3).getDenseOrder(), std::nullopt);
}

TEST_F(SymbolicTest, ReversingTwiceChangesNothing) {
  View reversed = whole.slice(1, 5, 6, -1);
  EXPECT_EQ(reversed.strides, Shape({n * 6, n * -1, 1}));
  EXPECT_EQ(reversed.slice(1, 5, 6, -1), whole);
}

TEST_F(SymbolicTest, AStridedViewReshapesOnlyWithinItsRuns) {
  View turned = whole.permute({2, 0, 1});
  EXPECT_EQ(turned.coalesce().sizes, Shape({n, m * 6}));
  EXPECT_EQ(turned.reshape({n, m * 2, 3}),
            View({tensor, {}, {n, m * 2, 3}, {1, n * 3, n}}));
  EXPECT_EQ(turned.reshape({n * m, 6}), std::nullopt);
}

TEST_F(SymbolicTest, OnlyLinearMapsAreViews) {
  AffineExpr i = b.getAffineDimExpr(0);
  AffineExpr k = b.getAffineDimExpr(1);
  AffineExpr zero = b.getAffineConstantExpr(0);
  auto through = [&](ArrayRef<AffineExpr> indices) {
    return whole.through(AffineMap::get(2, 0, indices, &context), {2, 3});
  };
  View window{tensor, {}, {2, 3}, {n * 2, n}};
  window.offset += n;
  EXPECT_EQ(through({zero, i * 2 + k + 1, zero}), window);
  EXPECT_EQ(through({zero, i.floorDiv(2), k}), std::nullopt);
  // The stride of this diagonal would be a sum.
  EXPECT_EQ(through({zero, i, i}), std::nullopt);
}
