//===- Quantization.cpp - Linear quantisation -----------------------------===//

#include "Quantization.h"

#include "../Scope.h"
#include "Window.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Returns a scale or a zero point in a shape that broadcasts to `x`: it is one
/// for all, for each index along the axis, or for each block along it.
static Tensor spreadParameter(Node &node, TensorBuilder &b, Tensor x,
                              Tensor parameter) {
  if (!parameter || node.getInt("block_size", 0) == 0)
    return b.alignWith(parameter, x, node.getInt("axis", 1),
                       "a scale or zero point");
  int64_t block = node.getCount("block_size");
  int64_t axis = node.getAxis(x, 1);
  Shape shape = x.getShape();
  shape[axis] = b.sizes.divide(b.sizes.add(shape[axis], block - 1), block);
  parameter = b.expect(parameter, shape, "a scale or zero point");
  return b.generate(x.getShape(), parameter.element, [&](Scalars at) {
    SmallVector<Scalar> position(at);
    position[axis] = at[axis] / block;
    return b.read(parameter, position);
  });
}

static Scalar reinterpret(Scalar x, Type type) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  return {b, b.createOrFold<arith::BitcastOp>(type, x.getValue()), type};
}

/// Rounds a number of steps, adds the zero point, and saturates to `type`.
///
/// Beside the offset a float has no room for a fraction, so one addition rounds
/// to even and leaves the integer in the lowest bits. Saturating that is then
/// part of the instructions that narrow it.
static Scalar quantizeSteps(Scalar steps, Scalar zero, Type type) {
  require(type.isInteger(8) || type.isInteger(16),
          "expected to quantise to integers of 8 or 16 bits");
  require(steps.isFloat(), "expected a scale that is a float");
  auto real = cast<FloatType>(steps.getType());
  double offset =
      std::ldexp(1.5, static_cast<int>(real.getFPMantissaWidth()) - 1);
  unsigned bits = type.getIntOrFloatBitWidth();
  double low = type.isUnsignedInteger() ? 0 : llvm::minIntN(bits);
  Type word = IntegerType::get(type.getContext(), real.getWidth());
  Scalar origin =
      reinterpret(Scalar::constant(steps.getBuilder(), real, offset), word);
  Scalar rounded = steps + offset;
  // Only positive floats are ordered as their bits. A NaN becomes the lowest.
  rounded = select(rounded > 0, rounded, 0);
  return clamp(reinterpret(rounded, word) + (zero.to(word) - origin), low,
               low + llvm::maxUIntN(bits));
}

/// Returns the reciprocal of a constant `scale`, if `x` may be multiplied by
/// it. Division is slow, and differs only within an ulp of a tie, which a value
/// that was computed is off by anyway.
static std::optional<float> findInverseScale(TensorBuilder &b, Tensor x,
                                             Tensor scale) {
  Operation *producer = View::of(x.value).source.getDefiningOp();
  std::optional<double> number = b.matchConstant(scale);
  if (!producer || isa<WeightOp, arith::ConstantOp>(producer) || !number ||
      !x.element.isF32() || !scale.element.isF32())
    return std::nullopt;
  float inverse = 1 / static_cast<float>(*number);
  return std::isnormal(inverse) ? std::optional(inverse) : std::nullopt;
}

