//===- Node.cpp - One op, as its lowering sees it -------------------------===//

#include "Node.h"

#include "Tosa.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// The most elements of an input that decides a shape, as for a long SPLIT_V.
static constexpr int64_t kMaxSizeCount = 1 << 16;

const schema::Tensor &Node::describeInput(size_t index) const {
  require(has(index), "input " + Twine(index) + " is missing");
  return graph.getTensor(inputs[index]);
}

Tensor Node::input(size_t index) const {
  require(has(index), "input " + Twine(index) + " is missing");
  return graph.lookup(b, inputs[index]);
}

Tensors Node::getInputs(size_t first) const {
  Tensors all;
  for (size_t index = first; index < inputs.size(); ++index)
    all.push_back(input(index));
  return all;
}

Tensor Node::real(size_t index) const {
  Tensor x = input(index);
  if (Quantization quantization = getQuantization(index))
    return quantization.dequantize(b, x);
  return b.convert(x, getComputeType(x.element));
}

Tensor Node::realWeights(size_t index, size_t input) const {
  Quantization quantization = getQuantization(index);
  if (!isBytes(index) || getQuantization(input))
    return real(index);
  // Beside floats, bytes are signed and symmetric, though old files call them
  // unsigned.
  quantization.element = b.getI8Type();
  quantization.zeroPoints = {0};
  return quantization.dequantize(
      b, b.convert(this->input(index), quantization.element));
}

Shape Node::getSizes(size_t index) const {
  Tensor x = input(index);
  std::optional<int64_t> count = product(x.getShape()).getStatic();
  require(!x.isFloat() && count && *count <= kMaxSizeCount,
          "its input '" + getText(describeInput(index).name()) +
              "' decides a shape, so it must be a short list of integers");
  Shape shape;
  for (int64_t position : llvm::seq(*count)) {
    Value known = b.evaluator.getElement(x.value, position);
    Scalar element =
        known ? Scalar(b, known, x.element)
              : b.read(b.reshape(x, Extent(*count)), b.getIndex(position));
    shape.push_back(
        b.evaluator.getExtent(element.to(b.getI64Type()).getValue()));
  }
  return shape;
}

Shape Node::getSizes(size_t index, size_t count) const {
  Shape shape = getSizes(index);
  require(shape.size() == count, "expected input " + Twine(index) +
                                     " to have " + Twine(count) +
                                     " elements, found " + Twine(shape.size()));
  return shape;
}

Axes Node::getConstants(size_t index) const {
  Axes constants;
  for (const Extent &size : getSizes(index)) {
    require(size.isStatic(), "input " + Twine(index) + " must be constant");
    constants.push_back(size.getFactor());
  }
  return constants;
}

int64_t Node::getConstant(size_t index) const {
  Axes constants = getConstants(index);
  require(constants.size() == 1,
          "expected input " + Twine(index) + " to have one element");
  return constants.front();
}

const schema::Tensor &Node::describeOutput(size_t index) const {
  require(index < outputs.size(), "output " + Twine(index) + " is missing");
  return graph.getTensor(outputs[index]);
}

bool Node::isBytes(size_t index) const {
  Quantization quantization = getQuantization(index);
  return quantization && quantization.element.isInteger(8);
}

void Node::setReal(Tensor x, Bounds bounds) {
  x = buildClamp(b, x, bounds);
  if (Quantization output = getOutputQuantization())
    return set(output.quantize(b, x));
  Type element = getOutputType();
  set(x.isFloat() && isa<FloatType>(element) ? b.convert(x, element) : x);
}
