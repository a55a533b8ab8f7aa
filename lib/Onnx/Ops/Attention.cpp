//===- Attention.cpp - Attention and rotary embeddings --------------------===//

#include "Attention.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

Tensor from_onnx::splitHeads(TensorBuilder &b, Tensor x, int64_t heads) {
  require(x.getRank() == 3, "expected an input of rank 3");
  Extent size = b.sizes.divide(x.getSize(2), heads);
  b.unify(x.getSize(2), size * heads, "the width and a multiple of the heads");
  return b.transpose(b.reshape(x, {x.getSize(0), x.getSize(1), heads, size}),
                     {0, 2, 1, 3});
}

Tensor from_onnx::mergeHeads(TensorBuilder &b, Tensor x) {
  return b.reshape(b.transpose(x, {0, 2, 1, 3}),
                   {x.getSize(0), x.getSize(2), x.getSize(1) * x.getSize(3)});
}

Tensor from_onnx::addBiases(TensorBuilder &b, Tensor lhs, Tensor rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return b.map(getComputeType(lhs.element), {lhs, rhs},
               [](Scalars e) { return e[0] + e[1]; });
}

Tensor from_onnx::toBias(TensorBuilder &b, Tensor isVisible, Type element,
                         double hidden) {
  Type type = getComputeType(element);
  return b.map(type, isVisible, [&](Scalars e) {
    return select(e[0].to(b.getI1Type()), b.constant(type, 0), hidden);
  });
}

AttentionSteps from_onnx::attend(TensorBuilder &b, Tensor query, Tensor key,
                                 Tensor value, Tensor bias, double scale,
                                 double cap) {
  require(query.getRank() == 4, "expected a query of rank 3 or 4");
  Shape q = query.getShape();
  Extent shared = key.getSize(1);
  Extent keys = key.getSize(2);
  require(shared != 0, "expected at least one head");
  Extent group = b.sizes.divide(q[1], shared);
  b.unify(q[1], shared * group,
          "the query's heads and a multiple of the key's");
  key = b.expect(key, {q[0], shared, keys, q[3]}, "the key");
  value = b.expect(value, {q[0], shared, keys, value.getSize(3)}, "the value");
  auto multiply = [&](Tensor lhs, Tensor rhs) {
    lhs = b.reshape(lhs, {q[0], shared, group, q[2], lhs.getSize(3)});
    return b.reshape(b.matmul(lhs, b.unsqueeze(rhs, 2)),
                     {q[0], q[1], q[2], rhs.getSize(3)});
  };
  if (scale == 0)
    scale = 1 / std::sqrt(query.getStaticSize(3));

  AttentionSteps steps;
  Type type = getComputeType(query.element);
  steps.scaled = b.map(type, multiply(query, b.transpose(key, {0, 1, 3, 2})),
                       [&](Scalars e) { return e[0] * scale; });
  steps.capped = steps.scaled;
  if (cap > 0)
    steps.capped = b.map(type, steps.scaled, [&](Scalars e) {
      return (e[0] / cap).apply("tanh") * cap;
    });
  steps.biased = addBiases(
      b, steps.capped, bias ? b.expand(bias, steps.capped.getShape()) : bias);
  steps.weights = b.softmax(steps.biased, 3);
  steps.result = multiply(steps.weights, value);
  return steps;
}

/// Returns the bias of the input attn_mask, whose keys may end early.
static Tensor buildGivenBias(TensorBuilder &b, Tensor mask, Type element,
                             const Extent &keys) {
  if (!mask)
    return {};
  Tensor bias = mask.element.isInteger(1)
                    ? toBias(b, mask, element, -kInfinity)
                    : b.convert(mask, getComputeType(element));
  Shape low(bias.getRank(), 0);
  Shape high = low;
  Extent missing = b.sizes.subtract(keys, bias.getSize(-1));
  b.requireAtLeast(missing, 0, "the number of keys beyond the mask");
  high.back() = missing;
  return b.pad(bias, low, high, -kInfinity);
}

/// Returns the bias that hides keys by their position, if any are.
static Tensor buildPositionBias(Node &node, TensorBuilder &b, Tensor query,
                                const Extent &keys, const Extent &past) {
  int64_t left = node.getInt("left_window_size", -1);
  int64_t right =
      node.getFlag("is_causal") ? 0 : node.getInt("right_window_size", -1);
  Tensor lengths = node.optional(6);
  if (!lengths && left < 0 && right < 0)
    return {};
  if (lengths)
    lengths = b.expect(lengths, query.getSize(0), "nonpad_kv_seqlen");
  Extent queries = query.getSize(2);
  Shape shape{lengths ? query.getSize(0) : 1, 1, queries, keys};
  Tensor isVisible = b.generate(shape, b.getI1Type(), [&](Scalars at) {
    Scalar length = lengths ? b.read(lengths, at[0]).to(b.getIndexType())
                            : b.getIndex(keys);
    Scalar position =
        at[2] + (lengths ? length - b.getIndex(queries) : b.getIndex(past));
    Scalar visible = at[3] < length;
    if (left >= 0)
      visible = visible & (position - at[3] <= left);
    return right >= 0 ? visible & (at[3] - position <= right) : visible;
  });
  return toBias(b, isVisible, query.element, -kInfinity);
}

