//===- Index.cpp - Integer arithmetic that knows its range ----------------===//

#include "Index.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

static int64_t clampBound(int64_t bound) {
  return std::clamp(bound, -Index::kUnbounded, Index::kUnbounded);
}

static int64_t multiplyBounds(int64_t lhs, int64_t rhs) {
  int64_t result = 0;
  if (llvm::MulOverflow(lhs, rhs, result))
    return (lhs < 0) == (rhs < 0) ? Index::kUnbounded : -Index::kUnbounded;
  return clampBound(result);
}

static bool fitsInWord(int64_t low, int64_t high) {
  return llvm::isInt<32>(low) && llvm::isInt<32>(high);
}

Index::Index(ImplicitLocOpBuilder &b, Value value, int64_t low, int64_t high,
             int64_t multiple) {
  if (std::optional<int64_t> known = getConstantIntValue(value)) {
    constant = *known;
    return;
  }
  if (low == high) {
    constant = low;
    return;
  }
  int64_t limit = kUnbounded;
  if (value.getType().isInteger() && !value.getType().isInteger(64))
    limit = llvm::maxIntN(value.getType().getIntOrFloatBitWidth());
  builder = &b;
  variable = value;
  this->low = std::max(low, -limit - 1);
  this->high = std::min(high, limit);
  this->multiple = multiple;
}

int64_t Index::getLow() const { return clampBound(low + clampBound(constant)); }

int64_t Index::getHigh() const {
  return clampBound(high + clampBound(constant));
}

bool Index::isNarrow() const { return fitsInWord(getLow(), getHigh()); }

int64_t Index::getMultiple() const { return std::gcd(multiple, constant); }

Index Index::within(int64_t least, int64_t most) const {
  Index known = *this;
  if (variable && least <= getHigh() && most >= getLow() && least <= most) {
    known.low = std::max(low, least - constant);
    known.high = std::min(high, most - constant);
  }
  return known;
}

Index Index::getVariablePart() const {
  Index part = *this;
  part.constant = 0;
  return part;
}

Value Index::build(ImplicitLocOpBuilder &b, Type type) const {
  type = type ? type : b.getIndexType();
  auto buildConstant = [&]() -> Value {
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(type, type.isIndex()
                                      ? constant
                                      : llvm::SignExtend64<32>(constant)));
  };
  if (!variable)
    return buildConstant();
  Value value = variable;
  if (value.getType() != type && !value.getType().isIndex())
    value =
        low >= 0
            ? Value(arith::IndexCastUIOp::create(b, b.getIndexType(), value))
            : arith::IndexCastOp::create(b, b.getIndexType(), value);
  if (value.getType() != type)
    value = arith::IndexCastOp::create(b, type, value);
  return constant == 0 ? value
                       : arith::AddIOp::create(b, value, buildConstant());
}

template <typename OpT>
Index Index::apply(const Index &lhs, const Index &rhs, int64_t low,
                   int64_t high, int64_t multiple) {
  if (low == high)
    return low;
  ImplicitLocOpBuilder &b = lhs.builder ? *lhs.builder : *rhs.builder;
  Type type = b.getIndexType();
  if (fitsInWord(low, high) && lhs.isNarrow() && rhs.isNarrow())
    type = b.getI32Type();
  Value first = lhs.build(b, type);
  Value second = rhs.build(b, type);
  return {b, OpT::create(b, first, second), low, high, multiple};
}

