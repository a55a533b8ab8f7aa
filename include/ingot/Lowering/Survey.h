//===- Survey.h - What a model's file declares ------------------*- C++ -*-===//

#ifndef INGOT_LOWERING_SURVEY_H
#define INGOT_LOWERING_SURVEY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mlir::ingot {

/// What an importer learns of a model, in the format's own terms. Most of it
/// comes before any lowering, so it is there even if the model is refused.
struct Survey {
  struct Axis {
    /// Negative if it is dynamic, and then it may have a name.
    int64_t size = -1;
    std::string name;
  };

  struct Port {
    std::string name;
    /// As NumPy spells it.
    std::string type;
    /// Absent if the rank is not given.
    std::optional<std::vector<Axis>> shape;
  };

  struct Uses {
    int64_t count = 0;
    std::string firstNode;
    bool isSupported = true;
  };

  /// Counts a use of `op`, which a user can find by the name `node`.
  void addNode(const std::string &op, StringRef node, bool isSupported);

  /// Refuses the model, with one error that lists them all, if it has ops with
  /// no lowering. `noun` is what the format has names for, such as "node".
  void requireSupported(StringRef noun) const;

  /// Empty unless an importer has recognised the file.
  std::string format;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, Uses> ops;
  llvm::StringMap<std::string> opOfNode;
  /// The names of the files in the model's folder that it refers to.
  std::vector<std::string> externalData;
};

} // namespace mlir::ingot

#endif // INGOT_LOWERING_SURVEY_H
