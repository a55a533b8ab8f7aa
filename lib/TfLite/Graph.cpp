//===- Graph.cpp - Lowering the ops of a subgraph -------------------------===//

#include "Graph.h"

#include "Node.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// These stop subgraphs that call themselves, or that double at each level.
static constexpr int kMaxCallDepth = 32;
static constexpr int64_t kMaxLoweredOps = 1 << 18;

namespace mlir::ingot::from_tflite {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OP(NAME, LOWER, QUANTIZED) void LOWER(Node &, TensorBuilder &);
#include "Ops.def"
// NOLINTEND(bugprone-macro-parentheses)
} // namespace mlir::ingot::from_tflite

using LowerFunction = void (*)(Node &, TensorBuilder &);

static LowerFunction findLowering(const ModelFile &file,
                                  const schema::Operator &op) {
  static constexpr std::pair<StringLiteral, LowerFunction> kLowerings[] = {
#define OP(NAME, LOWER, QUANTIZED) {#NAME, LOWER},
#include "Ops.def"
  };
  // Only builtin ops are named in capitals; a custom op cannot pose as one.
  std::string wanted = file.getOpName(op);
  if (file.isCustom(op) && wanted == StringRef(wanted).upper())
    return nullptr;
  for (auto [name, lower] : kLowerings)
    if (name == wanted)
      return lower;
  return nullptr;
}

/// An op has no name, so it goes by that of its first output.
static StringRef getOutputName(const schema::Subgraph &subgraph,
                               const schema::Operator &op) {
  Axes outputs = getNumbers(op.outputs());
  if (outputs.empty())
    outputs = getNumbers(op.inputs());
  if (outputs.empty())
    return {};
  return getText(getTable(subgraph.tensors(), outputs[0], "tensor").name());
}

static Axes getCallees(const schema::Operator &op) {
  if (const auto *branch = op.options_as_IfOptions())
    return {branch->then_subgraph(), branch->else_subgraph()};
  if (const auto *loop = op.options_as_WhileOptions())
    return {loop->condition_subgraph(), loop->body_subgraph()};
  if (const auto *composite = op.more_options_as_CompositeOptions())
    return {composite->subgraph()};
  return {};
}

void from_tflite::checkOps(const ModelFile &file, int64_t index,
                           Survey &survey) {
  llvm::SetVector<int64_t> reached;
  reached.insert(index);
  // Visiting one subgraph may add others.
  size_t visited = 0;
  while (visited < reached.size()) {
    const schema::Subgraph &subgraph = file.getSubgraph(reached[visited++]);
    for (const schema::Operator *op : getTables(subgraph.operators())) {
      reached.insert_range(getCallees(*op));
      survey.addNode(
          (file.isCustom(*op) ? "custom op " : "") + file.getOpName(*op),
          getOutputName(subgraph, *op), findLowering(file, *op) != nullptr);
    }
  }
  survey.requireSupported("tensor");
}

Graph::Graph(Import &import, int64_t index, int depth)
    : import(import), subgraph(import.file.getSubgraph(index)), depth(depth) {
  require(depth <= kMaxCallDepth, "subgraphs call each other too deeply");
}

Tensor Graph::lookup(TensorBuilder &b, int64_t index) {
  const schema::Tensor &tensor = getTensor(index);
  if (Tensor known = values.lookup(index))
    return known;
  Tensor &constant = import.constants[&tensor];
  if (!constant) {
    // The first reader may be in a region that does not dominate the next.
    OpBuilder::InsertionGuard guard(b);
    if (b.getInsertionBlock() != import.entry)
      b.setInsertionPointToStart(import.entry);
    constant = import.file.buildConstant(b, tensor);
  }
  require(
      static_cast<bool>(constant),
      "the tensor '" + getText(tensor.name()) +
          (tensor.is_variable()
               ? "' is a variable, but a compiled model keeps no state"
               : "' is read, but has no data and nothing before writes it"));
  return constant;
}

void Graph::define(TensorBuilder &b, int64_t index, Tensor value) {
  const schema::Tensor &tensor = getTensor(index);
  require(value && value.element == getElementType(b, tensor),
          "the tensor '" + getText(tensor.name()) +
              "' is declared with another type than it has");
  values[index] = value;
}

/// Refuses complex operands, unless `name` knows them or only moves them.
static void checkComplex(const Graph &graph, const schema::Operator &op,
                         StringRef name) {
  static constexpr StringLiteral kOps[] = {
      "COMPLEX_ABS", "CONCATENATION", "EXPAND_DIMS",   "IMAG",
      "REAL",        "RESHAPE",       "RFFT2D",        "SHAPE",
      "SLICE",       "SQUEEZE",       "STRIDED_SLICE", "TRANSPOSE"};
  if (llvm::is_contained(kOps, name))
    return;
  for (const auto *tensors : {op.inputs(), op.outputs()})
    for (int64_t index : getNumbers(tensors))
      require(index == -1 || !isComplex(graph.getTensor(index)),
              "complex operands are not supported");
}

void Graph::lowerOp(TensorBuilder &b, const schema::Operator &op) {
  Location loc = NameLoc::get(b.getStringAttr(getOutputName(subgraph, op)));
  StringAttr name = b.getStringAttr(import.file.getOpName(op));
  b.setLoc(loc);
  b.sizes.setSubject(name);
  try {
    require(++import.loweredOps <= kMaxLoweredOps,
            "the model has too many ops, once its subgraphs are expanded");
    checkComplex(*this, op, name);
    Node node(op, name, *this, b);
    findLowering(import.file, op)(node, b);
    Axes outputs = getNumbers(op.outputs());
    require(outputs.size() == node.getResults().size(),
            "expected " + Twine(node.getResults().size()) + " outputs, found " +
                Twine(outputs.size()));
    for (auto [index, result] : llvm::zip_equal(outputs, node.getResults()))
      define(b, index, result);
  } catch (const Refusal &refusal) {
    emitError(loc) << name.getValue() << ": " << Twine(refusal.what());
    throw Reported();
  }
}

Tensors Graph::lower(TensorBuilder &b, ArrayRef<Tensor> inputs) {
  Axes parameters = getNumbers(subgraph.inputs());
  require(parameters.size() == inputs.size(),
          "expected its subgraph to have " + Twine(inputs.size()) +
              " inputs, found " + Twine(parameters.size()));
  for (auto [index, input] : llvm::zip_equal(parameters, inputs))
    define(b, index, input);
  Location loc = b.getLoc();
  for (const schema::Operator *op : getTables(subgraph.operators()))
    lowerOp(b, *op);
  b.setLoc(loc);
  Tensors outputs;
  for (int64_t index : getNumbers(subgraph.outputs()))
    outputs.push_back(lookup(b, index));
  return outputs;
}
