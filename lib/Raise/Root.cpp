//===- Root.cpp - Replacing the last step of a formula --------------------===//

#include "Root.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Builds the elements of `view` in `shape`, with a copy only if need be.
static Value buildInShape(OpBuilder &b, Location loc, const View &view,
                          ArrayRef<Extent> shape) {
  if (std::optional<View> reshaped = view.reshape(shape))
    return reshaped->build(b, loc);
  return buildReshape(b, loc, view.buildCopy(b, loc), shape);
}

Value Root::read(const View &view) {
  OpBuilder b(generic);
  Value tensor = buildInShape(b, getLoc(), view, getLoopExtents(generic));
  unsigned number = generic.getInputs().size();
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.insert(maps.begin() + number,
              b.getMultiDimIdentityMap(generic.getNumLoops()));
  generic.getInputsMutable().append(tensor);
  generic.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  Value element = generic.getBody()->insertArgument(
      number, getElementTypeOrSelf(tensor), getLoc());
  b.setInsertionPoint(op);
  return buildFloatCast(b, getLoc(), element, getType());
}

Value Root::read(const Term &term) {
  OpBuilder b(op);
  if (std::optional<double> constant = term.matchConstant())
    return arith::ConstantOp::create(b, getLoc(),
                                     b.getFloatAttr(getType(), *constant));
  b.setInsertionPoint(generic);
  return read(term.materialize(b, getLoc()));
}

/// Returns a shape in which `rows` run along one axis, and that axis. The
/// model's own shape, `preferred`, is the one that needs no views.
static std::pair<Shape, int64_t> chooseShape(const Rows &rows,
                                             ArrayRef<Extent> preferred) {
  for (auto [axis, size] : llvm::enumerate(preferred))
    if (size == rows.length &&
        product(preferred.drop_front(axis + 1)) == rows.inner)
      return {Shape(preferred), axis};
  if (rows.inner == 1)
    return {{rows.outer, rows.length}, 1};
  return {{rows.outer, rows.length, rows.inner}, 1};
}

Value Root::readRowOp(const Term &input, const Rows &rows, RowOpBuilder build) {
  OpBuilder b(generic);
  auto [shape, axis] = chooseShape(rows, getLoopExtents(generic));
  Value tensor =
      buildInShape(b, getLoc(), input.materialize(b, getLoc()), shape);
  // The op has one type, and must lose the precision of neither end.
  if (input.getType().getIntOrFloatBitWidth() <
      getType().getIntOrFloatBitWidth())
    tensor = buildTensorCast(b, getLoc(), tensor, getType());
  return read(View::of(build(b, tensor, axis)));
}

/// Lets the users of `op` read its input, if all that is left of it is a copy.
static void bypassCopy(linalg::GenericOp op) {
  if (op.getInputs().size() != 1 ||
      getYielded(op) != op.getBody()->getArgument(0))
    return;
  std::optional<View> read = View::ofOperand(op, op->getOpOperand(0));
  OpBuilder b(op);
  if (read && read->isReshape())
    replaceWithReshape(b, op.getResult(0), read->source);
}

/// Returns the ops of `scope` that have only elementwise ops and views before
/// them. Every formula has a reduction, so none can end in one of these.
static DenseSet<Operation *> findPointwiseOps(Operation *scope) {
  DenseSet<Operation *> found;
  scope->walk([&](Operation *op) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (generic ? generic.getNumReductionLoops() != 0
                : !isa<ViewOp>(op) && op->getNumOperands() != 0)
      return;
    WalkResult result = op->walk([&](Operation *user) {
      return WalkResult(success(llvm::all_of(user->getOperands(), [&](Value v) {
        Operation *producer = v.getDefiningOp();
        return !producer || found.contains(producer) ||
               op->isAncestor(producer);
      })));
    });
    if (!result.wasInterrupted())
      found.insert(op);
  });
  return found;
}

void ingot::replaceRoots(Operation *scope, function_ref<Value(Root &)> raise) {
  DenseSet<Operation *> pointwise = findPointwiseOps(scope);
  scope->walk([&](linalg::GenericOp generic) {
    if (pointwise.contains(generic) || !isElementwiseGeneric(generic))
      return;
    bool changed = false;
    for (Operation &op : *generic.getBody()) {
      if (op.getNumResults() != 1 || !isa<FloatType>(op.getResult(0).getType()))
        continue;
      Root root(generic, &op);
      if (Value raised = raise(root)) {
        op.getResult(0).replaceAllUsesWith(raised);
        changed = true;
      }
    }
    if (changed) {
      pruneElementwise(generic);
      bypassCopy(generic);
    }
  });
  eraseDeadOps(scope);
}
