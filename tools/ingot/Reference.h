//===- Reference.h - A model on the generic path ----------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_REFERENCE_H
#define INGOT_TOOLS_INGOT_REFERENCE_H

#include "Library.h"
#include "ingot/Check/Distance.h"

namespace mlir::ingot {

/// A model that is compiled for this processor with each op a generic kernel.
class Reference {
public:
  /// Compiles `module`, which has just been imported from `path`. Throws if it
  /// cannot.
  Reference(OwningOpRef<ModuleOp> module, const std::string &path);

  /// Computes the outputs for `tensors`, which must outlive this.
  void run(std::vector<const runtime::Tensor *> tensors);

  const runtime::Tensor &getOutput(size_t index) const {
    return outputs[index];
  }

  /// Returns how far rounding can move an output. The first call runs the model
  /// twice more.
  const check::Distance &getNoise(size_t index);

private:
  std::vector<runtime::Tensor> runWithJitter(double amount) const;

  LoadedModel model;
  std::vector<const runtime::Tensor *> inputs;
  std::vector<runtime::Tensor> outputs;
  std::vector<check::Distance> noise;
};

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_REFERENCE_H
