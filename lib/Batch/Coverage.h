//===- Coverage.h - What later insertions leave visible ---------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_COVERAGE_H
#define INGOT_LIB_BATCH_COVERAGE_H

#include "Sheet.h"

#include <map>

namespace mlir::ingot::batch {

/// The elements of one result that some sheet writes. With overlaps settled
/// here, sheets can run in any order.
class Coverage {
public:
  /// Adds to `visible` the parts of `sheet` that no earlier one covers.
  void add(const Sheet &sheet, SmallVectorImpl<Sheet> &visible);

private:
  /// Half-open ranges, in increasing order.
  using Ranges = SmallVector<std::pair<int64_t, int64_t>, 1>;

  /// Covers `count` positions from `position` on, which are the columns from
  /// `column` on. Adds those that were free to `free`.
  void claim(int64_t position, int64_t count, int64_t column, Ranges &free);

  /// Covers all of `sheet` at once, if it writes one run that is wholly free.
  bool claimWhole(const Sheet &sheet);

  /// The end of each covered range, by its beginning. No two touch.
  std::map<int64_t, int64_t> covered;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_COVERAGE_H
