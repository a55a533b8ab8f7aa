//===- AttentionByScalars.cpp - Attention's products, by multiply-adds ----===//
//
// Each product loads 16 bytes at a time along its sum. The weights reach the
// other members of their team through shared memory.
//
//===----------------------------------------------------------------------===//

#include "AttentionProducts.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

/// A turn of a loop has about this many multiply-adds, which hide its loads.
static constexpr int64_t kMultiplyAddsPerTurn = 128;

namespace {
class ScalarAttentionProducts : public AttentionProducts {
public:
  ScalarAttentionProducts(BlockBuilder &b, const AttentionTiles &tiles)
      : AttentionProducts(b, tiles),
        posted(b.addShared(tiles.element, tiles.getWeightSize())),
        step(tiles.getLanes()) {}

  Scalars multiplyKeys(ValueRange scores) override;
  void postWeights(ValueRange weights) override;
  Scalars weighValues() override;

private:
  /// Returns `step` elements of `buffer` for each of the thread's queries.
  SmallVector<Scalars> loadRows(Value buffer, int64_t pitch,
                                const Index &first) {
    return llvm::map_to_vector(llvm::seq(tiles.rows), [&](int64_t row) {
      return b.loadAt(buffer, getQuery(row) * pitch + first, step);
    });
  }

  /// Builds a loop over `terms` that adds `step` of them at a time to `sums`.
  Scalars addUp(int64_t terms, ValueRange sums,
                function_ref<void(const Index &, Scalars &)> addStep);

  Value posted;
  int64_t step;
};
} // namespace

Scalars ScalarAttentionProducts::addUp(
    int64_t terms, ValueRange sums,
    function_ref<void(const Index &, Scalars &)> addStep) {
  int64_t turn = step;
  while (turn * std::ssize(sums) < kMultiplyAddsPerTurn &&
         terms % (2 * turn) == 0)
    turn *= 2;
  return b.addLoop(0, terms, turn, sums,
                   [&](const Index &first, ValueRange before) {
                     Scalars after = before;
                     for (int64_t next = 0; next < turn; next += step)
                       addStep(first + next, after);
                     return after;
                   });
}

Scalars ScalarAttentionProducts::multiplyKeys(ValueRange scores) {
  int64_t pitch = tiles.getDepthPitch();
  int64_t columns = tiles.getThreadKeys();
  return addUp(tiles.depth, scores, [&](const Index &first, Scalars &sums) {
    SmallVector<Scalars> lhs = loadRows(queries, pitch, first);
    SmallVector<Scalars> rhs;
    for (int64_t column : llvm::seq(columns))
      rhs.push_back(b.loadAt(stream, getKey(column) * pitch + first, step));
    for (int64_t next : llvm::seq(step))
      for (auto [index, sum] : llvm::enumerate(sums))
        sum = math::FmaOp::create(b, lhs[index / columns][next],
                                  rhs[index % columns][next], sum);
  });
}

void ScalarAttentionProducts::postWeights(ValueRange weights) {
  int64_t columns = tiles.getThreadKeys();
  for (int64_t row : llvm::seq(tiles.rows))
    for (int64_t column : llvm::seq(columns))
      b.storeAt(posted, getQuery(row) * tiles.getWeightPitch() + getKey(column),
                weights[row * columns + column]);
}

Scalars ScalarAttentionProducts::weighValues() {
  int64_t width = tiles.getThreadFeatures();
  Scalars zeros(tiles.rows * width, b.getConstant(tiles.element, 0));
  return addUp(tiles.keys, zeros, [&](const Index &first, Scalars &sums) {
    SmallVector<Scalars> lhs = loadRows(posted, tiles.getWeightPitch(), first);
    for (int64_t next : llvm::seq(step)) {
      Index start = (first + next) * tiles.getValuePitch();
      Scalars values;
      for (int64_t run : llvm::seq(width / tiles.featureLanes))
        values.append(
            b.loadAt(stream, start + getFeature(run), tiles.featureLanes));
      for (auto [index, sum] : llvm::enumerate(sums))
        sum = math::FmaOp::create(b, lhs[index / width][next],
                                  values[index % width], sum);
    }
  });
}

std::unique_ptr<AttentionProducts>
ingot::getScalarAttentionProducts(BlockBuilder &b,
                                  const AttentionTiles &tiles) {
  return std::make_unique<ScalarAttentionProducts>(b, tiles);
}