namespace mlir::ingot::from_onnx {

void lowerAttention(Node &node, TensorBuilder &b) {
  Tensor query = node.input(0);
  Tensor key = node.input(1);
  Tensor value = node.input(2);
  bool isMerged = query.getRank() == 3;
  if (isMerged) {
    query = splitHeads(b, query, node.getCount("q_num_heads"));
    key = splitHeads(b, key, node.getCount("kv_num_heads"));
    value = splitHeads(b, value, node.getCount("kv_num_heads"));
  }
  Extent past = 0;
  if (node.optional(4) || node.optional(5)) {
    require(!node.optional(6), "nonpad_kv_seqlen does not go with a past");
    past = node.input(4).getSize(2);
    key = b.concat({node.input(4), key}, 2);
    value = b.concat({node.input(5), value}, 2);
  }
  Type element = query.element;
  Tensor given = buildGivenBias(b, node.optional(3), element, key.getSize(2));
  Tensor bias = addBiases(
      b, given, buildPositionBias(node, b, query, key.getSize(2), past));

  Tensors operands{query, key, value, bias};
  if (node.getType("softmax_precision", element).isF64())
    for (Tensor &operand : operands)
      operand = operand ? b.convert(operand, b.getF64Type()) : operand;
  require(node.getFloat("scale", 1) > 0, "the scale must be positive");
  AttentionSteps steps =
      attend(b, operands[0], operands[1], operands[2], operands[3],
             node.getFloat("scale", 0), node.getFloat("softcap", 0));
  // A query that sees no key gives zeros.
  Tensor highest =
      bias ? b.reduce(bias, bias.getRank() - 1, Reduction::Max) : bias;
  auto finish = [&](Tensor x) {
    return b.map(element, {x, highest}, [](Scalars e) {
      return select(isEqual(e[1], -kInfinity), 0, e[0]);
    });
  };
  Tensor result = finish(steps.result);
  node.setAll({isMerged ? mergeHeads(b, result) : result, key, value});

  int64_t mode = node.getInt("qk_matmul_output_mode", 0);
  require(mode >= 0 && mode <= 3, "qk_matmul_output_mode is out of range");
  node.set(3, mode == 3 ? finish(steps.weights)
                        : b.convert(Tensors{steps.scaled, steps.capped,
                                            steps.biased}[mode],
                                    element));
}

void lowerRotaryEmbedding(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  bool isMerged = x.getRank() == 3;
  if (isMerged)
    x = splitHeads(b, x, node.getCount("num_heads"));
  require(x.getRank() == 4, "expected an input of rank 3 or 4");
  int64_t size = x.getStaticSize(3);
  int64_t rotated = node.getInt("rotary_embedding_dim", 0);
  rotated = rotated == 0 ? size : rotated;
  require(rotated > 0 && rotated <= size && rotated % 2 == 0,
          "expected to rotate an even part of each head");

  // The two elements of a pair lie along an axis of their own.
  bool isInterleaved = node.getFlag("interleaved");
  int64_t pairAxis = isInterleaved ? 4 : 3;
  Shape shape{x.getSize(0), x.getSize(1), x.getSize(2), rotated / 2};
  auto getTable = [&](size_t index) {
    Tensor table = node.optional(3)
                       ? b.gather(node.input(index), node.input(3), 0)
                       : node.input(index);
    table = b.expand(table, {x.getSize(0), x.getSize(2), rotated / 2});
    return b.unsqueeze(table, {1, pairAxis});
  };
  shape.insert(shape.begin() + pairAxis, 2);
  Tensor part = b.slice(x, 3, 0, rotated);
  Tensor pairs = b.reshape(part, shape);
  Tensor signs = b.generate(isInterleaved ? Shape{2} : Shape{2, 1}, x.element,
                            [](Scalars at) { return at[0] * 2 - 1; });
  Tensor turned = b.map(
      x.element,
      {pairs, b.reverse(pairs, pairAxis), signs, getTable(1), getTable(2)},
      [](Scalars e) { return e[0] * e[3] + e[1] * e[2] * e[4]; });
  x = b.concat({b.reshape(turned, part.getShape()),
                b.slice(x, 3, rotated, size - rotated)},
               3);
  node.set(isMerged ? mergeHeads(b, x) : x);
}

} // namespace mlir::ingot::from_onnx
