//===- ByteProduct.cpp - A nest as a quantised contraction ----------------===//

#include "ingot/Nest/ByteProduct.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct Extension {
  Value narrow;
  bool isUnsigned;
};
} // namespace

static std::optional<Extension> matchExtension(const Formula &head,
                                               Value value) {
  Operation *op = head.resolve(value).getDefiningOp();
  if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op))
    return std::nullopt;
  return Extension{head.resolve(op->getOperand(0)), isa<arith::ExtUIOp>(op)};
}

static const Element *findStoredRead(const Formula &head, Value scalar) {
  const Element *found = llvm::find_if(head.reads, [&](const Element &read) {
    return read.scalar == scalar && read.access.source;
  });
  return found == head.reads.end() ? nullptr : found;
}

/// Gives `factor` the zero point `zero`, if that is the same for all terms and
/// leaves a byte within an i16.
static LogicalResult matchZeroPoint(const Nest &nest, Value zero,
                                    NarrowFactor &factor) {
  const Formula &head = nest.head;
  std::optional<Extension> extension = matchExtension(head, zero);
  if (APInt bits;
      matchPattern(extension ? extension->narrow : head.resolve(zero),
                   m_ConstantInt(&bits))) {
    factor.zeroPoint = extension && extension->isUnsigned
                           ? static_cast<int64_t>(bits.getZExtValue())
                           : bits.getSExtValue();
    return success(llvm::isInt<9>(factor.zeroPoint));
  }
  const Element *read =
      extension ? findStoredRead(head, extension->narrow) : nullptr;
  if (!read || !read->scalar.getType().isInteger(8) ||
      extension->isUnsigned != factor.isUnsigned ||
      llvm::any_of(nest.getLoops(Role::Reduction), [&](int64_t loop) {
        return read->access.variesAlong(loop);
      }))
    return failure();
  factor.storedZeroPoint = *read;
  return success();
}

static std::optional<NarrowFactor> matchNarrowFactor(const Nest &nest,
                                                     Value value) {
  const Formula &head = nest.head;
  auto difference = head.resolve(value).getDefiningOp<arith::SubIOp>();
  std::optional<Extension> extension =
      matchExtension(head, difference ? difference.getLhs() : value);
  const Element *read =
      extension ? findStoredRead(head, extension->narrow) : nullptr;
  if (!read)
    return std::nullopt;
  NarrowFactor factor{value, *read, extension->isUnsigned};
  if (!factor.isByte() && (!read->scalar.getType().isInteger(16) ||
                           factor.isUnsigned || difference))
    return std::nullopt;
  if (difference && failed(matchZeroPoint(nest, difference.getRhs(), factor)))
    return std::nullopt;
  return factor;
}

std::optional<View> NarrowFactor::getScalarZeroPoint() const {
  if (!storedZeroPoint ||
      llvm::any_of(storedZeroPoint->access.strides,
                   [](const Extent &stride) { return stride != 0; }))
    return std::nullopt;
  return View{
      storedZeroPoint->access.source, storedZeroPoint->access.offset, {}, {}};
}

static bool isStaticWeight(const Nest &nest, const Access &read) {
  // A kernel takes its weights as arguments, but only weights are in panels.
  bool isWeight = read.source.getDefiningOp<WeightOp>() ||
                  cast<RankedTensorType>(read.source.getType()).getEncoding();
  return isWeight && read.bounds.empty() && read.offset.getStatic() &&
         llvm::all_of(llvm::seq(nest.getNumLoops()), [&](int64_t loop) {
           return !read.variesAlong(loop) ||
                  (read.strides[loop].isStatic() &&
                   nest.loops[loop].extent.isStatic());
         });
}

std::optional<ByteProduct> ByteProduct::of(const Nest &nest, int64_t columns) {
  std::optional<Combiner> combiner = nest.getCombiner();
  if (!combiner || !isa<arith::AddIOp>(combiner->getOp()) ||
      !nest.init.getType().isInteger(32))
    return std::nullopt;
  auto term =
      nest.head.resolve(combiner->getTerm()).getDefiningOp<arith::MulIOp>();
  if (!term)
    return std::nullopt;
  std::optional<NarrowFactor> input = matchNarrowFactor(nest, term.getLhs());
  std::optional<NarrowFactor> weight = matchNarrowFactor(nest, term.getRhs());
  if (!input || !weight)
    return std::nullopt;
  if (isStaticWeight(nest, input->read.access))
    std::swap(input, weight);

  const Access &weights = weight->read.access;
  SmallVector<int64_t> depth = nest.getLoops(Role::Reduction);
  llvm::erase_if(depth,
                 [&](int64_t loop) { return nest.loops[loop].extent == 1; });
  if (!weights.variesAlong(columns) || !weight->isByte() ||
      (input->storedZeroPoint && !input->getScalarZeroPoint()) ||
      !isStaticWeight(nest, weights) || depth.empty() ||
      !llvm::all_of(depth,
                    [&](int64_t loop) { return weights.variesAlong(loop); }))
    return std::nullopt;
  return ByteProduct{*input, *weight, depth.back(),
                     input->read.access.variesAlong(columns)};
}

