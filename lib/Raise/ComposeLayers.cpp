//===- ComposeLayers.cpp - Two linear layers as one -----------------------===//

#include "LinearLayer.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>
#include <cstring>

namespace mlir::ingot {
#define GEN_PASS_DEF_COMPOSELAYERSPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Composing takes at most this many multiply-adds, about a second.
static constexpr double kMaxComposingSteps = 1 << 30;

/// A row-major matrix.
using Coefficients = SmallVector<double, 0>;

/// Returns the elements of a view of a weight with one axis or two.
static FailureOr<Coefficients> readCoefficients(View view) {
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream os(bytes);
  if (failed(writePacked(view.source.getDefiningOp<WeightOp>().getValue(),
                         view.source.getLoc(), os)))
    return failure();
  if (view.getRank() == 1)
    view = view.broadcast(0, 1);
  Coefficients elements;
  for (int64_t row : llvm::seq(view.sizes[0].getFactor())) {
    for (int64_t column : llvm::seq(view.sizes[1].getFactor())) {
      int64_t position = view.offset.getStatic().value_or(0) +
                         (row * view.strides[0].getFactor()) +
                         (column * view.strides[1].getFactor());
      float element = 0;
      std::memcpy(&element, &bytes[position * sizeof(float)], sizeof(float));
      elements.push_back(element);
    }
  }
  return elements;
}

/// Returns the matrix of `first`, and below it a row of biases, after `steps`
/// from the last to the first and after `second`.
static FailureOr<SmallVector<float, 0>>
composeMatrices(const LinearLayer &first, ArrayRef<ColumnStep> steps,
                const LinearLayer &second) {
  FailureOr<Coefficients> left = readCoefficients(first.matrix);
  FailureOr<Coefficients> right = readCoefficients(second.matrix);
  if (failed(left) || failed(right))
    return failure();
  size_t hidden = first.getColumns();
  size_t biases = left->size();
  left->resize(biases + hidden);
  for (const ColumnStep &step : llvm::reverse(steps)) {
    FailureOr<Coefficients> constants = readCoefficients(step.constants);
    if (failed(constants))
      return failure();
    for (size_t i : llvm::seq(step.adds ? biases : 0, left->size())) {
      double constant = (*constants)[i % hidden];
      (*left)[i] = step.adds ? (*left)[i] + constant : (*left)[i] * constant;
    }
  }

  SmallVector<float, 0> composed;
  size_t columns = second.getColumns();
  for (size_t row = 0; row < left->size(); row += hidden) {
    Coefficients sums(columns);
    double *sum = sums.data();
    const double *factor = right->data();
    for (double element : ArrayRef(*left).slice(row, hidden))
      for (size_t column = 0; column < columns; ++column)
        sum[column] += element * *factor++;
    for (double element : sums)
      composed.push_back(static_cast<float>(element));
  }
  return composed;
}

static Value buildCoefficients(OpBuilder &b, Location loc,
                               ArrayRef<int64_t> shape,
                               ArrayRef<float> elements) {
  return WeightOp::create(
      b, loc,
      makeWeight(RankedTensorType::get(shape, b.getF32Type()),
                 {reinterpret_cast<const char *>(elements.data()),
                  elements.size() * sizeof(float)}));
}

/// Replaces `second` with `first`, whose matrix becomes `composed`.
static void replaceLayers(LinearLayer first, LinearLayer second,
                          ArrayRef<float> composed, bool hasBias) {
  OpBuilder b(second.op);
  Location loc = b.getFusedLoc({second.op.getLoc(), first.op.getLoc()});
  int64_t columns = second.getColumns();
  auto rank = static_cast<unsigned>(first.rows.getRank());
  Shape shape = first.rows.sizes;
  shape.back() = columns;
  Value empty = buildEmpty(b, loc, shape, b.getF32Type());

  SmallVector iterators(rank, utils::IteratorType::parallel);
  iterators.push_back(utils::IteratorType::reduction);
  AffineMap loops = b.getMultiDimIdentityMap(rank + 1);
  Value rows = first.rows.build(b, loc);
  Value matrix = buildCoefficients(b, loc, {first.getDepth(), columns},
                                   composed.drop_back(columns));
  Value zero = arith::ConstantOp::create(b, loc, b.getF32FloatAttr(0));
  auto layer = linalg::GenericOp::create(
      b, loc, empty.getType(), ValueRange{rows, matrix},
      linalg::FillOp::create(b, loc, zero, empty).getResult(0),
      ArrayRef{loops.dropResult(rank - 1), loops.getSubMap({rank, rank - 1}),
               loops.dropResult(rank)},
      iterators, [](OpBuilder &b, Location loc, ValueRange elements) {
        Value term = arith::MulFOp::create(b, loc, elements[0], elements[1]);
        linalg::YieldOp::create(
            b, loc,
            arith::AddFOp::create(b, loc, elements[2], term).getResult());
      });
  Value result = layer.getResult(0);
  if (hasBias) {
    AffineMap all = b.getMultiDimIdentityMap(rank);
    Value biases =
        buildCoefficients(b, loc, columns, composed.take_back(columns));
    result = linalg::GenericOp::create(
                 b, loc, empty.getType(), ValueRange{result, biases}, empty,
                 ArrayRef{all, all.getMinorSubMap(1), all},
                 ArrayRef(iterators).drop_back(),
                 [](OpBuilder &b, Location loc, ValueRange elements) {
                   linalg::YieldOp::create(
                       b, loc,
                       arith::AddFOp::create(b, loc, elements[0], elements[1])
                           .getResult());
                 })
                 .getResult(0);
  }
  replaceWithReshape(b, second.op.getResult(0), result);
  second.op.erase();
}

static LogicalResult composeWithProducer(linalg::GenericOp op) {
  std::optional<LinearLayer> second = op.getNumResults() == 1
                                          ? LinearLayer::match(op.getResult(0))
                                          : std::nullopt;
  if (!second || !second->rows.isReshape() ||
      !hasOneReader(second->rows.source))
    return success();
  Value tensor = second->rows.source;
  SmallVector<ColumnStep, 2> steps;
  while (auto step = ColumnStep::peel(tensor, second->getDepth()))
    steps.push_back(*step);
  std::optional<LinearLayer> first = LinearLayer::match(tensor);
  if (!first || first->getColumns() != second->getDepth())
    return success();

  auto depth = static_cast<double>(first->getDepth());
  auto hidden = static_cast<double>(first->getColumns());
  auto columns = static_cast<double>(second->getColumns());
  if (depth * columns == 0 || depth * columns >= (depth + columns) * hidden ||
      depth * hidden * columns > kMaxComposingSteps)
    return success();
  FailureOr<SmallVector<float, 0>> composed =
      composeMatrices(*first, steps, *second);
  if (failed(composed))
    return failure();
  // The layers' results may be finite where the product of their matrices is
  // not.
  if (llvm::all_of(*composed, [](float x) { return std::isfinite(x); }))
    replaceLayers(
        *first, *second, *composed,
        llvm::any_of(steps, [](const ColumnStep &step) { return step.adds; }));
  return success();
}

namespace {
struct ComposeLayersPass
    : ingot::impl::ComposeLayersPassBase<ComposeLayersPass> {
  void runOnOperation() override {
    if (getOperation()
            ->walk([](linalg::GenericOp op) {
              return WalkResult(composeWithProducer(op));
            })
            .wasInterrupted())
      signalPassFailure();
    eraseDeadOps(getOperation());
  }
};
} // namespace
