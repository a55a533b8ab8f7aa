//===- ConcatInPlace.cpp - Producers write into a concatenation -----------===//

#include "ConcatPlan.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Fuse/Passes.h"
#include "ingot/Nest/Columns.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_CONCATINPLACEPASS
#include "ingot/Fuse/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A use of a placed tensor, and what it is to read of its matrix instead.
struct MatrixRead {
  OpOperand *use;
  size_t matrix;
  View view;
  RankedTensorType type;
};

/// Carries out a plan, in the order of the block. Each update of a matrix gives
/// a new tensor, and every reader takes the latest. So no update has to keep
/// the tensor that it replaces.
class ConcatRewriter {
public:
  ConcatRewriter(Block &block, const ConcatPlan &plan)
      : block(block), plan(plan), latest(plan.matrices.size()) {}

  void run();

private:
  void collectReads(Value tensor, ColumnPlace place);
  void redirect(MatrixRead read);
  void writeInPlace(OpResult result, ColumnPlace place);
  void addCopy(FusedOp concatenation, CopiedInput input);
  void replaceWhole(Value tensor, size_t matrix);

  bool isWhole(ColumnPlace place) const {
    return place.width == plan.matrices[place.matrix].width;
  }

  Block &block;
  const ConcatPlan &plan;
  SmallVector<Value> latest;
  DenseMap<Operation *, SmallVector<MatrixRead, 0>> readsOfGroups;
};
} // namespace

/// Runs before `tensor` changes its type.
void ConcatRewriter::collectReads(Value tensor, ColumnPlace place) {
  for (OpOperand &use : llvm::make_early_inc_range(tensor.getUses())) {
    Operation *user = use.getOwner();
    if (auto dim = dyn_cast<tensor::DimOp>(user)) {
      IRRewriter b(dim);
      b.replaceOp(dim, Extent::of(dim.getResult()).buildValue(b, dim.getLoc()));
      continue;
    }
    Value seen = isa<ViewOp>(user) ? user->getResult(0) : tensor;
    View view = *spreadRows(View::of(seen), place.width,
                            plan.matrices[place.matrix].width);
    view.offset += place.first;
    readsOfGroups[user->getParentOp()].push_back(
        {&use, place.matrix, view, cast<RankedTensorType>(seen.getType())});
  }
}

void ConcatRewriter::redirect(MatrixRead read) {
  Operation *user = read.use->getOwner();
  IRRewriter b(user);
  read.view.source = latest[read.matrix];
  Value view = read.view.buildAs(b, user->getLoc(), read.type);
  if (isa<ViewOp>(user))
    b.replaceOp(user, view);
  else
    read.use->set(view);
}

void ConcatRewriter::writeInPlace(OpResult result, ColumnPlace place) {
  auto fused = cast<FusedOp>(result.getOwner());
  Location loc = fused.getLoc();
  const auto &[rows, width] = plan.matrices[place.matrix];
  Value &matrix = latest[place.matrix];
  OpBuilder b(fused);
  if (!matrix)
    matrix = buildEmpty(b, loc, {rows, width}, getElementTypeOrSelf(result));

  OpOperand &yielded =
      fused.getBody()->getTerminator()->getOpOperand(result.getResultNumber());
  b.setInsertionPoint(yielded.getOwner());
  Shape shape{rows, place.width};
  Value columns = buildReshape(b, loc, yielded.get(), shape);
  SmallVector<OpFoldResult> sizes = buildExtents(b, loc, shape);
  yielded.set(tensor::InsertSliceOp::create(
      b, loc, columns, matrix, buildExtents(b, loc, {0, place.first}), sizes,
      buildExtents(b, loc, {1, 1})));
  result.setType(matrix.getType());
  matrix = result;
}

void ConcatRewriter::addCopy(FusedOp concatenation, CopiedInput input) {
  Operation *concat =
      concatenation.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  View view = View::of(concat->getOperand(input.index)).coalesce();
  OpBuilder b(concatenation);
  FusedOp copy = buildFused(b, concat->getLoc(), [&](OpBuilder &inside) {
    return SmallVector<Value>{view.buildCopy(inside, concat->getLoc())};
  });
  writeInPlace(copy->getResult(0), input.place);
}

void ConcatRewriter::replaceWhole(Value tensor, size_t matrix) {
  View view = View::of(tensor);
  view.source = latest[matrix];
  tensor.replaceUsesWithIf(
      view.source, [](OpOperand &use) { return isa<ViewOp>(use.getOwner()); });
  if (tensor.use_empty())
    return;
  OpBuilder b(tensor.getDefiningOp());
  tensor.replaceAllUsesWith(view.buildAs(
      b, tensor.getLoc(), cast<RankedTensorType>(tensor.getType())));
}

void ConcatRewriter::run() {
  for (auto [tensor, place] : plan.places)
    if (!isWhole(place) ||
        !plan.concatenations.contains(tensor.getDefiningOp()))
      collectReads(tensor, place);

  for (FusedOp fused : llvm::to_vector(block.getOps<FusedOp>())) {
    for (const MatrixRead &read : readsOfGroups.lookup(fused))
      redirect(read);
    auto copies = plan.concatenations.find(fused);
    if (copies == plan.concatenations.end()) {
      for (OpResult result : fused.getResults())
        if (plan.places.contains(result))
          writeInPlace(result, plan.places.lookup(result));
      continue;
    }
    for (CopiedInput input : copies->second)
      addCopy(fused, input);
    if (ColumnPlace place = plan.places.lookup(fused.getResult(0));
        isWhole(place))
      replaceWhole(fused.getResult(0), place.matrix);
  }
  for (Operation *concatenation : llvm::make_first_range(plan.concatenations))
    concatenation->erase();
}

namespace {
struct ConcatInPlacePass
    : ingot::impl::ConcatInPlacePassBase<ConcatInPlacePass> {
  void runOnOperation() override {
    const DominanceInfo &dominance = getAnalysis<DominanceInfo>();
    getOperation().walk([&](Block *block) {
      if (!block->getOps<FusedOp>().empty())
        ConcatRewriter(*block, planConcatenations(*block, dominance)).run();
    });
  }
};
} // namespace
