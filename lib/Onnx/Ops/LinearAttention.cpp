//===- LinearAttention.cpp - Attention with a recurrent state -------------===//

#include "Attention.h"
#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Returns `[batch, heads, ...]` with each head repeated up to `wanted` heads.
static Tensor repeatHeads(TensorBuilder &b, Tensor x, int64_t wanted) {
  int64_t heads = x.getStaticSize(1);
  require(heads > 0 && wanted % heads == 0,
          "the numbers of heads do not divide");
  Shape shape = x.getShape();
  shape[1] = wanted;
  return b.reshape(
      b.fromView(View::of(x.value).broadcast(2, wanted / heads), x.element),
      shape);
}

namespace mlir::ingot::from_onnx {

void lowerLinearAttention(Node &node, TensorBuilder &b) {
  int64_t keyHeads = node.getCount("kv_num_heads");
  int64_t heads = node.getInt("v_num_heads", 0) == 0
                      ? keyHeads
                      : node.getCount("v_num_heads");
  int64_t outputHeads = std::max(heads, node.getCount("q_num_heads"));
  Tensor query =
      repeatHeads(b, splitHeads(b, node.input(0), node.getCount("q_num_heads")),
                  outputHeads);
  Extent batch = query.getSize(0);
  Extent steps = query.getSize(2);
  int64_t depth = query.getStaticSize(3);
  Tensor key =
      b.expect(repeatHeads(b, splitHeads(b, node.input(1), keyHeads), heads),
               {batch, heads, steps, depth}, "the key");
  Tensor value = splitHeads(b, node.input(2), heads);
  Extent width = value.getSize(3);
  value = b.expect(value, {batch, heads, steps, width}, "the value");
  require(outputHeads % heads == 0, "the numbers of heads do not divide");

  StringRef rule = node.getChoice("update_rule",
                                  {"gated_delta", "linear", "gated", "delta"});
  require(rule.contains("gated") == static_cast<bool>(node.optional(4)) &&
              rule.contains("delta") == static_cast<bool>(node.optional(5)),
          "the inputs decay and beta do not suit the rule '" + rule + "'");
  Tensor decay;
  Tensor rate;
  if (node.optional(4))
    decay = b.expand(splitHeads(b, node.input(4), heads), key.getShape());
  if (node.optional(5))
    rate = b.expand(node.input(5), {batch, steps, heads});
  double scale = node.getFloat("scale", 0);
  scale = scale == 0 ? 1 / std::sqrt(depth) : scale;
  Type f32 = b.getF32Type();
  Shape shape{batch, heads, depth, width};
  Tensor past = node.optional(3)
                    ? b.expect(node.input(3), shape, "the past state")
                    : b.fill(shape, query.element, 0);

  auto step = [&](TensorBuilder &at, const Extent &time,
                  ArrayRef<Tensor> states) {
    Tensor state = states.front();
    Tensor k = at.pick(key, 2, time);
    Tensor update = at.unsqueeze(at.pick(value, 2, time), 2);
    if (decay)
      state = at.map(f32, {state, at.unsqueeze(at.pick(decay, 2, time), 3)},
                     [](Scalars e) { return e[0] * e[1].apply("exp"); });
    if (rate)
      update = at.map(f32,
                      {update, at.matmul(at.unsqueeze(k, 2), state),
                       at.unsqueeze(at.pick(rate, 1, time), {2, 3})},
                      [](Scalars e) { return e[2] * (e[0] - e[1]); });
    state = at.map(f32, {state, at.unsqueeze(k, 3), update},
                   [](Scalars e) { return e[0] + e[1] * e[2]; });
    Tensor q = at.reshape(at.pick(query, 2, time),
                          {batch, heads, outputHeads / heads, depth});
    Tensors results{state, at.map(query.element, at.matmul(q, state),
                                  [&](Scalars e) { return e[0] * scale; })};
    if (node.wants(2))
      results.push_back(at.convert(state, past.element));
    return results;
  };
  Tensors results = buildRecurrence(b, steps, b.convert(past, f32), step);
  node.set(b.transpose(
      b.reshape(results[1], {steps, batch, width * outputHeads}), {1, 0, 2}));
  node.set(1, b.convert(results[0], past.element));
  if (node.wants(2))
    node.set(2, b.transpose(results[2], {1, 0, 2, 3, 4}));
}

} // namespace mlir::ingot::from_onnx
