//===- BuildComputations.cpp - Maps, reductions and products --------------===//

#include "ingot/Lowering/TensorBuilder.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

double lowering::getIdentity(Reduction kind) {
  if (kind == Reduction::Sum || kind == Reduction::Product)
    return kind == Reduction::Sum ? 0 : 1;
  return kind == Reduction::Max ? -kInfinity : kInfinity;
}

Scalar lowering::combine(Reduction kind, Scalar lhs, Scalar rhs) {
  if (kind == Reduction::Sum || kind == Reduction::Product)
    return kind == Reduction::Sum ? lhs + rhs : lhs * rhs;
  if (lhs.getType().isInteger(1))
    return kind == Reduction::Max ? lhs | rhs : lhs & rhs;
  return kind == Reduction::Max ? maximum(lhs, rhs) : minimum(lhs, rhs);
}

static Scalar widenElement(TensorBuilder &b, Value element, Type type) {
  return Scalar(b, element, type).to(getComputeType(type));
}

/// Returns `x` with unit axes in front, up to `rank`.
static Tensor raiseRank(TensorBuilder &b, Tensor x, int64_t rank) {
  return b.unsqueeze(x, llvm::to_vector(llvm::seq(rank - x.getRank())));
}

/// Returns the number of axes along which the elements of `x` differ.
static int64_t countMovingAxes(Tensor x) {
  View view = View::of(x.value);
  return llvm::count_if(llvm::seq(view.getRank()), [&](int64_t axis) {
    return view.sizes[axis] != 1 && view.strides[axis] != 0;
  });
}

Tensor TensorBuilder::map(Type element, ArrayRef<Tensor> inputs,
                          Formula formula) {
  Tensors present = llvm::filter_to_vector<4>(
      inputs, [](Tensor x) { return static_cast<bool>(x); });
  Shape shape;
  for (Tensor x : present)
    shape = broadcastShapes(shape, x.getShape());
  int64_t rank = std::ssize(shape);
  Tensor leader = *std::ranges::max_element(present, {}, countMovingAxes);
  Axes order = getMemoryOrder(raiseRank(*this, leader, rank));
  shape = applyPermutation(ArrayRef(shape), order);

  SmallVector<Access> accesses;
  for (Tensor x : present) {
    if (!isIdentityPermutation(order))
      x = transpose(raiseRank(*this, x, rank), order);
    accesses.push_back(broadcast(x.value,
                                 ArrayRef(shape).take_back(x.getRank()),
                                 getLoops(x.getRank(), rank - x.getRank())));
  }
  Value result =
      buildMap(shape, getSignless(element), accesses, [&](ValueRange values) {
        SmallVector<Scalar> elements;
        size_t next = 0;
        for (Tensor x : inputs)
          elements.push_back(
              x ? widenElement(*this, values[next++], x.element)
                : constant(getComputeType(inputs.front().element), 0));
        return formula(elements).to(element).getValue();
      });
  return untranspose({result, element}, order);
}

Tensor TensorBuilder::convert(Tensor x, Type element) {
  if (getSignless(x.element) == getSignless(element))
    return {x.value, element};
  return map(element, x, [](Scalars e) { return e[0]; });
}

Tensor TensorBuilder::fill(ArrayRef<Extent> shape, Scalar value) {
  checkShape(shape);
  Value empty = buildEmpty(*this, getLoc(), shape, value.getValue().getType());
  return {linalg::FillOp::create(*this, value.getValue(), empty).getResult(0),
          value.getType()};
}

Tensor TensorBuilder::fill(ArrayRef<Extent> shape, Type element,
                           double number) {
  return fill(shape, constant(element, number));
}

Tensor TensorBuilder::generate(ArrayRef<Extent> shape, Type element,
                               Formula formula, ArrayRef<int64_t> order) {
  checkShape(shape);
  Axes axes = order.empty() ? llvm::to_vector(llvm::seq(std::ssize(shape)))
                            : Axes(order);
  Value result = buildMap(applyPermutation(shape, axes), getSignless(element),
                          {}, [&](ValueRange) {
                            SmallVector<Scalar> indices;
                            for (int64_t loop : invertPermutationVector(axes))
                              indices.push_back(getLoopIndex(loop));
                            return formula(indices).to(element).getValue();
                          });
  return untranspose({result, element}, axes);
}

Tensor TensorBuilder::accumulate(ArrayRef<Extent> shape, size_t loops,
                                 Reduction kind, Type element,
                                 ArrayRef<Operand> inputs, Formula term) {
  checkShape(shape);
  SmallVector<Access> accesses = llvm::map_to_vector(
      inputs, [](const Operand &input) { return input.access; });
  auto buildTerm = [&](ValueRange values) {
    SmallVector<Scalar> elements;
    for (auto [value, input] : llvm::zip(values, inputs))
      elements.push_back(widenElement(*this, value, input.element));
    return term(elements).to(element);
  };
  if (loops == 0)
    return {buildMap(shape, getSignless(element), accesses,
                     [&](ValueRange x) { return buildTerm(x).getValue(); }),
            element};
  TypedAttr identity;
  matchPattern(constant(element, getIdentity(kind)).getValue(),
               m_Constant(&identity));
  return {buildReduction(shape, loops, identity, accesses,
                         [&](ValueRange x) {
                           return combine(kind, {*this, x.back(), element},
                                          buildTerm(x))
                               .getValue();
                         }),
          element};
}

