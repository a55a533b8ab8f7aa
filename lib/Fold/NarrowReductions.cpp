//===- NarrowReductions.cpp - Skip the terms that a guard drops -----------===//

#include "BatchLanes.h"
#include "Guard.h"
#include "Tables.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Fold/Passes.h"
#include "ingot/Normalize/DeadOps.h"
#include "ingot/Normalize/HoistSizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <bit>

namespace mlir::ingot {
#define GEN_PASS_DEF_NARROWREDUCTIONSPASS
#include "ingot/Fold/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// A term at a tabulated position costs up to this many that are read in order.
static constexpr double kLookUpCost = 4;

/// The most entries in a table of surviving indices.
static constexpr int64_t kMaxSurvivors = 1 << 20;

namespace {
/// For each combination of some parallel loops' indices, the iterations of some
/// reduction loops that may count.
struct Survivors {
  /// Lists the iterations for which `mayCount` is true. Fails unless that
  /// leaves out half of them.
  static std::optional<Survivors> find(const Table &mayCount,
                                       LoopSet reductions);

  /// Returns the index of the loop `reduced[which]` at each new iteration.
  Table getIndices(size_t which, const IndexCode &code, Type index) const;

  SmallVector<int64_t> kept, keptSizes, reduced, reducedSizes;
  /// How many iterations each combination lists.
  int64_t length = 1;
  SmallVector<int64_t, 0> iterations;
};
} // namespace

std::optional<Survivors> Survivors::find(const Table &mayCount,
                                         LoopSet reductions) {
  Survivors s;
  for (auto [loop, size] : llvm::zip_equal(mayCount.loops, mayCount.sizes)) {
    bool isReduced = (reductions & toLoopSet(loop)) != 0;
    (isReduced ? s.reduced : s.kept).push_back(loop);
    (isReduced ? s.reducedSizes : s.keptSizes).push_back(size);
  }
  StaticLayout layout = mayCount.getLayout(
      llvm::to_vector(llvm::concat<int64_t>(s.kept, s.reduced)),
      llvm::to_vector(llvm::concat<int64_t>(s.keptSizes, s.reducedSizes)));
  Bytes flags(mayCount.bytes.size());
  copyElements(1, mayCount.bytes.data(), layout, flags.data(),
               StaticLayout::of(layout.getNumElements()));
  int64_t terms = llvm::product_of(s.reducedSizes);
  int64_t rows = llvm::product_of(s.keptSizes);
  auto getRow = [&](int64_t row) {
    return ArrayRef<char>(flags).slice(row * terms, terms);
  };
  for (int64_t row : llvm::seq(rows))
    s.length = std::max<int64_t>(s.length, llvm::count(getRow(row), 1));
  if (2 * s.length > terms || rows * s.length > kMaxSurvivors)
    return std::nullopt;

  // A short row goes on with the terms after its last, which its guard drops.
  for (int64_t row : llvm::seq(rows)) {
    int64_t last = 0;
    for (int64_t term : llvm::seq(terms))
      if (getRow(row)[term] != 0)
        s.iterations.push_back(last = term);
    while (std::ssize(s.iterations) < (row + 1) * s.length)
      if (last = (last + 1) % terms; getRow(row)[last] == 0)
        s.iterations.push_back(last);
  }
  return s;
}

Table Survivors::getIndices(size_t which, const IndexCode &code,
                            Type index) const {
  int64_t inner =
      llvm::product_of(ArrayRef(reducedSizes).drop_front(which + 1));
  SmallVector<int64_t, 0> indices;
  for (int64_t iteration : iterations)
    indices.push_back(iteration / inner % reducedSizes[which]);

  Table listed{kept, keptSizes, index, {}};
  listed.loops.push_back(reduced.front());
  listed.sizes.push_back(length);
  LoopSet set = 0;
  for (int64_t loop : listed.loops)
    set |= toLoopSet(loop);
  Table table = code.getEmptyTable(set, index);
  table.sizes[llvm::find(table.loops, reduced.front()) - table.loops.begin()] =
      length;
  table.bytes.resize(indices.size() * sizeof(int64_t));
  copyElements(sizeof(int64_t), reinterpret_cast<const char *>(indices.data()),
               listed.getLayout(table.loops, table.sizes), table.bytes.data(),
               StaticLayout::of(table.sizes));
  return table;
}

static LoopSet getReductionLoops(linalg::GenericOp op) {
  AffineMap written = op.getIndexingMapsArray().back();
  LoopSet set = 0;
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray()))
    if (iterator == utils::IteratorType::reduction &&
        !written.isFunctionOfDim(loop))
      set |= toLoopSet(loop);
  return set;
}

/// Returns whether no other of `reductions` lies between two loops of `set`.
/// Only then can one loop stand for them all and keep the order of the terms.
static bool areNeighbours(LoopSet set, LoopSet reductions) {
  LoopSet between = std::bit_floor(set) - toLoopSet(std::countr_zero(set));
  return (between & reductions & ~set) == 0;
}

