//===- FactorStage.cpp - A factor's way into shared memory ----------------===//

#include "FactorStage.h"

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

int64_t MatrixAxis::getRunLanes(int64_t count) const {
  return loops.size() == 1 ? count
                           : std::gcd(count, sizes.back().getMultiple());
}

void MatrixAxis::place(Run &run, const Index &index) const {
  run.guard = b.both(run.guard, b.isLess(index, size));
  for (auto [loop, at] : llvm::zip_equal(loops, delinearize(index, sizes)))
    run.at[loop] = at;
  if (run.loop == loops.back() && size.getMultiple() % run.lanes != 0)
    run.left = size - index;
}

/// Returns the width of the panels that `read` is packed in, or 0.
static int64_t getPanelColumns(const Access &read) {
  auto panels = dyn_cast_if_present<PanelsAttr>(
      cast<RankedTensorType>(read.source.getType()).getEncoding());
  return panels ? panels.getWidth() : 0;
}

FactorStage::FactorStage(BlockBuilder &b, const Factor &factor,
                         const SharedLayout &layout, const MatrixAxis &outer,
                         const MatrixAxis &depth, Indices origin,
                         const Index &first)
    : b(b), factor(factor), layout(layout), outer(outer), depth(depth),
      origin(std::move(origin)), first(first),
      lanes((factor.liesAlongDepth ? depth : outer).getRunLanes(layout.piece)) {
  for (const Element &read : factor.formula.reads)
    lanes = std::gcd(lanes, getPanelColumns(read.access));

  // Neighbouring threads take neighbouring pieces of a line of memory.
  bool isTurned = factor.liesAlongDepth != layout.linesAlongDepth;
  int64_t lines = isTurned ? layout.length : layout.lines;
  int64_t perLine = (isTurned ? layout.lines : layout.length) / layout.piece;
  Index thread = b.getThread();
  Index line = thread / perLine;
  Index along = thread % perLine;
  // Eight threads store at once. If they span two padded lines, those must be
  // four apart to meet in no bank.
  if (!isTurned && perLine == 4 && layout.pitch != layout.length && lines >= 8)
    line = line / 8 * 8 + line % 2 * 4 + line % 8 / 2;
  for (int64_t index : llvm::seq(layout.pieces)) {
    int64_t before = index * b.getThreads();
    Index across = line + before / perLine;
    Piece piece{across, (along + before % perLine) * layout.piece,
                b.both({}, b.isLess(across, lines))};
    piece.outer = across.within(0, lines - 1);
    if (!factor.liesAlongDepth)
      std::swap(piece.outer, piece.term);
    pieces.push_back(piece);
  }
}

Run FactorStage::locateRun(const Piece &piece, const Index &term,
                           int64_t lane) const {
  bool alongDepth = factor.liesAlongDepth;
  Run run{origin, (alongDepth ? depth : outer).getInnermostLoop(), lanes,
          piece.guard, std::nullopt};
  outer.place(run, first + piece.outer + (alongDepth ? 0 : lane));
  depth.place(run, term + piece.term + (alongDepth ? lane : 0));
  return run;
}

/// Returns the access that finds the elements of `run` in a packed weight, and
/// moves the run to its panel.
static Access enterPanel(Access read, Run &run, int64_t columns) {
  int64_t width = getPanelColumns(read);
  auto type = cast<RankedTensorType>(read.source.getType());
  int64_t count = type.getShape().back();
  for (auto [loop, stride] : llvm::enumerate(read.strides))
    if (std::cmp_not_equal(loop, columns))
      stride = stride.getFactor() / count * width;
  Index &column = run.at[columns];
  column =
      column / width * (type.getNumElements() / count * width) + column % width;
  // Zeros fill the last panel.
  if (run.loop == columns)
    run.left.reset();
  return read;
}

