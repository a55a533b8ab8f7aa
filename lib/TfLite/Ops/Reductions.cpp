//===- Reductions.cpp - Reductions, softmax and norms ---------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"
#include "ingot/Lowering/Sequential.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// An axis may be listed twice, and a scalar ignores them all.
static Axes getReducedAxes(const Node &node, Tensor x) {
  Axes axes;
  for (int64_t axis : x.getRank() == 0 ? Axes() : node.getConstants(1))
    if (axis = normalizeAxis(axis, x.getRank());
        !llvm::is_contained(axes, axis))
      axes.push_back(axis);
  return axes;
}

static Tensor dropReduced(const Node &node, TensorBuilder &b, Tensor x,
                          ArrayRef<int64_t> axes) {
  return node.getOptions<schema::ReducerOptions>().keep_dims()
             ? x
             : b.squeeze(x, axes);
}

static Tensor centerAll(TensorBuilder &b, Tensor x, const Quantization &input) {
  return b.map(b.getI32Type(), x,
               [&](Scalars e) { return input.center(e[0]); });
}

/// Returns the mean or the sum of bytes. The divisor joins the multiplier.
static Tensor sumBytes(const Node &node, TensorBuilder &b,
                       ArrayRef<int64_t> axes) {
  Tensor x = node.input(0);
  Quantization input = node.getQuantization(0);
  Quantization output = node.getOutputQuantization();
  Extent count = 1;
  for (int64_t axis : node.is("MEAN") ? axes : ArrayRef<int64_t>())
    count = count * x.getSize(axis);
  Multiplier multiplier(double{input.getScale()} / output.getScale());
  Scalar divisor = maximum(b.getIndex(count).to(b.getI32Type()), 1);
  Scalar bits =
      minimum(31 - countLeadingZeros(divisor), 31 + multiplier.exponent);
  Scalar fraction = (shiftLeft(multiplier.fraction, bits.to(b.getI64Type())) /
                     divisor.to(b.getI64Type()))
                        .to(b.getI32Type());
  Scalar exponent = multiplier.exponent - bits;
  Tensor sums = b.reduce(centerAll(b, x, input), axes, Reduction::Sum);
  return b.map(output.element, sums, [&](Scalars e) {
    return output.saturate(rescale(e[0], fraction, exponent));
  });
}

/// Returns, as fractions, the exponential of each distance of a byte below the
/// maximum of its row, where `step` is the real that one step stands for.
static SmallVector<int32_t> tabulateExponentials(double step) {
  constexpr int kBits = 26;
  require(std::ldexp(step, kBits) > 1,
          "beta times the scale of its input is too small");
  Multiplier multiplier(std::min<double>(std::ldexp(step, kBits), INT32_MAX));
  int64_t radius = (int64_t{31} << kBits) >> multiplier.exponent;
  SmallVector<int32_t> table(UINT8_MAX + 1, 0);
  for (int64_t distance = 0; distance <= std::min<int64_t>(radius, UINT8_MAX);
       ++distance) {
    int64_t product = -(distance << multiplier.exponent) * multiplier.fraction;
    table[distance] =
        computeExponential(static_cast<int32_t>((product + (1 << 30)) >> 31));
  }
  return table;
}

static Tensor buildByteSoftmax(const Node &node, TensorBuilder &b,
                               double beta) {
  // The sum of the exponentials has this many bits before the point.
  constexpr int kSumBits = 12;
  Tensor x = node.input(0);
  Quantization output = node.getOutputQuantization();
  int64_t last = normalizeAxis(-1, x.getRank());
  Type i32 = b.getI32Type();
  Tensor table = buildVector(
      b, i32, tabulateExponentials(beta * node.getQuantization(0).getScale()));
  Tensor exponentials =
      b.map(i32, {x, b.reduce(x, last, Reduction::Max)}, [&](Scalars e) {
        return b.read(table, (e[1].to(i32) - e[0].to(i32)) & UINT8_MAX);
      });
  Tensor sums = b.reduce(
      b.map(i32, exponentials,
            [](Scalars e) { return shiftRightRounding(e[0], kSumBits); }),
      last, Reduction::Sum);
  Tensor fractions =
      b.map(i32, sums, [](Scalars e) { return buildReciprocal(e[0]); });

  // The result spans its whole type, whatever scale the file gives it.
  auto [low, high] = output.getRange();
  int width = static_cast<int>(output.element.getIntOrFloatBitWidth());
  require(width <= 16, "expected an output of 8 or 16 bits");
  return b.map(output.element, {exponentials, fractions, sums}, [&](Scalars e) {
    Scalar bits = 31 + kSumBits - width - countLeadingZeros(e[2]);
    Scalar steps =
        shiftRightRounding(rescale(e[0], e[1], 0), minimum(bits, 31));
    return minimum(select(bits > 31, 0, steps) + low, high);
  });
}

