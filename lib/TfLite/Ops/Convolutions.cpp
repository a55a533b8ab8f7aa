//===- Convolutions.cpp - Convolutions ------------------------------------===//

#include "Products.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// Returns the sizes of the weights, whose filters lie along `filterAxis`.
static Axes getWeightSizes(const Factors &factors, int64_t rank,
                           int64_t filterAxis) {
  require(factors.weights.getRank() == rank,
          "expected weights of rank " + Twine(rank));
  require(!factors.isBytes() || factors.weightQuantization.scales.size() == 1 ||
              factors.weightQuantization.axis == filterAxis,
          "expected a scale for each filter");
  Axes sizes;
  for (int64_t axis : llvm::seq(rank)) {
    sizes.push_back(factors.weights.getStaticSize(axis));
    require(sizes.back() > 0, "expected weights that are not empty");
  }
  return sizes;
}

static Tensor slideFilters(TensorBuilder &b, StringRef name,
                           const Factors &factors, const Window &window,
                           int64_t filters) {
  Placement placement = window.place(b, factors.input, factors.inputZero);
  placement.positions.push_back(filters);
  return factors.convolve(b, name, placement.getOperand(b, window.strides),
                          placement.positions,
                          {{"pad", placement.pads},
                           {"stride", window.strides},
                           {"dilation", window.dilations}});
}

/// Builds the transposed convolution whose result has `height` and `width`.
static Tensor spreadFilters(TensorBuilder &b, const Factors &factors,
                            const Window &window, const Extent &height,
                            const Extent &width) {
  Shape shape{factors.input.getSize(0), height, width,
              factors.weights.getSize(0)};
  b.expect(factors.input,
           {shape[0], factors.input.getSize(1), factors.input.getSize(2),
            factors.weights.getSize(3)},
           "the input");
  Axes pads;
  for (int64_t i : {0, 1}) {
    Extent reached =
        b.sizes.add(factors.input.getSize(i + 1) * window.strides[i],
                    window.sizes[i] - window.strides[i]);
    std::optional<int64_t> excess =
        b.sizes.subtract(reached, shape[i + 1]).getStatic();
    // Exporters compute a dynamic size in ways that cannot all be compared.
    if (!excess) {
      excess = window.isSame ? window.sizes[i] - window.strides[i] : 0;
      b.unify(shape[i + 1], b.sizes.add(reached, -*excess),
              "the size that is asked for and the size that the stride gives");
    }
    int64_t low = std::max<int64_t>(*excess, 0) / 2;
    require(*excess > -window.strides[i] && *excess < window.sizes[i],
            "the shape that is asked for does not suit its input");
    pads.append({-low, low - *excess});
  }
  return factors.convolve(b, "transpose_conv2d", factors.input.value, shape,
                          {{"out_pad", pads}, {"stride", window.strides}});
}

namespace mlir::ingot::from_tflite {

void lowerConv2D(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::Conv2DOptions>();
  Factors factors(node, 0, 1, 2);
  Axes sizes = getWeightSizes(factors, 4, 0);
  Window window({sizes[1], sizes[2]}, {options.stride_h(), options.stride_w()},
                {options.dilation_h(), options.dilation_w()},
                options.padding());
  factors.finish(node, b, slideFilters(b, "conv2d", factors, window, sizes[0]),
                 options.activation());
}

void lowerDepthwiseConv2D(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::DepthwiseConv2DOptions>();
  Factors factors(node, 0, 1, 2);
  Axes sizes = getWeightSizes(factors, 4, 3);
  // LiteRT ignores the stored multiplier, which some files get wrong.
  int64_t channels = factors.input.getStaticSize(-1);
  require(channels > 0 && sizes[3] % channels == 0,
          "expected as many filters for each channel");
  factors.weights = b.reshape(
      factors.weights, {sizes[1], sizes[2], channels, sizes[3] / channels});
  Window window({sizes[1], sizes[2]}, {options.stride_h(), options.stride_w()},
                {options.dilation_h(), options.dilation_w()},
                options.padding());
  factors.finish(node, b,
                 slideFilters(b, "depthwise_conv2d", factors, window, sizes[3]),
                 options.activation());
}

void lowerConv3D(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::Conv3DOptions>();
  Factors factors(node, 0, 1, 2);
  Axes sizes = getWeightSizes(factors, 5, 4);
  factors.weights = b.transpose(factors.weights, {4, 0, 1, 2, 3});
  Window window(
      {sizes[0], sizes[1], sizes[2]},
      {options.stride_d(), options.stride_h(), options.stride_w()},
      {options.dilation_d(), options.dilation_h(), options.dilation_w()},
      options.padding());
  factors.finish(node, b, slideFilters(b, "conv3d", factors, window, sizes[4]),
                 options.activation());
}

void lowerTransposeConv(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::TransposeConvOptions>();
  Factors factors(node, 2, 1, 3);
  Axes sizes = getWeightSizes(factors, 4, 0);
  Window window({sizes[1], sizes[2]}, {options.stride_h(), options.stride_w()},
                {1, 1}, options.padding());
  Shape shape = node.getSizes(0, 4);
  factors.finish(node, b, spreadFilters(b, factors, window, shape[1], shape[2]),
                 options.activation());
}

/// MediaPipe's op. Its options are a C struct: the padding, counted from 1, and
/// the strides along the width and the height.
void lowerTransposeConvBias(Node &node, TensorBuilder &b) {
  StringRef bytes = node.getGraph().getFile().getCustomOptions(node.getOp());
  require(bytes.size() >= 3 * sizeof(int32_t), "its options are missing");
  auto getField = [&](size_t index) -> int64_t {
    return llvm::support::endian::read32le(bytes.data() +
                                           index * sizeof(int32_t));
  };
  Factors factors(node, 0, 1, 2);
  Axes sizes = getWeightSizes(factors, 4, 0);
  Window window({sizes[1], sizes[2]}, {getField(2), getField(1)}, {1, 1},
                getField(0) == 1 ? schema::Padding::SAME
                                 : schema::Padding::VALID);
  auto getSize = [&](int64_t i) {
    return b.sizes.add(factors.input.getSize(i + 1) * window.strides[i],
                       window.isSame ? 0 : window.sizes[i] - window.strides[i]);
  };
  Extent height = getSize(0);
  factors.finish(node, b, spreadFilters(b, factors, window, height, getSize(1)),
                 schema::Activation::NONE);
}

} // namespace mlir::ingot::from_tflite