Value FactorStage::loadRun(const Access &original, Run run) {
  Access read = getPanelColumns(original)
                    ? enterPanel(original, run, outer.getInnermostLoop())
                    : original;
  Type element = getElementTypeOrSelf(read.source);
  auto type = VectorType::get(lanes, element);
  auto loadElements = [&] {
    return Scalars{vector::FromElementsOp::create(b, type, b.load(read, run))};
  };
  // Elements of a whole register are not worth keeping together.
  int64_t bytes = getElementBytes(element);
  if (bytes >= 4 || lanes == 1 || read.strides[run.loop] != 1 ||
      llvm::any_of(read.bounds, [&](const Bound &bound) {
        return bound.steps[run.loop] != 0;
      }))
    return loadElements().front();

  Index position = b.locate(read, run.at);
  if (position.isNarrow() && position.getMultiple() % lanes != 0)
    return loadElements().front();
  Value isWhole = b.both({}, b.isEqual(position % lanes, 0));
  if (run.left)
    isWhole = b.both(isWhole, b.isLess(lanes - 1, *run.left));
  auto loadWhole = [&] {
    auto load = vector::LoadOp::create(b, type, b.getBuffer(read.source),
                                       position.build(b));
    load.setAlignment(lanes * bytes);
    return Scalars{load};
  };
  auto fill = [&] {
    Attribute filler = read.padding ? read.padding : b.getZeroAttr(element);
    return Scalars{
        arith::ConstantOp::create(b, DenseElementsAttr::get(type, filler))};
  };
  return b
      .choose(b.both(b.both(run.guard, b.isUnpadded(read, run.at)), isWhole),
              loadWhole, [&] { return isWhole ? loadElements() : fill(); })
      .front();
}

Scalars FactorStage::load(const Index &term) {
  Scalars loaded;
  for (const Piece &piece : pieces)
    for (int64_t lane = 0; lane < layout.piece; lane += lanes) {
      Run run = locateRun(piece, term, lane);
      for (const Element &read : factor.formula.reads)
        loaded.push_back(loadRun(read.access, run));
    }
  return loaded;
}

Scalars FactorStage::getPlaceholders() {
  Scalars zeros;
  for (int64_t run = 0; run < layout.pieces * layout.piece; run += lanes)
    for (const Element &read : factor.formula.reads)
      zeros.push_back(arith::ConstantOp::create(
          b, b.getZeroAttr(VectorType::get(lanes, read.scalar.getType()))));
  return zeros;
}

/// Stores 16-bit `elements` from the half `position` of a buffer of f32 on.
static void storeHalves(BlockBuilder &b, Value shared, const Index &position,
                        Scalars elements) {
  auto count = static_cast<int64_t>(elements.size());
  for (Value &element : elements)
    element = arith::BitcastOp::create(b, b.getI16Type(), element);
  Value words = vector::BitCastOp::create(
      b, VectorType::get(count / 2, b.getF32Type()),
      vector::FromElementsOp::create(b, VectorType::get(count, b.getI16Type()),
                                     elements));
  vector::StoreOp::create(b, words, shared, (position / 2).build(b))
      .setAlignment(2 * count);
}

void FactorStage::store(const Index &term, ValueRange loaded, Value shared,
                        const Index &start, bool asHalves) {
  Type type = asHalves ? factor.scalar.getType() : getElementTypeOrSelf(shared);
  size_t reads = factor.formula.reads.size();
  // Terms past the end are loaded as zeros, but code may make more of those.
  bool keepsZeros = reads == 1 && factor.formula.ops.empty();
  for (const Piece &piece : pieces) {
    Scalars elements;
    for (int64_t lane : llvm::seq(layout.piece)) {
      Scalars operands;
      for (Value run : loaded.slice(lane / lanes * reads, reads))
        operands.push_back(vector::ExtractOp::create(b, run, lane % lanes));
      Value element = convertScalarToDtype(
          b, b.getLoc(), factor.formula.build(b, operands, factor.scalar)[0],
          type, /*isUnsignedCast=*/false);
      Index own = term + piece.term + (factor.liesAlongDepth ? lane : 0);
      if (!keepsZeros)
        element = b.select(b.isLess(own, depth.getSize()), element,
                           b.getConstant(type, 0));
      elements.push_back(element);
    }
    loaded = loaded.drop_front(layout.piece / lanes * reads);

    Index position = start + (layout.linesAlongDepth
                                  ? piece.outer * layout.pitch + piece.term
                                  : piece.term * layout.pitch + piece.outer);
    b.addIf(piece.guard, [&] {
      if (asHalves)
        return storeHalves(b, shared, position, elements);
      if (layout.linesAlongDepth == factor.liesAlongDepth)
        return b.storeAt(shared, position, elements);
      for (int64_t lane : llvm::seq(layout.piece))
        b.storeAt(shared, position + lane * layout.pitch, elements[lane]);
    });
  }
}
