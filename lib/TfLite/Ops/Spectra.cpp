//===- Spectra.cpp - Fourier transforms and complex numbers ---------------===//
//
// A complex number travels as an i64 with its real part in the low half, so the
// ops that only move elements need know nothing of it.
//
//===----------------------------------------------------------------------===//

#include "../Node.h"
#include "../Tosa.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

static Scalar castBits(Scalar x, Type type) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  return {b, arith::BitcastOp::create(b, type, x.getValue()), type};
}

namespace mlir::ingot::from_tflite {

void lowerRfft2d(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes lengths = node.getConstants(1);
  require(x.element.isF32() && x.getRank() >= 2 && lengths.size() == 2,
          "expected matrices of f32, and two lengths");
  // Each matrix is cut, or padded with zeros, to the lengths.
  Shape shape = x.getShape();
  Shape added(shape.size(), 0);
  for (auto [axis, length] :
       llvm::zip_equal(getAxesFrom(x, x.getRank() - 2), lengths)) {
    require(length > 0 && llvm::isPowerOf2_64(length),
            "expected each length to be a power of two");
    added[axis] = b.sizes.subtract(length, std::exchange(shape[axis], length));
  }
  Extent count = product(ArrayRef(shape).drop_back(2));
  x = b.reshape(b.pad(x, Shape(shape.size(), 0), added, 0),
                {count, lengths[0], lengths[1]});

  shape.back() = lengths[1] / 2 + 1;
  Shape flat{count, lengths[0], shape.back()};
  Type type = getResultType(b, flat, x.element);
  Operation *op =
      tosa::RFFT2dOp::create(b, TypeRange{type, type}, ValueRange{x.value});
  Tensors parts;
  for (Value part : op->getResults())
    parts.push_back(
        b.fromView({part, {}, flat, getDenseStrides(flat)}, x.element));
  Tensor packed = b.map(b.getI64Type(), parts, [&](Scalars e) {
    auto widen = [&](Scalar part) {
      return castBits(part, b.getI32Type()).to(b.getI64Type());
    };
    Scalar low = widen(e[0]) & UINT32_MAX;
    return low | shiftLeft(widen(e[1]), 32);
  });
  node.set(b.reshape(packed, shape));
}

/// Lowers REAL, IMAG and COMPLEX_ABS.
void lowerComplexPart(Node &node, TensorBuilder &b) {
  require(isComplex(node.describeInput(0)), "expected complex numbers");
  node.set(b.map(b.getF32Type(), node.input(0), [&](Scalars e) {
    auto getPart = [&](int bit) {
      return castBits(shiftRight(e[0], bit).to(b.getI32Type()), b.getF32Type());
    };
    if (!node.is("COMPLEX_ABS"))
      return getPart(node.is("REAL") ? 0 : 32);
    // Dividing by the larger part keeps the squares in range.
    Scalar real = magnitude(getPart(0));
    Scalar imaginary = magnitude(getPart(32));
    Scalar larger = maximum(real, imaginary);
    Scalar ratio = minimum(real, imaginary) / larger;
    ratio = select(isEqual(real, imaginary), 1, ratio);
    return larger * (1 + ratio * ratio).apply("sqrt");
  }));
}

} // namespace mlir::ingot::from_tflite
