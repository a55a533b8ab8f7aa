//===- TensorAssertions.cpp - What tensor ops assume of sizes -------------===//

#include "TensorAssertions.h"

#include "ingot/Analysis/Extent.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;
using arith::CmpIPredicate;

namespace {
class TensorAsserter {
public:
  /// Builds before `place`.
  explicit TensorAsserter(Operation *place) : b(place->getLoc(), place) {}

  void checkSameShape(Value lhs, Value rhs, StringRef message);
  void checkSlice(OffsetSizeAndStrideOpInterface op, Value whole);
  template <typename InsertOp>
  void checkInsertion(InsertOp op);
  void check(tensor::ExpandShapeOp op);
  void check(tensor::ReshapeOp op);
  void check(tensor::PadOp op);
  void check(tensor::ConcatOp op);

private:
  Value build(const Extent &extent) { return extent.buildValue(b, b.getLoc()); }
  Value compare(CmpIPredicate predicate, Value lhs, Value rhs) {
    return b.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  void require(Value condition, StringRef message) {
    if (!matchPattern(condition, m_One()))
      cf::AssertOp::create(b, condition, message);
  }
  void requireEqual(const Extent &lhs, const Extent &rhs, StringRef message);
  void requireSum(ArrayRef<Extent> terms, const Extent &sum, StringRef message);
  void requireNotNegative(const Extent &size);

  ImplicitLocOpBuilder b;
};
} // namespace

void TensorAsserter::requireEqual(const Extent &lhs, const Extent &rhs,
                                  StringRef message) {
  if (lhs == rhs)
    return;
  Value left = build(lhs);
  require(compare(CmpIPredicate::eq, left, build(rhs)), message);
}

void TensorAsserter::requireSum(ArrayRef<Extent> terms, const Extent &sum,
                                StringRef message) {
  Offset excess;
  for (const Extent &term : terms)
    excess += term;
  excess += sum * -1;
  if (!excess.isZero())
    requireEqual(Extent::of(excess.build(b, b.getLoc())), 0, message);
}

void TensorAsserter::requireNotNegative(const Extent &size) {
  auto isTensorSize = [](Extent::Atom atom) { return atom.axis >= 0; };
  if (size.getFactor() >= 0 && llvm::all_of(size.getAtoms(), isTensorSize))
    return;
  Value value = build(size);
  require(compare(CmpIPredicate::sge, value, build(0)),
          "a size must not be negative");
}

void TensorAsserter::checkSameShape(Value lhs, Value rhs, StringRef message) {
  if (isa<RankedTensorType>(lhs.getType()) &&
      isa<RankedTensorType>(rhs.getType()))
    for (auto [left, right] : llvm::zip(getShape(lhs), getShape(rhs)))
      requireEqual(left, right, message);
}

void TensorAsserter::checkSlice(OffsetSizeAndStrideOpInterface op,
                                Value whole) {
  StringRef message = "a slice must lie within its tensor";
  for (auto [axis, available] : llvm::enumerate(getShape(whole))) {
    Extent offset = Extent::of(op.getMixedOffsets()[axis]);
    Extent size = Extent::of(op.getMixedSizes()[axis]);
    Extent stride = Extent::of(op.getMixedStrides()[axis]);
    if (size == 0 || (offset == 0 && size == available && stride == 1))
      continue;
    // `ingot-guard-indices` sees to such an offset, given a size that is sane.
    bool isGuarded = op.isDynamicOffset(axis) &&
                     stride.getStatic().value_or(0) > 0 &&
                     !isa<tensor::ParallelInsertSliceOp>(op);
    if (isGuarded && size.getStatic().value_or(0) > 0)
      continue;

    // A negative number is a very large unsigned one.
    Value count = build(size);
    Value limit = build(available);
    require(compare(CmpIPredicate::ule, count, limit), message);
    if (isGuarded || (offset == 0 && stride == 1))
      continue;
    Offset last;
    last += offset;
    last += size * stride;
    last += stride * -1;
    Value starts = compare(CmpIPredicate::ult, build(offset), limit);
    Value ends =
        compare(CmpIPredicate::ult, last.buildValue(b, b.getLoc()), limit);
    Value fits = b.createOrFold<arith::AndIOp>(starts, ends);
    require(b.createOrFold<arith::OrIOp>(
                fits, compare(CmpIPredicate::eq, count, build(0))),
            message);
  }
}

template <typename InsertOp>
void TensorAsserter::checkInsertion(InsertOp op) {
  checkSlice(op, op.getDest());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  Shape source = getShape(op.getSource());
  const Extent *next = source.begin();
  for (auto [axis, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped.test(axis))
      requireEqual(*next++, Extent::of(size),
                   "an inserted tensor must have the sizes of its slice");
}

void TensorAsserter::check(tensor::ExpandShapeOp op) {
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  for (auto [whole, group] :
       llvm::zip(getShape(op.getSrc()), op.getReassociationIndices())) {
    Extent elements = 1;
    for (int64_t axis : group) {
      requireNotNegative(Extent::of(sizes[axis]));
      elements = elements * Extent::of(sizes[axis]);
    }
    requireEqual(elements, whole, "a reshape must keep the number of elements");
  }
}

void TensorAsserter::check(tensor::ReshapeOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  auto listed = op.getShape().getDefiningOp<tensor::FromElementsOp>();
  if (!type || !isa<RankedTensorType>(op.getSource().getType()) ||
      (!listed && !type.hasStaticShape()))
    return;
  Extent elements = 1;
  for (auto [axis, typed] : llvm::enumerate(type.getShape())) {
    Extent size = typed;
    if (listed) {
      Value value = listed.getElements()[axis];
      if (!value.getType().isIndex())
        value = b.createOrFold<arith::IndexCastOp>(b.getIndexType(), value);
      size = Extent::of(value);
    }
    if (ShapedType::isStatic(typed))
      requireEqual(size, typed, "a reshape must give the sizes of its type");
    else
      requireNotNegative(size);
    elements = elements * size;
  }
  requireEqual(elements, product(getShape(op.getSource())),
               "a reshape must keep the number of elements");
}

void TensorAsserter::check(tensor::PadOp op) {
  for (auto [low, size, high, padded] :
       llvm::zip(op.getMixedLowPad(), getShape(op.getSource()),
                 op.getMixedHighPad(), getShape(op))) {
    for (OpFoldResult amount : {low, high})
      requireNotNegative(Extent::of(amount));
    requireSum({Extent::of(low), size, Extent::of(high)}, padded,
               "a padded tensor must have the sizes of its type");
  }
}

void TensorAsserter::check(tensor::ConcatOp op) {
  StringRef message = "the parts of a concatenation must fit together";
  Shape whole = getShape(op);
  Shape lengths;
  for (Value part : op.getInputs())
    for (auto [axis, size] : llvm::enumerate(getShape(part))) {
      if (axis == op.getDim())
        lengths.push_back(size);
      else
        requireEqual(size, whole[axis], message);
    }
  requireSum(lengths, whole[op.getDim()], message);
}

void ingot::assertTensorSizes(Operation *op) {
  TensorAsserter asserter(
      isa<tensor::ParallelInsertSliceOp>(op) ? op->getParentOp() : op);
  TypeSwitch<Operation *>(op)
      .Case<tensor::ExpandShapeOp, tensor::ReshapeOp, tensor::PadOp,
            tensor::ConcatOp>([&](auto known) { asserter.check(known); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto insertion) { asserter.checkInsertion(insertion); })
      .Case([&](tensor::ExtractSliceOp slice) {
        asserter.checkSlice(slice, slice.getSource());
      })
      .Case([&](tensor::CastOp cast) {
        // The sizes of the result are traced to the source, unless static.
        asserter.checkSameShape(cast.getSource(), cast,
                                "a tensor must have the sizes of its cast");
      })
      .Case([&](linalg::SoftmaxOp softmax) {
        asserter.checkSameShape(softmax.getInput(), softmax.getOutput(),
                                "a softmax must keep the sizes of its input");
      });
}