/// Returns the larger of zero and the maximum of `x`, and the smaller of zero
/// and its minimum. A NaN ends up in one of them.
///
/// Floats of one sign are ordered as their bits are, so each is the maximum of
/// integers: of the bits, and of the bits with the sign flipped. As two rows of
/// one reduction, they share each load.
static std::pair<Tensor, Tensor> findRange(TensorBuilder &b, Tensor x) {
  // With four vectors of AVX2 in each row, the loads set the pace.
  constexpr int64_t kLanes = 32;
  require(x.element.isF32(), "expected floats of 32 bits");
  Type i32 = b.getI32Type();
  Extent count = product(x.getShape());
  int64_t lanes = count.divide(kLanes) ? kLanes : 1;
  Tensor blocks = b.reshape(b.transpose(x, getMemoryOrder(x)),
                            {*count.divide(lanes), lanes});
  auto flip = [&](Scalar bits, Scalar side) {
    return bits ^ (side.to(i32) * INT32_MIN);
  };
  Tensor maxima = b.accumulate(
      {2, lanes}, 1, Reduction::Max, i32,
      Operand{{blocks.value, {b.getAffineDimExpr(2), b.getAffineDimExpr(1)}},
              x.element},
      [&](Scalars e) {
        return flip(reinterpret(e[0], i32), b.getLoopIndex(0));
      });
  if (lanes > 1)
    maxima = b.reduce(maxima, 1, Reduction::Max);
  auto getBound = [&](int64_t side) {
    return b.map(
        x.element, b.reshape(b.pick(maxima, 0, side), {}), [&](Scalars e) {
          return reinterpret(flip(maximum(e[0], 0), b.constant(i32, side)),
                             x.element);
        });
  };
  return {getBound(0), getBound(1)};
}

/// Dequantises blocks that divide their axis, as an axis of their own, along
/// which the parameters only broadcast. Returns null if there are no such.
static Tensor dequantizeWholeBlocks(Node &node, TensorBuilder &b,
                                    Type element) {
  if (node.getInt("block_size", 0) == 0)
    return {};
  Tensor x = node.input(0);
  int64_t block = node.getCount("block_size");
  int64_t axis = node.getAxis(x, 1);
  std::optional<Extent> count = x.getSize(axis).divide(block);
  if (!count)
    return {};
  Shape shape = x.getShape();
  shape[axis] = *count;
  auto getParameter = [&](size_t index) {
    return node.optional(index) ? b.unsqueeze(b.expect(node.input(index), shape,
                                                       "a scale or zero point"),
                                              axis + 1)
                                : Tensor();
  };
  Quantized blocks{{}, getParameter(1), getParameter(2)};
  shape.insert(shape.begin() + axis + 1, block);
  blocks.steps = b.reshape(x, shape);
  return b.reshape(dequantize(b, blocks, element), x.getShape());
}

static Tensor getZeroPoint(Node &node, TensorBuilder &b, size_t index,
                           Tensor x) {
  require(x.element.isInteger(8), "expected integers of 8 bits");
  return node.optional(index) ? node.input(index) : b.fill({}, x.element, 0);
}

/// A vector of parameters of a left operand has an entry for each row.
static Tensor alongRows(TensorBuilder &b, Tensor parameter) {
  if (product(parameter.getShape()) == 1)
    return b.reshape(parameter, {});
  return parameter.getRank() == 1 ? b.unsqueeze(parameter, 1) : parameter;
}

/// Quantises `sums` and their bias with the scales and zero point of a QLinear
/// op.
static Tensor requantize(Node &node, TensorBuilder &b, Tensor sums, Tensor bias,
                         Tensor lhsScale, Tensor rhsScale) {
  Type element = node.input(7).element;
  Tensor scale = b.map(getComputeType(lhsScale.element),
                       {lhsScale, rhsScale, node.input(6)},
                       [](Scalars e) { return e[0] * e[1] / e[2]; });
  return b.map(element,
               {sums, bias, b.expand(scale, sums.getShape()), node.input(7)},
               [&](Scalars e) {
                 return quantizeSteps((e[0] + e[1]).to(scale.element) * e[2],
                                      e[3], element);
               });
}

