//===- Convolutions.cpp - Convolutions of every rank ----------------------===//

#include "../Scope.h"
#include "Activations.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

Window from_onnx::getFilterWindow(const Node &node, Tensor filters) {
  Axes sizes;
  for (int64_t axis : llvm::seq(filters.getRank())) {
    require(filters.getStaticSize(axis) > 0, "the filters are empty");
    if (axis >= 2)
      sizes.push_back(filters.getStaticSize(axis));
  }
  return Window::read(node, filters.getRank() - 2, sizes);
}

Tensor from_onnx::convolve(TensorBuilder &b, Tensor image, Tensor filters,
                           const Window &window, int64_t groups,
                           Tensor imageZero, Tensor filterZero) {
  int64_t count = filters.getStaticSize(0);
  int64_t depth = filters.getStaticSize(1);
  require(count % groups == 0, "cannot share " + Twine(count) +
                                   " filters between " + Twine(groups) +
                                   " groups");
  Placement placement = window.place(b, image);
  Shape shape = image.getShape();
  shape[1] = groups * depth;
  image = b.expect(image, shape, "the image");

  // The loops are the batch, the positions, the group and the filter in it, and
  // then the window and the depth. Those that would run once are left out.
  shape.truncate(1);
  shape.append(placement.positions);
  Shape resultShape = shape;
  resultShape.push_back(count);
  size_t loops = shape.size();
  auto addLoop = [&](bool isNeeded) {
    return isNeeded ? b.getAffineDimExpr(loops++) : b.getAffineConstantExpr(0);
  };
  AffineExpr group = addLoop(groups > 1);
  AffineExpr filter = addLoop(groups == 1 || count > groups);
  if (groups > 1)
    shape.push_back(groups);
  if (shape.size() < loops)
    shape.push_back(count / groups);
  SmallVector<AffineExpr> indices{group * (count / groups) + filter};
  indices.append(b.getLoops(window.getRank(), loops));
  loops += window.getRank();
  indices.push_back(addLoop(depth > 1));

  Axes order = getChannelsLast(image.getRank());
  SmallVector<Operand> factors{
      window.slide(b, image, placement, imageZero ? b.readOnly(imageZero) : 0,
                   shape.size(), group * depth + indices.back()),
      {{b.transpose(filters, order).value, indices}, filters.element}};
  if (imageZero) {
    factors.push_back(
        {{b.reshape(imageZero, {}).value, {}}, imageZero.element});
    factors.push_back(
        {{b.expand(filterZero, Extent(count)).value, {indices[0]}},
         filterZero.element});
  }
  Tensor sums = b.contract(shape, loops - shape.size(), factors);
  return b.untranspose(b.reshape(sums, resultShape), order);
}

static Tensor addChannelBias(TensorBuilder &b, Tensor sums, Tensor bias,
                             Type element) {
  if (!bias)
    return b.convert(sums, element);
  return b.map(element, {sums, b.alignWith(bias, sums, 1, "the bias")},
               [](Scalars e) { return e[0] + e[1]; });
}

/// Returns the filters of the plain convolution that computes every phase of a
/// transposed one. Position `q * stride + phase` of the result takes the taps
/// `phase`, `phase + stride`, ... from the pixels `q`, `q - 1`, ..., so no
/// product is spent on the zeros between pixels. The filters are in the order
/// group, phases, channel.
static Tensor splitIntoPhases(TensorBuilder &b, Tensor filters,
                              const Window &window, int64_t groups,
                              ArrayRef<int64_t> taps) {
  int64_t rank = window.getRank();
  int64_t depth = filters.getStaticSize(0) / groups;
  Shape shape{groups};
  shape.append(window.strides.begin(), window.strides.end());
  shape.append({filters.getSize(1), depth});
  shape.append(taps.begin(), taps.end());
  Tensor split = b.generate(shape, filters.element, [&](Scalars at) {
    SmallVector<Scalar> source{at[0] * depth + at[rank + 2], at[rank + 1]};
    Scalar exists = b.constant(b.getI1Type(), 1);
    for (int64_t i : llvm::seq(rank)) {
      Scalar offset =
          (taps[i] - 1 - at[rank + 3 + i]) * window.strides[i] + at[i + 1];
      exists = exists & (offset < window.getSpan(i)) &
               isEqual(offset % window.dilations[i], 0);
      source.push_back(
          minimum(offset / window.dilations[i], window.sizes[i] - 1));
    }
    return select(exists, b.read(filters, source), 0);
  });
  shape[rank + 1] = product(ArrayRef(shape).take_front(rank + 2));
  return b.reshape(split, ArrayRef(shape).drop_front(rank + 1));
}

