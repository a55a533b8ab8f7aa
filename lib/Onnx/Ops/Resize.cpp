//===- Resize.cpp - Resize and Upsample -----------------------------------===//
//
// An interpolation takes one axis at a time. The pixels that it reads and their
// weights are tables over that axis, which fold if its sizes are static.
//
//===----------------------------------------------------------------------===//

#include "../Node.h"
#include "Interpolation.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// The most taps of a filter, each of which is code. Antialiasing widens the
/// filter as it shrinks an image, so this is a cubic that shrinks by 256.
static constexpr int64_t kMaxTaps = 1024;

namespace {
struct ResizedAxis {
  int64_t axis;
  Extent from, to;
  /// Absent where it is `to / from`.
  std::optional<double> scale;
  /// The region's start and end, as fractions.
  Tensor start, end;
};

class Resizer {
public:
  Resizer(Node &node, TensorBuilder &b);
  Tensor takeNearest(Tensor x, ArrayRef<ResizedAxis> axes);
  Tensor interpolate(Tensor x, const ResizedAxis &along, bool isCubic);
  Tensor extrapolate(Tensor x, const ResizedAxis &along);

  StringRef transformation = "asymmetric";

private:
  Scalar locate(const ResizedAxis &along, Scalar index);
  Scalar round(const ResizedAxis &along, Scalar position);

  Node &node;
  TensorBuilder &b;
  /// Before opset 11, the op has no attributes for these.
  bool isOld;
};
} // namespace

Resizer::Resizer(Node &node, TensorBuilder &b)
    : node(node), b(b), isOld(node.is("Upsample") || node.getOpset() < 11) {
  if (!isOld)
    transformation =
        node.getChoice("coordinate_transformation_mode",
                       {"half_pixel", "half_pixel_symmetric",
                        "pytorch_half_pixel", "align_corners", "asymmetric",
                        "tf_half_pixel_for_nn", "tf_crop_and_resize"});
}

/// Returns where in the input a pixel of the result lies, as an f64.
Scalar Resizer::locate(const ResizedAxis &along, Scalar index) {
  Type f64 = b.getF64Type();
  Scalar x = index.to(f64);
  Scalar from = b.getIndex(along.from).to(f64);
  Scalar to = b.getIndex(along.to).to(f64);
  // Multiplying first is exact where the position is a whole or a half.
  auto unscale = [&](Scalar y) {
    return along.scale ? y / *along.scale : y * from / to;
  };
  if (transformation == "asymmetric")
    return unscale(x);
  if (transformation == "tf_half_pixel_for_nn")
    return unscale(x + 0.5);
  Scalar stretched = x * (from - 1) / maximum(to - 1, 1);
  if (transformation == "align_corners")
    return stretched;
  if (transformation == "tf_crop_and_resize") {
    Scalar start = b.read(along.start, {}).to(f64);
    Scalar share = b.read(along.end, {}).to(f64) - start;
    return start * (from - 1) +
           share * select(to > 1, stretched, (from - 1) / 2);
  }
  Scalar centered = unscale(x + 0.5) - 0.5;
  if (transformation == "half_pixel_symmetric")
    return centered + (from - unscale(to)) / 2;
  return transformation == "half_pixel" ? centered
                                        : select(to > 1, centered, 0);
}

Scalar Resizer::round(const ResizedAxis &along, Scalar position) {
  StringRef mode =
      node.getChoice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil",
                                      "floor", "ceil"});
  // The old specifications are silent, so this is what ONNX Runtime does.
  if (isOld)
    mode = along.scale < 1 ? "ceil" : "floor";
  if (mode == "round_prefer_floor")
    return (position - 0.5).apply("ceil");
  return mode == "round_prefer_ceil" ? (position + 0.5).apply("floor")
                                     : position.apply(mode);
}

static Shape getResizedShape(Tensor x, ArrayRef<ResizedAxis> axes) {
  Shape shape = x.getShape();
  for (const ResizedAxis &along : axes)
    shape[along.axis] = along.to;
  return shape;
}

