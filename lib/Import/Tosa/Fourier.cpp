//===- Fourier.cpp - Discrete Fourier transforms --------------------------===//
//
// A transform along one axis is a product with a matrix of roots of unity. For
// the small images that models transform, such products on the tuned path cost
// less code than a fast transform, and take dynamic sizes.
//
//===----------------------------------------------------------------------===//

#include "Combiner.h"
#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

namespace {
/// A tensor of complex numbers. `imaginary` is null if they are all real.
struct ComplexTensor {
  Value real, imaginary;
};
} // namespace

/// Builds the matrix of `Function(turn * i * j / size)`, for `i` below `size`
/// and `j` below `frequencies`.
template <typename Function>
static Value buildRoots(TosaBuilder &b, const Extent &size,
                        const Extent &frequencies, double turn, Type element) {
  Value period = size.buildValue(b, b.getLoc());
  auto toFloat = [&](Value index) {
    return b.convert(arith::IndexCastOp::create(b, b.getI32Type(), index),
                     b.getF64Type());
  };
  return b.buildMap({size, frequencies}, element, {}, [&](ValueRange) {
    Value row = linalg::IndexOp::create(b, 0);
    Value steps = toFloat(arith::RemUIOp::create(
        b, arith::MulIOp::create(b, row, linalg::IndexOp::create(b, 1)),
        period));
    Value share = arith::DivFOp::create(b, steps, toFloat(period));
    Value angle = arith::MulFOp::create(
        b, share, arith::ConstantOp::create(b, b.getF64FloatAttr(turn)));
    return b.convert(Function::create(b, angle), element);
  });
}

/// Gives the first `frequencies` of the transform of `x` along `axis`.
static ComplexTensor transformAxis(TosaBuilder &b, ComplexTensor x,
                                   int64_t axis, const Extent &frequencies,
                                   bool isInverse) {
  Shape shape = getShape(x.real);
  Combiner sum = Combiner::sum(getElementTypeOrSelf(x.real));
  double turn = (isInverse ? 2 : -2) * std::numbers::pi;
  Extent size = std::exchange(shape[axis], frequencies);
  Value cos = buildRoots<math::CosOp>(b, size, frequencies, turn, sum.type);
  Value sin = buildRoots<math::SinOp>(b, size, frequencies, turn, sum.type);

  SmallVector<AffineExpr> loops = b.getLoops(3);
  SmallVector<AffineExpr> indices = loops;
  indices[axis] = b.getAffineDimExpr(3);
  auto multiply = [&](Value part, Value roots) {
    return b.buildReduction(
        shape, 1, sum.getIdentity(b),
        {Access{part, indices}, Access{roots, {indices[axis], loops[axis]}}},
        [&](ValueRange y) {
          return sum.build(
              b, y[2],
              arith::MulFOp::create(b, b.convert(y[0], sum.type), y[1]));
        });
  };
  ComplexTensor result{multiply(x.real, cos), multiply(x.real, sin)};
  if (!x.imaginary)
    return result;
  result.real = b.buildMap(
      shape, sum.type,
      {Access{result.real, loops}, Access{multiply(x.imaginary, sin), loops}},
      [&](ValueRange y) { return arith::SubFOp::create(b, y[0], y[1]); });
  result.imaginary =
      b.buildMap(shape, sum.type,
                 {Access{result.imaginary, loops},
                  Access{multiply(x.imaginary, cos), loops}},
                 [&](ValueRange y) { return sum.build(b, y[0], y[1]); });
  return result;
}

static Results transformImages(TosaBuilder &b, ComplexTensor x,
                               const Extent &columns, bool isInverse) {
  Type element = getElementTypeOrSelf(x.real);
  if (!isa<FloatType>(element))
    return b.refuse() << "expected floats, found " << element;
  Extent rows = Extent::of(x.real, 1);
  x = transformAxis(b, x, 2, columns, isInverse);
  x = transformAxis(b, x, 1, rows, isInverse);
  return SmallVector<Value>{b.convertTensor(x.real, element),
                            b.convertTensor(x.imaginary, element)};
}

Results from_tosa::lower(tosa::FFT2dOp op, TosaBuilder &b) {
  ComplexTensor x{op.getInputReal(), op.getInputImag()};
  for (int64_t axis : llvm::seq(3))
    if (failed(b.sizes.unify(Extent::of(x.real, axis),
                             Extent::of(x.imaginary, axis),
                             "the operands' sizes along axis " + Twine(axis))))
      return failure();
  return transformImages(b, x, Extent::of(x.real, 2), op.getInverse());
}

Results from_tosa::lower(tosa::RFFT2dOp op, TosaBuilder &b) {
  Value x = op.getInputReal();
  return transformImages(b, {x, {}},
                         b.sizes.add(b.sizes.divide(Extent::of(x, 2), 2), 1),
                         /*isInverse=*/false);
}
