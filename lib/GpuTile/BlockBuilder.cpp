//===- BlockBuilder.cpp - Threads, scalars and control flow ---------------===//

#include "BlockBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

void BlockBuilder::forEachBlock(ArrayRef<Index> counts,
                                function_ref<void(ArrayRef<Index>)> build) {
  // The grid is flat, so that its coordinates are found in 32 bits.
  Index total = product(counts);
  auto blocks = scf::ForallOp::create(
      *this, ArrayRef(getAsOpFoldResult(total.build(*this))), ValueRange(),
      std::nullopt);
  if (total.getHigh() < 1)
    return;
  InsertionGuard guard(*this);
  setInsertionPointToStart(blocks.getBody());
  build(delinearize(
      Index(*this, blocks.getInductionVar(0), 0, total.getHigh() - 1), counts));
}

Index BlockBuilder::getThread() {
  return {
      *this,
      gpu::ThreadIdOp::create(*this, gpu::Dimension::x, getIndexAttr(threads)),
      0, threads - 1};
}

Value BlockBuilder::addShared(Type element, int64_t size) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(&body);
  auto space =
      gpu::AddressSpaceAttr::get(getContext(), gpu::AddressSpace::Workgroup);
  return memref::AllocaOp::create(
      *this, MemRefType::get(size, element, AffineMap(), space));
}

void BlockBuilder::addBarrier() { gpu::BarrierOp::create(*this); }

/// A shuffle moves 32 bits, so other types go as integers of that width.
static Value shuffleScalar(BlockBuilder &b, Value value, int64_t mask) {
  Type type = value.getType();
  Type word = b.getI32Type();
  auto shuffleAs = [&](Value converted) {
    return shuffleScalar(b, converted, mask);
  };
  if (type.isF32() || type == word) {
    Value operand = Index(mask).build(b, word);
    Value width = Index(b.getTarget().subgroupSize).build(b, word);
    return gpu::ShuffleOp::create(b, value, operand, width,
                                  gpu::ShuffleMode::XOR)
        .getShuffleResult();
  }
  if (type.isIndex())
    return arith::IndexCastOp::create(
        b, type,
        shuffleAs(arith::IndexCastOp::create(b, b.getI64Type(), value)));
  unsigned bits = type.getIntOrFloatBitWidth();
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(
        b, type,
        shuffleAs(arith::BitcastOp::create(b, b.getIntegerType(bits), value)));
  if (bits < 32)
    return arith::TruncIOp::create(
        b, type, shuffleAs(arith::ExtUIOp::create(b, word, value)));

  Value shift = b.getConstant(type, 32);
  auto shuffleLowWord = [&](Value whole) -> Value {
    return arith::ExtUIOp::create(
        b, type, shuffleAs(arith::TruncIOp::create(b, word, whole)));
  };
  Value low = shuffleLowWord(value);
  Value high = shuffleLowWord(arith::ShRUIOp::create(b, value, shift));
  return arith::OrIOp::create(b, low, arith::ShLIOp::create(b, high, shift));
}

Value BlockBuilder::shuffleXor(Value value, int64_t mask) {
  return shuffleScalar(*this, value, mask);
}

/// Returns a number that divides the sum of products `value`.
static int64_t findMultiple(Value value) {
  if (auto sum = value.getDefiningOp<arith::AddIOp>())
    return std::gcd(findMultiple(sum.getLhs()), findMultiple(sum.getRhs()));
  return std::abs(Extent::of(value).getFactor());
}

Index BlockBuilder::getIndex(const Extent &extent) {
  if (extent.isStatic())
    return extent.getFactor();
  return {*this, extent.buildValue(*this, getLoc()), -Index::kUnbounded,
          Index::kUnbounded, std::abs(extent.getFactor())};
}

Index BlockBuilder::getIndex(const Offset &offset) {
  if (std::optional<int64_t> constant = offset.getStatic())
    return *constant;
  Value value = offset.buildValue(*this, getLoc());
  return {*this, value, -Index::kUnbounded, Index::kUnbounded,
          findMultiple(value)};
}

Indices BlockBuilder::getSizes(const Nest &nest, ArrayRef<int64_t> loops) {
  Indices sizes;
  for (int64_t loop : loops)
    sizes.push_back(
        getIndex(nest.loops[loop].extent).within(0, Index::kUnbounded));
  return sizes;
}

Value BlockBuilder::getConstant(Type type, double value) {
  return arith::ConstantOp::create(
      *this, isa<FloatType>(type)
                 ? TypedAttr(getFloatAttr(type, value))
                 : getIntegerAttr(type, static_cast<int64_t>(value)));
}

