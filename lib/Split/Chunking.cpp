//===- Chunking.cpp - Whether and where to cut a reduction ----------------===//

#include "Chunking.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// Rows that lie side by side go together by cache lines: 16 elements of f32.
static constexpr int64_t kColumnsPerLine = 16;

/// With fewer chunks than this, a second dispatch costs what the threads gain.
static constexpr int64_t kMinChunks = 4;

/// A split softmax computes every exponential twice, which only pays if each of
/// its rows could use this many threads.
static constexpr int64_t kThreadsPerSoftmaxRow = 4;

/// Returns the most that the model's interface lets `atom` be.
static std::optional<int64_t> getUpperBound(Extent::Atom atom) {
  auto argument = dyn_cast<BlockArgument>(atom.value);
  auto function =
      dyn_cast<func::FuncOp>(atom.value.getParentRegion()->getParentOp());
  if (!argument || !function || atom.axis < 0)
    return std::nullopt;
  InterfaceAttr interface = getIngotDialect(function.getContext())
                                .getInterfaceAttrHelper()
                                .getAttr(function->getParentOp());
  if (!interface || argument.getArgNumber() >= interface.getInputs().size())
    return std::nullopt;
  auto port = cast<PortAttr>(interface.getInputs()[argument.getArgNumber()]);
  if (port.getType().getShape() !=
      cast<ShapedType>(argument.getType()).getShape())
    return std::nullopt;
  int64_t dimension =
      port.getDimensions()[port.getType().getDynamicDimIndex(atom.axis)];
  int64_t high =
      cast<DimensionAttr>(interface.getDimensions()[dimension]).getHigh();
  return high >= 0 ? std::optional(high) : std::nullopt;
}

static bool canReach(const Extent &extent, int64_t size) {
  auto most = static_cast<uint64_t>(extent.getFactor());
  for (Extent::Atom atom : extent.getAtoms())
    most = llvm::SaturatingMultiply<uint64_t>(
        most, getUpperBound(atom).value_or(size));
  return std::cmp_greater_equal(most, size);
}

/// Returns a read that meets no element twice. A matmul has none.
static const Access *findStream(const Nest &nest) {
  for (const Element &read : nest.head.reads)
    if (read.access.source &&
        llvm::all_of(llvm::seq(nest.getNumLoops()), [&](int64_t loop) {
          return nest.loops[loop].extent == 1 || read.access.variesAlong(loop);
        }))
      return &read.access;
  return nullptr;
}

static bool readsWeight(const Element &read) {
  return read.access.source && read.access.source.getDefiningOp<WeightOp>();
}

/// Returns the outermost of `loops` that can make enough chunks, or else the
/// longest. Chunks of an outer loop are contiguous.
static int64_t chooseCutLoop(const Nest &nest, ArrayRef<int64_t> loops,
                             int64_t enough) {
  return *llvm::max_element(loops, [&](int64_t lhs, int64_t rhs) {
    return std::min(nest.loops[lhs].extent.estimate(), enough) <
           std::min(nest.loops[rhs].extent.estimate(), enough);
  });
}

