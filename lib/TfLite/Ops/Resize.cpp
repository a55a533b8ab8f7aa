//===- Resize.cpp - Resizing images ---------------------------------------===//
//
// LiteRT computes coordinates in f32, or for int8 with 10 bits after the point.
// TOSA's exact fractions would now and then choose another pixel.
//
//===----------------------------------------------------------------------===//

#include "../Node.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

static constexpr int kCoordinateBits = 10;

namespace {
/// The mapping from one axis of the result to that of the input.
struct ResizedAxis {
  /// The ratio is `from / to`.
  Scalar size, from, to;
  bool alignsCorners, hasHalfPixels;

  /// Returns the coordinate of the centre of a pixel, plus a half if
  /// `hasHalfPixels`.
  Scalar locate(Scalar index) const {
    Type real = size.getBuilder().getF32Type();
    return (index.to(size.getType()).to(real) + (hasHalfPixels ? 0.5 : 0)) *
           (from.to(real) / to.to(real));
  }
  Scalar toPixel(Scalar whole) const {
    return clamp(whole.to(size.getType()), 0, size - 1);
  }
};

/// Two neighbouring pixels, and the share of the second.
struct Neighbours {
  Scalar low, high, share;
};
} // namespace

/// LiteRT interpolates uint8 in f32, and a fused multiply-add would round some
/// pixels the other way. A bound that no product reaches keeps it from fusing.
static Scalar roundAlone(Scalar product, Type element) {
  constexpr double kBeyondAll = 1LL << 32;
  return element.isUnsignedInteger()
             ? select(product < kBeyondAll, product, kBeyondAll)
             : product;
}

static Neighbours findNeighbours(const ResizedAxis &axis, Scalar index,
                                 Type element) {
  if (!element.isSignlessInteger()) {
    Scalar place = roundAlone(axis.locate(index), element) -
                   (axis.hasHalfPixels ? 0.5 : 0);
    Scalar low = axis.toPixel(place.apply("floor"));
    return {low, axis.toPixel(place.apply("ceil")),
            place - low.to(place.getType())};
  }
  constexpr int kOne = 1 << kCoordinateBits;
  Scalar step = (axis.from * kOne + axis.to / 2) / axis.to;
  Scalar place = index.to(step.getType()) * step;
  if (axis.hasHalfPixels)
    place = place + step / 2 - (kOne >> 1);
  Scalar low = axis.toPixel(shiftRight(place, kCoordinateBits));
  return {low, axis.toPixel(shiftRight(place + (kOne - 1), kCoordinateBits)),
          place - low * kOne};
}

using Sampler = function_ref<Scalar(Tensor, Scalars, ArrayRef<ResizedAxis>)>;

template <typename Options>
static void resizeWith(Node &node, TensorBuilder &b, Sampler sample) {
  const auto &options = node.getOptions<Options>();
  Tensor x = node.input(0);
  require(x.getRank() == 4, "expected an input of rank 4");
  Shape shape = x.getShape();
  SmallVector<ResizedAxis, 2> axes;
  for (auto [i, size] : llvm::enumerate(node.getSizes(1, 2))) {
    b.requireAtLeast(size, 1, "the size of the result");
    b.requireAtLeast(shape[i + 1], 1, "the size of the input");
    Scalar from = b.getIndex(shape[i + 1]).to(b.getI32Type());
    Scalar to = b.getIndex(size).to(b.getI32Type());
    Scalar less = options.align_corners() ? (to > 1).to(to.getType()) : 0;
    axes.push_back({from, from - less, to - less, options.align_corners(),
                    options.half_pixel_centers()});
    shape[i + 1] = size;
  }
  node.set(b.generate(shape, x.element,
                      [&](Scalars at) { return sample(x, at, axes); }));
}

namespace mlir::ingot::from_tflite {

void lowerResizeNearest(Node &node, TensorBuilder &b) {
  auto findNearest = [](const ResizedAxis &axis, Scalar index) {
    return axis.toPixel(
        axis.locate(index).apply(axis.alignsCorners ? "round" : "floor"));
  };
  resizeWith<schema::ResizeNearestNeighborOptions>(
      node, b, [&](Tensor x, Scalars at, ArrayRef<ResizedAxis> axes) {
        return b.read(x, {at[0], findNearest(axes[0], at[1]),
                          findNearest(axes[1], at[2]), at[3]});
      });
}

void lowerResizeBilinear(Node &node, TensorBuilder &b) {
  resizeWith<schema::ResizeBilinearOptions>(
      node, b, [&](Tensor x, Scalars at, ArrayRef<ResizedAxis> axes) {
        bool isFixedPoint = x.element.isSignlessInteger();
        Neighbours row = findNeighbours(axes[0], at[1], x.element);
        Neighbours column = findNeighbours(axes[1], at[2], x.element);
        Type type =
            x.element.isInteger(16) ? b.getI64Type() : row.share.getType();
        double one = isFixedPoint ? 1 << kCoordinateBits : 1;
        auto weigh = [&](bool isBelow, bool isRight) {
          Scalar pixel = b.read(x, {at[0], isBelow ? row.high : row.low,
                                    isRight ? column.high : column.low, at[3]});
          Scalar term =
              pixel.to(type) * (isBelow ? row.share : one - row.share).to(type);
          term = term * (isRight ? column.share : one - column.share).to(type);
          return roundAlone(term, x.element);
        };
        Scalar sum = weigh(false, false);
        for (auto [isBelow, isRight] :
             {std::pair(true, false), {false, true}, {true, true}})
          sum = sum + weigh(isBelow, isRight);
        if (isFixedPoint)
          return shiftRightRounding(sum, 2 * kCoordinateBits);
        return x.isFloat() ? sum : (sum + 0.5).to(b.getI32Type());
      });
}

} // namespace mlir::ingot::from_tflite
