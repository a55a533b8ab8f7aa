//===- LaneOps.cpp - Scalar ops on blocks of scalars ----------------------===//

#include "LaneOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

// The functors below are typed because their type picks the arithmetic: signed,
// wrapping or real.
// NOLINTBEGIN(modernize-use-transparent-functors)

template <typename Fn>
static LaneOp onLanes(Fn fn) {
  return [fn](MutableArrayRef<Lane> results, ArrayRef<const Lane *> operands) {
    const Lane *first = operands.front();
    const Lane *last = operands.back();
    Lane *out = results.data();
    for (size_t i = 0, count = results.size(); i < count; ++i) {
      if constexpr (std::is_invocable_v<Fn, Lane>)
        out[i] = static_cast<Lane>(fn(first[i]));
      else if constexpr (std::is_invocable_v<Fn, Lane, Lane>)
        out[i] = static_cast<Lane>(fn(first[i], last[i]));
      else
        out[i] = fn(first[i], operands[1][i], last[i]);
    }
  };
}

template <typename Fn>
static LaneOp onReals(Fn fn) {
  if constexpr (std::is_invocable_v<Fn, double>)
    return onLanes([fn](Lane a) { return toLane(fn(toReal(a))); });
  else
    return onLanes(
        [fn](Lane a, Lane b) { return toLane(fn(toReal(a), toReal(b))); });
}

