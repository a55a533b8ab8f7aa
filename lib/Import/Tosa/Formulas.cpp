//===- Formulas.cpp - What elementwise ops compute ------------------------===//
//
// Each formula is the plainest that the TOSA specification allows, because
// later passes recognise softmax, norms and activations by their ops.
//
//===----------------------------------------------------------------------===//

#include "Formulas.h"

#include "Combiner.h"
#include "Scaling.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// Returns the formula that is one `ScalarOp`.
template <typename ScalarOp>
static Formula justOp(TosaBuilder &b) {
  return [&b](ValueRange x) -> Value {
    return ScalarOp::create(b, TypeRange(x.back().getType()), x);
  };
}

template <typename CompareOp, typename Predicate>
static Formula comparison(TosaBuilder &b, Predicate predicate) {
  return [&b, predicate](ValueRange x) -> Value {
    return CompareOp::create(b, predicate, x[0], x[1]);
  };
}

static Formula combination(TosaBuilder &b, Combiner combiner) {
  return [&b, combiner](ValueRange x) { return combiner.build(b, x[0], x[1]); };
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static Value buildReciprocal(TosaBuilder &b, Value x) {
  return arith::DivFOp::create(b, b.getConstant(x.getType(), 1), x);
}

static Value buildSigmoid(TosaBuilder &b, Value x) {
  Value exp = math::ExpOp::create(b, arith::NegFOp::create(b, x));
  return buildReciprocal(
      b, arith::AddFOp::create(b, exp, b.getConstant(x.getType(), 1)));
}

static Formula getFloatFormula(Operation *op, TosaBuilder &b) {
  return llvm::TypeSwitch<Operation *, Formula>(op)
      .Case([&](tosa::AbsOp) { return justOp<math::AbsFOp>(b); })
      .Case([&](tosa::AddOp) { return justOp<arith::AddFOp>(b); })
      .Case([&](tosa::CeilOp) { return justOp<math::CeilOp>(b); })
      .Case([&](tosa::CosOp) { return justOp<math::CosOp>(b); })
      .Case([&](tosa::ErfOp) { return justOp<math::ErfOp>(b); })
      .Case([&](tosa::ExpOp) { return justOp<math::ExpOp>(b); })
      .Case([&](tosa::FloorOp) { return justOp<math::FloorOp>(b); })
      .Case([&](tosa::LogOp) { return justOp<math::LogOp>(b); })
      .Case([&](tosa::MulOp) { return justOp<arith::MulFOp>(b); })
      .Case([&](tosa::NegateOp) { return justOp<arith::NegFOp>(b); })
      .Case([&](tosa::PowOp) { return justOp<math::PowFOp>(b); })
      .Case([&](tosa::RsqrtOp) { return justOp<math::RsqrtOp>(b); })
      .Case([&](tosa::SinOp) { return justOp<math::SinOp>(b); })
      .Case([&](tosa::SubOp) { return justOp<arith::SubFOp>(b); })
      .Case([&](tosa::TanhOp) { return justOp<math::TanhOp>(b); })
      .Case([&](tosa::EqualOp) {
        return comparison<arith::CmpFOp>(b, CmpFPredicate::OEQ);
      })
      .Case([&](tosa::GreaterOp) {
        return comparison<arith::CmpFOp>(b, CmpFPredicate::OGT);
      })
      .Case([&](tosa::GreaterEqualOp) {
        return comparison<arith::CmpFOp>(b, CmpFPredicate::OGE);
      })
      .Case([&](tosa::ReciprocalOp) {
        return [&b](ValueRange x) { return buildReciprocal(b, x[0]); };
      })
      .Case([&](tosa::SigmoidOp) {
        return [&b](ValueRange x) { return buildSigmoid(b, x[0]); };
      })
      .Default(Formula());
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static Value buildIntegerProduct(TosaBuilder &b, tosa::MulOp op, ValueRange x) {
  Type type = getElementTypeOrSelf(op.getType());
  Value lhs = b.convert(x[0], type, b.isUnsigned());
  Value rhs = b.convert(x[1], type, b.isUnsigned());
  if (!type.isInteger(32) || isZeroTensor(op.getShift()))
    return arith::MulIOp::create(b, lhs, rhs);
  return buildScaled(b, type, lhs, rhs, b.getScalar(op.getShift()));
}

/// TOSA leaves a quotient that does not exist unpredictable, but the processor
/// would trap on it.
static Value buildIntegerQuotient(TosaBuilder &b, ValueRange x) {
  Type type = x[0].getType();
  auto equals = [&](Value value, int64_t constant) -> Value {
    return arith::CmpIOp::create(b, CmpIPredicate::eq, value,
                                 b.getConstant(type, constant));
  };
  Value isLowest = equals(x[0], llvm::minIntN(type.getIntOrFloatBitWidth()));
  Value overflows = arith::AndIOp::create(b, isLowest, equals(x[1], -1));
  Value traps = arith::OrIOp::create(b, overflows, equals(x[1], 0));
  Value divisor =
      arith::SelectOp::create(b, traps, b.getConstant(type, 1), x[1]);
  return arith::DivSIOp::create(b, x[0], divisor);
}

static Value buildIntegerNegation(TosaBuilder &b, tosa::NegateOp op, Value x) {
  Type type = x.getType();
  Type wide = b.getIntegerType(type.getIntOrFloatBitWidth() < 32 ? 32 : 64);
  Value centered = b.widen(x, wide, op.getInput1Zp());
  Value zeroPoint =
      b.convert(b.getScalar(op.getOutputZp()), wide, b.isUnsigned());
  return buildSaturation(b, arith::SubIOp::create(b, zeroPoint, centered), type,
                         b.isUnsigned());
}

template <typename ShiftOp>
static Formula shift(TosaBuilder &b) {
  return [&b](ValueRange x) -> Value {
    return ShiftOp::create(b, x[0], buildShiftAmount(b, x[1]));
  };
}

/// Shifts right, and adds the last bit that was shifted out.
static Value buildRoundingShift(TosaBuilder &b, ValueRange x) {
  Value amount = buildShiftAmount(b, x[1]);
  Value one = b.getConstant(x[0].getType(), 1);
  Value doubled = arith::ShLIOp::create(b, x[0], one);
  Value lastBit =
      arith::AndIOp::create(b, arith::ShRSIOp::create(b, doubled, amount), one);
  return arith::AddIOp::create(b, arith::ShRSIOp::create(b, x[0], amount),
                               lastBit);
}

static Value buildComplement(TosaBuilder &b, Value x) {
  return arith::XOrIOp::create(b, x, b.getConstant(x.getType(), -1));
}

static Formula getIntegerFormula(Operation *op, TosaBuilder &b) {
  auto order = [&](CmpIPredicate ifSigned, CmpIPredicate ifUnsigned) {
    return comparison<arith::CmpIOp>(b, b.isUnsigned() ? ifUnsigned : ifSigned);
  };
  return llvm::TypeSwitch<Operation *, Formula>(op)
      .Case([&](tosa::AbsOp) { return justOp<math::AbsIOp>(b); })
      .Case([&](tosa::AddOp) { return justOp<arith::AddIOp>(b); })
      .Case([&](tosa::SubOp) { return justOp<arith::SubIOp>(b); })
      .Case([&](tosa::PowOp) { return justOp<math::IPowIOp>(b); })
      .Case([&](tosa::ApplyScaleOp scale) {
        Type type = getElementTypeOrSelf(scale.getType());
        return [&b, type, mode = scale.getRoundingMode()](ValueRange x) {
          return buildScaled(b, type, x[0], x[1], x[2], mode);
        };
      })
      .Case([&](tosa::ClzOp) { return justOp<math::CountLeadingZerosOp>(b); })
      .Case<tosa::BitwiseAndOp, tosa::LogicalAndOp>(
          [&](auto) { return justOp<arith::AndIOp>(b); })
      .Case<tosa::BitwiseOrOp, tosa::LogicalOrOp>(
          [&](auto) { return justOp<arith::OrIOp>(b); })
      .Case<tosa::BitwiseXorOp, tosa::LogicalXorOp>(
          [&](auto) { return justOp<arith::XOrIOp>(b); })
      .Case<tosa::BitwiseNotOp, tosa::LogicalNotOp>([&](auto) {
        return [&b](ValueRange x) { return buildComplement(b, x[0]); };
      })
      .Case([&](tosa::LogicalLeftShiftOp) { return shift<arith::ShLIOp>(b); })
      .Case([&](tosa::LogicalRightShiftOp) { return shift<arith::ShRUIOp>(b); })
      .Case([&](tosa::ArithmeticRightShiftOp right) -> Formula {
        if (!right.getRound())
          return shift<arith::ShRSIOp>(b);
        return [&b](ValueRange x) { return buildRoundingShift(b, x); };
      })
      .Case([&](tosa::EqualOp) {
        return comparison<arith::CmpIOp>(b, CmpIPredicate::eq);
      })
      .Case([&](tosa::GreaterOp) {
        return order(CmpIPredicate::sgt, CmpIPredicate::ugt);
      })
      .Case([&](tosa::GreaterEqualOp) {
        return order(CmpIPredicate::sge, CmpIPredicate::uge);
      })
      .Case([&](tosa::IntDivOp) {
        return [&b](ValueRange x) { return buildIntegerQuotient(b, x); };
      })
      .Case([&](tosa::MulOp mul) {
        return
            [&b, mul](ValueRange x) { return buildIntegerProduct(b, mul, x); };
      })
      .Case([&](tosa::NegateOp negate) {
        return [&b, negate](ValueRange x) {
          return buildIntegerNegation(b, negate, x[0]);
        };
      })
      .Default(Formula());
}

//===----------------------------------------------------------------------===//
// Both
//===----------------------------------------------------------------------===//

static Value buildClamp(TosaBuilder &b, tosa::ClampOp op, Value x) {
  auto limit = [&](Combiner combiner, Attribute bound) {
    if (bound != combiner.getIdentity(b))
      x = combiner.build(b, x,
                         arith::ConstantOp::create(b, cast<TypedAttr>(bound)));
  };
  limit(Combiner::maximum(x.getType(), op.getNanMode(), b.isUnsigned()),
        op.getMinVal());
  limit(Combiner::minimum(x.getType(), op.getNanMode(), b.isUnsigned()),
        op.getMaxVal());
  return x;
}

/// Rounds to the nearest integer, with ties to even, and saturates.
static Value buildFloatToInteger(TosaBuilder &b, Value x, Type type) {
  Type wide = getAccumulatorType(x.getType());
  bool isUnsigned = b.isResultUnsigned();
  unsigned bits = type.getIntOrFloatBitWidth();
  APInt highest =
      isUnsigned ? APInt::getMaxValue(bits) : APInt::getSignedMaxValue(bits);
  // The highest integer may be no float, but the power of two above it is.
  double end = std::ldexp(1.0, static_cast<int>(highest.getActiveBits()));
  auto constant = [&](double value) -> Value {
    return arith::ConstantOp::create(b, b.getFloatAttr(wide, value));
  };

  x = math::RoundEvenOp::create(b, b.convert(x, wide));
  x = arith::MaxNumFOp::create(b, x, constant(isUnsigned ? 0 : -end));
  Value fits = arith::CmpFOp::create(b, CmpFPredicate::OLT, x, constant(end));
  Value integer = b.convert(x, type, isUnsigned);
  return arith::SelectOp::create(
      b, fits, integer,
      arith::ConstantOp::create(b, b.getIntegerAttr(type, highest)));
}

static Value buildCast(TosaBuilder &b, Value x, Type type) {
  Type source = x.getType();
  bool fromFloat = isa<FloatType>(source);
  if (type.isInteger(1) && source != type) {
    Value zero = b.getConstant(source, 0);
    if (fromFloat)
      return arith::CmpFOp::create(b, CmpFPredicate::UNE, x, zero);
    return arith::CmpIOp::create(b, CmpIPredicate::ne, x, zero);
  }
  if (fromFloat && type.isInteger())
    return buildFloatToInteger(b, x, type);
  return b.convert(x, type, b.isUnsigned() || source.isInteger(1));
}

Formula from_tosa::getFormula(Operation *op, TosaBuilder &b) {
  if (op->getNumOperands() == 0 || isa<VectorType>(op->getOperand(0).getType()))
    return nullptr;
  Type element = getElementTypeOrSelf(op->getOperand(0));
  return llvm::TypeSwitch<Operation *, Formula>(op)
      .Case([&](tosa::SelectOp) { return justOp<arith::SelectOp>(b); })
      .Case([&](tosa::MaximumOp max) {
        return combination(
            b, Combiner::maximum(element, max.getNanMode(), b.isUnsigned()));
      })
      .Case([&](tosa::MinimumOp min) {
        return combination(
            b, Combiner::minimum(element, min.getNanMode(), b.isUnsigned()));
      })
      .Case([&](tosa::ClampOp clamp) {
        return [&b, clamp](ValueRange x) { return buildClamp(b, clamp, x[0]); };
      })
      .Case([&](tosa::CastOp cast) {
        Type type = getElementTypeOrSelf(cast.getType());
        return [&b, type](ValueRange x) { return buildCast(b, x[0], type); };
      })
      .Default([&](Operation *) {
        return isa<FloatType>(element) ? getFloatFormula(op, b)
                                       : getIntegerFormula(op, b);
      });
}