Tensor Resizer::takeNearest(Tensor x, ArrayRef<ResizedAxis> axes) {
  Tensors pixels;
  for (const ResizedAxis &along : axes)
    pixels.push_back(b.generate(along.to, b.getI32Type(), [&](Scalars at) {
      return clamp(toPixel(round(along, locate(along, at[0]))), 0,
                   b.getIndex(along.from) - 1);
    }));
  auto readNearest = [&](Scalars at) {
    SmallVector<Scalar> source(at);
    for (auto [along, table] : llvm::zip(axes, pixels))
      source[along.axis] = b.read(table, at[along.axis]);
    return b.read(x, source);
  };
  return b.generate(getResizedShape(x, axes), x.element, readNearest,
                    getMemoryOrder(x));
}

Tensor Resizer::interpolate(Tensor x, const ResizedAxis &along, bool isCubic) {
  double squeeze = 1;
  if (node.getFlag("antialias")) {
    require(along.scale || (along.from.isStatic() && along.to.isStatic()),
            "antialiasing needs a constant scale");
    squeeze = std::min(
        1.0, along.scale.value_or(static_cast<double>(along.to.getFactor()) /
                                  along.from.getFactor()));
  }
  double reach = std::ceil((isCubic ? 2 : 1) / squeeze);
  require(2 * reach <= kMaxTaps, "the scale is too small to antialias");
  auto taps = static_cast<int64_t>(2 * reach);
  auto getPixel = [&](Scalars at) {
    return locate(along, at[0]).apply("floor") +
           (at[1].to(b.getF64Type()) + 1 - reach);
  };
  auto clampPixel = [&](Scalar pixel) {
    return clamp(pixel, 0, b.getIndex(along.from) - 1);
  };
  Tensor pixels = b.generate({along.to, taps}, b.getI32Type(), [&](Scalars at) {
    return clampPixel(toPixel(getPixel(at)));
  });
  Tensor weights =
      b.generate({along.to, taps}, b.getF64Type(), [&](Scalars at) {
        Scalar pixel = getPixel(at);
        Scalar distance = (pixel - locate(along, at[0])) * squeeze;
        Scalar weight =
            isCubic ? weighCubic(distance, node.getFloat("cubic_coeff_a",
                                                         kUsualCubicSlope))
                    : weighLinear(distance);
        if (!node.getFlag("exclude_outside"))
          return weight;
        return select(isEqual(toPixel(pixel), clampPixel(toPixel(pixel))),
                      weight, 0);
      });
  weights = b.map(x.element, {weights, b.reduce(weights, 1, Reduction::Sum)},
                  [](Scalars e) { return e[0] / e[1]; });

  auto sumTaps = [&](Scalars at) {
    SmallVector<Scalar> source(at);
    Scalar sum = 0;
    for (int64_t tap : llvm::seq(taps)) {
      SmallVector<Scalar> entry{at[along.axis], b.getIndex(tap)};
      source[along.axis] = b.read(pixels, entry);
      Scalar term = b.read(x, source) * b.read(weights, entry);
      sum = tap == 0 ? term : sum + term;
    }
    return sum;
  };
  return b.generate(getResizedShape(x, along), x.element, sumTaps,
                    getMemoryOrder(x));
}

Tensor Resizer::extrapolate(Tensor x, const ResizedAxis &along) {
  Tensor isInside = b.generate(along.to, b.getI1Type(), [&](Scalars at) {
    Scalar position = locate(along, at[0]);
    return (position >= 0) &
           (position <= b.getIndex(along.from).to(b.getF64Type()) - 1);
  });
  return b.map(
      x.element, {x, b.alignWith(isInside, x, along.axis, "the region")},
      [&](Scalars e) {
        return select(e[1], e[0], node.getFloat("extrapolation_value", 0));
      });
}

static SmallVector<double> getScales(Node &node, TensorBuilder &b) {
  if (const proto::Attribute *listed = node.find("scales"))
    return listed->floats;
  Tensor given =
      node.input(node.is("Upsample") || node.getOpset() < 11 ? 1 : 2);
  require(given.getStaticSize(0) <= node.input(0).getRank(),
          "expected a scale for each axis");
  SmallVector<double> scales;
  for (int64_t index : llvm::seq(given.getStaticSize(0))) {
    std::optional<double> scale = b.matchConstant(b.pick(given, 0, index));
    require(scale.has_value(),
            "its scales decide a shape, so they must be constant");
    scales.push_back(*scale);
  }
  return scales;
}

