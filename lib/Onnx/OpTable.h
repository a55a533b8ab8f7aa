//===- OpTable.h - The ops that have a lowering -----------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPTABLE_H
#define INGOT_LIB_ONNX_OPTABLE_H

#include "Node.h"
#include "ingot/Lowering/Survey.h"

namespace mlir::ingot::from_onnx {

/// A row of Ops.def.
struct OpDefinition {
  StringLiteral domain, name;
  int64_t since;
  size_t maxInputs;
  void (*lower)(Node &, TensorBuilder &);
  StringLiteral attributes;

  /// Refuses inputs and attributes that the lowering would overlook.
  void check(const proto::Node &node) const;
};

/// Returns the version of an operator set, or zero if it is not imported.
int64_t getOpset(const proto::Opsets &opsets, StringRef domain);

const OpDefinition *findOp(const proto::Node &node, int64_t opset);
const proto::Function *findFunction(const proto::Model &model,
                                    const proto::Node &node);

/// Adds the nodes to `survey`. Then refuses the model, with a list, unless each
/// is an op or a function.
void checkOps(const proto::Model &model, Survey &survey);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPTABLE_H