std::optional<Chunking>
Chunking::of(const Nest &nest, const SplitReductionsPassOptions &options) {
  bool isPlain = nest.getCombiner().has_value();
  SmallVector<int64_t> reduced =
      nest.getLoops(isPlain ? Role::Reduction : Role::Row);
  if (reduced.empty() || llvm::any_of(nest.head.reads, [](const Element &read) {
        return !read.access.bounds.empty();
      }))
    return std::nullopt;

  Chunking c(options);
  c.loop = chooseCutLoop(nest, reduced, options.enoughRows);
  c.iterations = nest.loops[c.loop].extent;
  c.rows = product(nest.getExtents(nest.getLoops(Role::Parallel)));
  c.length = product(nest.getExtents(reduced));
  const Access *stream = findStream(nest);
  int64_t innermost = nest.getInnermostLoop();
  if (nest.loops[innermost].role == Role::Parallel &&
      (!isPlain || !stream || stream->strides[innermost] == 1))
    c.columns = std::clamp<int64_t>(nest.loops[innermost].extent.estimate(), 1,
                                    kColumnsPerLine);
  // A choice at run time costs code. It is wasted on a square of scores, whose
  // rows are never both few and long, and it would double a matmul's.
  if (!c.length.isStatic() && (c.rows.divide(c.length) || (isPlain && !stream)))
    return std::nullopt;

  int64_t shortest = kMinChunks * options.chunk;
  int64_t fewRows = options.enoughRows * c.columns;
  if (isa<SoftmaxOp>(nest.anchor))
    fewRows = llvm::divideCeil(fewRows, kThreadsPerSoftmaxRow);
  // Every task of a second phase merges a whole summary, so its chunks are as
  // long down a column as along a row.
  c.cases.push_back({isPlain ? shortest / c.columns : shortest, fewRows});
  if (!isPlain) {
    int64_t bytes =
        getAccumulatorType(getElementTypeOrSelf(nest.headResult)).getWidth() /
        8;
    c.cases.push_back(
        {std::max(shortest, (options.cacheBytes / bytes / c.columns) + 1), {}});
  }
  llvm::erase_if(c.cases, [&](const Case &candidate) {
    return !canReach(c.length, candidate.length) ||
           (candidate.rows && c.rows.getFactor() >= *candidate.rows);
  });
  // Each side of a choice would pack the weights in its own way, while many
  // rows lose little by the split.
  if (isPlain && !stream && llvm::any_of(nest.head.reads, readsWeight))
    for (Case &candidate : c.cases)
      candidate.rows.reset();
  return c.cases.empty() ? std::nullopt : std::optional(c);
}

OpFoldResult Chunking::buildCondition(OpBuilder &b, Location loc) const {
  // A static size has already passed its test.
  auto test = [&](arith::CmpIPredicate predicate, const Extent &size,
                  std::optional<int64_t> limit) -> Value {
    if (size.isStatic() || !limit)
      return arith::ConstantIntOp::create(b, loc, 1, 1);
    Value value = size.buildValue(b, loc);
    return arith::CmpIOp::create(b, loc, predicate, value,
                                 Extent(*limit).buildValue(b, loc));
  };
  Value pays = arith::ConstantIntOp::create(b, loc, 0, 1);
  for (const Case &candidate : cases) {
    Value isLong = test(arith::CmpIPredicate::sge, length, candidate.length);
    Value areFew = test(arith::CmpIPredicate::slt, rows, candidate.rows);
    pays = b.createOrFold<arith::OrIOp>(
        loc, b.createOrFold<arith::AndIOp>(loc, isLong, areFew), pays);
  }
  return getAsOpFoldResult(pays);
}

OpFoldResult Chunking::buildNumChunks(OpBuilder &b, Location loc) const {
  // A dynamic number of rows counts as one, so a row is cut alike in any batch.
  int64_t most = options.maxChunks;
  if (options.enoughChunks > 0)
    most = std::clamp(options.enoughChunks * columns /
                          std::max<int64_t>(rows.getFactor(), 1),
                      std::min(kMinChunks, most), most);
  if (length.isStatic())
    return b.getIndexAttr(std::min(length.getFactor() / options.chunk, most));
  Value whole = length.buildValue(b, loc);
  Value chunks = arith::DivUIOp::create(
      b, loc, whole, Extent(options.chunk).buildValue(b, loc));
  return arith::MinUIOp::create(b, loc, chunks, Extent(most).buildValue(b, loc))
      .getResult();
}

int64_t Chunking::getChunkIterations() const {
  int64_t elements = columns * length.divide(iterations).value_or(1).estimate();
  int64_t fewest = std::max<int64_t>(options.chunk / elements, 1);
  if (!iterations.isStatic())
    return fewest;
  int64_t extent = iterations.getFactor();
  int64_t most = std::clamp<int64_t>(extent / fewest, 1, options.maxChunks);
  for (int64_t chunks = most; chunks > most / 2; --chunks)
    if (extent % chunks == 0)
      return extent / chunks;
  return extent / most;
}