static void applyScales(TensorBuilder &b, MutableArrayRef<ResizedAxis> axes,
                        ArrayRef<double> scales) {
  require(scales.size() == axes.size(), "expected a scale for each axis");
  for (auto [along, scale] : llvm::zip(axes, scales)) {
    require(scale > 0 && scale < 1 << 16, "a scale is out of range");
    along.scale = scale;
    // In f32, as the scale is, ten times 0.7 is seven.
    Scalar scaled = b.getIndex(along.from).to(b.getF32Type()) * scale;
    along.to =
        scale == std::floor(scale)
            ? along.from * static_cast<int64_t>(scale)
            : b.evaluator.getExtent(scaled.to(b.getI64Type()).getValue());
  }
}

static void applySizes(Node &node, MutableArrayRef<ResizedAxis> axes) {
  Shape sizes = node.getSizes(3);
  require(sizes.size() == axes.size(), "expected a size for each axis");
  StringRef policy = node.getChoice("keep_aspect_ratio_policy",
                                    {"stretch", "not_larger", "not_smaller"});
  SmallVector<double> scales;
  for (auto [along, size] : llvm::zip(axes, sizes)) {
    along.to = size;
    require(policy == "stretch" ||
                (size.isStatic() && along.from.getStatic() > 0),
            "keeping the aspect ratio needs static sizes");
    scales.push_back(static_cast<double>(size.getFactor()) /
                     along.from.getFactor());
  }
  if (policy == "stretch")
    return;
  for (ResizedAxis &along : axes) {
    along.scale = *(policy == "not_larger" ? llvm::min_element(scales)
                                           : llvm::max_element(scales));
    along.to = std::llround(*along.scale * along.from.getFactor());
  }
}

namespace mlir::ingot::from_onnx {

void lowerResize(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Resizer resizer(node, b);
  bool crops = resizer.transformation == "tf_crop_and_resize";
  SmallVector<ResizedAxis, 4> axes;
  for (int64_t axis : node.find("axes")
                          ? normalizeAxes(node.getInts("axes"), x.getRank())
                          : getAxesFrom(x, 0))
    axes.push_back({axis, x.getSize(axis)});
  if (node.hasElements(3))
    applySizes(node, axes);
  else
    applyScales(b, axes, getScales(node, b));
  if (crops) {
    require(node.hasElements(3), "cropping needs sizes, not scales");
    Tensor region = b.reshape(node.input(1), {2, std::ssize(axes)});
    for (auto [index, along] : llvm::enumerate(axes)) {
      along.start = b.pick(b.pick(region, 0, 0), 0, index);
      along.end = b.pick(b.pick(region, 0, 1), 0, index);
    }
  }
  llvm::erase_if(axes, [&](const ResizedAxis &along) {
    return along.from == along.to && along.scale.value_or(1) == 1 &&
           (!crops || (b.matchConstant(along.start) == 0 &&
                       b.matchConstant(along.end) == 1));
  });
  for (const ResizedAxis &along : axes) {
    b.requireAtLeast(along.from, 1, "the size of a resized axis");
    b.requireAtLeast(along.to, 0, "each size");
  }

  Type element = x.element;
  StringRef mode =
      node.getChoice("mode", {"nearest", "linear", "cubic", "bilinear"});
  if (mode == "nearest") {
    x = resizer.takeNearest(x, axes);
  } else {
    require(x.isFloat(), "only floats can be interpolated");
    x = b.convert(x, getComputeType(element));
    for (const ResizedAxis &along : llvm::reverse(axes))
      x = resizer.interpolate(x, along, mode == "cubic");
  }
  if (crops)
    for (const ResizedAxis &along : axes)
      x = resizer.extrapolate(x, along);
  node.set(b.convert(x, element));
}

} // namespace mlir::ingot::from_onnx