namespace mlir::ingot::from_tflite {

void lowerMeanOrSum(Node &node, TensorBuilder &b) {
  Axes axes = getReducedAxes(node, node.input(0));
  if (node.isBytes())
    return node.set(dropReduced(node, b, sumBytes(node, b, axes), axes));
  Tensor x = node.real(0);
  // The sum of a mean of integers does not overflow.
  Tensor wide = x.isFloat() ? x : b.convert(x, b.getI64Type());
  Tensor result = node.is("MEAN") ? b.convert(b.mean(wide, axes), x.element)
                                  : b.reduce(x, axes, Reduction::Sum);
  node.setReal(dropReduced(node, b, result, axes));
}

void lowerReduceProd(Node &node, TensorBuilder &b) {
  Tensor x = node.real(0);
  Axes axes = getReducedAxes(node, x);
  node.setReal(
      dropReduced(node, b, b.reduce(x, axes, Reduction::Product), axes));
}

void lowerReduceExtreme(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = getReducedAxes(node, x);
  bool isMax = node.is("REDUCE_MAX") || node.is("REDUCE_ANY");
  Tensor result = b.reduce(x, axes, isMax ? Reduction::Max : Reduction::Min);
  node.set(dropReduced(node, b, b.convert(result, x.element), axes));
}

void lowerArgExtreme(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = normalizeAxis(node.getConstant(1), x.getRank());
  b.requireAtLeast(x.getSize(axis), 1, "the size along the axis");
  Tensor found = findExtreme(
      b, x, axis, node.is("ARG_MAX") ? Reduction::Max : Reduction::Min,
      /*takesLast=*/false);
  node.set(b.squeeze(b.convert(found, node.getOutputType()), axis));
}

void lowerTopK(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensors top =
      findTop(b, x, normalizeAxis(-1, x.getRank()), node.getSizes(1, 1).front(),
              /*isLargest=*/true);
  node.set({top[0], b.convert(top[1], node.getOutputType(1))});
}

void lowerCumsum(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::CumsumOptions>();
  Tensor x = node.real(0);
  node.setReal(buildRunningTotals(
      b, x, normalizeAxis(node.getConstant(1), x.getRank()),
      options.exclusive(), options.reverse(), 0,
      [](Scalar total, Scalar term) { return total + term; }));
}

void lowerSoftmax(Node &node, TensorBuilder &b) {
  float beta = node.getOptions<schema::SoftmaxOptions>().beta();
  if (node.isBytes())
    return node.set(buildByteSoftmax(node, b, beta));
  Tensor x = node.real(0);
  if (beta != 1)
    x = b.map(x.element, x, [&](Scalars e) { return e[0] * beta; });
  node.setReal(b.softmax(x, normalizeAxis(-1, x.getRank())));
}

void lowerLogSoftmax(Node &node, TensorBuilder &b) {
  Tensor x = node.real(0);
  node.setReal(b.softmax(x, normalizeAxis(-1, x.getRank()), /*isLog=*/true));
}

void lowerL2Normalization(Node &node, TensorBuilder &b) {
  Tensor x = node.isBytes()
                 ? centerAll(b, node.input(0), node.getQuantization(0))
                 : node.real(0);
  Tensor squares =
      b.reduce(b.map(x.element, x, [](Scalars e) { return e[0] * e[0]; }),
               normalizeAxis(-1, x.getRank()), Reduction::Sum);
  if (!node.isBytes())
    return node.setReal(b.map(x.element, {x, squares}, [](Scalars e) {
      return e[0] / maximum(e[1].apply("sqrt"), 1e-6);
    }));
  // The result has 7 bits after the point.
  Quantization output = node.getOutputQuantization();
  Tensor fractions = b.map(x.element, squares, [](Scalars e) {
    return buildInverseRoot(e[0]).first;
  });
  Tensor exponents = b.map(x.element, squares, [](Scalars e) {
    return buildInverseRoot(e[0]).second;
  });
  node.set(b.map(output.element, {x, fractions, exponents}, [&](Scalars e) {
    return output.saturate(output.element.isUnsignedInteger()
                               ? rescale(shiftLeft(e[0], 7), e[1], e[2])
                               : rescale(e[0], e[1], e[2] + 7));
  }));
}

/// The window reaches `radius` channels each way, as in TensorFlow and LiteRT's
/// default kernel. The reference kernel stops one short.
void lowerLocalResponseNormalization(Node &node, TensorBuilder &b) {
  const auto &options =
      node.getOptions<schema::LocalResponseNormalizationOptions>();
  Tensor x = node.real(0);
  require(x.getRank() == 4 && options.radius() >= 0,
          "expected an input of rank 4, and a radius that is not negative");
  int64_t radius = std::min<int64_t>(options.radius(), x.getStaticSize(3));
  Tensor padded = b.pad(x, {0, 0, 0, radius}, {0, 0, 0, radius}, 0);
  View windows = View::of(padded.value).slice(3, 0, x.getSize(3));
  windows.sizes.push_back(2 * radius + 1);
  windows.strides.push_back(Extent(windows.strides.back()));
  Tensor sums = b.accumulate(
      x.getShape(), 1, Reduction::Sum, x.element,
      Operand{{b.fromView(windows, x.element).value, b.getLoops(5)}, x.element},
      [](Scalars e) { return e[0] * e[0]; });
  node.setReal(b.map(x.element, {x, sums}, [&](Scalars e) {
    return e[0] * (options.bias() + options.alpha() * e[1])
                      .apply("powf", Scalar(-options.beta()));
  }));
}

} // namespace mlir::ingot::from_tflite
