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
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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
  // The verifier had to take the ranks on trust until now. That of a pad would
  // refuse computed amounts, and its lowering checks the rest.
  return learnedRank && !isa<tosa::PadOp>(op)
             ? op->getName().verifyInvariants(op)
             : success();
}

/// Replaces `result` by `value`, after checking its declared sizes.
static LogicalResult replaceResult(Value result, Value value, TosaBuilder &b) {
  Type declared = result.getType();
  if (value.getType() == declared) {
    result.replaceAllUsesWith(value);
    return success();
  }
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
  result.replaceAllUsesWith(value);
  return success();
}

static Results asResults(FailureOr<Value> value) {
  return failed(value) ? Results(failure()) : SmallVector<Value>{*value};
}

static Results buildLowering(Operation *op, TosaBuilder &b) {
  return llvm::TypeSwitch<Operation *, Results>(op)
      .Case<tosa::FFT2dOp, tosa::IfOp, tosa::RFFT2dOp, tosa::WhileOp>(
          [&](auto known) { return lower(known, b); })
      .Case<tosa::ArgMaxOp, tosa::AvgPool2dOp, tosa::ConcatOp, tosa::ConstOp,
            tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
            tosa::GatherOp, tosa::IdentityOp, tosa::MatMulOp, tosa::MaxPool2dOp,
            tosa::PadOp, tosa::ReduceAllOp, tosa::ReduceAnyOp,
            tosa::ReduceMaxOp, tosa::ReduceMinOp, tosa::ReduceProductOp,
            tosa::ReduceSumOp, tosa::RescaleOp, tosa::ReshapeOp, tosa::ResizeOp,
            tosa::ReverseOp, tosa::ScatterOp, tosa::SliceOp, tosa::TableOp,
            tosa::TileOp, tosa::TransposeConv2DOp, tosa::TransposeOp>(
          [&](auto known) { return asResults(lower(known, b)); })
      .Default([&](Operation *) { return asResults(lowerElementwise(op, b)); });
}

static LogicalResult lowerTosaOp(Operation *op, TosaBuilder &b) {
  b.moveTo(op);
  // The operands of control flow must keep the types of its block arguments.
  if (op->getNumRegions() == 0 && failed(refineOperands(op, b)))
    return failure();
  // A shape stays until its users have gone, since their verifiers need it.
  if (op->hasTrait<OpTrait::tosa::TosaShapeOperator>()) {
    FailureOr<Shape> sizes = evaluateShape(op, b);
    if (succeeded(sizes))
      b.shapes[op->getResult(0)] = *sizes;
    return sizes;
  }
  Results values = buildLowering(op, b);
  if (failed(values))
    return failure();
  for (auto [result, value] : llvm::zip_equal(op->getResults(), *values))
    if (failed(replaceResult(result, value, b)))
      return failure();
  op->erase();
  return success();
}

/// Gives each result of `branch` the type that both sides turn out to have.
static void refineBranchResults(scf::IfOp branch) {
  OpBuilder b(branch.getContext());
  b.setInsertionPointAfter(branch);
  for (OpResult result : branch.getResults()) {
    Type declared = result.getType();
    OpOperand &first =
        branch.thenYield()->getOpOperand(result.getResultNumber());
    OpOperand &second =
        branch.elseYield()->getOpOperand(result.getResultNumber());
    Type found = skipCasts(first.get()).getType();
    if (found == declared || found != skipCasts(second.get()).getType())
      continue;
    first.set(skipCasts(first.get()));
    second.set(skipCasts(second.get()));
    result.setType(found);
    auto cast = tensor::CastOp::create(b, branch.getLoc(), declared, result);
    result.replaceAllUsesExcept(cast, cast);
  }
}

static LogicalResult lowerBlock(Block &block, TosaBuilder &b) {
  for (Block::iterator next = block.begin(); next != block.end();) {
    Operation *op = &*next++;
    if (isa_and_present<tosa::TosaDialect>(op->getDialect())) {
      Operation *previous = op->getPrevNode();
      bool hasRegions = op->getNumRegions() != 0;
      if (failed(lowerTosaOp(op, b)))
        return failure();
      // The regions, which are still TOSA, now belong to one of the new ops.
      if (hasRegions)
        next = previous ? std::next(previous->getIterator()) : block.begin();
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &nested : region) {
        TosaBuilder inner(op->getLoc(), b);
        if (failed(lowerBlock(nested, inner)))
          return failure();
      }
    if (auto branch = dyn_cast<scf::IfOp>(op))
      refineBranchResults(branch);
  }
  return success();
}

namespace {
struct LowerTosa : ingot::impl::LowerTosaPassBase<LowerTosa> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    DenseMap<Value, Shape> shapes;
    for (Block &block : function.getBody()) {
      TosaBuilder b(function.getLoc(), shapes);
      if (failed(lowerBlock(block, b)))
        return signalPassFailure();
    }
    eraseDeadOps(function);
  }
};
} // namespace
