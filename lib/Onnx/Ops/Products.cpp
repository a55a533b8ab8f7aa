//===- Products.cpp - Matrix products and Einsum --------------------------===//

#include "../Node.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Tensor transposeLastTwo(TensorBuilder &b, Tensor x, bool isAsked) {
  if (!isAsked || x.getRank() < 2)
    return x;
  Axes order = getAxesFrom(x, 0);
  std::swap(order.back(), order.end()[-2]);
  return b.transpose(x, order);
}

namespace {
/// A tensor of an Einsum, with a label for each axis. A letter is its own
/// label, and the axes of an ellipsis count back from -1.
struct Labelled {
  Tensor tensor;
  Axes labels;
};
} // namespace

static Axes parseLabels(StringRef term, int64_t ellipsisAxes) {
  Axes labels;
  while (!term.empty()) {
    if (term.consume_front("...")) {
      llvm::append_range(labels, llvm::seq<int64_t>(-ellipsisAxes, 0));
      continue;
    }
    require(llvm::isAlpha(term.front()), "its equation is malformed");
    labels.push_back(term.front());
    term = term.drop_front();
  }
  return labels;
}

/// Multiplies one or two tensors, and sums over the labels not in `kept`.
static Labelled contractLabels(TensorBuilder &b, ArrayRef<Labelled> factors,
                               const Axes &kept) {
  Axes loops = kept;
  std::map<int64_t, Extent> sizes;
  for (const auto &[tensor, labels] : factors)
    for (auto [label, size] : llvm::zip(labels, tensor.getShape())) {
      Extent &common = sizes.try_emplace(label, size).first->second;
      common = b.broadcastShapes(common, size).front();
      if (!llvm::is_contained(loops, label))
        loops.push_back(label);
    }
  auto getShape = [&](ArrayRef<int64_t> labels) {
    Shape shape;
    for (int64_t label : labels) {
      require(sizes.contains(label), "a label of the output is in no input");
      shape.push_back(sizes[label]);
    }
    return shape;
  };
  SmallVector<Operand> operands;
  for (const auto &[tensor, labels] : factors) {
    SmallVector<AffineExpr> indices;
    for (int64_t label : labels)
      indices.push_back(
          b.getAffineDimExpr(llvm::find(loops, label) - loops.begin()));
    operands.push_back(
        {b.broadcast(tensor.value, getShape(labels), indices), tensor.element});
  }
  return {b.accumulate(
              getShape(kept), loops.size() - kept.size(), Reduction::Sum,
              getComputeType(factors.front().tensor.element), operands,
              [](Scalars e) { return e.size() == 1 ? e[0] : e[0] * e[1]; }),
          kept};
}

namespace mlir::ingot::from_onnx {

void lowerMatMul(Node &node, TensorBuilder &b) {
  node.set(
      b.convert(b.matmul(node.input(0), node.input(1)), node.input(0).element));
}

/// Lowers Gemm, and FusedMatMul, which has batches in place of a bias.
void lowerGemm(Node &node, TensorBuilder &b) {
  require(!node.getFlag("transBatchA") && !node.getFlag("transBatchB"),
          "transposed batches are not supported");
  Tensor sums =
      b.matmul(transposeLastTwo(b, node.input(0), node.getFlag("transA")),
               transposeLastTwo(b, node.input(1), node.getFlag("transB")));
  double alpha = node.getFloat("alpha", 1);
  double beta = node.getFloat("beta", 1);
  Tensor bias = node.optional(2) && beta != 0
                    ? b.expand(node.input(2), sums.getShape())
                    : Tensor();
  Type element = node.input(0).element;
  if (!bias && alpha == 1)
    return node.set(b.convert(sums, element));
  node.set(b.map(element, {sums, bias}, [&](Scalars e) {
    bool isExact = sums.isFloat() || (alpha == 1 && beta == 1);
    Type type = isExact ? sums.element : b.getF64Type();
    Scalar scaled = e[0].to(type) * alpha;
    return bias ? scaled + e[1].to(type) * beta : scaled;
  }));
}

void lowerGroupedMatMul(Node &node, TensorBuilder &b) {
  Tensor weights = transposeLastTwo(b, node.input(1), node.getFlag("transB"));
  require(weights.getRank() == 3, "expected weights of rank 3");
  Tensor x =
      b.expect(node.input(0), {node.input(0).getSize(0), weights.getSize(1)},
               "the input");
  Tensor groups =
      b.expect(node.input(2), {x.getSize(0), node.input(2).getSize(1)},
               "the group indices");
  Type type = getComputeType(x.element);
  AffineExpr row, choice, column, inner;
  bindDims(b.getContext(), row, choice, column, inner);
  Tensor sums =
      b.accumulate({x.getSize(0), groups.getSize(1), weights.getSize(2)}, 1,
                   Reduction::Sum, type,
                   {Operand{{x.value, {row, inner}}, x.element},
                    Operand{{groups.value, {row, choice}}, groups.element}},
                   [&](Scalars e) {
                     return e[0] * b.read(weights, {e[1], b.getLoopIndex(3),
                                                    b.getLoopIndex(2)})
                                       .to(type);
                   });
  Tensor bias;
  if (node.optional(3))
    bias =
        b.gather(b.expect(node.input(3),
                          {weights.getSize(0), weights.getSize(2)}, "the bias"),
                 groups, 0);
  node.set(
      b.map(x.element, {sums, bias}, [](Scalars e) { return e[0] + e[1]; }));
}

void lowerEinsum(Node &node, TensorBuilder &b) {
  const proto::Attribute *text = node.find("equation");
  require(text && text->strings.size() == 1, "its equation is missing");
  std::string equation = text->strings.front().str();
  std::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> terms;
  left.split(terms, ',');
  require(terms.size() == node.getNumInputs(),
          "expected a term for each input");

  SmallVector<Labelled> factors;
  std::map<int64_t, int64_t> uses;
  for (auto [term, tensor] : llvm::zip(terms, node.getInputs())) {
    int64_t unnamed = tensor.getRank() - std::ssize(parseLabels(term, 0));
    factors.push_back(
        {tensor, parseLabels(term, std::max<int64_t>(unnamed, 0))});
    require(std::ssize(factors.back().labels) == tensor.getRank(),
            "the term '" + term + "' does not have the rank of its input");
    for (int64_t label : factors.back().labels)
      ++uses[label];
  }
  Axes output;
  for (auto [label, count] : uses)
    if (label < 0 || count == 1)
      output.push_back(label);
  if (StringRef(equation).contains("->"))
    output = parseLabels(
        right, llvm::count_if(output, [](int64_t l) { return l < 0; }));
  require(SetVector<int64_t>(llvm::from_range, output).size() == output.size(),
          "a label of the output is repeated");

  // From the left, each product keeps the labels that are still to come.
  for (; factors.size() > 2; factors.erase(factors.begin())) {
    SetVector<int64_t> kept;
    for (int64_t label :
         llvm::concat<int64_t>(factors[0].labels, factors[1].labels))
      if (llvm::is_contained(output, label) ||
          llvm::any_of(llvm::drop_begin(factors, 2),
                       [&](const Labelled &later) {
                         return llvm::is_contained(later.labels, label);
                       }))
        kept.insert(label);
    factors[1] = contractLabels(b, ArrayRef(factors).take_front(2),
                                Axes(kept.getArrayRef()));
  }
  node.set(b.convert(contractLabels(b, factors, output).tensor,
                     node.input(0).element));
}

} // namespace mlir::ingot::from_onnx
