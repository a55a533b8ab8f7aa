//===- Scope.h - Lowering the nodes of a graph ------------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_SCOPE_H
#define INGOT_LIB_ONNX_SCOPE_H

#include "Constants.h"
#include "Node.h"
#include "Ops/Quantization.h"

#include <functional>

namespace mlir::ingot::from_onnx {

/// What all the graphs of a model share.
struct Import {
  const proto::Model &model;
  Constants constants;

  /// The nodes that have been lowered, in functions and unrolled loops too.
  int64_t loweredNodes = 0;
};

/// The names of one graph, or of one call of a function.
class Scope {
public:
  /// Starts on the model's own graph.
  explicit Scope(Import &import)
      : import(import), opsets(import.model.opsets) {}

  /// Lowers `graph` on `inputs`, and returns its outputs.
  Tensors lower(TensorBuilder &b, const proto::Graph &graph,
                ArrayRef<std::pair<StringRef, Tensor>> inputs);

  /// The same for a graph in an attribute, which sees this scope's names.
  Tensors lowerNested(TensorBuilder &b, const proto::Graph &graph,
                      ArrayRef<Tensor> inputs);

  /// Follows a reference to an attribute of the function's caller. Returns null
  /// if neither the caller nor the function gives a value.
  const proto::Attribute *resolve(const proto::Attribute &attribute) const;

  bool hasOneReader(StringRef name) const { return readers.lookup(name) == 1; }

  /// For the output of each convolution with constant filters: builds it anew,
  /// scaled and then shifted by a vector over its channels.
  llvm::StringMap<std::function<Tensor(TensorBuilder &, Tensor, Tensor)>>
      rescalers;

  /// For the output of each DequantizeLinear, what it was made of.
  llvm::StringMap<Quantized> dequantized;

  Import &import;

private:
  Scope(const Scope &outer, const proto::Opsets &opsets);

  Tensor lookup(TensorBuilder &b, StringRef name);
  void countReaders(const proto::Graph &graph);
  void lowerNode(TensorBuilder &b, const proto::Node &message);
  Tensors call(TensorBuilder &b, const proto::Function &callee,
               const Node &node);

  const proto::Opsets &opsets;
  Scope *parent = nullptr;
  const Node *caller = nullptr;
  const proto::Function *function = nullptr;
  int depth = 0;
  Block *block = nullptr;
  llvm::StringMap<Tensor> values;
  llvm::StringMap<const proto::Tensor *> initializers;
  llvm::StringMap<int64_t> readers;
};

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_SCOPE_H
