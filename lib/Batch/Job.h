//===- Job.h - A piece as shared code and its own data ----------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_JOB_H
#define INGOT_LIB_BATCH_JOB_H

#include "Trace.h"

namespace mlir::ingot::batch {

/// One line of a job's code. It holds no size, position or constant, so that
/// many jobs have the same code.
struct Step {
  enum Kind : uint8_t {
    /// The element of the job's next stream.
    Read,
    /// The op `name`, with `attributes`, on earlier steps.
    Apply,
    /// The steps between these two run once for each term. `EndSum` is the sum
    /// of the last of them.
    BeginSum,
    EndSum,
  };
  Kind kind;
  Type type;
  StringRef name;
  DictionaryAttr attributes;
  SmallVector<int64_t, 2> operands;

  bool operator==(const Step &) const = default;
};

/// A position in a tensor, or a constant.
struct Origin {
  Value source;
  int64_t offset = 0;
  TypedAttr constant;
};

/// The elements that a job writes, or that one of its steps reads.
struct Stream {
  /// One for each term, or just one outside a sum.
  SmallVector<Origin, 1> origins;
  /// One for each loop of the job.
  SmallVector<int64_t> strides;
};

/// Computes a piece. Every element is the value of the last step.
struct Job {
  /// Rolls the sums of `trace` up into loops, those that were written out term
  /// by term too, so that the code does not depend on how many terms there are.
  static Job of(const Trace &trace);

  /// Which result of the batch it writes.
  int64_t output = 0;
  SmallVector<int64_t> extents;
  SmallVector<Step, 0> code;
  /// What it writes, and then what it reads.
  SmallVector<Stream, 0> streams;
};

llvm::hash_code hashCode(ArrayRef<Step> code);

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_JOB_H
