//===- Pooling.cpp - Maximum, average and Lp pooling ----------------------===//

#include "../Scope.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Combines `term` of the elements in each window of each of `images`. After
/// those, `term` gets the element of `pooled` for the window, if there is one.
static Tensor pool(TensorBuilder &b, ArrayRef<std::pair<Tensor, double>> images,
                   const Window &window, Reduction kind, Type element,
                   TensorBuilder::Formula term, Tensor pooled = {}) {
  Tensor first = images.front().first;
  Placement placement = window.place(b, first);
  Shape shape{first.getSize(0)};
  shape.append(placement.positions);
  shape.push_back(first.getSize(1));
  Axes order = getChannelsLast(first.getRank());
  SmallVector<Operand> operands;
  for (auto [image, padding] : images)
    operands.push_back(window.slide(b, image, placement, padding, shape.size(),
                                    b.getAffineDimExpr(shape.size() - 1)));
  if (pooled)
    operands.push_back(
        {{b.transpose(pooled, order).value, b.getLoops(shape.size())},
         pooled.element});
  // A generic takes the extents of its loops from its operands.
  Shape taps(window.sizes.begin(), window.sizes.end());
  b.checkShape(taps);
  operands.push_back({{buildEmpty(b, b.getLoc(), taps, getSignless(element)),
                       b.getLoops(taps.size(), shape.size())},
                      element});
  return b.untranspose(
      b.accumulate(shape, taps.size(), kind, element, operands, term), order);
}

/// Returns the flat position in `x` of the first maximum of each window.
static Tensor findMaxima(TensorBuilder &b, Tensor x, Tensor maxima,
                         const Window &window, bool isColumnMajor) {
  Type i64 = b.getI64Type();
  Shape shape = x.getShape();
  Tensor positions = b.generate(
      shape, i64,
      [&](Scalars at) {
        Scalar flat = at[0];
        for (auto [index, size] : llvm::drop_begin(llvm::zip(at, shape)))
          flat = flat * b.getIndex(size) + index;
        return flat;
      },
      getChannelsLast(x.getRank()));
  Tensor found = pool(
      b, {{x, -kInfinity}, {positions, kInfinity}}, window, Reduction::Min, i64,
      [](Scalars e) {
        return select(isEqual(e[0], e[2]) | isNaN(e[0]), e[1], kInfinity);
      },
      maxima);
  if (!isColumnMajor)
    return found;
  return b.map(i64, found, [&](Scalars e) {
    Scalar rest = e[0];
    Scalar turned = b.constant(i64, 0);
    for (const Extent &size : llvm::reverse(ArrayRef(shape).drop_front(2))) {
      Scalar length = b.getIndex(size).to(i64);
      turned = turned * length + rest % length;
      rest = rest / length;
    }
    return rest * b.getIndex(product(ArrayRef(shape).drop_front(2))).to(i64) +
           turned;
  });
}

/// Returns, for each position, how many taps of the window count in an average.
static Tensor countTaps(TensorBuilder &b, Tensor x, const Window &window,
                        bool countsPadding, Type element) {
  Placement placement = window.place(b, x);
  return b.generate(placement.positions, element, [&](Scalars at) {
    Scalar count = b.getIndex(1);
    for (int64_t i : llvm::seq(window.getRank())) {
      bool isPadded = placement.low[i] != 0 || placement.high[i] != 0;
      if (!window.roundsUp && (countsPadding || !isPadded)) {
        count = count * window.sizes[i];
        continue;
      }
      Scalar start = at[i] * window.strides[i] - b.getIndex(placement.low[i]);
      auto countBelow = [&](Scalar limit) {
        int64_t step = window.dilations[i];
        return clamp((limit - start + (step - 1)) / step, 0, window.sizes[i]);
      };
      Scalar size = b.getIndex(x.getSize(i + 2));
      count = count * (countsPadding
                           ? countBelow(size + b.getIndex(placement.high[i]))
                           : countBelow(size) - countBelow(0));
    }
    return count;
  });
}

static Scalar raiseMagnitude(Scalar x, double power) {
  if (power == 2 || power == 0.5)
    return power == 2 ? x * x : x.apply("sqrt");
  return magnitude(x).apply("powf", Scalar(power));
}

static Tensor poolMaxima(TensorBuilder &b, Tensor x, const Window &window) {
  return pool(b, {{x, -kInfinity}}, window, Reduction::Max,
              getComputeType(x.element), [](Scalars e) { return e[0]; });
}

/// Returns the integers that the input of `node` was dequantised from, if their
/// maxima stand for its own. No integer stands for a window of only padding.
static std::optional<Quantized>
findOrderedSteps(const Node &node, TensorBuilder &b, const Window &window) {
  Quantized x =
      node.getScope().dequantized.lookup(node.getMessage().inputs.front());
  if (!x.steps || !(b.matchConstant(x.scale) > 0) ||
      (x.zero && x.zero.getRank() != 0))
    return std::nullopt;
  for (auto [side, amount] : llvm::enumerate(window.pads)) {
    size_t axis = side % window.sizes.size();
    if (amount >= window.sizes[axis] || window.dilations[axis] != 1)
      return std::nullopt;
  }
  return x;
}

namespace mlir::ingot::from_onnx {

void lowerMaxPool(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Window window = Window::read(node, x.getRank() - 2, {});
  if (std::optional<Quantized> input = findOrderedSteps(node, b, window);
      input && !node.wants(1)) {
    input->steps = poolMaxima(b, input->steps, window);
    return node.set(dequantize(b, *input, x.element));
  }
  Tensor maxima = poolMaxima(b, x, window);
  node.set(b.convert(maxima, x.element));
  if (node.wants(1))
    node.set(1,
             findMaxima(b, x, maxima, window, node.getFlag("storage_order")));
}

void lowerAveragePool(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Window window = Window::read(node, x.getRank() - 2, {});
  Type type = getComputeType(x.element);
  Tensor sums = pool(b, {{x, 0}}, window, Reduction::Sum, type,
                     [](Scalars e) { return e[0]; });
  Tensor counts =
      countTaps(b, x, window, node.getFlag("count_include_pad"), type);
  node.set(
      b.map(x.element, {sums, counts}, [](Scalars e) { return e[0] / e[1]; }));
}

void lowerLpPool(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  auto p = static_cast<double>(node.getCount("p", 2));
  Tensor terms = b.map(getComputeType(x.element), x,
                       [&](Scalars e) { return raiseMagnitude(e[0], p); });
  Tensor sums =
      node.is("LpPool")
          ? pool(b, {{terms, 0}}, Window::read(node, x.getRank() - 2, {}),
                 Reduction::Sum, terms.element, [](Scalars e) { return e[0]; })
          : b.reduce(terms, getAxesFrom(x, 2), Reduction::Sum);
  node.set(b.map(x.element, sums,
                 [&](Scalars e) { return raiseMagnitude(e[0], 1 / p); }));
}

void lowerGlobalPool(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = getAxesFrom(x, 2);
  node.set(b.convert(node.is("GlobalMaxPool")
                         ? b.reduce(x, axes, Reduction::Max)
                         : b.mean(x, axes),
                     x.element));
}

} // namespace mlir::ingot::from_onnx
