//===- Node.cpp - One node, as its lowering sees it -----------------------===//

#include "Node.h"

#include "Scope.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// The most elements of an input that decides a shape, as for a long Split.
static constexpr int64_t kMaxKnownElements = 1 << 16;

/// No count or amount in an attribute comes near this, and products of two such
/// numbers do not overflow.
static constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();

Tensor Node::input(size_t index) const {
  require(static_cast<bool>(optional(index)),
          "input " + Twine(index) + " is missing");
  return inputs[index];
}

Tensors Node::getInputs(size_t first) const {
  Tensors all;
  for (size_t index = first; index < inputs.size(); ++index)
    all.push_back(input(index));
  return all;
}

bool Node::hasElements(size_t index) const {
  return optional(index) && product(inputs[index].getShape()) != 0;
}

bool Node::isKnown(size_t index) const {
  Tensor x = input(index);
  std::optional<int64_t> count = product(x.getShape()).getStatic();
  return count && llvm::all_of(llvm::seq(*count), [&](int64_t position) {
           return b.evaluator.getElement(x.value, position);
         });
}

SmallVector<Scalar> Node::getElements(size_t index) const {
  Tensor x = input(index);
  std::optional<int64_t> count = product(x.getShape()).getStatic();
  require(count && *count <= kMaxKnownElements,
          "its input '" + message.inputs[index] +
              "' decides a shape, so it must be short and of a static length");
  SmallVector<Scalar> elements;
  for (int64_t position : llvm::seq(*count))
    if (Value element = b.evaluator.getElement(x.value, position))
      elements.emplace_back(b, element, x.element);
    else
      elements.push_back(
          b.read(b.reshape(x, Extent(*count)), b.getIndex(position)));
  return elements;
}

Shape Node::getSizes(size_t index) const {
  Shape shape;
  for (Scalar element : getElements(index))
    shape.push_back(
        b.evaluator.getExtent(element.to(b.getI64Type()).getValue()));
  return shape;
}

Extent Node::getSize(size_t index) const {
  Shape shape = getSizes(index);
  require(shape.size() == 1,
          "expected input " + Twine(index) + " to have one element");
  return shape.front();
}

static Axes getStaticValues(ArrayRef<Extent> values, size_t index) {
  Axes constants;
  for (const Extent &value : values) {
    require(value.isStatic(), "input " + Twine(index) + " must be constant");
    constants.push_back(value.getFactor());
  }
  return constants;
}

Axes Node::getConstants(size_t index) const {
  return getStaticValues(getSizes(index), index);
}

int64_t Node::getConstant(size_t index) const {
  return getStaticValues(getSize(index), index).front();
}

std::optional<Shape> Node::getMoved(StringRef name, size_t index,
                                    int64_t since) const {
  require(opset < since ? !optional(index) : !find(name),
          "'" + name + "' is an attribute before opset " + Twine(since) +
              ", and an input from then on");
  if (optional(index))
    return getSizes(index);
  const proto::Attribute *attribute = find(name);
  if (!attribute)
    return std::nullopt;
  Shape values;
  for (int64_t value : attribute->ints)
    values.push_back(Evaluator::limit(value));
  return values;
}

std::optional<Axes> Node::getMovedAxes(size_t index, int64_t since) const {
  if (std::optional<Shape> axes = getMoved("axes", index, since))
    return getStaticValues(*axes, index);
  return std::nullopt;
}

const proto::Attribute *Node::find(StringRef name) const {
  for (const proto::Attribute &attribute : message.attributes)
    if (attribute.name == name)
      return scope.resolve(attribute);
  return nullptr;
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> fallback) const {
  const proto::Attribute *attribute = find(name);
  require(attribute ? attribute->ints.size() == 1 : fallback.has_value(),
          "expected the attribute '" + name + "' to be an integer");
  return attribute ? Evaluator::limit(attribute->ints.front()) : *fallback;
}

int64_t Node::getCount(StringRef name, std::optional<int64_t> fallback) const {
  int64_t count = getInt(name, fallback);
  require(count > 0 && count <= kMaxCount,
          "the attribute '" + name + "' is out of range: " + Twine(count));
  return count;
}

double Node::getFloat(StringRef name, double fallback) const {
  const proto::Attribute *attribute = find(name);
  require(!attribute || attribute->floats.size() == 1,
          "expected the attribute '" + name + "' to be a float");
  return attribute ? attribute->floats.front() : fallback;
}

Axes Node::getInts(StringRef name) const {
  const proto::Attribute *attribute = find(name);
  if (!attribute)
    return {};
  require(attribute->floats.empty() && attribute->strings.empty(),
          "expected the attribute '" + name + "' to hold integers");
  for (int64_t value : attribute->ints)
    require(value >= -kMaxCount && value <= kMaxCount,
            "the attribute '" + name + "' is out of range: " + Twine(value));
  return attribute->ints;
}

StringRef Node::getChoice(StringRef name, ArrayRef<StringRef> choices) const {
  const proto::Attribute *attribute = find(name);
  if (!attribute)
    return choices.front();
  StringRef found =
      attribute->strings.empty() ? "" : attribute->strings.front();
  require(llvm::is_contained(choices, found),
          "expected the attribute '" + name + "' to be one of " +
              llvm::join(choices, ", ") + ", found '" + found + "'");
  return found;
}

Type Node::getType(StringRef name, Type fallback) const {
  int64_t dataType = fallback ? getInt(name, 0) : getInt(name);
  return dataType == 0 && fallback ? fallback : getElementType(b, dataType);
}

const proto::Graph &Node::getGraph(StringRef name) const {
  const proto::Attribute *attribute = find(name);
  require(attribute && attribute->graph,
          "expected the attribute '" + name + "' to be a graph");
  return *attribute->graph;
}

void Node::setAll(ArrayRef<Tensor> results) {
  for (auto [index, result] : llvm::enumerate(results))
    set(index, result);
}