/// Returns nothing unless the survivors are few enough to pay for looking them
/// up. Leaves dead code in the body.
static SmallVector<Survivors, 0> findSurvivors(linalg::GenericOp op) {
  Value guard = buildGuard(op);
  if (!guard)
    return {};
  LoopSet reductions = getReductionLoops(op);
  IndexCode guarded(op);
  SmallVector<Value> projections;
  for (LoopSet set : partitionGuard(op, guarded, guard, reductions))
    projections.push_back(buildProjection(op, guarded, guard, set));

  IndexCode code(op);
  SmallVector<Survivors, 0> all;
  double gain = 1;
  for (Value projection : projections) {
    LoopSet reduced = code.getLoops(projection).value_or(0) & reductions;
    if (reduced == 0 || !areNeighbours(reduced, reductions))
      continue;
    std::optional<SmallVector<Table>> tables = code.evaluate(projection);
    if (auto survivors = tables ? Survivors::find(tables->front(), reductions)
                                : std::nullopt) {
      gain *= llvm::product_of(survivors->reducedSizes, 1.0) /
              static_cast<double>(survivors->length);
      all.push_back(std::move(*survivors));
    }
  }
  if (gain < kLookUpCost)
    return {};
  return all;
}

/// Makes the body extract the element of `input`, with `indices` in place of
/// the indices of the loops that have one there.
static void readAtIndices(ImplicitLocOpBuilder &b, linalg::GenericOp op,
                          Value element, const View &view,
                          ArrayRef<Value> indices) {
  Offset position = view.offset;
  for (auto [loop, index, stride] : llvm::enumerate(indices, view.strides))
    if (stride != 0)
      position +=
          Extent::of(index ? index : linalg::IndexOp::create(b, loop)) * stride;
  OpBuilder before(op);
  Value flat = buildReshape(before, b.getLoc(), view.source,
                            product(getShape(view.source)));
  element.replaceAllUsesWith(
      tensor::ExtractOp::create(b, flat, position.buildValue(b, b.getLoc())));
}

/// Lets the first loop of each of `all` walk its list, and the others rest.
static void visitSurvivors(linalg::GenericOp op, ArrayRef<Survivors> all) {
  IndexCode code(op);
  Shape extents = getLoopExtents(op);
  SmallVector<std::optional<View>, 0> views;
  for (OpOperand *input : op.getDpsInputOperands())
    views.push_back(View::ofOperand(op, *input));
  SmallVector<linalg::IndexOp> oldIndices;
  op.walk([&](linalg::IndexOp index) { oldIndices.push_back(index); });

  auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBody());
  SmallVector<Value> indices(op.getNumLoops());
  for (const Survivors &survivors : all)
    for (auto [which, loop] : llvm::enumerate(survivors.reduced)) {
      indices[loop] =
          StoredTable(survivors.getIndices(which, code, b.getIndexType()), 0)
              .read(b, op);
      extents[loop] = which == 0 ? survivors.length : 1;
    }
  for (linalg::IndexOp index : oldIndices)
    if (Value survivor = indices[index.getDim()])
      index.replaceAllUsesWith(survivor);

  for (int64_t input : llvm::reverse(llvm::seq(std::ssize(views)))) {
    AffineMap map = op.getMatchingIndexingMap(op.getDpsInputOperand(input));
    const std::optional<View> &view = views[input];
    if (!view || llvm::none_of(llvm::seq(op.getNumLoops()), [&](unsigned loop) {
          return indices[loop] && map.isFunctionOfDim(loop);
        }))
      continue;
    readAtIndices(b, op, op.getBody()->getArgument(input), *view, indices);
    eraseInput(op, input);
  }

  // A loop takes its extent from an operand, and may have lost its only one.
  SmallVector<int64_t> reductions = code.order(getReductionLoops(op));
  Shape shape;
  for (int64_t loop : reductions)
    shape.push_back(extents[loop]);
  OpBuilder before(op);
  addInput(op, buildEmpty(before, op.getLoc(), shape, b.getI1Type()),
           reductions);
  hoistSizes(op);
  pruneGeneric(op);
}

static void narrowReduction(linalg::GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() == 0 ||
      !IndexCode::suits(op) ||
      !llvm::all_of(op.getDpsInputOperands(), [&](OpOperand *input) {
        return View::ofOperand(op, *input).has_value();
      }))
    return;
  SmallVector<Survivors, 0> all = findSurvivors(op);
  eraseDeadOps(op);
  if (all.empty())
    return;
  LoopSet tabulated = 0;
  for (const Survivors &survivors : all)
    for (int64_t loop : survivors.kept)
      tabulated |= toLoopSet(loop);
  linalg::GenericOp merged = runLanesAlongBatch(op, tabulated);
  visitSurvivors(merged ? merged : op, all);
}

namespace {
struct NarrowReductionsPass
    : ingot::impl::NarrowReductionsPassBase<NarrowReductionsPass> {
  void runOnOperation() override {
    getOperation()->walk(narrowReduction);
    eraseDeadOps(getOperation());
  }
};
} // namespace
