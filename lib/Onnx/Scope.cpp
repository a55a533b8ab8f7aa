//===- Scope.cpp - Lowering the nodes of a graph --------------------------===//

#include "Scope.h"

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// These stop functions that call themselves, or that double at each level.
static constexpr int kMaxScopeDepth = 64;
static constexpr int64_t kMaxLoweredNodes = 1 << 20;

Scope::Scope(const Scope &outer, const proto::Opsets &opsets)
    : import(outer.import), opsets(opsets), depth(outer.depth + 1) {
  require(depth <= kMaxScopeDepth, "functions and graphs nest too deeply");
}

Tensor Scope::lookup(TensorBuilder &b, StringRef name) {
  if (auto known = values.find(name); known != values.end())
    return known->second;
  if (const proto::Tensor *stored = initializers.lookup(name)) {
    // The first reader may be in a region that does not dominate the next.
    OpBuilder::InsertionGuard guard(b);
    if (b.getInsertionBlock() != block)
      b.setInsertionPointToStart(block);
    return values[name] = import.constants.build(b, *stored);
  }
  require(parent, "'" + name + "' is read, but nothing before defines it");
  return parent->lookup(b, name);
}

const proto::Attribute *
Scope::resolve(const proto::Attribute &attribute) const {
  if (attribute.reference.empty())
    return &attribute;
  require(caller, "an attribute refers to a function's, outside any function");
  if (const proto::Attribute *given = caller->find(attribute.reference))
    return given;
  auto found = std::ranges::find(function->defaults, attribute.reference,
                                 &proto::Attribute::name);
  return found == function->defaults.end() ? nullptr : &*found;
}

void Scope::countReaders(const proto::Graph &graph) {
  for (const proto::ValueInfo &output : graph.outputs)
    ++readers[output.name];
  for (const proto::Node &node : graph.nodes) {
    for (StringRef name : node.inputs)
      ++readers[name];
    for (const proto::Attribute &attribute : node.attributes)
      if (attribute.graph)
        countReaders(*attribute.graph);
  }
}

Tensors Scope::call(TensorBuilder &b, const proto::Function &callee,
                    const Node &node) {
  require(node.getNumInputs() <= callee.body.inputs.size(),
          "it has more inputs than its function");
  Scope inner(*this, callee.opsets);
  inner.caller = &node;
  inner.function = &callee;
  SmallVector<std::pair<StringRef, Tensor>> inputs;
  for (auto [index, input] : llvm::enumerate(callee.body.inputs))
    inputs.emplace_back(input.name, node.optional(index));
  return inner.lower(b, callee.body, inputs);
}

void Scope::lowerNode(TensorBuilder &b, const proto::Node &message) try {
  b.setLoc(NameLoc::get(b.getStringAttr(message.name)));
  b.sizes.setSubject(message.opType);
  require(++import.loweredNodes <= kMaxLoweredNodes,
          "the model has too many nodes, once its functions are expanded");
  Tensors inputs;
  for (StringRef name : message.inputs)
    inputs.push_back(name.empty() ? Tensor() : lookup(b, name));
  int64_t opset = getOpset(opsets, message.domain);
  Node node(message, opset, inputs, *this, b);

  if (const OpDefinition *op = findOp(message, opset)) {
    op->check(message);
    op->lower(node, b);
  } else {
    node.setAll(call(b, *findFunction(import.model, message), node));
  }
  for (auto [name, result] : llvm::zip(message.outputs, node.getOutputs())) {
    if (name.empty())
      continue;
    require(static_cast<bool>(result),
            "its output '" + name + "' is not supported");
    require(values.try_emplace(name, result).second,
            "its output '" + name + "' is already defined");
  }
} catch (const Refusal &refusal) {
  emitError(NameLoc::get(b.getStringAttr(message.name)))
      << message.opType << ": " << Twine(refusal.what());
  throw Reported();
}

Tensors Scope::lower(TensorBuilder &b, const proto::Graph &graph,
                     ArrayRef<std::pair<StringRef, Tensor>> inputs) {
  block = b.getInsertionBlock();
  for (const auto &[name, tensor] : inputs)
    require(values.try_emplace(name, tensor).second,
            "two inputs are called '" + name + "'");
  for (const proto::Tensor &stored : graph.initializers)
    initializers[stored.name] = &stored;
  countReaders(graph);

  Location loc = b.getLoc();
  for (const proto::Node &node : graph.nodes)
    lowerNode(b, node);
  b.setLoc(loc);
  Tensors outputs;
  for (const proto::ValueInfo &output : graph.outputs) {
    outputs.push_back(lookup(b, output.name));
    require(static_cast<bool>(outputs.back()),
            "the output '" + output.name + "' is absent");
  }
  return outputs;
}

Tensors Scope::lowerNested(TensorBuilder &b, const proto::Graph &graph,
                           ArrayRef<Tensor> inputs) {
  require(inputs.size() == graph.inputs.size(),
          "expected its graph to have " + Twine(inputs.size()) +
              " inputs, found " + Twine(graph.inputs.size()));
  Scope inner(*this, opsets);
  inner.parent = this;
  inner.caller = caller;
  inner.function = function;
  SmallVector<std::pair<StringRef, Tensor>> named;
  for (auto [input, tensor] : llvm::zip_equal(graph.inputs, inputs))
    named.emplace_back(input.name, tensor);
  return inner.lower(b, graph, named);
}
