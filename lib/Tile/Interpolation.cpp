//===- Interpolation.cpp - The matrices of Winograd's algorithm -----------===//
//
// A convolution is the transpose of a product of polynomials. Such a product
// can be evaluated at as many points as it has coefficients, with one
// multiplication each, and interpolated. One of the points is infinity, which
// stands for the leading coefficient.
//
//===----------------------------------------------------------------------===//

#include "Interpolation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;

/// Returns `count` finite points, from 2 to 6. Opposite ones are neighbours,
/// and share half of their arithmetic.
static SmallVector<double> choosePoints(int64_t count) {
  SmallVector<double> points(count % 2, 0.0);
  auto addPairs = [&](std::initializer_list<double> eighths) {
    for (double point : eighths)
      points.append({point / 8, -point / 8});
  };
  // Eighths have powers that are exact in f32. These amplify rounding about
  // half as much as the usual integers and their reciprocals do.
  if (count == 6)
    addPairs({2, 7, 14});
  else if (count == 5)
    addPairs({5, 12});
  else if (count == 4)
    addPairs({3, 10});
  else
    addPairs({8});
  return points;
}

/// Returns the monic polynomial with `roots`, from its constant term up.
static SmallVector<double> expandRoots(ArrayRef<double> roots) {
  SmallVector<double> terms{1};
  for (double root : roots) {
    terms.insert(terms.begin(), 0);
    for (size_t power = 0; power + 1 < terms.size(); ++power)
      terms[power] -= root * terms[power + 1];
  }
  return terms;
}

Interpolation Interpolation::of(const Slide &slide, int64_t results) {
  int64_t size = slide.countInputs(results);
  Interpolation m{Coefficients(size, SmallVector<double>(size)),
                  Coefficients(size, SmallVector<double>(slide.taps)),
                  Coefficients(results, SmallVector<double>(size))};
  // With a stride, the taps and the inputs that leave the same remainder make a
  // convolution of their own, which has none.
  int64_t product = 0;
  for (int64_t phase : llvm::seq(slide.stride)) {
    auto place = [&](int64_t index) { return phase + (index * slide.stride); };
    int64_t taps = llvm::divideCeilSigned(slide.taps - phase, slide.stride);
    if (taps == 1 || results == 1) {
      for (int64_t index : llvm::seq(results + taps - 1)) {
        m.image[product][place(index)] = 1;
        m.filter[product][place(taps == 1 ? 0 : index)] = 1;
        m.result[results == 1 ? 0 : index][product++] = 1;
      }
      continue;
    }

    SmallVector<double> points = choosePoints(results + taps - 2);
    auto setImageRow = [&](ArrayRef<double> roots) {
      for (auto [power, term] : llvm::enumerate(expandRoots(roots)))
        m.image[product][place(static_cast<int64_t>(power))] = term;
    };
    for (double point : points) {
      SmallVector<double> others = points;
      llvm::erase(others, point);
      setImageRow(others);
      double power = 1;
      for (int64_t tap = 0; tap < taps; ++tap, power *= point)
        m.filter[product][place(tap)] = power;
      power = 1;
      for (double other : others)
        power *= point - other;
      power = 1 / power;
      for (int64_t result = 0; result < results; ++result, power *= point)
        m.result[result][product] = power;
      ++product;
    }
    setImageRow(points);
    m.filter[product][place(taps - 1)] = 1;
    m.result.back()[product++] = 1;
  }
  return m;
}

namespace {
/// A value times a constant that has not been applied yet.
struct ScaledValue {
  double scale;
  Value value;
};
} // namespace

static Value buildScale(ImplicitLocOpBuilder &b, double scale) {
  return arith::ConstantOp::create(b, b.getFloatAttr(b.getF32Type(), scale));
}

/// Builds the sum of `terms`, with one instruction for each that it can.
static Value buildScaledSum(ImplicitLocOpBuilder &b,
                            SmallVector<ScaledValue> terms) {
  auto *plain =
      llvm::find_if(terms, [](ScaledValue term) { return term.scale == 1; });
  if (plain != terms.end())
    std::swap(*plain, terms.front());
  Value sum = terms.front().value;
  if (terms.front().scale != 1)
    sum = arith::MulFOp::create(b, buildScale(b, terms.front().scale), sum);
  for (auto [scale, value] : llvm::drop_begin(terms)) {
    if (scale == 1)
      sum = arith::AddFOp::create(b, sum, value);
    else if (scale == -1)
      sum = arith::SubFOp::create(b, sum, value);
    else
      sum = math::FmaOp::create(b, buildScale(b, scale), value, sum);
  }
  return sum;
}

static bool differOnlyInSign(ArrayRef<double> lhs, ArrayRef<double> rhs) {
  return lhs != rhs && llvm::equal(lhs, rhs, [](double x, double y) {
           return std::abs(x) == std::abs(y);
         });
}

/// Replaces neighbours in `values` with their sum and their difference, where
/// each row of `matrix` needs only one of those.
static void foldOppositeColumns(ImplicitLocOpBuilder &b, Coefficients &matrix,
                                MutableArrayRef<Value> values) {
  auto getColumn = [&](size_t index) {
    return llvm::map_to_vector(
        matrix, [&](ArrayRef<double> row) { return row[index]; });
  };
  for (size_t index = 0; index + 1 < values.size(); ++index) {
    if (!differOnlyInSign(getColumn(index), getColumn(index + 1)))
      continue;
    Value sum = arith::AddFOp::create(b, values[index], values[index + 1]);
    values[index + 1] =
        arith::SubFOp::create(b, values[index], values[index + 1]);
    values[index] = sum;
    for (SmallVector<double> &row : matrix)
      row[index + 1] =
          row[index] == row[index + 1] ? 0 : std::exchange(row[index], 0);
  }
}

SmallVector<Value> ingot::buildLinearMap(ImplicitLocOpBuilder &b,
                                         Coefficients matrix,
                                         ValueRange column) {
  SmallVector<Value> values = column;
  if (matrix.size() > 1)
    foldOppositeColumns(b, matrix, values);

  SmallVector<Value> results;
  while (results.size() < matrix.size()) {
    size_t index = results.size();
    ArrayRef<double> row = matrix[index];
    ArrayRef<double> twin = row;
    if (index + 1 < matrix.size() && differOnlyInSign(row, matrix[index + 1]))
      twin = matrix[index + 1];
    SmallVector<ScaledValue> shared;
    SmallVector<ScaledValue> opposite;
    for (auto [scale, other, value] : llvm::zip_equal(row, twin, values))
      if (scale != 0)
        (scale == other ? shared : opposite).push_back({scale, value});
    Value even = buildScaledSum(b, shared);
    if (opposite.empty()) {
      results.push_back(even);
      continue;
    }
    double factor = opposite.back().scale;
    for (ScaledValue &term : opposite)
      term.scale /= factor;
    Value odd = buildScaledSum(b, opposite);
    for (double scale : {factor, -factor})
      results.push_back(buildScaledSum(b, {{1, even}, {scale, odd}}));
  }
  return results;
}
