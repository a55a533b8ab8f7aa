//===- Plan.h - What the compiler made of a model ---------------*- C++ -*-===//

#ifndef INGOT_INSPECT_PLAN_H
#define INGOT_INSPECT_PLAN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::ingot::inspect {

struct Kernel {
  std::string name;
  std::string kind;
  /// Why it is on the generic path, or an empty string if it is not.
  std::string fallback;
};

struct Member {
  std::string node;
  /// Whether the node has left no trace, as when it became part of a softmax.
  /// It then goes with the first node that reads it.
  bool isAbsorbed = false;
};

struct Dispatch {
  size_t kernel = 0;
  /// The node that the kernel is built around, and the sizes of its loops.
  std::string node;
  std::string loops;
  /// In the model's order.
  std::vector<Member> members;
};

struct Placement {
  int64_t offset;
  int64_t bytes;
  /// The first and the last dispatch that need the buffer.
  size_t first;
  size_t last;
};

struct Arena {
  /// As in the report.
  static constexpr int64_t kWorkers = 2;

  /// Returns, for example, "2 workers, batch=1".
  std::string describeCall() const;

  /// The size of each dimension, for which the buffers are placed.
  std::vector<std::pair<std::string, int64_t>> sizes;
  std::vector<Placement> buffers;
};

struct Plan {
  /// Returns the numbers of the dispatches of each kernel.
  std::vector<std::vector<size_t>> groupByKernel() const;

  std::vector<Kernel> kernels;
  /// In program order, with each branch, and with a loop once.
  std::vector<Dispatch> dispatches;
  Arena arena;
};

/// Watches a module go through the pipeline. IR that was saved after a stage
/// may skip the notes of earlier ones.
class PlanRecorder {
public:
  /// After `import`, while every node has ops of its own.
  void noteNodes(ModuleOp module);

  /// After `schedule`. Changes locations, so that dispatches can be traced.
  void noteGroups(ModuleOp module);

  /// After `plan`.
  Plan finish(ModuleOp module) &&;

private:
  struct Node {
    std::string name;
    /// The number of the first node that reads this one.
    std::optional<size_t> reader;
  };

  struct Group {
    Dispatch dispatch;
    std::string fallback;
  };

  void addAbsorbedNodes();

  std::vector<Node> nodes;
  llvm::StringMap<size_t> numbers;
  std::vector<Group> groups;
};

} // namespace mlir::ingot::inspect

#endif // INGOT_INSPECT_PLAN_H
