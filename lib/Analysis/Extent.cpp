//===- Extent.cpp - Symbolic sizes and offsets ----------------------------===//

#include "ingot/Analysis/Extent.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::ingot;

/// What cost models take a run-time size to be: a typical sequence length.
static constexpr int64_t kNominalSize = 128;

/// Returns the tensor and the axis whose size `index` is, if it is one.
static std::optional<Extent::Atom> matchDim(OpFoldResult index) {
  auto value = dyn_cast<Value>(index);
  if (auto dim = value ? value.getDefiningOp<tensor::DimOp>() : nullptr)
    if (std::optional<int64_t> axis = dim.getConstantIndex())
      if (isa<RankedTensorType>(dim.getSource().getType()))
        return Extent::Atom{dim.getSource(), *axis};
  return std::nullopt;
}

Extent Extent::of(OpFoldResult index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return *constant;
  if (std::optional<Atom> dim = matchDim(index))
    return of(dim->value, dim->axis);
  auto value = cast<Value>(index);
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::MulIOp>(op))
    return of(op->getOperand(0)) * of(op->getOperand(1));
  if (isa_and_present<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
    if (auto quotient = of(op->getOperand(0)).divide(of(op->getOperand(1))))
      return *quotient;
  return Extent(Atom{value, -1});
}

static Value getSameSizeOperand(OpResult result, int64_t axis);

/// Returns the earliest tensor that `region` knows, and that has the same size
/// as `tensor` along `axis`.
static Value traceSizeWithin(Region &region, Value tensor, int64_t axis) {
  while (isa<OpResult>(tensor) && tensor.getParentRegion() == &region) {
    Value earlier = getSameSizeOperand(cast<OpResult>(tensor), axis);
    if (!earlier)
      break;
    tensor = earlier;
  }
  return tensor;
}

/// Returns the tensor from outside `op`, a branch or a `while`, whose size its
/// result `number` has on every path.
static Value getSameSizeOnAllPaths(Operation *op, unsigned number,
                                   int64_t axis) {
  auto trace = [&](Region &region, ValueRange passed) {
    return number < passed.size()
               ? traceSizeWithin(region, passed[number], axis)
               : Value();
  };
  // An op that is still being built has nothing to trace yet.
  if (llvm::any_of(op->getRegions(), [](Region &region) {
        return region.empty() || !region.front().mightHaveTerminator();
      }))
    return {};
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Value taken =
        trace(branch.getThenRegion(), branch.thenYield().getResults());
    return taken == trace(branch.getElseRegion(),
                          branch.elseYield().getResults())
               ? taken
               : Value();
  }
  auto loop = cast<scf::WhileOp>(op);
  bool isKept = trace(loop.getAfter(), loop.getYieldOp().getResults()) ==
                    loop.getAfterArguments()[number] &&
                trace(loop.getBefore(), loop.getConditionOp().getArgs()) ==
                    loop.getBeforeArguments()[number];
  return isKept ? loop.getInits()[number] : Value();
}

/// Returns an earlier tensor that has the same size as `result` along `axis`.
static Value getSameSizeOperand(OpResult result, int64_t axis) {
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  if (auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op))
    return destinationStyle.getTiedOpOperand(result)->get();
  if (isa<SoftmaxOp, NormOp, tensor::CastOp>(op) ||
      op->hasTrait<OpTrait::Elementwise>())
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType>(operand.getType()))
        return operand;
  if (auto summarize = dyn_cast<SummarizeOp>(op))
    if (std::cmp_not_equal(axis, summarize.getAxis()))
      return summarize.getInput();
  if (auto attention = dyn_cast<AttentionOp>(op))
    return axis + 1 == attention.getType().getRank() ? attention.getValue()
                                                     : attention.getQuery();
  if (auto fused = dyn_cast<FusedOp>(op))
    return fused.getBody()->getTerminator()->getOperand(number);
  if (auto dispatch = dyn_cast<DispatchOp>(op))
    return dispatch.getOutputs()[number];
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (Extent::of(loop.getYieldedValues()[number], axis) ==
        Extent::of(loop.getRegionIterArg(number), axis))
      return loop.getInitArgs()[number];
  if (isa<scf::IfOp, scf::WhileOp>(op))
    return getSameSizeOnAllPaths(op, number, axis);
  if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    if (static_cast<int64_t>(concat.getDim()) != axis)
      return concat.getInputs().front();
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    if (!pad.getPaddedDims().test(axis))
      return pad.getSource();
  return {};
}

