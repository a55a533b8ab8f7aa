//===- OpTable.cpp - The ops that have a lowering -------------------------===//

#include "OpTable.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// The last standard operator set whose specification the lowerings follow.
static constexpr int64_t kNewestOpset = 29;

/// In Ops.def, any number of inputs.
static constexpr size_t kMany = std::numeric_limits<size_t>::max();

namespace mlir::ingot::from_onnx {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OP(DOMAIN, NAME, SINCE, INPUTS, LOWER, ATTRIBUTES)                     \
  void LOWER(Node &, TensorBuilder &);
#include "Ops.def"
// NOLINTEND(bugprone-macro-parentheses)
} // namespace mlir::ingot::from_onnx

static constexpr OpDefinition kOps[] = {
#define OP(DOMAIN, NAME, SINCE, INPUTS, LOWER, ATTRIBUTES)                     \
  {DOMAIN, #NAME, SINCE, INPUTS, LOWER, ATTRIBUTES},
#include "Ops.def"
};

void OpDefinition::check(const proto::Node &node) const {
  require(node.inputs.size() <= maxInputs,
          "expected at most " + Twine(maxInputs) + " inputs, found " +
              Twine(node.inputs.size()));
  for (const proto::Attribute &attribute : node.attributes)
    require(llvm::is_contained(llvm::split(attributes, ' '), attribute.name),
            "the attribute '" + attribute.name + "' is not supported");
}

int64_t from_onnx::getOpset(const proto::Opsets &opsets, StringRef domain) {
  auto found = opsets.find(domain);
  return found == opsets.end() ? 0 : found->second;
}

const OpDefinition *from_onnx::findOp(const proto::Node &node, int64_t opset) {
  for (const OpDefinition &op : kOps)
    if (op.name == node.opType && op.domain == node.domain && op.since <= opset)
      return &op;
  return nullptr;
}

const proto::Function *from_onnx::findFunction(const proto::Model &model,
                                               const proto::Node &node) {
  for (const proto::Function &function : model.functions)
    if (function.name == node.opType && function.domain == node.domain &&
        function.overload == node.overload)
      return &function;
  return nullptr;
}

namespace {
/// Counts the ops in the graphs and functions that a model reaches.
struct OpCensus {
  void visit(const proto::Graph &graph, const proto::Opsets &opsets);

  const proto::Model &model;
  Survey &survey;
  SetVector<const proto::Function *> functions;
};
} // namespace

void OpCensus::visit(const proto::Graph &graph, const proto::Opsets &opsets) {
  int64_t standard = getOpset(opsets, "");
  for (const proto::Node &node : graph.nodes) {
    require(!node.domain.empty() || standard <= kNewestOpset,
            "the model uses opset " + Twine(standard) +
                ", and the newest that is supported is " + Twine(kNewestOpset));
    for (const proto::Attribute &attribute : node.attributes)
      if (attribute.graph)
        visit(*attribute.graph, opsets);
    int64_t opset = getOpset(opsets, node.domain);
    bool isOp = findOp(node, opset) != nullptr;
    const proto::Function *function =
        isOp ? nullptr : findFunction(model, node);
    if (function)
      functions.insert(function);
    bool isSupported = isOp || function;
    std::string name =
        (node.domain + (node.domain.empty() ? "" : ".") + node.opType).str();
    if (!isSupported && findOp(node, std::numeric_limits<int64_t>::max()))
      name += " of opset " + std::to_string(opset);
    survey.addNode(name, node.name, isSupported);
  }
}

void from_onnx::checkOps(const proto::Model &model, Survey &survey) {
  OpCensus census{model, survey};
  census.visit(model.graph, model.opsets);
  // Visiting one function may add others.
  size_t visited = 0;
  while (visited < census.functions.size()) {
    const proto::Function *function = census.functions[visited++];
    census.visit(function->body, function->opsets);
    for (const proto::Attribute &attribute : function->defaults)
      if (attribute.graph)
        census.visit(*attribute.graph, function->opsets);
  }
  survey.requireSupported("node");
}
