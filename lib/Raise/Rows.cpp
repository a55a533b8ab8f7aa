//===- Rows.cpp - Sums and maxima of rows ---------------------------------===//

#include "Rows.h"

using namespace mlir;
using namespace mlir::ingot;

using AccumulationFilter = bool (*)(const Accumulation &);

/// Returns whether `view` reads element `i` of its source all along row `i`.
static bool spreadsOver(const View &view, const Rows &rows) {
  View spread{view.source,
              {},
              {rows.outer, rows.length, rows.inner},
              {rows.inner, 0, 1}};
  return view.coalesce() == spread.coalesce();
}

/// Returns the loops of `op` in the order of the axes of what it reduces, which
/// is the order in which its neighbours see that.
static SmallVector<int64_t> getReducedOrder(linalg::GenericOp op) {
  for (AffineMap map : op.getIndexingMapsArray())
    if (map.isPermutation())
      return llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](auto i) {
        return static_cast<int64_t>(map.getDimPosition(i));
      });
  return llvm::to_vector(llvm::seq<int64_t>(op.getNumLoops()));
}

/// Recognises the one op that defines `tensor`. The iteration space is its own.
static std::optional<RowReduction>
matchOneReduction(Value tensor, AccumulationFilter accepts) {
  std::optional<Accumulation> found = Accumulation::match(tensor);
  if (!found || !accepts(*found))
    return std::nullopt;
  linalg::GenericOp op = found->op;
  std::optional<View> written = View::ofOperand(op, *op.getDpsInitOperand(0));
  if (!written)
    return std::nullopt;
  SmallVector<int64_t> order = getReducedOrder(op);
  View result = written->permute(order);

  Rows rows{1, 1, 1};
  for (auto [size, stride] : llvm::zip_equal(result.sizes, result.strides)) {
    Extent &part = stride == 0        ? rows.length
                   : rows.length == 1 ? rows.outer
                                      : rows.inner;
    part = part * size;
  }
  if (!spreadsOver(result, rows))
    return std::nullopt;
  return RowReduction{Term::of(op, found->element, order), rows};
}

/// Returns the rows that are reduced by reducing `first` and then `second`, if
/// the two axes are neighbours.
static std::optional<Rows> mergeRows(const Rows &first, const Rows &second) {
  Extent length = first.length * second.length;
  if (second.inner == first.inner)
    return Rows{second.outer, length, first.inner};
  if (second.outer == first.outer)
    return Rows{first.outer, length, second.inner};
  return std::nullopt;
}

static std::optional<RowReduction> matchReduction(const Term &term,
                                                  AccumulationFilter accepts) {
  std::optional<View> read = term.matchRead();
  std::optional<RowReduction> last =
      read ? matchOneReduction(read->source, accepts) : std::nullopt;
  if (!last)
    return std::nullopt;

  // TOSA reduces one axis at a time.
  RowReduction whole = *last;
  while (!spreadsOver(*read, whole.rows)) {
    std::optional<View> partial = whole.element.matchRead();
    if (!partial || !partial->isReshape())
      return std::nullopt;
    auto earlier = matchOneReduction(partial->source, accepts);
    auto rows = earlier ? mergeRows(earlier->rows, whole.rows) : std::nullopt;
    if (!rows)
      return std::nullopt;
    whole = {earlier->element, *rows};
  }
  return whole;
}

std::optional<RowReduction> ingot::matchRowSum(const Term &term) {
  return matchReduction(term, [](const Accumulation &sum) {
    return isa<arith::AddFOp>(sum.combiner) && sum.initial.isZero();
  });
}

std::optional<RowReduction> ingot::matchRowMax(const Term &term) {
  return matchReduction(term, [](const Accumulation &max) {
    const APFloat &initial = max.initial;
    bool isLowest =
        initial.isNegative() && (initial.isInfinity() || initial.isLargest());
    if (isa<arith::MaxNumFOp>(max.combiner))
      return isLowest || initial.isNaN();
    return isLowest && isa<arith::MaximumFOp>(max.combiner);
  });
}
