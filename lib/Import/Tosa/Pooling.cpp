//===- Pooling.cpp - Maximum and average pooling --------------------------===//

#include "Combiner.h"
#include "Lowerings.h"
#include "Scaling.h"
#include "Window.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

static constexpr int64_t kNoDilation[] = {1, 1};

template <typename PoolOp>
static Window getPoolWindow(PoolOp op) {
  return {llvm::to_vector(op.getKernel()), op.getStride(), kNoDilation,
          op.getPad()};
}

/// Combines `term` of each element in each window of `image`.
static FailureOr<Value> buildPool(TosaBuilder &b, Value image,
                                  const Window &window, Combiner combiner,
                                  Value padding,
                                  function_ref<Value(Value)> term) {
  FailureOr<Shape> shape = window.getPositions(b, image);
  if (failed(shape))
    return failure();
  shape->push_back(Extent::of(image, 3));
  Access input = window.read(b, image, padding, 4, b.getAffineDimExpr(3));
  // A generic takes the extents of its loops from its operands.
  Access extents{buildEmpty(b, b.getLoc(), {window.sizes[0], window.sizes[1]},
                            combiner.type),
                 b.getLoops(2, 4)};
  return b.buildReduction(
      *shape, 2, combiner.getIdentity(b), {input, extents},
      [&](ValueRange x) { return combiner.build(b, x[2], term(x[0])); });
}

FailureOr<Value> from_tosa::lower(tosa::MaxPool2dOp op, TosaBuilder &b) {
  Combiner maximum = Combiner::maximum(getElementTypeOrSelf(op.getInput()),
                                       op.getNanMode(), b.isUnsigned());
  return buildPool(b, op.getInput(), getPoolWindow(op), maximum,
                   arith::ConstantOp::create(b, maximum.getIdentity(b)),
                   [](Value element) { return element; });
}

/// Builds, as an i32, how many elements of the current window are no padding.
/// `limits` are the height and width of the image.
static Value buildWindowCount(TosaBuilder &b, const Window &window,
                              ValueRange limits) {
  auto constant = [&](int64_t value) {
    return b.getConstant(b.getIndexType(), value);
  };
  Value count = constant(1);
  for (auto [i, limit] : llvm::enumerate(limits)) {
    Value length = constant(window.sizes[i]);
    if (window.padding[2 * i] != 0 || window.padding[2 * i + 1] != 0) {
      Value begin = b.createOrFold<arith::MulIOp>(
          linalg::IndexOp::create(b, i + 1), constant(window.strides[i]));
      begin =
          b.createOrFold<arith::SubIOp>(begin, constant(window.padding[2 * i]));
      Value end = arith::AddIOp::create(b, begin, length);
      end = arith::MinSIOp::create(b, end, limit);
      begin = arith::MaxSIOp::create(b, begin, constant(0));
      length = arith::SubIOp::create(b, end, begin);
    }
    count = b.createOrFold<arith::MulIOp>(length, count);
  }
  return b.createOrFold<arith::IndexCastOp>(b.getI32Type(), count);
}

/// Divides the i32 `sum` by `count` as TOSA specifies: it multiplies by a
/// reciprocal of 31 bits.
static Value buildIntegerAverage(TosaBuilder &b, Value sum, Value count) {
  Type i32 = b.getI32Type();
  Type i64 = b.getI64Type();
  Value one = b.getConstant(i32, 1);
  // An image without rows has windows that hold only padding.
  count = b.createOrFold<arith::MaxSIOp>(count, one);
  Value zeros = b.createOrFold<math::CountLeadingZerosOp>(
      b.createOrFold<arith::SubIOp>(count, one));
  Value bits = b.createOrFold<arith::SubIOp>(b.getConstant(i32, 32), zeros);
  Value wideBits = b.createOrFold<arith::ExtUIOp>(i64, bits);
  Value numerator = b.createOrFold<arith::ShLIOp>(
      b.getConstant(i64, (1 << 30) + 1), wideBits);
  Value reciprocal = b.createOrFold<arith::DivUIOp>(
      numerator, b.createOrFold<arith::ExtUIOp>(i64, count));
  Value multiplier = b.createOrFold<arith::TruncIOp>(i32, reciprocal);
  Value shift = b.createOrFold<arith::TruncIOp>(
      b.getI8Type(),
      b.createOrFold<arith::AddIOp>(bits, b.getConstant(i32, 30)));
  return buildScaled(b, i32, sum, multiplier, shift);
}

FailureOr<Value> from_tosa::lower(tosa::AvgPool2dOp op, TosaBuilder &b) {
  Value image = op.getInput();
  Type element = getElementTypeOrSelf(op.getType());
  bool isFloat = isa<FloatType>(element);
  Combiner sum = Combiner::sum(isFloat ? element : b.getI32Type());
  Window window = getPoolWindow(op);
  FailureOr<Value> sums =
      buildPool(b, image, window, sum, b.getScalar(op.getInputZp()),
                [&](Value x) { return b.widen(x, sum.type, op.getInputZp()); });
  if (failed(sums))
    return failure();

  SmallVector<Value> limits;
  for (int64_t axis : {1, 2})
    limits.push_back(Extent::of(image, axis).buildValue(b, b.getLoc()));
  return b.buildMap(
      getShape(*sums), element, Access{*sums, b.getLoops(4)},
      [&](ValueRange x) {
        Value count = buildWindowCount(b, window, limits);
        if (isFloat) {
          Value divisor = b.createOrFold<arith::SIToFPOp>(sum.type, count);
          return b.convert(arith::DivFOp::create(b, x[0], divisor), element);
        }
        Value average = buildIntegerAverage(b, x[0], count);
        Value zeroPoint =
            b.convert(b.getScalar(op.getOutputZp()), sum.type, b.isUnsigned());
        return buildSaturation(b, sum.build(b, average, zeroPoint), element,
                               b.isUnsigned());
      });
}
