//===- UnsupportedOps.h - All that a model would need -----------*- C++ -*-===//

#ifndef INGOT_LOWERING_UNSUPPORTEDOPS_H
#define INGOT_LOWERING_UNSUPPORTEDOPS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace mlir::ingot::lowering {

/// Counts the ops that have no lowering, so that one error lists them all.
class UnsupportedOps {
public:
  /// `noun` is what the format has names for, such as "node".
  explicit UnsupportedOps(StringRef noun) : noun(noun) {}

  /// Counts a use of `op`, which a user can find by the name `place`.
  void add(const std::string &op, StringRef place);

  /// Refuses the model if any op was counted.
  void requireNone() const;

private:
  struct Uses {
    int64_t count = 0;
    StringRef first;
  };

  StringRef noun;
  std::map<std::string, Uses> ops;
};

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_UNSUPPORTEDOPS_H
