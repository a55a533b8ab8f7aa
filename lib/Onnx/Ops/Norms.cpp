//===- Norms.cpp - Normalisations -----------------------------------------===//

#include "Norms.h"

#include "../Scope.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static constexpr float kDefaultEpsilon = 1e-5F;

Tensor from_onnx::scaleAndShift(TensorBuilder &b, Type element, Tensor x,
                                Tensor scale, Tensor bias) {
  Shape shape = x.getShape();
  return b.map(element,
               {x, b.expand(scale, shape), bias ? b.expand(bias, shape) : bias},
               [&](Scalars e) {
                 Type type = e[0].getType();
                 Scalar scaled = e[0] * e[1].to(type);
                 return bias ? scaled + e[2].to(type) : scaled;
               });
}

static Tensor buildVariance(TensorBuilder &b, Tensor x, Tensor mean,
                            ArrayRef<int64_t> axes) {
  return b.mean(b.map(mean.element, {x, mean},
                      [](Scalars e) {
                        Scalar deviation = e[0] - e[1];
                        return deviation * deviation;
                      }),
                axes);
}

/// Returns the mean and the variance of the batch, and sets the running ones.
static std::pair<Tensor, Tensor> measureBatch(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = getAxesFrom(x, 0);
  llvm::erase(axes, 1);
  Tensor mean = b.mean(x, axes);
  Tensor variance = b.squeeze(buildVariance(b, x, mean, axes), axes);
  mean = b.squeeze(mean, axes);
  double momentum = node.getFloat("momentum", 0.9F);
  for (auto [index, current] : {std::pair(1, mean), std::pair(2, variance)}) {
    Tensor running = node.input(index + 2);
    node.set(index, b.map(running.element, {running, current}, [&](Scalars e) {
      return e[0] * momentum + e[1].to(e[0].getType()) * (1 - momentum);
    }));
  }
  return {mean, variance};
}

namespace mlir::ingot::from_onnx {

void lowerBatchNormalization(Node &node, TensorBuilder &b) {
  require(node.getFlag("spatial", true), "spatial = 0 is not supported");
  Tensor x = node.input(0);
  Tensor rows = x.getRank() == 1 ? b.unsqueeze(x, 1) : x;
  auto [mean, variance] = node.getFlag("training_mode")
                              ? measureBatch(node, b)
                              : std::pair(node.input(3), node.input(4));
  Type type = getComputeType(x.element);
  auto perChannel = [&](Tensor vector) {
    return b.convert(b.expect(vector, rows.getSize(1), "a vector of channels"),
                     type);
  };
  double epsilon = node.getFloat("epsilon", kDefaultEpsilon);
  Tensor scale =
      b.map(type, {perChannel(node.input(1)), perChannel(variance)},
            [&](Scalars e) { return e[0] / (e[1] + epsilon).apply("sqrt"); });
  mean = perChannel(mean);
  Tensor bias = perChannel(node.input(2));

  StringRef source = node.getMessage().inputs.front();
  auto rescale = node.getScope().rescalers.lookup(source);
  if (rescale && node.getScope().hasOneReader(source) && b.isConstant(scale))
    return node.set(
        rescale(b, scale, b.map(type, {bias, mean, scale}, [](Scalars e) {
          return e[0] - e[1] * e[2];
        })));
  Tensors inputs{rows};
  for (Tensor vector : {mean, scale, bias})
    inputs.push_back(b.alignWith(vector, rows, 1, "a vector of channels"));
  node.set(
      b.reshape(b.map(x.element, inputs,
                      [](Scalars e) { return (e[0] - e[1]) * e[2] + e[3]; }),
                x.getShape()));
}

/// Lowers layer normalisation, and RMS normalisation under both of its names.
void lowerLayerNormalization(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, -1);
  double epsilon = node.getFloat("epsilon", kDefaultEpsilon);
  bool isCentered = node.is("LayerNormalization");
  Type stash = node.getType("stash_type", b.getF32Type());
  if (stash.isF64())
    x = b.convert(x, stash);
  node.set(scaleAndShift(b, node.input(isCentered ? 0 : 1).element,
                         b.normalize(x, axis, epsilon, isCentered),
                         node.input(1), node.optional(2)));
  if (!isCentered || node.getNumOutputs() == 1)
    return;
  Axes axes = getAxesFrom(x, axis);
  Tensor mean = b.mean(x, axes);
  node.set(1, b.convert(mean, stash));
  node.set(2, b.map(stash, buildVariance(b, x, mean, axes), [&](Scalars e) {
    return (e[0] + epsilon).apply("rsqrt");
  }));
}