/// Returns all that the filters of a transposed convolution reach, and up to a
/// stride of zeros after it.
static Tensor convolveTransposed(TensorBuilder &b, Tensor image, Tensor filters,
                                 const Window &window, int64_t groups) {
  require(filters.getStaticSize(0) % groups == 0,
          "cannot share the channels between " + Twine(groups) + " groups");
  int64_t rank = window.getRank();
  Window plain{{}, Axes(rank, 1), Axes(rank, 1), Axes(2 * rank)};
  for (int64_t i : llvm::seq(rank)) {
    plain.sizes.push_back(
        llvm::divideCeilSigned(window.getSpan(i), window.strides[i]));
    plain.pads[i] = plain.pads[rank + i] = plain.sizes[i] - 1;
  }
  Tensor sums = convolve(
      b, image, splitIntoPhases(b, filters, window, groups, plain.sizes), plain,
      groups);

  Shape split{sums.getSize(0), groups};
  split.append(window.strides.begin(), window.strides.end());
  split.push_back(filters.getSize(1));
  Shape merged{sums.getSize(0)};
  Axes order{0};
  for (int64_t i : llvm::seq(rank)) {
    split.push_back(sums.getSize(i + 2));
    merged.push_back(split.back() * window.strides[i]);
    order.append({rank + 3 + i, 2 + i});
  }
  merged.push_back(filters.getSize(1) * groups);
  order.append({1, rank + 2});
  return b.untranspose(
      b.reshape(b.transpose(b.reshape(sums, split), order), merged),
      getChannelsLast(rank + 2));
}

namespace mlir::ingot::from_onnx {

void lowerConv(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Tensor filters = node.input(1);
  Tensor bias = node.optional(2);
  Window window = getFilterWindow(node, filters);
  int64_t groups = node.getCount("group", 1);
  Tensor result = addChannelBias(b, convolve(b, image, filters, window, groups),
                                 bias, image.element);
  node.set(result);

  // Rounding scaled filters to a narrow type would lose more than it saves.
  if (!node.wants(0) || !b.isConstant(filters) ||
      getComputeType(filters.element) != filters.element)
    return;
  node.getScope().rescalers[node.getMessage().outputs.front()] =
      [=](TensorBuilder &at, Tensor scale, Tensor shift) {
        Tensor scaled =
            at.map(filters.element,
                   {filters, at.alignWith(scale, filters, 0, "the scale")},
                   [](Scalars e) { return e[0] * e[1]; });
        shift = at.map(shift.element, {shift, scale, bias},
                       [](Scalars e) { return e[0] + e[1] * e[2]; });
        return addChannelBias(at, convolve(at, image, scaled, window, groups),
                              shift, image.element);
      };
}

void lowerConvTranspose(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Window window = getFilterWindow(node, node.input(1));
  int64_t rank = window.getRank();
  Tensor sums = convolveTransposed(b, image, node.input(1), window,
                                   node.getCount("group", 1));
  Axes extra = node.getInts("output_padding");
  Axes wanted = node.getInts("output_shape");
  if (extra.empty())
    extra.resize(rank);
  if (std::ssize(wanted) == rank + 2)
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  require(std::ssize(extra) == rank &&
              (wanted.empty() || std::ssize(wanted) == rank),
          "expected an output size and padding for each spatial axis");

  Shape low(rank + 2, 0);
  Shape high(rank + 2, 0);
  for (int64_t i : llvm::seq(rank)) {
    Extent strided = image.getSize(i + 2) * window.strides[i];
    Extent full =
        b.sizes.add(strided, window.getSpan(i) - window.strides[i] + extra[i]);
    Extent start = window.pads[i];
    Extent size = b.sizes.add(full, -window.pads[i] - window.pads[rank + i]);
    if (!wanted.empty() || window.autoPad.starts_with("SAME")) {
      size = wanted.empty() ? strided : wanted[i];
      Extent total = b.sizes.max(b.sizes.subtract(full, size), 0);
      start = b.sizes.divide(
          b.sizes.add(total, window.autoPad == "SAME_UPPER" ? 0 : 1), 2);
    }
    low[i + 2] = start * -1;
    high[i + 2] =
        b.sizes.subtract(b.sizes.add(start, size), sums.getSize(i + 2));
  }
  node.set(addChannelBias(b, b.pad(sums, low, high, 0), node.optional(2),
                          image.element));
}

void lowerCausalConvWithState(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor filters = node.input(1);
  require(x.getRank() == 3 && filters.getRank() == 3,
          "expected inputs of rank 3");
  Window window = getFilterWindow(node, filters);
  window.dilations = {node.getCount("dilation", 1)};
  Shape shape{x.getSize(0), x.getSize(1), window.getSpan(0) - 1};
  Tensor past = node.optional(3)
                    ? b.expect(node.input(3), shape, "the past state")
                    : b.fill(shape, x.element, 0);
  Tensor joined = b.concat({past, x}, 2);
  node.set(1, b.slice(joined, 2, x.getSize(2), shape[2]));
  if (x.getSize(2) == 0)
    return node.set(x);

  Tensor sums = convolve(b, joined, filters, window, filters.getStaticSize(0));
  bool isGated =
      node.getChoice("activation", {"none", "silu", "swish"}) != "none";
  node.set(
      b.map(x.element, addChannelBias(b, sums, node.optional(2), sums.element),
            [&](Scalars e) { return isGated ? e[0] * sigmoid(e[0]) : e[0]; }));
}

} // namespace mlir::ingot::from_onnx
