//===- Target.h - What differs between processors ---------------*- C++ -*-===//

#ifndef INGOT_TARGET_TARGET_H
#define INGOT_TARGET_TARGET_H

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>

namespace mlir::ingot {

/// All that the schedules and the code generator know about a processor.
struct Target {
  /// The name that `--target` takes.
  StringRef name;
  /// LLVM's triple and processor.
  StringRef triple;
  StringRef cpu;
  /// The instruction sets that the output needs, for people to read.
  StringRef instructions;

  int64_t vectorBytes;
  int64_t vectorRegisters;
  /// Vector multiply-adds and vector loads that can start in one cycle.
  int64_t multiplyAddPorts;
  int64_t loadPorts;
  /// Cycles until the result of a multiply-add can feed the next one.
  int64_t multiplyAddLatency;
  /// The data caches of one core.
  int64_t l1Bytes;
  int64_t l2Bytes;

  /// Returns every target.
  static ArrayRef<Target> all();

  /// Returns the target `name`. "host" is the best one that this processor
  /// runs.
  static std::optional<Target> lookup(StringRef name);

  /// Returns the target that the `ingot.target` attribute of the module around
  /// `op` names, or the host if there is none. Reports an unknown name.
  static FailureOr<Target> of(Operation *op);
};

} // namespace mlir::ingot

#endif // INGOT_TARGET_TARGET_H
