//===- TiedWeights.cpp - Looking rows up in a packed weight ---------------===//
//
// A language model's embeddings are often its last layer too, and a third of
// its size. A row of them is a column of one panel. Gathering that is far less
// work than the product with the whole table, which every call computes.
//
//===----------------------------------------------------------------------===//

#include "TiedWeights.h"

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A read of the element `row * columns + column` of a table.
struct RowLookup {
  tensor::ExtractOp op;
  Value row;
  Value column;
};
} // namespace

static std::optional<RowLookup> matchRowLookup(Operation *user,
                                               int64_t columns) {
  auto op = dyn_cast<tensor::ExtractOp>(user);
  auto generic = dyn_cast<linalg::GenericOp>(user->getParentOp());
  if (!op || !generic || op.getIndices().size() != 1 ||
      !generic->getParentOfType<FusedOp>())
    return std::nullopt;
  auto sum = op.getIndices().front().getDefiningOp<arith::AddIOp>();
  if (!sum)
    return std::nullopt;
  auto start = sum.getLhs().getDefiningOp<arith::MulIOp>();
  auto column = sum.getRhs().getDefiningOp<linalg::IndexOp>();
  if (!start || !column || !isConstantIntValue(start.getRhs(), columns) ||
      getLoopExtents(generic)[column.getDim()] != columns)
    return std::nullopt;
  return RowLookup{op, start.getLhs(), column};
}

/// Returns the uses of `table`, unless one of them is no lookup of a row.
static SmallVector<RowLookup> findRowLookups(WeightOp table) {
  SmallVector<RowLookup> lookups;
  for (Operation *user : table->getUsers()) {
    auto view = dyn_cast<ViewOp>(user);
    if (!view || !View::of(view).isReshape())
      return {};
    for (Operation *reader : view->getUsers()) {
      std::optional<RowLookup> lookup =
          matchRowLookup(reader, table.getType().getDimSize(1));
      if (!lookup)
        return {};
      lookups.push_back(*lookup);
    }
  }
  return lookups;
}

static void lookUpInPanels(RowLookup lookup, WeightOp packed) {
  ImplicitLocOpBuilder b(lookup.op.getLoc(),
                         lookup.op.getTensor().getDefiningOp());
  RankedTensorType type = packed.getType();
  int64_t width = cast<PanelsAttr>(type.getEncoding()).getWidth();
  int64_t stored = getPackedBytes(packed.getValue()) /
                   getElementBytes(type.getElementType());
  lookup.op.getTensorMutable().set(
      View{packed, {}, {stored}, {1}}.build(b, b.getLoc()));

  b.setInsertionPoint(lookup.op);
  Value panelWidth = arith::ConstantIndexOp::create(b, width);
  Value panelSize =
      arith::ConstantIndexOp::create(b, width * type.getDimSize(0));
  Value panel = arith::DivUIOp::create(b, lookup.row, panelWidth);
  Value lane = arith::RemUIOp::create(b, lookup.row, panelWidth);
  Value top = arith::AddIOp::create(
      b, arith::MulIOp::create(b, panel, panelSize), lane);
  lookup.op.getIndicesMutable().assign(arith::AddIOp::create(
      b, top, arith::MulIOp::create(b, lookup.column, panelWidth)));
}

/// Returns the dense table of which `weight` is the packed transpose, or null.
static WeightAttr getTransposedTable(WeightAttr weight) {
  RankedTensorType type = weight.getType();
  auto panels = dyn_cast_if_present<PanelsAttr>(type.getEncoding());
  if (!panels || panels.getGroup() != 1 || type.getRank() != 2 ||
      !llvm::equal(getWeightStrides(weight),
                   ArrayRef<int64_t>{1, type.getDimSize(0)}))
    return {};
  auto table = RankedTensorType::get({type.getDimSize(1), type.getDimSize(0)},
                                     type.getElementType());
  return WeightAttr::get(weight.getContext(), table, weight.getData(),
                         weight.getOffset(), {});
}

void ingot::shareTiedWeights(Operation *scope) {
  SmallVector<WeightOp> weights;
  DenseMap<Attribute, WeightAttr> transposes;
  scope->walk([&](WeightOp op) {
    weights.push_back(op);
    if (WeightAttr table = getTransposedTable(op.getValue()))
      transposes.try_emplace(table, op.getValue());
  });
  bool isChanged = false;
  for (WeightOp table : weights) {
    WeightAttr transpose = transposes.lookup(table.getValue());
    if (!transpose)
      continue;
    for (RowLookup lookup : findRowLookups(table)) {
      OpBuilder b(table);
      lookUpInPanels(lookup, WeightOp::create(b, table.getLoc(), transpose));
      isChanged = true;
    }
  }
  if (isChanged)
    eraseDeadOps(scope);
}