namespace mlir::ingot::from_onnx {

Tensor quantize(TensorBuilder &b, Tensor x, Tensor scale, Tensor zero,
                Type element, Type precision) {
  Type type = getComputeType(precision);
  std::optional<float> inverse =
      precision.isF32() ? findInverseScale(b, x, scale) : std::nullopt;
  return b.map(element, {x, scale, zero}, [&](Scalars e) {
    Scalar steps =
        inverse ? e[0] * *inverse
                : e[0].to(precision).to(type) / e[1].to(precision).to(type);
    return quantizeSteps(steps.to(precision).to(type), e[2], element);
  });
}

Tensor dequantize(TensorBuilder &b, const Quantized &x, Type element) {
  require(!x.steps.isFloat(), "expected integers");
  return b.map(element, {x.steps, x.scale, x.zero}, [&](Scalars e) {
    Scalar steps = e[0].to(b.getI32Type()) - e[2].to(b.getI32Type());
    return steps.to(e[1].getType()) * e[1];
  });
}

Quantized quantizeDynamically(TensorBuilder &b, Tensor x) {
  Type byte = b.getIntegerType(8, /*isSigned=*/false);
  auto [high, low] = findRange(b, x);
  Tensor scale = b.map(x.element, {low, high}, [](Scalars e) {
    return select(isEqual(e[0], e[1]), 1, (e[1] - e[0]) / 255);
  });
  Tensor zero = b.map(byte, {low, scale}, [&](Scalars e) {
    return quantizeSteps(-e[0] / e[1], b.constant(byte, 0), byte);
  });
  return {quantize(b, x, scale, zero, byte, x.element), scale, zero};
}

void lowerQuantizeLinear(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor scale = spreadParameter(node, b, x, node.input(1));
  Tensor zero = spreadParameter(node, b, x, node.optional(2));
  Type element = node.getType("output_dtype",
                              zero ? zero.element
                                   : b.getIntegerType(8, /*isSigned=*/false));
  Type precision = node.getType("precision", scale.isFloat() ? scale.element
                                                             : b.getF32Type());
  node.set(quantize(b, x, scale, zero, element, precision));
}

void lowerDequantizeLinear(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Type element = node.getType("output_dtype", node.input(1).element);
  if (Tensor blocks = dequantizeWholeBlocks(node, b, element))
    return node.set(blocks);
  Quantized input{x, spreadParameter(node, b, x, node.input(1)),
                  spreadParameter(node, b, x, node.optional(2))};
  node.set(dequantize(b, input, element));
  if (node.wants(0))
    node.getScope().dequantized[node.getMessage().outputs.front()] = input;
}

void lowerDynamicQuantizeLinear(Node &node, TensorBuilder &b) {
  auto [steps, scale, zero] = quantizeDynamically(b, node.input(0));
  node.setAll({steps, scale, zero});
}

void lowerMatMulInteger(Node &node, TensorBuilder &b) {
  Tensor lhs = node.input(0);
  Tensor rhs = node.input(1);
  node.set(b.matmul(lhs, rhs, alongRows(b, getZeroPoint(node, b, 2, lhs)),
                    getZeroPoint(node, b, 3, rhs)));
}

void lowerQLinearMatMul(Node &node, TensorBuilder &b) {
  Tensor lhs = node.input(0);
  Tensor rhs = node.input(3);
  Tensor sums = b.matmul(lhs, rhs, alongRows(b, getZeroPoint(node, b, 2, lhs)),
                         getZeroPoint(node, b, 5, rhs));
  node.set(requantize(node, b, sums, {}, alongRows(b, node.input(1)),
                      node.input(4)));
}

void lowerConvInteger(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Tensor filters = node.input(1);
  node.set(convolve(b, image, filters, getFilterWindow(node, filters),
                    node.getCount("group", 1), getZeroPoint(node, b, 2, image),
                    getZeroPoint(node, b, 3, filters)));
}

void lowerQLinearConv(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Tensor filters = node.input(3);
  Tensor sums =
      convolve(b, image, filters, getFilterWindow(node, filters),
               node.getCount("group", 1), getZeroPoint(node, b, 2, image),
               getZeroPoint(node, b, 5, filters));
  node.set(requantize(
      node, b, sums, b.alignWith(node.optional(8), sums, 1, "the bias"),
      b.reshape(node.input(1), {}),
      b.alignWith(node.input(4), sums, 1, "the filters' scale")));
}

} // namespace mlir::ingot::from_onnx
