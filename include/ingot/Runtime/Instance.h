//===- Instance.h - A model that is ready to be called ----------*- C++ -*-===//

#ifndef INGOT_RUNTIME_INSTANCE_H
#define INGOT_RUNTIME_INSTANCE_H

#include "ingot/Runtime/Tensor.h"

#include <mutex>

namespace mlir::ingot::runtime {

/// Calls any model on tensors in the host's memory, whether it runs on a GPU,
/// needs an allocator or neither. Threads may share one. Each function throws
/// if the model returns an error.
class Instance {
public:
  /// Checks that this machine runs `model`, and loads it on the GPU numbered
  /// `device` if it is for one.
  explicit Instance(const ingot_descriptor &model, int32_t device = 0);

  bool isOnGpu() const { return gpuContext != nullptr; }

  /// Returns whether the output `index` gets a block from the call, which
  /// `std::free` releases.
  bool allocatesOutput(int32_t index) const {
    return needsAllocator() && model.outputs[index]->allocated;
  }

  /// Returns the sizes of all outputs, one output after another. A size that
  /// depends on data is 0.
  Shape getOutputSizes(const Shape &dimensions) const;

  /// Calls the model, and completes `outputs` and `outputSizes` for the outputs
  /// that it allocates. A GPU uses neither `arena` nor `executor`.
  void run(const Shape &dimensions, const void *const *inputs, void **outputs,
           Shape &outputSizes, const Buffer &arena,
           const ingot_executor *executor);

  /// Repeats the GPU's part of the latest call, without the copies.
  void replay(const Shape &dimensions, int64_t count);

private:
  bool needsAllocator() const { return model.version >= 2 && model.run_ex; }
  void check(int status, const Shape &dimensions, int driverError = 0) const;
  void checkGpu(int status, const Shape &dimensions) const;

  const ingot_descriptor &model;
  std::shared_ptr<ingot_gpu_context> gpuContext;
  /// A context has one set of device buffers.
  std::mutex gpuMutex;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_INSTANCE_H