Value BlockBuilder::convertFloat(Value value, Type type) {
  return convertScalarToDtype(*this, getLoc(), value, type,
                              /*isUnsignedCast=*/false);
}

static Value compareIndices(BlockBuilder &b, arith::CmpIPredicate predicate,
                            const Index &lhs, const Index &rhs) {
  Type type = b.getIndexType();
  if (lhs.isNarrow() && rhs.isNarrow())
    type = b.getI32Type();
  Value first = lhs.build(b, type);
  Value second = rhs.build(b, type);
  return b.createOrFold<arith::CmpIOp>(predicate, first, second);
}

static bool alwaysHolds(Value guard) {
  return !guard || matchPattern(guard, m_One());
}

static bool neverHolds(Value guard) {
  return guard && matchPattern(guard, m_Zero());
}

Value BlockBuilder::isLess(const Index &lhs, const Index &rhs) {
  if (lhs.getHigh() < rhs.getLow() || lhs.getLow() >= rhs.getHigh())
    return arith::ConstantOp::create(*this,
                                     getBoolAttr(lhs.getHigh() < rhs.getLow()));
  return compareIndices(*this, arith::CmpIPredicate::slt, lhs, rhs);
}

Value BlockBuilder::isEqual(const Index &lhs, const Index &rhs) {
  return compareIndices(*this, arith::CmpIPredicate::eq, lhs, rhs);
}

Value BlockBuilder::isInside(const Index &index, const Index &size) {
  Value isBelow = isLess(index, size);
  return both(isLess(-1, index), isBelow);
}

Value BlockBuilder::both(Value lhs, Value rhs) {
  if (alwaysHolds(lhs) || neverHolds(rhs))
    return alwaysHolds(rhs) ? Value() : rhs;
  if (alwaysHolds(rhs) || neverHolds(lhs))
    return lhs;
  return arith::AndIOp::create(*this, lhs, rhs);
}

Value BlockBuilder::select(Value guard, Value taken, Value otherwise) {
  return guard ? createOrFold<arith::SelectOp>(guard, taken, otherwise) : taken;
}

void BlockBuilder::addIf(Value guard, function_ref<void()> buildThen,
                         function_ref<void()> buildElse) {
  if (alwaysHolds(guard))
    return buildThen();
  if (neverHolds(guard))
    return buildElse ? buildElse() : void();
  auto branch = scf::IfOp::create(*this, guard, static_cast<bool>(buildElse));
  InsertionGuard restore(*this);
  setInsertionPointToStart(branch.thenBlock());
  buildThen();
  if (!buildElse)
    return;
  setInsertionPointToStart(branch.elseBlock());
  buildElse();
}

Scalars BlockBuilder::choose(Value guard, function_ref<Scalars()> buildThen,
                             function_ref<Scalars()> buildElse) {
  if (alwaysHolds(guard) || neverHolds(guard))
    return alwaysHolds(guard) ? buildThen() : buildElse();
  auto fill = [&](function_ref<Scalars()> build) {
    return [this, build](OpBuilder &inner, Location) {
      InsertionGuard restore(*this);
      setInsertionPointToEnd(inner.getInsertionBlock());
      scf::YieldOp::create(*this, build());
    };
  };
  return scf::IfOp::create(*this, guard, fill(buildThen), fill(buildElse))
      .getResults();
}

Scalars
BlockBuilder::addLoop(const Index &begin, const Index &end, int64_t step,
                      ValueRange carried,
                      function_ref<Scalars(const Index &, ValueRange)> build) {
  if (begin.getLow() >= end.getHigh())
    return carried;
  if (begin.getHigh() < end.getLow() && begin.getLow() + step >= end.getHigh())
    return build(begin, carried);

  Type type = getIndexType();
  if (begin.isNarrow() && end.isNarrow() && (end + step).isNarrow())
    type = getI32Type();
  Value first = begin.build(*this, type);
  Value last = end.build(*this, type);
  auto loop = scf::ForOp::create(
      *this, first, last, Index(step).build(*this, type), carried,
      [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  int64_t multiple = std::gcd(begin.getMultiple(), step);
  Index index(*this, loop.getInductionVar(), begin.getLow(),
              llvm::divideFloorSigned(end.getHigh() - 1, multiple) * multiple,
              multiple);
  scf::YieldOp::create(*this, build(index, loop.getRegionIterArgs()));
  return loop.getResults();
}

void BlockBuilder::addLoop(const Index &begin, const Index &end, int64_t step,
                           function_ref<void(const Index &)> build) {
  addLoop(begin, end, step, {}, [&](const Index &index, ValueRange) {
    build(index);
    return Scalars();
  });
}
