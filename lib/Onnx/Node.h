//===- Node.h - One node, as its lowering sees it ---------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_NODE_H
#define INGOT_LIB_ONNX_NODE_H

#include "Builder.h"
#include "Proto.h"

namespace mlir::ingot::from_onnx {

class Scope;

/// The inputs, attributes and outputs of a node. An accessor refuses what is
/// missing or of the wrong kind.
class Node {
public:
  Node(const proto::Node &message, int64_t opset, Tensors inputs, Scope &scope,
       TensorBuilder &b)
      : message(message), opset(opset), inputs(std::move(inputs)),
        outputs(message.outputs.size()), scope(scope), b(b) {}

  const proto::Node &getMessage() const { return message; }
  StringRef getOpType() const { return message.opType; }
  bool is(StringRef opType) const { return message.opType == opType; }

  /// Returns the version of the node's operator set.
  int64_t getOpset() const { return opset; }
  Scope &getScope() const { return scope; }

  // Inputs

  size_t getNumInputs() const { return inputs.size(); }
  Tensor input(size_t index) const;
  /// Returns the inputs from `first` on, none of which may be absent.
  Tensors getInputs(size_t first = 0) const;
  /// Returns null if the input is absent.
  Tensor optional(size_t index) const {
    return index < inputs.size() ? inputs[index] : Tensor();
  }
  /// Returns whether the input is present and has elements.
  bool hasElements(size_t index) const;

  /// Returns whether an input follows from constants and shapes alone.
  bool isKnown(size_t index) const;
  /// Returns the elements of an input that decides a shape. Those that are not
  /// known are read from the tensor, which makes the shape depend on data.
  SmallVector<Scalar> getElements(size_t index) const;
  Shape getSizes(size_t index) const;
  Extent getSize(size_t index) const;
  /// The same, for an input that must be constant.
  Axes getConstants(size_t index) const;
  int64_t getConstant(size_t index) const;

  /// Returns what was the attribute `name`, and is the input `index` from the
  /// opset `since` on.
  std::optional<Shape> getMoved(StringRef name, size_t index,
                                int64_t since) const;
  std::optional<Axes> getMovedAxes(size_t index, int64_t since) const;

  // Attributes. One without a fallback is required.

  const proto::Attribute *find(StringRef name) const;
  int64_t getInt(StringRef name, std::optional<int64_t> fallback = {}) const;
  /// Returns an integer that counts something, and so is positive.
  int64_t getCount(StringRef name, std::optional<int64_t> fallback = {}) const;
  bool getFlag(StringRef name, bool fallback = false) const {
    return getInt(name, fallback) != 0;
  }
  double getFloat(StringRef name, double fallback) const;
  /// Returns an empty list if the attribute is absent.
  Axes getInts(StringRef name) const;
  /// Returns one of `choices`, by default the first.
  StringRef getChoice(StringRef name, ArrayRef<StringRef> choices) const;
  /// Returns the type that a data type names, or else `fallback`.
  Type getType(StringRef name, Type fallback) const;
  /// Returns the attribute "axis" as an axis of `x`.
  int64_t getAxis(Tensor x, int64_t fallback) const {
    return normalizeAxis(getInt("axis", fallback), x.getRank());
  }
  const proto::Graph &getGraph(StringRef name) const;

  // Outputs

  size_t getNumOutputs() const { return outputs.size(); }
  bool wants(size_t index) const {
    return index < outputs.size() && !message.outputs[index].empty();
  }
  /// Sets an output, unless the node leaves it out.
  void set(size_t index, Tensor result) {
    if (index < outputs.size())
      outputs[index] = result;
  }
  void set(Tensor result) { set(0, result); }
  void setAll(ArrayRef<Tensor> results);
  ArrayRef<Tensor> getOutputs() const { return outputs; }

private:
  const proto::Node &message;
  int64_t opset;
  Tensors inputs, outputs;
  Scope &scope;
  TensorBuilder &b;
};

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_NODE_H