/// Returns the dynamic size of `tensor` along `axis`, if it is an operand.
static OpFoldResult getStatedSize(Value tensor, int64_t axis) {
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return empty.getDynamicSize(axis);
  if (auto view = tensor.getDefiningOp<ViewOp>())
    return view.getMixedSizes()[axis];
  if (auto summarize = tensor.getDefiningOp<SummarizeOp>();
      summarize && std::cmp_equal(axis, summarize.getAxis()))
    return Value(summarize.getChunks());
  return {};
}

Extent Extent::of(Value tensor, int64_t axis) {
  while (true) {
    auto type = cast<RankedTensorType>(tensor.getType());
    if (!type.isDynamicDim(axis))
      return type.getDimSize(axis);
    if (OpFoldResult size = getStatedSize(tensor, axis)) {
      // Each layer may ask the one before for its size, so this is no
      // recursion.
      std::optional<Atom> dim = matchDim(size);
      if (!dim)
        return of(size);
      tensor = dim->value;
      axis = dim->axis;
      continue;
    }

    auto result = dyn_cast<OpResult>(tensor);
    Value earlier = result ? getSameSizeOperand(result, axis) : Value();
    if (!earlier)
      return Extent(Atom{tensor, axis});
    Operation *owner = result.getOwner();
    if (isa<FusedOp>(owner)) {
      // A size that arises inside the region cannot be named outside it.
      Extent inner = of(earlier, axis);
      bool hidden = llvm::any_of(inner.atoms, [&](Atom atom) {
        return owner->isAncestor(atom.value.getParentRegion()->getParentOp());
      });
      return hidden ? Extent(Atom{tensor, axis}) : inner;
    }
    tensor = earlier;
  }
}

int64_t Extent::estimate() const {
  return atoms.empty() ? factor : factor * kNominalSize;
}

std::optional<Extent> Extent::divide(const Extent &divisor) const {
  if (divisor.factor == 0 || factor % divisor.factor != 0)
    return std::nullopt;
  if (factor == 0)
    return 0;
  Extent quotient = *this;
  quotient.factor /= divisor.factor;
  for (Atom atom : divisor.atoms) {
    auto *found = llvm::find(quotient.atoms, atom);
    if (found == quotient.atoms.end())
      return std::nullopt;
    quotient.atoms.erase(found);
  }
  return quotient;
}

namespace mlir::ingot {
Extent operator*(const Extent &lhs, const Extent &rhs) {
  Extent result(lhs.factor * rhs.factor);
  if (result.factor != 0) {
    result.atoms = lhs.atoms;
    result.atoms.append(rhs.atoms);
  }
  return result;
}

bool operator==(const Extent &lhs, const Extent &rhs) {
  return lhs.factor == rhs.factor &&
         std::ranges::is_permutation(lhs.atoms, rhs.atoms);
}
} // namespace mlir::ingot

OpFoldResult Extent::build(OpBuilder &b, Location loc) const {
  if (isStatic())
    return b.getIndexAttr(factor);
  Value result;
  auto multiply = [&](Value term) {
    result = result ? arith::MulIOp::create(b, loc, result, term) : term;
  };
  for (auto [value, axis] : atoms)
    multiply(axis < 0 ? value : tensor::DimOp::create(b, loc, value, axis));
  if (factor != 1)
    multiply(arith::ConstantIndexOp::create(b, loc, factor));
  return result;
}

