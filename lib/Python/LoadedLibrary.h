//===- LoadedLibrary.h - A compiled model that Python calls -----*- C++ -*-===//

#ifndef INGOT_LIB_PYTHON_LOADEDLIBRARY_H
#define INGOT_LIB_PYTHON_LOADEDLIBRARY_H

#include "Arrays.h"
#include "ingot/Runtime/Instance.h"

namespace mlir::ingot::python {

/// Threads may call one library at once. The GIL guards its members.
class LoadedLibrary {
public:
  /// `symbol` is the function that returns the descriptor. 0 `threads` means
  /// one for each available core.
  LoadedLibrary(const char *path, const char *symbol, int32_t threads,
                int32_t device);

  const ingot_descriptor &getDescriptor() const { return model; }
  int32_t getThreads() const { return threads; }

  /// Returns the tuple of outputs for a tuple of inputs. An input that the
  /// model cannot read in place is replaced with `convert(index, input)`.
  Object call(PyObject *inputs, PyObject *convert);

private:
  runtime::Shape borrowInputs(PyObject *inputs, PyObject *convert,
                              std::vector<BorrowedArray> &arrays) const;
  void run(const runtime::Shape &dimensions,
           const std::vector<BorrowedArray> &inputs,
           std::vector<void *> &outputs, runtime::Shape &outputSizes);
  runtime::Buffer takeArena(size_t bytes);

  std::shared_ptr<void> handle;
  const ingot_descriptor &model;
  runtime::Instance instance;
  int32_t threads;
  /// What messages call each input.
  std::vector<std::string> inputLabels;
  std::vector<ArrayFactory> outputFactories;
  /// There are as many arenas as calls have ever run at once.
  std::vector<runtime::Buffer> idleArenas;
};

} // namespace mlir::ingot::python

#endif // INGOT_LIB_PYTHON_LOADEDLIBRARY_H
