//===- Cases.h - Sheets by their code, and in tasks -------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_CASES_H
#define INGOT_LIB_BATCH_CASES_H

#include "Sheet.h"

namespace mlir::ingot::batch {

/// Sheets that run the same code: one region of an `ingot.batch`.
struct Case {
  SmallVector<Sheet, 0> sheets;
  /// The first sheet of each task, and then the number of sheets.
  SmallVector<int64_t> taskStarts;
  int64_t cycles = 0;

  int64_t getNumTasks() const { return std::ssize(taskStarts) - 1; }
};

/// Sorts `sheets` into as few cases as their speed allows, and into tasks of
/// about equal work, for which it cuts the large ones.
SmallVector<Case, 0> formCases(SmallVector<Sheet, 0> sheets);

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_CASES_H