/// Applies `fn` to operands that are read as unsigned.
template <typename Fn>
static LaneOp onUnsigned(Operation *op, Fn fn) {
  Type type = op->getOperand(0).getType();
  auto mask = llvm::maskTrailingOnes<uint64_t>(
      type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  if constexpr (std::is_invocable_v<Fn, uint64_t>)
    return onLanes([=](Lane a) { return fn(a & mask); });
  else
    return onLanes([=](Lane a, Lane b) { return fn(a & mask, b & mask); });
}

/// Applies a signed division, where the host's would not trap.
template <typename Fn>
static LaneOp onDivisible(Fn fn) {
  return onLanes([fn](Lane a, Lane b) -> Lane {
    bool overflows = a == std::numeric_limits<Lane>::min() && b == -1;
    return b == 0 || overflows ? 0 : fn(a, b);
  });
}

/// Applies a maximum or a minimum. It is rare enough to leave to `APFloat`.
static LaneOp onAPFloats(APFloat (*fn)(const APFloat &, const APFloat &)) {
  return onReals([fn](double a, double b) {
    return fn(APFloat(a), APFloat(b)).convertToDouble();
  });
}

static LaneOp getFloatOp(Operation *op) {
  return llvm::TypeSwitch<Operation *, LaneOp>(op)
      .Case([](arith::AddFOp) { return onReals(std::plus<double>()); })
      .Case([](arith::SubFOp) { return onReals(std::minus<double>()); })
      .Case([](arith::MulFOp) { return onReals(std::multiplies<double>()); })
      .Case([](arith::DivFOp) { return onReals(std::divides<double>()); })
      .Case([](arith::NegFOp) { return onReals(std::negate<double>()); })
      .Case([](arith::MaximumFOp) { return onAPFloats(llvm::maximum); })
      .Case([](arith::MinimumFOp) { return onAPFloats(llvm::minimum); })
      .Case([](arith::MaxNumFOp) { return onAPFloats(llvm::maximumnum); })
      .Case([](arith::MinNumFOp) { return onAPFloats(llvm::minimumnum); })
      .Case([](arith::CmpFOp compare) {
        return onLanes([predicate = compare.getPredicate()](Lane a, Lane b) {
          return arith::applyCmpPredicate(predicate, APFloat(toReal(a)),
                                          APFloat(toReal(b)));
        });
      })
      .Default(LaneOp());
}

static LaneOp getMathOp(Operation *op) {
  auto unary = [](double (*fn)(double)) { return onReals(fn); };
  auto binary = [](double (*fn)(double, double)) { return onReals(fn); };
  return llvm::TypeSwitch<Operation *, LaneOp>(op)
      .Case([&](math::AbsFOp) { return unary(std::fabs); })
      .Case([&](math::CeilOp) { return unary(std::ceil); })
      .Case([&](math::FloorOp) { return unary(std::floor); })
      .Case([&](math::RoundOp) { return unary(std::round); })
      .Case([&](math::RoundEvenOp) { return unary(std::nearbyint); })
      .Case([&](math::TruncOp) { return unary(std::trunc); })
      .Case([&](math::SqrtOp) { return unary(std::sqrt); })
      .Case([&](math::RsqrtOp) {
        return unary([](double a) { return 1 / std::sqrt(a); });
      })
      .Case([&](math::ExpOp) { return unary(std::exp); })
      .Case([&](math::LogOp) { return unary(std::log); })
      .Case([&](math::SinOp) { return unary(std::sin); })
      .Case([&](math::CosOp) { return unary(std::cos); })
      .Case([&](math::TanhOp) { return unary(std::tanh); })
      .Case([&](math::ErfOp) { return unary(std::erf); })
      .Case([&](math::PowFOp) { return binary(std::pow); })
      .Case([&](math::CopySignOp) { return binary(std::copysign); })
      .Case([&](arith::RemFOp) { return binary(std::fmod); })
      .Default(LaneOp());
}

static LaneOp getSignedOp(Operation *op) {
  return llvm::TypeSwitch<Operation *, LaneOp>(op)
      .Case([](arith::AddIOp) { return onLanes(std::plus<uint64_t>()); })
      .Case([](arith::SubIOp) { return onLanes(std::minus<uint64_t>()); })
      .Case([](arith::MulIOp) { return onLanes(std::multiplies<uint64_t>()); })
      .Case([](arith::AndIOp) { return onLanes(std::bit_and<Lane>()); })
      .Case([](arith::OrIOp) { return onLanes(std::bit_or<Lane>()); })
      .Case([](arith::XOrIOp) { return onLanes(std::bit_xor<Lane>()); })
      .Case([](arith::DivSIOp) { return onDivisible(std::divides<Lane>()); })
      .Case([](arith::RemSIOp) { return onDivisible(std::modulus<Lane>()); })
      .Case([](arith::FloorDivSIOp) {
        return onDivisible(llvm::divideFloorSigned<Lane, Lane>);
      })
      .Case([](arith::CeilDivSIOp) {
        return onDivisible(llvm::divideCeilSigned<Lane, Lane>);
      })
      .Case([](arith::MaxSIOp) {
        return onLanes([](Lane a, Lane b) { return std::max(a, b); });
      })
      .Case([](arith::MinSIOp) {
        return onLanes([](Lane a, Lane b) { return std::min(a, b); });
      })
      .Case([](math::AbsIOp) { return onLanes(llvm::AbsoluteValue<Lane>); })
      .Case([](arith::ShLIOp) {
        return onLanes([](uint64_t a, Lane b) { return a << (b & 63); });
      })
      .Case([](arith::ShRSIOp) {
        return onLanes([](Lane a, Lane b) { return a >> (b & 63); });
      })
      .Case([](arith::CmpIOp compare) {
        // Extending the sign keeps the unsigned order too.
        return onLanes([predicate = compare.getPredicate()](Lane a, Lane b) {
          return arith::applyCmpPredicate(predicate, APInt(64, a),
                                          APInt(64, b));
        });
      })
      .Case([](arith::SelectOp) {
        return onLanes([](Lane c, Lane a, Lane b) { return c != 0 ? a : b; });
      })
      .Default(LaneOp());
}

// NOLINTEND(modernize-use-transparent-functors)

static LaneOp getUnsignedOp(Operation *op) {
  using U = uint64_t;
  return llvm::TypeSwitch<Operation *, LaneOp>(op)
      .Case([&](arith::DivUIOp) {
        return onUnsigned(op, [](U a, U b) { return b == 0 ? 0 : a / b; });
      })
      .Case([&](arith::RemUIOp) {
        return onUnsigned(op, [](U a, U b) { return b == 0 ? 0 : a % b; });
      })
      .Case([&](arith::MaxUIOp) {
        return onUnsigned(op, [](U a, U b) { return std::max(a, b); });
      })
      .Case([&](arith::MinUIOp) {
        return onUnsigned(op, [](U a, U b) { return std::min(a, b); });
      })
      .Case([&](arith::ShRUIOp) {
        return onUnsigned(op, [](U a, U b) { return a >> (b & 63); });
      })
      .Default(LaneOp());
}

static LaneOp getCastOp(Operation *op) {
  auto copy = [] { return onLanes([](Lane a) { return a; }); };
  // A large integer would be rounded twice on its way to f32 through a double.
  auto toFloat = [isF32 = op->getResult(0).getType().isF32()](auto integer) {
    return toLane(isF32 ? static_cast<float>(integer)
                        : static_cast<double>(integer));
  };
  return llvm::TypeSwitch<Operation *, LaneOp>(op)
      .Case<arith::ExtFOp, arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>(
          [&](auto) { return copy(); })
      .Case([&](arith::TruncFOp truncate) {
        return truncate.getRoundingmode() ? LaneOp() : copy();
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](auto) { return onUnsigned(op, [](uint64_t a) { return a; }); })
      .Case([&](arith::SIToFPOp) { return onLanes(toFloat); })
      .Case([&](arith::UIToFPOp) { return onUnsigned(op, toFloat); })
      .Case<arith::FPToSIOp, arith::FPToUIOp>([](auto) {
        return onLanes([](Lane a) -> uint64_t {
          double real = toReal(a);
          if (real >= 0 && real < 0x1p64)
            return static_cast<uint64_t>(real);
          return real < 0 && real >= -0x1p63 ? static_cast<Lane>(real) : 0;
        });
      })
      .Case([](arith::BitcastOp bitcast) -> LaneOp {
        return [from = bitcast.getIn().getType(),
                to = bitcast.getType()](MutableArrayRef<Lane> results,
                                        ArrayRef<const Lane *> operands) {
          std::copy_n(operands.front(), results.size(), results.begin());
          encodeLanes(from, results);
          decodeLanes(to, results);
        };
      })
      .Default(LaneOp());
}

LaneOp ingot::getLaneOp(Operation *op) {
  for (auto *lookUp :
       {getFloatOp, getMathOp, getSignedOp, getUnsignedOp, getCastOp})
    if (LaneOp found = lookUp(op))
      return found;
  return {};
}
