//===- LowerTosa.cpp - From TOSA to linalg --------------------------------===//
//
// Ops are lowered one at a time, in order, so that the sizes of each operand
// can be traced through ops that are already lowered. Nothing is folded, since
// TOSA's folders copy weights.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// Returns the most static form of `tensor` that casts have made it from.
static Value skipCasts(Value tensor) {
  while (auto cast = tensor.getDefiningOp<tensor::CastOp>()) {
    if (isa<RankedTensorType>(cast.getType()) &&
        !tensor::canFoldIntoConsumerOp(cast))
      break;
    tensor = cast.getSource();
  }
  return tensor;
}

/// Gives each tensor operand of `op` a type with all that is known of its
/// sizes.
static LogicalResult refineOperands(Operation *op, TosaBuilder &b) {
  bool learnedRank = false;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    learnedRank |= isa<UnrankedTensorType>(operand.get().getType());
    Value tensor = skipCasts(operand.get());
    auto type = dyn_cast<RankedTensorType>(tensor.getType());
    if (!type)
      return b.refuse() << "cannot infer the rank of operand "
                        << operand.getOperandNumber();
    Shape shape = getShape(tensor);
    if (llvm::count_if(shape, std::not_fn(&Extent::isStatic)) !=
        static_cast<int64_t>(type.getNumDynamicDims()))
      tensor = buildReshape(b, b.getLoc(), tensor, shape);
    operand.set(tensor);
  }
  // The verifier had to take the ranks on trust until now.
  return learnedRank ? op->getName().verifyInvariants(op) : success();
}

/// Replaces the result of `op` by `value`, after checking its declared sizes.
static LogicalResult replaceResult(Operation *op, Value value, TosaBuilder &b) {
  Type declared = op->getResult(0).getType();
  if (!tensor::CastOp::areCastCompatible(value.getType(), declared))
    return b.refuse() << "its operands give a result of type "
                      << value.getType() << ", but the model says " << declared;
  if (auto ranked = dyn_cast<RankedTensorType>(declared)) {
    Shape shape = getShape(value);
    Shape computed = shape;
    for (auto [axis, size] : llvm::enumerate(ranked.getShape())) {
      if (ShapedType::isDynamic(size))
        continue;
      if (failed(b.sizes.unify(
              shape[axis], size,
              "the computed and the declared size along axis " + Twine(axis))))
        return failure();
      shape[axis] = size;
    }
    if (shape != computed) {
      View view = View::of(value);
      view.sizes = shape;
      value = view.build(b, b.getLoc());
    }
  }
  if (value.getType() != declared)
    value = tensor::CastOp::create(b, declared, value);
  op->replaceAllUsesWith(ValueRange(value));
  op->erase();
  return success();
}

static LogicalResult lowerTosaOp(Operation *op, TosaBuilder &b,
                                 const UpstreamLowering &upstream) {
  b.moveTo(op);
  // The operands of control flow must keep the types of its block arguments.
  if (op->getNumRegions() == 0 && failed(refineOperands(op, b)))
    return failure();
  auto result =
      llvm::TypeSwitch<Operation *, std::optional<FailureOr<Value>>>(op)
          .Case<tosa::AvgPool2dOp, tosa::ConcatOp, tosa::ConstOp,
                tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
                tosa::GatherOp, tosa::IdentityOp, tosa::MatMulOp,
                tosa::MaxPool2dOp, tosa::PadOp, tosa::ReduceAllOp,
                tosa::ReduceAnyOp, tosa::ReduceMaxOp, tosa::ReduceMinOp,
                tosa::ReduceProductOp, tosa::ReduceSumOp, tosa::ReshapeOp,
                tosa::ResizeOp, tosa::ReverseOp, tosa::SliceOp, tosa::TileOp,
                tosa::TransposeOp>([&](auto known) { return lower(known, b); })
          .Default([&](Operation *) { return lowerElementwise(op, b); });
  if (!result)
    return upstream.replace(op, b);
  return failed(*result) ? failure() : replaceResult(op, **result, b);
}

/// Returns whether `op` is TOSA, other than a shape, which dies with its users.
static bool needsLowering(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect()) &&
         !llvm::any_of(op->getResultTypes(), llvm::IsaPred<tosa::shapeType>);
}

static LogicalResult lowerBlock(Block &block, TosaBuilder &b,
                                const UpstreamLowering &upstream) {
  for (Block::iterator next = block.begin(); next != block.end();) {
    Operation *op = &*next++;
    if (needsLowering(op)) {
      // A lowering may leave simpler TOSA ops, so its ops are visited too.
      Operation *previous = op->getPrevNode();
      if (failed(lowerTosaOp(op, b, upstream)))
        return failure();
      next = previous ? std::next(previous->getIterator()) : block.begin();
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &nested : region) {
        TosaBuilder inner(op->getLoc(), b.sizes);
        if (failed(lowerBlock(nested, inner, upstream)))
          return failure();
      }
  }
  return success();
}

namespace {
struct LowerTosa : ingot::impl::LowerTosaPassBase<LowerTosa> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    UpstreamLowering upstream(&getContext());
    for (Block &block : function.getBody()) {
      TosaBuilder b(function.getLoc());
      if (failed(lowerBlock(block, b, upstream)))
        return signalPassFailure();
    }
    function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      if (isOpTriviallyDead(op))
        op->erase();
    });
  }
};
} // namespace
