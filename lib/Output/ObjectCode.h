//===- ObjectCode.h - A model's code, compiled in parallel ------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_OBJECTCODE_H
#define INGOT_LIB_OUTPUT_OBJECTCODE_H

#include "Model.h"
#include "ingot/Output/Output.h"

namespace mlir::ingot {

struct ObjectCode {
  /// One object file, without the weights.
  SmallString<0> bytes;
  /// A bound on the stack that the deepest chain of the model's calls takes.
  int64_t stackBytes = 0;
};

/// Compiles all levels of `model` on the threads of its context, and takes
/// their modules apart for it.
FailureOr<ObjectCode>
compileToObject(const Model &model, const OutputOptions &options, Timer timer);

/// Writes all levels of `model` as one module of optimised LLVM IR, or as
/// assembly.
LogicalResult writeListing(const Model &model, const OutputOptions &options,
                           raw_ostream &os);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_OBJECTCODE_H
