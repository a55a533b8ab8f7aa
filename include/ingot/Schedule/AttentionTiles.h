//===- AttentionTiles.h - What a block holds of an attention ----*- C++ -*-===//

#ifndef INGOT_SCHEDULE_ATTENTIONTILES_H
#define INGOT_SCHEDULE_ATTENTIONTILES_H

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Nest/Nest.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// The tiles that a GPU's block keeps in shared memory, and a thread's share of
/// them: the block's queries, the keys or the values of one step, and the
/// weights between them.
struct AttentionTiles {
  int64_t queries;
  int64_t keys;
  int64_t features;
  /// A team of threads shares `rows` queries. Its members divide the keys for
  /// the first product and, in runs, the features for the second.
  int64_t team;
  int64_t rows;
  int64_t featureLanes;
  /// What shared memory holds: the type of the sums, or for `mma.sync` that of
  /// the operands.
  Type element;
  /// How much of the depth the tiles of queries and keys hold at a time.
  int64_t depth = 0;

  /// Returns the tiles of `schedule`, unless it does not suit `nest`.
  static std::optional<AttentionTiles>
  of(const Nest &nest, ScheduleAttr schedule, const Target &target);

  /// Sets `depth` to as much as fits, and fails if nothing does.
  LogicalResult fitDepth(const Nest &nest, const Target &target);
  bool holdsWholeDepth(const Nest &nest) const;

  int64_t getBytes() const { return element.getIntOrFloatBitWidth() / 8; }
  bool usesMma() const { return getBytes() == 2; }

  /// Returns the elements of the widest access to shared memory.
  int64_t getLanes() const { return 16 / getBytes(); }

  int64_t getThreadKeys() const { return keys / team; }
  int64_t getThreadFeatures() const { return features / team; }
  int64_t getKeyLanes() const { return usesMma() ? 2 : 1; }

  /// Rows are padded, so that those that are accessed together start in
  /// different banks.
  int64_t getDepthPitch() const { return depth + getLanes(); }
  int64_t getValuePitch() const { return features + getLanes(); }
  int64_t getWeightPitch() const { return keys + std::min<int64_t>(team, 16); }

  int64_t getQuerySize() const { return queries * getDepthPitch(); }
  /// Keys and values take turns in one buffer.
  int64_t getStreamSize() const {
    return keys * std::max(getDepthPitch(), getValuePitch());
  }
  /// `mma.sync` takes the weights from the registers that they arise in.
  int64_t getWeightSize() const {
    return usesMma() ? 0 : queries * getWeightPitch();
  }
};

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_ATTENTIONTILES_H
