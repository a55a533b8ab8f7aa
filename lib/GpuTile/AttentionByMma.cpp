//===- AttentionByMma.cpp - Attention's products, by mma.sync -------------===//
//
// A subgroup has 16 queries. The scores of 16 keys come out of the first
// product in just the registers that the second takes its left operand from, so
// the weights never leave them. They are rounded to the operands' type.
//
//===----------------------------------------------------------------------===//

#include "AttentionProducts.h"
#include "Mma.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ingot;

/// `ldmatrix` loads four squares with this side, each row of which one lane
/// locates. Together they are a square of twice the side.
static constexpr int64_t kSquareSide = 8;
static constexpr int64_t kFourSquaresSide = 2 * kSquareSide;

static Value packPair(BlockBuilder &b, Value low, Value high) {
  Scalars halves;
  for (Value half : {low, high})
    halves.push_back(arith::BitcastOp::create(b, b.getI16Type(), half));
  return LLVM::BitcastOp::create(
      b, b.getI32Type(),
      vector::FromElementsOp::create(b, VectorType::get(2, b.getI16Type()),
                                     halves));
}

namespace {
class MmaAttentionProducts : public AttentionProducts {
public:
  MmaAttentionProducts(BlockBuilder &b, const AttentionTiles &tiles)
      : AttentionProducts(b, tiles), line(b.getLane() % kSquareSide),
        oddSquare(b.getLane() / kSquareSide % 2),
        lateSquare(b.getLane() / kFourSquaresSide) {}

  Scalars multiplyKeys(ValueRange scores) override;
  void postWeights(ValueRange weights) override;
  Scalars weighValues() override;

private:
  /// Adds `lhs` times the four squares `rhs` to 16 columns of `sums`, from
  /// `first` on.
  void accumulate(ValueRange lhs, ValueRange rhs, int64_t first, Scalars &sums);

  /// The row that the lane locates, and in which of the four squares.
  Index line, oddSquare, lateSquare;
  /// For each 16 keys, the left operand.
  SmallVector<Scalars> posted;
};
} // namespace

void MmaAttentionProducts::accumulate(ValueRange lhs, ValueRange rhs,
                                      int64_t first, Scalars &sums) {
  for (int64_t half : {0, 1}) {
    Value *upper = &sums[first / tiles.team + 2 * half];
    Value *lower = upper + sums.size() / 2;
    Scalars results = buildMma(b, tiles.element, lhs, rhs.slice(2 * half, 2),
                               {upper[0], upper[1], lower[0], lower[1]});
    std::copy_n(results.begin(), 2, upper);
    std::copy_n(results.begin() + 2, 2, lower);
  }
}

Scalars MmaAttentionProducts::multiplyKeys(ValueRange scores) {
  int64_t pitch = tiles.getDepthPitch();
  Index query =
      b.getSubgroup() * kSquareSide + line + oddSquare * (tiles.queries / 2);
  Index left = query * pitch + lateSquare * kSquareSide;
  Index right =
      (line + lateSquare * kSquareSide) * pitch + oddSquare * kSquareSide;
  Scalars sums = scores;
  for (int64_t depth = 0; depth < tiles.depth; depth += kFourSquaresSide) {
    Scalars lhs = loadSquares(b, queries, left + depth, /*transposed=*/false);
    for (int64_t key = 0; key < tiles.keys; key += kFourSquaresSide)
      accumulate(lhs,
                 loadSquares(b, stream, right + key * pitch + depth,
                             /*transposed=*/false),
                 key, sums);
  }
  return sums;
}

void MmaAttentionProducts::postWeights(ValueRange weights) {
  posted.assign(tiles.keys / kFourSquaresSide, {});
  int64_t columns = tiles.getThreadKeys();
  for (int64_t column = 0; column < columns; column += 2)
    for (int64_t first : {column, columns + column}) {
      Value low = b.convertFloat(weights[first], tiles.element);
      Value high = b.convertFloat(weights[first + 1], tiles.element);
      posted[column * tiles.team / kFourSquaresSide].push_back(
          packPair(b, low, high));
    }
}

Scalars MmaAttentionProducts::weighValues() {
  int64_t pitch = tiles.getValuePitch();
  Index right =
      (line + oddSquare * kSquareSide) * pitch + lateSquare * kSquareSide;
  Scalars sums(tiles.rows * tiles.getThreadFeatures(),
               b.getConstant(b.getF32Type(), 0));
  for (const Scalars &lhs : posted) {
    for (int64_t first = 0; first < tiles.features; first += kFourSquaresSide)
      accumulate(lhs,
                 loadSquares(b, stream, right + first, /*transposed=*/true),
                 first, sums);
    right = right + kFourSquaresSide * pitch;
  }
  return sums;
}

std::unique_ptr<AttentionProducts>
ingot::getMmaAttentionProducts(BlockBuilder &b, const AttentionTiles &tiles) {
  return std::make_unique<MmaAttentionProducts>(b, tiles);
}
