//===- Node.h - One op, as its lowering sees it -----------------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_NODE_H
#define INGOT_LIB_TFLITE_NODE_H

#include "FixedPoint.h"
#include "Graph.h"

namespace mlir::ingot::from_tflite {

/// The inputs, options and outputs of an op. An accessor refuses what is
/// missing or of the wrong kind.
class Node {
public:
  Node(const schema::Operator &op, StringRef name, Graph &graph,
       TensorBuilder &b)
      : op(op), name(name), inputs(getNumbers(op.inputs())),
        outputs(getNumbers(op.outputs())), graph(graph), b(b) {}

  const schema::Operator &getOp() const { return op; }
  StringRef getName() const { return name; }
  bool is(StringRef other) const { return name == other; }
  Graph &getGraph() const { return graph; }

  /// Returns the op's options. If it has none, each has its default.
  template <typename T>
  const T &getOptions() const {
    // A table with no fields, after the list of its fields.
    alignas(4) static constexpr uint8_t kEmpty[] = {4, 0, 4, 0, 4, 0, 0, 0};
    const T *options = op.options_as<T>();
    return options ? *options : *reinterpret_cast<const T *>(&kEmpty[4]);
  }

  // Inputs

  size_t getNumInputs() const { return inputs.size(); }
  bool has(size_t index) const {
    return index < inputs.size() && inputs[index] != -1;
  }
  const schema::Tensor &describeInput(size_t index) const;
  /// Returns the elements of an input as they are stored.
  Tensor input(size_t index) const;
  Tensors getInputs(size_t first = 0) const;

  /// Returns what the elements stand for: quantised ones and f16 become f32.
  Tensor real(size_t index) const;
  /// The same, but null if the input is absent.
  Tensor optionalReal(size_t index) const {
    return has(index) ? real(index) : Tensor();
  }

  /// The same as `real`, for the weights of a product with `input`.
  Tensor realWeights(size_t index, size_t input = 0) const;

  /// Returns the elements of an input that decides a shape.
  Shape getSizes(size_t index) const;
  Shape getSizes(size_t index, size_t count) const;
  /// The same, for an input that must be constant.
  Axes getConstants(size_t index) const;
  int64_t getConstant(size_t index) const;

  // Quantisation

  Quantization getQuantization(size_t index) const {
    return Quantization::of(b, describeInput(index));
  }
  Quantization getOutputQuantization() const {
    return Quantization::of(b, describeOutput(0));
  }

  /// Returns whether an input is quantised to 8 bits. An op then follows
  /// LiteRT's integer kernel, and otherwise computes on the reals.
  bool isBytes(size_t index = 0) const;

  // Outputs

  int64_t getNumOutputs() const { return std::ssize(outputs); }
  const schema::Tensor &describeOutput(size_t index) const;
  Type getOutputType(size_t index = 0) const {
    return getElementType(b, describeOutput(index));
  }
  void set(ArrayRef<Tensor> all) { results.assign(all.begin(), all.end()); }
  /// Sets the output to the elements that stand for `x`, clamped to `bounds`.
  void setReal(Tensor x, Bounds bounds = {});
  ArrayRef<Tensor> getResults() const { return results; }

private:
  const schema::Operator &op;
  StringRef name;
  Axes inputs, outputs;
  Tensors results;
  Graph &graph;
  TensorBuilder &b;
};

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_NODE_H
