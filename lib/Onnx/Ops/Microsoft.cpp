//===- Microsoft.cpp - What ONNX Runtime's optimizer fuses ----------------===//

#include "Attention.h"
#include "Norms.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// The defaults of com.microsoft, which are those of BERT.
static constexpr float kBertEpsilon = 1e-12F;
static constexpr double kBertMaskValue = -10000;

/// Returns the bias for a mask that has the number of keys of each sequence, a
/// flag for each key, or a flag for each query and key.
static Tensor buildPaddingBias(Node &node, TensorBuilder &b, Tensor mask,
                               Tensor query, const Extent &keys) {
  if (!mask)
    return {};
  Extent batch = query.getSize(0);
  require(mask.getRank() >= 1 && mask.getRank() <= 3,
          "expected a mask of rank 1 to 3");
  if (mask.getRank() == 1) {
    Tensor lengths = b.expect(mask, batch, "the mask");
    mask = b.generate({batch, keys}, b.getI1Type(), [&](Scalars at) {
      return at[1] < b.read(lengths, at[0]).to(b.getIndexType());
    });
  }
  mask = b.unsqueeze(mask, mask.getRank() == 2 ? Axes{1, 2} : Axes{1});
  return toBias(b, mask, query.element,
                node.getFloat("mask_filter_value", kBertMaskValue));
}

/// Attends with the inputs `mask` and `bias`, and returns merged heads.
static Tensor attendAsAsked(Node &node, TensorBuilder &b, Tensor query,
                            Tensor key, Tensor value, Tensor mask,
                            Tensor bias) {
  Extent queries = query.getSize(2);
  Extent keys = key.getSize(2);
  bias = addBiases(b, bias, buildPaddingBias(node, b, mask, query, keys));
  if (node.getFlag("unidirectional")) {
    Tensor isPast = b.generate({queries, keys}, b.getI1Type(), [&](Scalars at) {
      return at[1] - at[0] <= b.getIndex(keys) - b.getIndex(queries);
    });
    bias = addBiases(b, bias, toBias(b, isPast, query.element, -kInfinity));
  }
  Tensor result =
      attend(b, query, key, value, bias, node.getFloat("scale", 0)).result;
  return mergeHeads(b, b.convert(result, query.element));
}

static Tensor addFeatureBias(TensorBuilder &b, Tensor x, Tensor bias,
                             Type element) {
  return b.convert(addBiases(b, x, b.alignWith(bias, x, -1, "the bias")),
                   element);
}

namespace mlir::ingot::from_onnx {

void lowerPackedAttention(Node &node, TensorBuilder &b) {
  require(!node.getFlag("do_rotary") &&
              !node.getFlag("past_present_share_buffer"),
          "rotary embeddings and shared caches are not supported");
  Tensor x = node.input(0);
  Tensor weights = node.input(1);
  require(x.getRank() == 3 && weights.getRank() == 2,
          "expected an input of rank 3, and weights of rank 2");
  Axes widths = node.getInts("qkv_hidden_sizes");
  if (widths.empty())
    widths.assign(3, weights.getStaticSize(1) / 3);
  require(widths.size() == 3 && *llvm::min_element(widths) > 0 &&
              llvm::sum_of(widths) == weights.getStaticSize(1),
          "expected the weights to hold a query, a key and a value");
  Tensor packed =
      addFeatureBias(b, b.matmul(x, weights), node.optional(2), x.element);
  Tensors parts;
  int64_t start = 0;
  for (int64_t width : widths) {
    parts.push_back(splitHeads(b, b.slice(packed, 2, start, width),
                               node.getCount("num_heads")));
    start += width;
  }
  if (Tensor past = node.optional(4)) {
    b.unify(past.getSize(0), 2, "the size of the past along axis 0 and 2");
    for (int64_t i : {0, 1})
      parts[i + 1] = b.concat({b.pick(past, 0, i), parts[i + 1]}, 2);
  }
  node.set(attendAsAsked(node, b, parts[0], parts[1], parts[2],
                         node.optional(3), node.optional(5)));
  if (node.wants(1))
    node.set(1,
             b.concat({b.unsqueeze(parts[1], 0), b.unsqueeze(parts[2], 0)}, 0));
}

void lowerMultiHeadAttention(Node &node, TensorBuilder &b) {
  Tensor bias = node.optional(3);
  Tensors parts;
  int64_t start = 0;
  for (size_t index : {0, 1, 2}) {
    Tensor x = node.input(index);
    require(x.getRank() == 3 || (x.getRank() == 4 && index > 0 && !bias),
            "packed queries, keys and values are not supported");
    if (bias) {
      int64_t width = x.getStaticSize(2);
      b.requireAtLeast(bias.getSize(0), start + width,
                       "the length of the bias");
      x = addFeatureBias(b, x, b.slice(bias, 0, start, width), x.element);
      start += width;
    }
    if (x.getRank() == 3)
      x = splitHeads(b, x, node.getCount("num_heads"));
    if (index > 0 && node.optional(5 + index))
      x = b.concat({node.input(5 + index), x}, 2);
    parts.push_back(x);
  }
  node.setAll({attendAsAsked(node, b, parts[0], parts[1], parts[2],
                             node.optional(4), node.optional(5)),
               parts[1], parts[2]});
}

/// Lowers SkipLayerNormalization, and its simplified form, which has no beta.
void lowerSkipLayerNormalization(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  bool isCentered = node.is("SkipLayerNormalization");
  Tensor sum = addBiases(b, addBiases(b, x, node.optional(isCentered ? 4 : 3)),
                         b.expand(node.input(1), x.getShape()));
  Tensor normalized =
      b.normalize(sum, normalizeAxis(-1, sum.getRank()),
                  node.getFloat("epsilon", kBertEpsilon), isCentered);
  node.set(scaleAndShift(b, x.element, normalized, node.input(2),
                         isCentered ? node.optional(3) : Tensor()));
  node.set(3, b.convert(sum, x.element));
}

void lowerEmbedLayerNormalization(Node &node, TensorBuilder &b) {
  Tensor tokens = node.input(0);
  require(tokens.getRank() == 2, "expected tokens of rank 2");
  Tensor positions = node.optional(8)
                         ? node.input(8)
                         : b.generate(tokens.getSize(1), b.getI32Type(),
                                      [](Scalars at) { return at[0]; });
  Tensor sum = addBiases(b, b.gather(node.input(2), tokens, 0),
                         b.gather(node.input(3), positions, 0));
  if (node.optional(1))
    sum = addBiases(b, sum, b.gather(node.input(4), node.input(1), 0));
  Type element = node.input(2).element;
  Tensor normalized =
      b.normalize(sum, sum.getRank() - 1,
                  node.getFloat("epsilon", kBertEpsilon), /*isCentered=*/true);
  Tensor mask = node.optional(7)
                    ? b.expect(node.input(7), tokens.getShape(), "the mask")
                    : b.fill(tokens.getShape(), b.getI32Type(), 0);
  Tensor ones =
      b.map(b.getI32Type(), mask, [](Scalars e) { return isEqual(e[0], 1); });
  node.setAll(
      {scaleAndShift(b, element, normalized, node.input(5), node.input(6)),
       b.squeeze(b.reduce(ones, 1, Reduction::Sum), 1),
       b.convert(sum, element)});
}

} // namespace mlir::ingot::from_onnx
