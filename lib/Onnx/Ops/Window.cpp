//===- Window.cpp - Windows that slide over an image ----------------------===//

#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// An image with more channels than colours is copied to channels-last before
/// a window reads it. The input of a network is read where it is.
static constexpr int64_t kMaxPlanarChannels = 4;

static Axes getWindowList(const Node &node, StringRef name, int64_t count,
                          int64_t least) {
  Axes list = node.getInts(name);
  if (list.empty())
    list.assign(count, least);
  require(std::ssize(list) == count && *llvm::min_element(list) >= least,
          "expected '" + name + "' to have " + Twine(count) +
              " entries of at least " + Twine(least));
  return list;
}

Window Window::read(const Node &node, int64_t rank, ArrayRef<int64_t> sizes) {
  require(rank > 0, "expected a batch axis, a channel axis and spatial axes");
  require(node.find("kernel_shape") || !sizes.empty(),
          "the attribute 'kernel_shape' is missing");
  Window window{node.find("kernel_shape")
                    ? getWindowList(node, "kernel_shape", rank, 1)
                    : Axes(sizes),
                getWindowList(node, "strides", rank, 1),
                getWindowList(node, "dilations", rank, 1),
                getWindowList(node, "pads", 2 * rank, 0),
                node.getChoice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER",
                                            "SAME_LOWER", ""}),
                node.getFlag("ceil_mode")};
  require(sizes.empty() || ArrayRef(window.sizes) == sizes,
          "'kernel_shape' differs from the shape of the filters");
  if (window.autoPad == "VALID")
    window.pads.assign(2 * rank, 0);
  return window;
}

Placement Window::place(TensorBuilder &b, Tensor image) const {
  require(image.getRank() == getRank() + 2,
          "expected an image of rank " + Twine(getRank() + 2));
  Placement placement;
  for (int64_t i : llvm::seq(getRank())) {
    Extent size = image.getSize(i + 2);
    int64_t stride = strides[i];
    int64_t span = getSpan(i);
    b.checkShape(Extent(span));
    Extent low = pads[i];
    Extent high = pads[getRank() + i];
    auto countUpTo = [&](int64_t slack) {
      return b.sizes.divide(b.sizes.add(size, slack + stride), stride);
    };
    Extent count;
    if (autoPad.starts_with("SAME")) {
      count = countUpTo(-1);
      Extent total = b.sizes.max(
          b.sizes.subtract(b.sizes.add(count * stride, span - stride), size),
          0);
      low = b.sizes.divide(total, 2);
      high = b.sizes.subtract(total, low);
      if (autoPad == "SAME_LOWER")
        std::swap(low, high);
    } else {
      // Rounding up adds no window that would start in the high padding.
      int64_t slack = low.getFactor() + high.getFactor() - span;
      if (roundsUp && autoPad != "VALID")
        slack = std::min(slack + stride - 1, low.getFactor() - 1);
      b.requireAtLeast(size, -slack,
                       "the input's size along axis " + Twine(i + 2));
      count = countUpTo(slack);
    }
    placement.positions.push_back(count);
    placement.low.push_back(low);
    placement.high.push_back(high);
  }
  return placement;
}

Axes from_onnx::getChannelsLast(int64_t rank) {
  Axes order{0};
  llvm::append_range(order, llvm::seq<int64_t>(2, rank));
  order.push_back(1);
  return order;
}

Operand Window::slide(TensorBuilder &b, Tensor image,
                      const Placement &placement, Scalar padding,
                      size_t firstWindowLoop, AffineExpr channel) const {
  image = b.transpose(image, getChannelsLast(image.getRank()));
  if (View view = View::of(image.value);
      view.strides.back() != 1 &&
      view.sizes.back().estimate() > kMaxPlanarChannels && !view.isDense())
    image.value = view.buildCopy(b, b.getLoc());

  Shape low{0};
  Shape high{0};
  SmallVector<AffineExpr> indices{b.getAffineDimExpr(0)};
  for (int64_t i : llvm::seq(getRank())) {
    low.push_back(placement.low[i]);
    high.push_back(
        b.sizes.add(placement.high[i], roundsUp ? strides[i] - 1 : 0));
    indices.push_back(b.getAffineDimExpr(i + 1) * strides[i] +
                      b.getAffineDimExpr(firstWindowLoop + i) * dilations[i]);
  }
  low.push_back(0);
  high.push_back(0);
  indices.push_back(channel);
  // In the order of these axes, so that the kernel sees the pad and can skip
  // it.
  return {
      {b.pad(image, low, high, padding, getAxesFrom(image, 0)).value, indices},
      image.element};
}
