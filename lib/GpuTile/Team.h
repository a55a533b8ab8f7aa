//===- Team.h - The threads that share a row --------------------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_TEAM_H
#define INGOT_LIB_GPUTILE_TEAM_H

#include "BlockBuilder.h"

namespace mlir::ingot {

/// Divides a block into teams of `size` threads, whose members lie `stride`
/// threads apart. Both are powers of two.
class Team {
public:
  explicit Team(BlockBuilder &b, int64_t size = 1, int64_t stride = 1)
      : b(b), size(size), stride(stride) {}

  int64_t getSize() const { return size; }

  /// Returns which of the block's teams a thread is in, and its place in that.
  Index getNumber() const;
  Index getMember() const { return b.getThread() / stride % size; }

  /// Combines each of `values` over the team, in a fixed order, and gives every
  /// member the results. The whole block must take part, and not in a loop if a
  /// team spans subgroups.
  using Combine = function_ref<Value(Value, Value)>;
  Scalars reduce(Scalars values, Combine combine) const;
  Scalars sum(Scalars values) const;

private:
  /// Combines the values of each `members` neighbours, all in one subgroup.
  void shuffle(Scalars &values, int64_t members, Combine combine) const;

  BlockBuilder &b;
  int64_t size;
  int64_t stride;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_TEAM_H
