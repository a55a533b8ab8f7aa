//===- BuildSizes.cpp - Shapes, axes and single elements ------------------===//

#include "ingot/Lowering/TensorBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// A process has 2^47 bytes of addresses, and an element takes up to 8.
static constexpr uint64_t kMaxElements = uint64_t{1} << 44;

/// NumPy's limit, which keeps every loop over axes short.
static constexpr size_t kMaxRank = 64;

int64_t lowering::normalizeAxis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank,
          "axis " + Twine(axis) + " is out of range for rank " + Twine(rank));
  return axis < 0 ? axis + rank : axis;
}

Axes lowering::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  Axes normalized;
  for (int64_t axis : axes) {
    axis = normalizeAxis(axis, rank);
    require(!llvm::is_contained(normalized, axis),
            "axis " + Twine(axis) + " is given twice");
    normalized.push_back(axis);
  }
  return normalized;
}

Extent Tensor::getSize(int64_t axis) const {
  return Extent::of(value, normalizeAxis(axis, getRank()));
}

int64_t Tensor::getStaticSize(int64_t axis) const {
  Extent size = getSize(axis);
  require(size.isStatic(), "the size along axis " + Twine(axis) +
                               " must be static; fix it with --dim");
  return size.getFactor();
}

Axes lowering::getAxesFrom(Tensor x, int64_t first) {
  require(x.getRank() >= first, "expected a rank of at least " + Twine(first));
  return llvm::to_vector(llvm::seq(first, x.getRank()));
}

Axes lowering::getMemoryOrder(Tensor x) {
  View view = View::of(x.value);
  Axes order = llvm::to_vector(llvm::seq(view.getRank()));
  Axes places = llvm::filter_to_vector(order, [&](int64_t axis) {
    return view.sizes[axis] != 1 && view.strides[axis] != 0;
  });
  // An outer stride has all the run-time sizes of an inner one as factors.
  Axes moving = places;
  std::ranges::sort(moving, std::greater(), [&](int64_t axis) {
    const Extent &stride = view.strides[axis];
    return std::tuple(stride.getAtoms().size(), std::abs(stride.getFactor()),
                      -axis);
  });
  for (auto [place, axis] : llvm::zip_equal(places, moving))
    order[place] = axis;
  return order;
}

TensorBuilder::TensorBuilder(const TensorBuilder &outer, Block *block)
    : GenericBuilder(outer.getLoc(), outer.sizes),
      evaluator(*this, outer.evaluator) {
  setInsertionPointToEnd(block);
}

void TensorBuilder::checkShape(ArrayRef<Extent> shape) {
  require(shape.size() <= kMaxRank, "a tensor has too many axes");
  uint64_t elements = 1;
  for (const Extent &size : shape) {
    require(size.getStatic().value_or(0) >= 0,
            "a size is negative: " + Twine(size.getFactor()));
    elements = llvm::SaturatingMultiply<uint64_t>(
        elements, std::max<uint64_t>(llvm::AbsoluteValue(size.getFactor()), 1));
  }
  require(elements <= kMaxElements, "a tensor is too large for any memory");
}

Extent TensorBuilder::unify(const Extent &lhs, const Extent &rhs,
                            const Twine &what) {
  FailureOr<Extent> size = sizes.unify(lhs, rhs, what);
  if (failed(size))
    throw Reported();
  return *size;
}

void TensorBuilder::requireAtLeast(const Extent &size, int64_t minimum,
                                   const Twine &what) {
  if (failed(sizes.requireAtLeast(size, minimum, what)))
    throw Reported();
}

Shape TensorBuilder::broadcastShapes(ArrayRef<Extent> lhs,
                                     ArrayRef<Extent> rhs) {
  Shape shape(lhs);
  if (rhs.size() > lhs.size())
    shape.insert(shape.begin(), rhs.size() - lhs.size(), 1);
  for (auto [axis, size] : llvm::enumerate(rhs)) {
    size_t place = axis + shape.size() - rhs.size();
    FailureOr<Extent> common = sizes.broadcast(
        shape[place], size, "the operands' sizes along axis " + Twine(place));
    if (failed(common))
      throw Reported();
    shape[place] = *common;
  }
  checkShape(shape);
  return shape;
}

Tensor TensorBuilder::expect(Tensor x, ArrayRef<Extent> shape,
                             const Twine &what) {
  require(x.getRank() == std::ssize(shape),
          "expected " + what + " to have rank " + Twine(shape.size()) +
              ", found " + Twine(x.getRank()));
  View view = View::of(x.value);
  for (auto [axis, size] : llvm::enumerate(shape))
    unify(size, view.sizes[axis],
          "the expected and the actual size of " + what + " along axis " +
              Twine(axis));
  if (ArrayRef(view.sizes) == shape)
    return x;
  view.sizes.assign(shape);
  return fromView(view, x.element);
}

Scalar TensorBuilder::getIndex(const Extent &size) {
  InsertionGuard guard(*this);
  if (Operation *parent = getInsertionBlock()->getParentOp();
      isa_and_present<linalg::GenericOp>(parent) && !size.isStatic())
    setInsertionPoint(parent);
  return {*this, size.buildValue(*this, getLoc()), getIndexType()};
}

Scalar TensorBuilder::getLoopIndex(int64_t loop) {
  return {*this, linalg::IndexOp::create(*this, loop), getIndexType()};
}

Scalar TensorBuilder::wrapIndex(Scalar index, const Extent &size) {
  require(!index.isFloat(), "expected indices to be integers");
  index = index.to(getIndexType());
  return select(index < 0, index + getIndex(size), index);
}

Scalar TensorBuilder::read(Tensor x, Scalars indices) {
  require(x.getRank() == std::ssize(indices),
          "expected an input of rank " + Twine(indices.size()) + ", found " +
              Twine(x.getRank()));
  SmallVector<Value> values;
  for (Scalar index : indices) {
    if (!index.getValue()) {
      Scalar zero = getIndex(0);
      Scalar::unify(index, zero);
    }
    values.push_back(index.to(getIndexType()).getValue());
  }
  return {*this, tensor::ExtractOp::create(*this, x.value, values), x.element};
}

Scalar TensorBuilder::readOnly(Tensor x) {
  x = reshape(x, {});
  if (Value known = evaluator.getElement(x.value, 0))
    return {*this, known, x.element};
  return read(x, {});
}

std::optional<double> TensorBuilder::matchConstant(Tensor x) {
  Value known =
      product(x.getShape()) == 1 ? evaluator.getElement(x.value, 0) : Value();
  if (APFloat real(0.0); known && matchPattern(known, m_ConstantFloat(&real)))
    return FloatAttr::getValueAsDouble(real);
  if (APInt whole; known && matchPattern(known, m_ConstantInt(&whole)))
    return whole.roundToDouble(!Scalar(*this, known, x.element).isUnsigned());
  return std::nullopt;
}

bool TensorBuilder::isConstant(Tensor x) {
  Value first = evaluator.getElement(x.value, 0);
  return first && matchPattern(first, m_Constant());
}
