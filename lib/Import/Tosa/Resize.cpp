//===- Resize.cpp - Nearest and bilinear resizing -------------------------===//
//
// Upstream's lowering needs a static image, and rounds a position before the
// first pixel towards zero where the specification rounds it down.
//
//===----------------------------------------------------------------------===//

#include "Combiner.h"
#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

namespace {
/// Pixel `i` of the result lies at `(i * step + offset) / unit` in the image,
/// whose last pixel is `last`.
struct ResizeAxis {
  int64_t axis, unit, step, offset;
  Value last;
};

/// A position that is `fraction / unit` of the way from `before` to `after`.
struct ResizeSample {
  Value before, after, fraction;
  int64_t unit;
};
} // namespace

static ResizeSample locateSample(TosaBuilder &b, const ResizeAxis &along) {
  auto constant = [&](int64_t value) {
    return b.getConstant(b.getIndexType(), value);
  };
  // Counting from a pixel before the image keeps the dividend from being
  // negative.
  int64_t first =
      llvm::divideFloorSigned(std::min<int64_t>(along.offset, 0), along.unit);
  Value position = b.createOrFold<arith::MulIOp>(
      linalg::IndexOp::create(b, along.axis), constant(along.step));
  position = b.createOrFold<arith::AddIOp>(
      position, constant(along.offset - first * along.unit));
  Value unit = constant(along.unit);
  Value pixel = b.createOrFold<arith::DivUIOp>(position, unit);
  auto neighbour = [&](int64_t distance) -> Value {
    Value index =
        b.createOrFold<arith::AddIOp>(pixel, constant(first + distance));
    index = arith::MaxSIOp::create(b, index, constant(0));
    return arith::MinSIOp::create(b, index, along.last);
  };
  return {neighbour(0), neighbour(1),
          b.createOrFold<arith::RemUIOp>(position, unit), along.unit};
}

static Value buildNearest(TosaBuilder &b, const ResizeSample &sample) {
  Value half = b.getConstant(b.getIndexType(), (sample.unit + 1) / 2);
  Value isLate = arith::CmpIOp::create(b, arith::CmpIPredicate::sge,
                                       sample.fraction, half);
  return arith::SelectOp::create(b, isLate, sample.after, sample.before);
}

/// Interpolates between two values of `read`. An integer result is left scaled
/// by the sample's unit.
static Value buildInterpolation(TosaBuilder &b, const ResizeSample &sample,
                                Type type, function_ref<Value(Value)> read) {
  Value fraction =
      arith::IndexCastOp::create(b, b.getI32Type(), sample.fraction);
  Value late = b.convert(fraction, type);
  Value unit = b.getConstant(type, sample.unit);
  Value early;
  if (isa<FloatType>(type)) {
    late = arith::DivFOp::create(b, late, unit);
    early = arith::SubFOp::create(b, b.getConstant(type, 1), late);
  } else {
    early = arith::SubIOp::create(b, unit, late);
  }
  Value before = Combiner::product(type).build(b, read(sample.before), early);
  Value after = Combiner::product(type).build(b, read(sample.after), late);
  return Combiner::sum(type).build(b, before, after);
}

static Value buildResizedPixel(TosaBuilder &b, tosa::ResizeOp op,
                               ArrayRef<ResizeAxis> axes) {
  Type element = getElementTypeOrSelf(op.getType());
  Value batch = linalg::IndexOp::create(b, 0);
  Value channel = linalg::IndexOp::create(b, 3);
  auto read = [&](Value y, Value x, Type type) {
    return b.convert(tensor::ExtractOp::create(
                         b, op.getInput(), ValueRange{batch, y, x, channel}),
                     type, b.isUnsigned());
  };
  ResizeSample row = locateSample(b, axes[0]);
  ResizeSample column = locateSample(b, axes[1]);
  if (op.getMode() == tosa::ResizeMode::NEAREST_NEIGHBOR) {
    Value y = buildNearest(b, row);
    return read(y, buildNearest(b, column), element);
  }
  Type wide = Combiner::sum(element).type;
  Value pixel = buildInterpolation(b, row, wide, [&](Value y) {
    return buildInterpolation(b, column, wide,
                              [&](Value x) { return read(y, x, wide); });
  });
  return b.convert(pixel, element);
}

FailureOr<Value> from_tosa::lower(tosa::ResizeOp op, TosaBuilder &b) {
  SmallVector<SmallVector<int64_t>, 3> operands;
  for (Value operand : op->getOperands().drop_front()) {
    FailureOr<SmallVector<int64_t>> values = b.getConstantShape(operand);
    if (failed(values))
      return failure();
    operands.push_back(*values);
  }
  ArrayRef<int64_t> scales = operands[0];
  ArrayRef<int64_t> offsets = operands[1];
  ArrayRef<int64_t> borders = operands[2];
  if (*llvm::min_element(scales) < 1)
    return b.refuse() << "expected positive scales";

  Shape shape = getShape(op.getInput());
  SmallVector<ResizeAxis, 2> axes;
  for (int64_t i : {0, 1}) {
    int64_t unit = scales[2 * i];
    int64_t step = scales[2 * i + 1];
    int64_t slack = borders[i] - offsets[i] - unit + step;
    Extent &size = shape[i + 1];
    if (failed(b.sizes.requireAtLeast(
            size, std::max<int64_t>(llvm::divideCeilSigned(-slack, unit), 1),
            "the input's size along axis " + Twine(i + 1))))
      return failure();
    axes.push_back({i + 1, unit, step, offsets[i],
                    b.sizes.add(size, -1).buildValue(b, b.getLoc())});
    size = b.sizes.divide(b.sizes.add(size * unit, slack), step);
  }
  return b.buildMap(shape, getElementTypeOrSelf(op.getType()), {},
                    [&](ValueRange) { return buildResizedPixel(b, op, axes); });
}