Value Extent::buildValue(OpBuilder &b, Location loc) const {
  return getValueOrCreateConstantIndexOp(b, loc, build(b, loc));
}

Offset &Offset::operator+=(const Extent &term) {
  if (term.isStatic()) {
    constant += term.getFactor();
    return *this;
  }
  // Like terms are merged, so that what cancels is seen to.
  Extent unit = *term.divide(term.getFactor());
  int64_t factor = term.getFactor();
  llvm::erase_if(terms, [&](const Extent &other) {
    bool isLike = other == unit * other.getFactor();
    factor += isLike ? other.getFactor() : 0;
    return isLike;
  });
  if (factor != 0)
    terms.push_back(unit * factor);
  return *this;
}

Offset &Offset::operator+=(const Offset &other) {
  constant += other.constant;
  for (const Extent &term : other.terms)
    *this += term;
  return *this;
}

Offset Offset::operator*(const Extent &scale) const {
  Offset scaled;
  scaled += scale * constant;
  for (const Extent &term : terms)
    scaled += scale * term;
  return scaled;
}

Value Offset::buildValue(OpBuilder &b, Location loc) const {
  return getValueOrCreateConstantIndexOp(b, loc, build(b, loc));
}

OpFoldResult Offset::build(OpBuilder &b, Location loc) const {
  if (terms.empty())
    return b.getIndexAttr(constant);
  Value sum = terms.front().buildValue(b, loc);
  for (const Extent &term : llvm::drop_begin(terms))
    sum = arith::AddIOp::create(b, loc, sum, term.buildValue(b, loc));
  if (constant != 0)
    sum =
        arith::AddIOp::create(b, loc, sum, Extent(constant).buildValue(b, loc));
  return sum;
}

Shape ingot::getShape(Value tensor) {
  Shape shape;
  for (int64_t axis :
       llvm::seq(cast<RankedTensorType>(tensor.getType()).getRank()))
    shape.push_back(Extent::of(tensor, axis));
  return shape;
}

Extent ingot::product(ArrayRef<Extent> extents) {
  Extent result = 1;
  for (const Extent &extent : extents)
    result = result * extent;
  return result;
}

Shape ingot::getDenseStrides(ArrayRef<Extent> shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

std::optional<Shape> ingot::refineShapes(ArrayRef<Extent> lhs,
                                         ArrayRef<Extent> rhs) {
  Shape left(lhs);
  Shape right(rhs);
  Shape refined;
  while (true) {
    for (Shape *shape : {&left, &right})
      while (!shape->empty() && shape->back() == 1)
        shape->pop_back();
    if (left.empty() || right.empty())
      break;
    if (!left.back().divide(right.back()))
      std::swap(left, right);
    std::optional<Extent> rest = left.back().divide(right.back());
    if (!rest || *rest == 0)
      return std::nullopt;
    left.back() = *rest;
    refined.push_back(right.pop_back_val());
  }
  if (!left.empty() || !right.empty())
    return std::nullopt;
  std::ranges::reverse(refined);
  return refined;
}

SmallVector<OpFoldResult> ingot::buildExtents(OpBuilder &b, Location loc,
                                              ArrayRef<Extent> extents) {
  return llvm::map_to_vector(extents,
                             [&](const Extent &e) { return e.build(b, loc); });
}

Value ingot::buildEmpty(OpBuilder &b, Location loc, ArrayRef<Extent> shape,
                        Type element) {
  return tensor::EmptyOp::create(b, loc, buildExtents(b, loc, shape), element);
}

Value ingot::buildEmptyLike(OpBuilder &b, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<Value> sizes;
  for (auto [axis, size] : llvm::enumerate(getShape(tensor)))
    if (type.isDynamicDim(axis))
      sizes.push_back(size.buildValue(b, loc));
  return tensor::EmptyOp::create(b, loc, type, sizes);
}
