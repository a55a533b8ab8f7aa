//===- AttentionProducts.h - The two products of an attention ---*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_ATTENTIONPRODUCTS_H
#define INGOT_LIB_GPUTILE_ATTENTIONPRODUCTS_H

#include "Team.h"
#include "ingot/Schedule/AttentionTiles.h"

#include <memory>

namespace mlir::ingot {

/// Multiplies the tiles in a block's shared memory. A thread's scores, weights
/// and results are row-major lists, with a row for each of its queries.
class AttentionProducts {
public:
  AttentionProducts(BlockBuilder &b, const AttentionTiles &tiles)
      : b(b), tiles(tiles),
        queries(b.addShared(tiles.element, tiles.getQuerySize())),
        stream(b.addShared(tiles.element, tiles.getStreamSize())),
        team(Team(b, tiles.team).getNumber()),
        member(Team(b, tiles.team).getMember()) {}
  virtual ~AttentionProducts() = default;

  /// The buffer of the queries, and that of the keys and then the values.
  Value getQueries() const { return queries; }
  Value getStream() const { return stream; }

  /// Return where the thread's rows, and its runs of keys and of features, are
  /// in the block's tiles.
  Index getQuery(int64_t row) const {
    return team + row * (tiles.queries / tiles.rows);
  }
  Index getKey(int64_t run) const {
    return (member + run * tiles.team) * tiles.getKeyLanes();
  }
  Index getFeature(int64_t run) const {
    return (member + run * tiles.team) * tiles.featureLanes;
  }

  /// Adds the products of the queries and the keys to `scores`.
  virtual Scalars multiplyKeys(ValueRange scores) = 0;

  /// Takes the weights for `weighValues`. A barrier must come between the two.
  virtual void postWeights(ValueRange weights) = 0;

  /// Returns the values, summed by their weights.
  virtual Scalars weighValues() = 0;

protected:
  BlockBuilder &b;
  const AttentionTiles &tiles;
  Value queries;
  Value stream;
  Index team;
  Index member;
};

std::unique_ptr<AttentionProducts>
getScalarAttentionProducts(BlockBuilder &b, const AttentionTiles &tiles);
std::unique_ptr<AttentionProducts>
getMmaAttentionProducts(BlockBuilder &b, const AttentionTiles &tiles);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_ATTENTIONPRODUCTS_H
