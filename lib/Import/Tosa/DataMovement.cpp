//===- DataMovement.cpp - Ops that compute nothing ------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// In a `tosa.const_shape`, a size that follows from the others.
static constexpr int64_t kInferredSize = -1;

/// Returns the size that the result type of `op` gives along `axis`, if any.
static std::optional<int64_t> getDeclaredSize(Operation *op, int64_t axis) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || axis >= type.getRank() || type.isDynamicDim(axis))
    return std::nullopt;
  return type.getDimSize(axis);
}

/// Returns a shape that has `count` elements, none below `minimum`. Only a
/// constant may be negative.
static FailureOr<Shape> getAmounts(TosaBuilder &b, Value shape, size_t count,
                                   int64_t minimum, StringRef what) {
  FailureOr<Shape> amounts = b.getShapeOperand(shape);
  if (failed(amounts))
    return failure();
  if (amounts->size() != count)
    return b.refuse() << "expected " << count << " " << what << ", found "
                      << amounts->size();
  for (const Extent &amount : *amounts) {
    if (amount.getStatic().value_or(minimum) < minimum)
      return b.refuse() << "expected " << what << " of at least " << minimum
                        << ", found " << amount.getFactor();
    if (!amount.isStatic() &&
        failed(b.sizes.requireAtLeast(amount, 0, "the " + what)))
      return failure();
  }
  return amounts;
}

FailureOr<Value> from_tosa::lower(tosa::ConstOp op, TosaBuilder &b) {
  return arith::ConstantOp::create(b, op.getValues()).getResult();
}

FailureOr<Value> from_tosa::lower(tosa::IdentityOp op, TosaBuilder &) {
  return Value(op.getInput1());
}

FailureOr<Value> from_tosa::lower(tosa::ReshapeOp op, TosaBuilder &b) {
  size_t rank = cast<tosa::shapeType>(op.getShape().getType()).getRank();
  FailureOr<Shape> sizes =
      getAmounts(b, op.getShape(), rank, kInferredSize, "sizes");
  if (failed(sizes))
    return failure();
  Shape shape;
  std::optional<size_t> inferred;
  for (auto [axis, size] : llvm::enumerate(*sizes)) {
    if (size == kInferredSize)
      size = getDeclaredSize(op, std::ssize(shape)).value_or(kInferredSize);
    if (size == kInferredSize && inferred)
      return b.refuse() << "cannot infer more than one size";
    if (size == kInferredSize)
      inferred = axis;
    shape.push_back(size == kInferredSize ? Extent(1) : size);
  }

  Extent elements = product(getShape(op.getInput1()));
  if (inferred) {
    if (product(shape) == 0)
      return b.refuse() << "cannot infer a size beside a size of 0";
    shape[*inferred] = b.sizes.divide(elements, product(shape));
  }
  if (failed(b.sizes.unify(elements, product(shape),
                           "the numbers of elements before and after")))
    return failure();
  return buildReshape(b, b.getLoc(), op.getInput1(), shape);
}

FailureOr<Value> from_tosa::lower(tosa::TransposeOp op, TosaBuilder &b) {
  return View::of(op.getInput1())
      .permute(llvm::to_vector_of<int64_t>(op.getPerms()))
      .build(b, b.getLoc());
}

FailureOr<Value> from_tosa::lower(tosa::ReverseOp op, TosaBuilder &b) {
  View view = View::of(op.getInput1());
  if (view.getRank() == 0 || view.sizes[op.getAxis()] == 0)
    return Value(op.getInput1());
  Extent size = view.sizes[op.getAxis()];
  return view.slice(op.getAxis(), b.sizes.add(size, -1), size, -1)
      .build(b, b.getLoc());
}

FailureOr<Value> from_tosa::lower(tosa::SliceOp op, TosaBuilder &b) {
  View view = View::of(op.getInput1());
  FailureOr<Shape> starts =
      getAmounts(b, op.getStart(), view.getRank(), 0, "starts");
  if (failed(starts))
    return failure();
  FailureOr<Shape> sizes =
      getAmounts(b, op.getSize(), view.getRank(), kInferredSize, "sizes");
  if (failed(sizes))
    return failure();

  for (int64_t axis : llvm::seq(view.getRank())) {
    const Extent &start = (*starts)[axis];
    const Extent &whole = view.sizes[axis];
    bool takesRest = (*sizes)[axis] == kInferredSize;
    Extent end = takesRest ? start : b.sizes.add(start, (*sizes)[axis]);
    std::string what = "the input's size along axis " + std::to_string(axis);
    if (end != whole &&
        failed(end.isStatic()
                   ? b.sizes.requireAtLeast(whole, end.getFactor(), what)
                   : b.sizes.requireAtLeast(b.sizes.subtract(whole, end), 0,
                                            what + ", less the slice's end,")))
      return failure();
    view =
        view.slice(axis, start,
                   takesRest ? b.sizes.add(whole, start * -1) : (*sizes)[axis]);
  }
  return view.build(b, b.getLoc());
}

FailureOr<Value> from_tosa::lower(tosa::TileOp op, TosaBuilder &b) {
  View view = View::of(op.getInput1());
  Shape shape = view.sizes;
  FailureOr<Shape> multiples = getAmounts(b, op.getMultiples(), shape.size(),
                                          kInferredSize, "multiples");
  if (failed(multiples))
    return failure();
  for (int64_t axis : llvm::reverse(llvm::seq(view.getRank()))) {
    Extent multiple = (*multiples)[axis];
    if (multiple == kInferredSize) {
      std::optional<int64_t> size = getDeclaredSize(op, axis);
      std::optional<Extent> quotient =
          size ? Extent(*size).divide(shape[axis]) : std::nullopt;
      if (!quotient)
        return b.refuse() << "cannot infer the multiple along axis " << axis;
      multiple = *quotient;
    }
    if (multiple != 1)
      view = view.broadcast(axis, multiple);
    shape[axis] = shape[axis] * multiple;
  }
  return buildReshape(b, b.getLoc(), view.build(b, b.getLoc()), shape);
}

FailureOr<Value> from_tosa::lower(tosa::PadOp op, TosaBuilder &b) {
  size_t rank = op.getInput1().getType().getRank();
  FailureOr<Shape> padding =
      getAmounts(b, op.getPadding(), 2 * rank, 0, "amounts of padding");
  if (failed(padding))
    return failure();
  return b.buildDynamicPad(op.getInput1(), *padding,
                           b.getScalar(op.getPadConst()));
}

FailureOr<Value> from_tosa::lower(tosa::ConcatOp op, TosaBuilder &b) {
  ValueRange inputs = op.getInput1();
  Shape shape = getShape(inputs.front());
  for (Value input : inputs.drop_front())
    for (int64_t axis : llvm::seq(std::ssize(shape)))
      if (axis != op.getAxis() &&
          failed(
              b.sizes.unify(shape[axis], Extent::of(input, axis),
                            "the operands' sizes along axis " + Twine(axis))))
        return failure();
  if (inputs.size() == 1)
    return inputs.front();
  return tensor::ConcatOp::create(b, op.getAxis(), inputs).getResult();
}
