//===- Sheet.h - A job as rows and columns ----------------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_SHEET_H
#define INGOT_LIB_BATCH_SHEET_H

#include "Job.h"

namespace mlir::ingot::batch {

/// Integers by their index: `first` plus either the index times `stride`, or
/// an element of `list`, which starts with 0.
struct Sequence {
  int64_t first = 0;
  int64_t stride = 0;
  SmallVector<int64_t, 0> list;

  /// Returns `values`, with no list if they are evenly spaced.
  static Sequence of(ArrayRef<int64_t> values);

  int64_t operator[](int64_t index) const {
    return first + (list.empty() ? index * stride : list[index]);
  }
  Sequence slice(int64_t begin, int64_t count) const;

  /// Returns whether a vector of these positions takes one plain load.
  bool isRegular() const {
    return list.empty() && (stride == 0 || stride == 1);
  }
};

/// Where a stream is: at an origin, plus an offset for the row and one for the
/// column.
struct Track {
  Sequence rows;
  Sequence columns;
};

/// All or some of the elements of a job. Two axes can say any rank and any
/// order of axes, so sheets of all shapes run the same loops.
struct Sheet {
  /// Lays `job` out so that as many of its streams as possible are contiguous.
  static Sheet of(const Job &job);

  const Job *job;
  int64_t rows;
  int64_t columns;
  /// One for each stream of the job.
  SmallVector<Track, 0> tracks;

  Sheet sliceRows(int64_t begin, int64_t count) const;
  Sheet sliceColumns(int64_t begin, int64_t count) const;

  /// Returns roughly the cycles that the sheet takes on any processor.
  int64_t estimateCycles() const;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_SHEET_H
