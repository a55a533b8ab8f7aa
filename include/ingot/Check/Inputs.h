//===- Inputs.h - Inputs that exercise a model ------------------*- C++ -*-===//

#ifndef INGOT_CHECK_INPUTS_H
#define INGOT_CHECK_INPUTS_H

#include "ingot/Runtime/DimensionSizes.h"
#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace mlir::ingot::check {

/// For each input of an imported model, the length of the shortest axis that
/// its elements index, if they index one of static size.
using IndexLimits = std::vector<std::optional<int64_t>>;
IndexLimits findIndexLimits(ModuleOp module);

/// The inputs of one check: those that files give, and the rest made up.
class Inputs {
public:
  /// How bold made-up integers are. A model that refuses one kind may take the
  /// next.
  enum class Integers : uint8_t { Indices, Bits, Zeros };

  /// Reads the `--input` `arguments`.
  Inputs(const ingot_descriptor &model,
         const std::vector<std::string> &arguments);

  /// Returns the number of an input that no file gives, if there is one.
  std::optional<size_t> findMissing() const;

  /// Returns sizes of the dimensions that agree with the files, and are worth
  /// trying in this order.
  std::vector<runtime::Shape> proposeSizes(const ingot_descriptor &model) const;

  /// Makes up the inputs that no file gives, afresh.
  void makeUp(const ingot_descriptor &model, const runtime::Shape &sizes,
              const IndexLimits &limits, Integers integers);

  bool isMadeUp(size_t index) const { return !given[index]; }
  std::vector<const runtime::Tensor *> get() const;

private:
  std::vector<std::optional<runtime::Tensor>> given;
  std::vector<std::optional<runtime::Tensor>> madeUp;
  /// For each dimension, the size that the files give it, or -1.
  runtime::Shape givenSizes;
};

} // namespace mlir::ingot::check

#endif // INGOT_CHECK_INPUTS_H