/// Lowers group normalisation, and instance normalisation as groups of one.
void lowerGroupNormalization(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Extent channels = x.getSize(1);
  bool isGrouped = node.is("GroupNormalization");
  Extent groups = isGrouped ? node.getCount("num_groups") : channels;
  Shape shape = x.getShape();
  shape[1] = groups;
  shape.insert(shape.begin() + 2,
               isGrouped ? b.sizes.divide(channels, groups) : 1);
  Tensor normalized = b.normalize(b.reshape(x, shape), 2,
                                  node.getFloat("epsilon", kDefaultEpsilon),
                                  /*isCentered=*/true);
  // Before opset 21, the scale and the bias are those of a whole group.
  if (!isGrouped || node.getOpset() >= 21)
    normalized = b.reshape(normalized, x.getShape());
  node.set(b.reshape(
      scaleAndShift(b, x.element, normalized,
                    b.alignWith(node.input(1), normalized, 1, "the scale"),
                    b.alignWith(node.input(2), normalized, 1, "the bias")),
      x.getShape()));
}

void lowerMeanVarianceNormalization(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = normalizeAxes(
      node.find("axes") ? node.getInts("axes") : Axes{0, 2, 3}, x.getRank());
  if (axes.empty())
    axes = getAxesFrom(x, 0);
  Tensor mean = b.mean(x, axes);
  double epsilon = node.getFloat("epsilon", 1e-9F);
  node.set(b.map(x.element, {x, mean, buildVariance(b, x, mean, axes)},
                 [&](Scalars e) {
                   return (e[0] - e[1]) / (e[2].apply("sqrt") + epsilon);
                 }));
}

void lowerLpNormalization(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, -1);
  int64_t p = node.getInt("p", 2);
  require(p == 1 || p == 2, "p must be 1 or 2");
  // In f64, no square of a narrower float overflows.
  Tensor terms = b.map(b.getF64Type(), x, [&](Scalars e) {
    Scalar wide = e[0].to(b.getF64Type());
    return p == 1 ? magnitude(wide) : wide * wide;
  });
  Tensor norms = b.map(
      b.getF64Type(), b.reduce(terms, axis, Reduction::Sum), [&](Scalars e) {
        return select(isEqual(e[0], 0), 1, p == 1 ? e[0] : e[0].apply("sqrt"));
      });
  node.set(b.map(x.element, {x, norms},
                 [](Scalars e) { return e[0].to(e[1].getType()) / e[1]; }));
}

void lowerLRN(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t size = node.getCount("size");
  require(x.getRank() >= 2, "expected an axis of channels");
  Shape low(x.getRank(), 0);
  Shape high(x.getRank(), 0);
  low[1] = (size - 1) / 2;
  high[1] = size / 2;
  Tensor squares = b.pad(b.map(getComputeType(x.element), x,
                               [](Scalars e) { return e[0] * e[0]; }),
                         low, high, 0);
  View windows = View::of(b.slice(squares, 1, 0, x.getSize(1)).value);
  windows.sizes.push_back(size);
  windows.strides.push_back(View::of(squares.value).strides[1]);
  Tensor sums = b.squeeze(b.reduce(b.fromView(windows, squares.element),
                                   x.getRank(), Reduction::Sum),
                          -1);
  node.set(b.map(x.element, {x, sums}, [&](Scalars e) {
    Scalar base =
        node.getFloat("bias", 1) + node.getFloat("alpha", 1e-4F) / size * e[1];
    return e[0] / base.apply("powf", Scalar(node.getFloat("beta", 0.75)));
  }));
}

} // namespace mlir::ingot::from_onnx