Tensor TensorBuilder::reduce(Tensor x, ArrayRef<int64_t> axes, Reduction kind) {
  Axes order = getMemoryOrder(x);
  x = transpose(x, order);
  size_t kept = order.size() - axes.size();
  Shape shape;
  Axes reduced;
  SmallVector<AffineExpr> indices;
  for (auto [place, axis] : llvm::enumerate(order)) {
    if (llvm::is_contained(axes, axis)) {
      indices.push_back(getAffineDimExpr(kept + reduced.size()));
      reduced.push_back(place);
    } else {
      indices.push_back(getAffineDimExpr(shape.size()));
      shape.push_back(x.getSize(place));
    }
  }
  Tensor result = accumulate(
      shape, axes.size(), kind, getComputeType(x.element),
      Operand{{x.value, indices}, x.element}, [](Scalars e) { return e[0]; });
  return untranspose(unsqueeze(result, reduced), order);
}

Tensor TensorBuilder::mean(Tensor x, ArrayRef<int64_t> axes) {
  Extent count = 1;
  for (int64_t axis : axes)
    count = count * x.getSize(axis);
  Tensor sum = reduce(x, axes, Reduction::Sum);
  return map(sum.element, sum, [&](Scalars e) {
    return e[0] / (count.isStatic() ? constant(sum.element, count.getFactor())
                                    : getIndex(count).to(sum.element));
  });
}

Tensor TensorBuilder::contract(ArrayRef<Extent> shape, size_t loops,
                               ArrayRef<Operand> factors) {
  Type type = getComputeType(factors[0].element);
  bool isQuantized = factors.size() > 2;
  require(isQuantized || type == getComputeType(factors[1].element),
          "expected operands of one type");
  if (isQuantized)
    type = getI32Type();
  return accumulate(shape, loops, Reduction::Sum, type, factors,
                    [&](Scalars e) {
                      if (!isQuantized)
                        return e[0] * e[1];
                      Scalar lhs = e[0].to(type) - e[2].to(type);
                      return lhs * (e[1].to(type) - e[3].to(type));
                    });
}

Tensor TensorBuilder::matmul(Tensor lhs, Tensor rhs, Tensor lhsZero,
                             Tensor rhsZero) {
  require(lhs.getRank() > 0 && rhs.getRank() > 0, "cannot multiply a scalar");
  if (rhs.getRank() == 1)
    return squeeze(matmul(lhs, unsqueeze(rhs, 1), lhsZero, rhsZero), -1);
  if (lhs.getRank() == 1)
    return squeeze(matmul(unsqueeze(lhs, 0), rhs, lhsZero, rhsZero), -2);

  Shape left = lhs.getShape();
  Shape right = rhs.getShape();
  Extent depth = unify(right.end()[-2], left.back(),
                       "the rows of the right operand and the columns of the "
                       "left");
  left.back() = right.end()[-2] = depth;
  Shape shape = broadcastShapes(ArrayRef(left).drop_back(2),
                                ArrayRef(right).drop_back(2));
  size_t batch = shape.size();
  auto readFactor = [&](Tensor x, const Shape &own, size_t row, size_t column) {
    Shape full = shape;
    full.append(own.end() - 2, own.end());
    SmallVector<AffineExpr> loops = getLoops(batch);
    loops.append({getAffineDimExpr(row), getAffineDimExpr(column)});
    return Operand{broadcast(x.value, ArrayRef(full).take_back(x.getRank()),
                             ArrayRef(loops).take_back(x.getRank())),
                   x.element};
  };
  SmallVector<Operand> factors{
      readFactor(expect(lhs, left, "the left operand"), left, batch, batch + 2),
      readFactor(expect(rhs, right, "the right operand"), right, batch + 2,
                 batch + 1)};
  if (lhsZero) {
    factors.push_back(
        readFactor(expand(lhsZero, left), left, batch, batch + 2));
    factors.push_back(
        readFactor(expand(rhsZero, right), right, batch + 2, batch + 1));
  }
  shape.append({left.end()[-2], right.back()});
  return contract(shape, 1, factors);
}

Tensor TensorBuilder::softmax(Tensor x, int64_t axis, bool isLog) {
  require(x.isFloat(), "expected floats");
  Axes order = getMemoryOrder(x);
  Value result = SoftmaxOp::create(*this, transpose(x, order).value,
                                   invertPermutationVector(order)[axis], isLog);
  return untranspose({result, x.element}, order);
}

Tensor TensorBuilder::normalize(Tensor x, int64_t first, double epsilon,
                                bool isCentered) {
  require(x.isFloat(), "expected floats");
  require(epsilon >= 0, "epsilon must not be negative");
  x = convert(x, getComputeType(x.element));
  Shape shape = x.getShape();
  Shape rows(shape.begin(), shape.begin() + first);
  rows.push_back(product(ArrayRef(shape).drop_front(first)));
  x = reshape(x, rows);
  Axes order = getMemoryOrder(x);
  Value result = NormOp::create(*this, transpose(x, order).value,
                                invertPermutationVector(order).back(),
                                APFloat(epsilon), isCentered);
  return reshape(untranspose({result, x.element}, order), shape);
}