namespace mlir::ingot {
Index operator+(const Index &lhs, const Index &rhs) {
  Index sum = lhs.variable ? lhs : rhs;
  if (lhs.variable && rhs.variable)
    sum = Index::apply<arith::AddIOp>(
        lhs.getVariablePart(), rhs.getVariablePart(),
        clampBound(lhs.low + rhs.low), clampBound(lhs.high + rhs.high),
        std::gcd(lhs.multiple, rhs.multiple));
  else
    sum.constant = 0;
  sum.constant += lhs.constant + rhs.constant;
  return sum;
}

Index operator*(const Index &lhs, const Index &rhs) {
  if (!lhs.variable)
    return rhs.variable ? rhs * lhs : Index(lhs.constant * rhs.constant);
  if (rhs.getStatic() == 1)
    return lhs;
  if (!rhs.variable && lhs.constant != 0)
    return lhs.getVariablePart() * rhs + lhs.constant * rhs.constant;
  auto [low, high] =
      std::minmax({multiplyBounds(lhs.getLow(), rhs.getLow()),
                   multiplyBounds(lhs.getLow(), rhs.getHigh()),
                   multiplyBounds(lhs.getHigh(), rhs.getLow()),
                   multiplyBounds(lhs.getHigh(), rhs.getHigh())});
  int64_t multiple = multiplyBounds(lhs.getMultiple(), rhs.getMultiple());
  return Index::apply<arith::MulIOp>(
      lhs, rhs, low, high, multiple == Index::kUnbounded ? 1 : multiple);
}

Index operator/(const Index &lhs, const Index &rhs) {
  int64_t multiple = 1;
  if (std::optional<int64_t> divisor = rhs.getStatic()) {
    // Only code that never runs divides by the size of an empty axis.
    if (*divisor <= 1)
      return lhs;
    if (lhs.constant != 0 && lhs.low >= 0 && lhs.multiple % *divisor == 0)
      return lhs.getVariablePart() / rhs +
             llvm::divideFloorSigned(lhs.constant, *divisor);
    if (lhs.getMultiple() % *divisor == 0)
      multiple = lhs.getMultiple() / *divisor;
  }
  return Index::apply<arith::DivUIOp>(
      lhs, rhs,
      std::max<int64_t>(lhs.getLow(), 0) / std::max<int64_t>(rhs.getHigh(), 1),
      std::max<int64_t>(lhs.getHigh(), 0) / std::max<int64_t>(rhs.getLow(), 1),
      multiple);
}

Index operator%(const Index &lhs, const Index &rhs) {
  if (std::optional<int64_t> divisor = rhs.getStatic()) {
    if (*divisor <= 1)
      return 0;
    if (lhs.multiple % *divisor == 0)
      return llvm::mod(lhs.constant, *divisor);
  }
  if (lhs.getLow() >= 0 && lhs.getHigh() < rhs.getLow())
    return lhs;
  int64_t multiple = std::gcd(lhs.getMultiple(), rhs.getMultiple());
  return Index::apply<arith::RemUIOp>(
      lhs, rhs, 0, std::max<int64_t>(rhs.getHigh() - multiple, 0), multiple);
}

Index operator^(const Index &lhs, const Index &rhs) {
  if (!lhs.variable && !rhs.variable)
    return lhs.constant ^ rhs.constant;
  if (lhs.getStatic() == 0 || rhs.getStatic() == 0)
    return lhs + rhs;
  int64_t multiple = std::gcd(lhs.getMultiple(), rhs.getMultiple());
  auto limit = static_cast<int64_t>(
      llvm::NextPowerOf2(std::max(lhs.getHigh(), rhs.getHigh())));
  multiple &= -multiple;
  return Index::apply<arith::XOrIOp>(lhs, rhs, 0, limit - multiple, multiple);
}

Index minimum(const Index &lhs, const Index &rhs) {
  if (lhs.getHigh() <= rhs.getLow())
    return lhs;
  if (rhs.getHigh() <= lhs.getLow())
    return rhs;
  return Index::apply<arith::MinSIOp>(
      lhs, rhs, std::min(lhs.getLow(), rhs.getLow()),
      std::min(lhs.getHigh(), rhs.getHigh()),
      std::gcd(lhs.getMultiple(), rhs.getMultiple()));
}

Index maximum(const Index &lhs, const Index &rhs) {
  if (lhs.getHigh() <= rhs.getLow())
    return rhs;
  if (rhs.getHigh() <= lhs.getLow())
    return lhs;
  return Index::apply<arith::MaxSIOp>(
      lhs, rhs, std::max(lhs.getLow(), rhs.getLow()),
      std::max(lhs.getHigh(), rhs.getHigh()),
      std::gcd(lhs.getMultiple(), rhs.getMultiple()));
}
} // namespace mlir::ingot

Index ingot::product(ArrayRef<Index> sizes) {
  Index result = 1;
  for (const Index &size : sizes)
    result = result * size;
  return result;
}

Indices ingot::delinearize(Index linear, ArrayRef<Index> sizes) {
  Indices coordinates(sizes.size());
  for (size_t axis = sizes.size(); axis > 1; --axis) {
    coordinates[axis - 1] = linear % sizes[axis - 1];
    linear = linear / sizes[axis - 1];
  }
  if (!sizes.empty())
    coordinates.front() = linear;
  return coordinates;
}
