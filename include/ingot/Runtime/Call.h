//===- Call.h - A model bound to its buffers --------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_CALL_H
#define INGOT_RUNTIME_CALL_H

#include "ingot/Runtime/Instance.h"

#include <map>
#include <optional>

struct ingot_pool;

namespace mlir::ingot::runtime {

struct CallOptions {
  /// Each is `FILE` or `NAME=FILE`, where a file may be `ARCHIVE:ARRAY`.
  std::vector<std::string> inputs;
  /// Sizes of dimensions, by name. Inputs must agree with them.
  std::map<std::string, int64_t> dimensions;
  /// Whether a missing input is made up, or is an error.
  bool makeUpInputs = false;
  /// 0 means one for each available core.
  int32_t threads = 0;
};

/// Returns the file of each of `count` `ports`, or an empty string. Each
/// argument is `NAME=FILE`, or a `FILE` for the first port that has none.
std::vector<std::string> assignFiles(const std::vector<std::string> &arguments,
                                     const ingot_tensor *const *ports,
                                     int32_t count, const std::string &role);

/// All that a call of a model needs, checked and allocated.
class Call {
public:
  Call(const ingot_descriptor &model, const CallOptions &options);

  /// Borrows `tensors`, one for each input, whose types and static sizes fit.
  Call(const ingot_descriptor &model,
       const std::vector<const Tensor *> &tensors, int32_t threads);

  /// Calls the model once. Throws if it returns an error.
  void run();

  bool isOnGpu() const { return instance.isOnGpu(); }

  /// Repeats the GPU's part of the latest call, without the copies.
  void replay(int64_t count) { instance.replay(dimensions, count); }

  const std::vector<Tensor> &getOutputs() const { return outputs; }
  std::vector<Tensor> takeOutputs() && { return std::move(outputs); }
  /// Returns the paths of the files that the inputs came from.
  std::vector<std::string> getInputPaths() const;
  int32_t getThreads() const;
  size_t getArenaBytes() const { return arenaBytes; }

private:
  void bindInputs(const CallOptions &options);
  void allocateOutputs();
  void allocateArena(int32_t threads);

  const ingot_descriptor &model;
  Instance instance;
  std::vector<int64_t> dimensions;
  /// For each input, its file, or an empty string if it is made up.
  std::vector<std::string> files;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<const void *> inputPointers;
  std::vector<void *> outputPointers;
  /// The sizes of all outputs, one after another.
  Shape outputSizes;
  size_t arenaBytes = 0;
  /// Empty for a GPU, whose context has its own.
  Buffer arena;
  std::shared_ptr<ingot_pool> pool;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_CALL_H