SmallVector<int64_t> ByteProduct::getColumnLoops(const Nest &nest) const {
  return llvm::filter_to_vector(nest.getResultLoops(), [&](int64_t loop) {
    return weight.read.access.variesAlong(loop);
  });
}

/// Returns the distance of each iteration of `loops` from the first, in
/// row-major order.
static SmallVector<int64_t> listPositions(const Nest &nest, const Access &read,
                                          ArrayRef<int64_t> loops) {
  SmallVector<int64_t> positions{0};
  for (int64_t loop : loops)
    for (int64_t outer : std::exchange(positions, {}))
      for (int64_t index : llvm::seq(nest.loops[loop].extent.getFactor()))
        positions.push_back(outer + (index * read.strides[loop].getFactor()));
  return positions;
}

/// Calls `visit` on each column's weights, in the order of their sum, until it
/// fails. Fails too if there is no data, which writing the output reports.
static LogicalResult
forEachColumn(const Nest &nest, const ByteProduct &product,
              function_ref<LogicalResult(ArrayRef<int8_t>)> visit) {
  const Access &read = product.weight.read.access;
  auto op = read.source.getDefiningOp<WeightOp>();
  SmallVector<char> bytes;
  llvm::raw_svector_ostream os(bytes);
  if (!op || op.getType().getEncoding() ||
      failed(getWeightData(op.getValue(), std::nullopt)) ||
      failed(writePacked(op.getValue(), op.getLoc(), os)))
    return failure();

  SmallVector<int64_t> terms =
      listPositions(nest, read, nest.getLoops(Role::Reduction));
  SmallVector<int8_t> column(terms.size());
  for (int64_t start :
       listPositions(nest, read, product.getColumnLoops(nest))) {
    const char *first =
        bytes.data() + read.offset.getStatic().value_or(0) + start;
    int8_t *next = column.data();
    for (int64_t term : terms)
      *next++ = static_cast<int8_t>(first[term]);
    if (failed(visit(column)))
      return failure();
  }
  return success();
}

bool ByteProduct::takesPairs(const Nest &nest) const {
  return !weight.storedZeroPoint &&
         (weight.zeroPoint == 0 || nest.loops[depth].extent.divide(kPair));
}

/// Fails if two neighbours, times unsigned bytes, can add up past an i16. That
/// takes weights of one sign: 255 * 128 still fits, and 255 * 129 does not.
static LogicalResult checkPairSums(ArrayRef<int8_t> column) {
  constexpr int kLargestPairSum = 128;
  for (const int8_t *pair = column.begin(), *end = column.end(); pair != end;
       pair += kPair)
    if (std::abs(pair[0] + pair[1]) > kLargestPairSum)
      return failure();
  return success();
}

bool ByteProduct::takesQuads(const Nest &nest, bool saturates) const {
  return input.isByte() && !weight.isUnsigned && !weight.hasZeroPoint() &&
         nest.loops[depth].extent.divide(kQuad) &&
         (!saturates || succeeded(forEachColumn(nest, *this, checkPairSums)));
}

int64_t ByteProduct::getGroup(const Nest &nest) const {
  if (isWindow || input.hasZeroPoint() ||
      input.read.access.strides[depth] != 1 || nest.findBound(depth))
    return 1;
  if (!input.isByte())
    return takesPairs(nest) ? kPair : 1;
  return input.isUnsigned && takesQuads(nest, /*saturates=*/false) ? kQuad : 1;
}

FailureOr<SmallVector<uint32_t>>
ByteProduct::sumColumns(const Nest &nest) const {
  SmallVector<uint32_t> sums;
  auto addSum = [&](ArrayRef<int8_t> column) {
    sums.push_back(std::accumulate(column.begin(), column.end(), uint32_t{0}));
    return success();
  };
  if (failed(forEachColumn(nest, *this, addSum)))
    return failure();
  return sums;
}
