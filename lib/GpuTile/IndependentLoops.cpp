//===- IndependentLoops.cpp - Loops that threads can share ----------------===//
//
// A loop is independent if each buffer that is written has an axis along which
// every access stays in a range of its iteration's own. Upstream's dependence
// analysis takes only affine loops and accesses.
//
//===----------------------------------------------------------------------===//

#include "IndependentLoops.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::ingot;

/// How many ops deep an index is taken apart. Together with numbers of 24 bits,
/// this keeps the work small and rules out overflow.
static constexpr int kLinearDepth = 8;

static std::optional<int64_t> getSmallConstant(OpFoldResult index) {
  std::optional<int64_t> constant = getConstantIntValue(index);
  return constant && llvm::isInt<24>(*constant) ? constant : std::nullopt;
}

namespace {
/// A sum of multiples of values, and a constant.
struct LinearIndex {
  DenseMap<Value, int64_t> terms;
  int64_t constant = 0;
  bool isKnown = true;

  void add(OpFoldResult index, int64_t scale, int depth = kLinearDepth);
};

/// A read or a write, seen through any subviews.
struct BufferUse {
  Value base;
  /// One for each axis of `base`, or none if the op is no plain load or store.
  SmallVector<LinearIndex, 0> indices;
};

class IndependenceTest {
public:
  explicit IndependenceTest(Operation *scope) : scope(scope) {}

  LogicalResult collectUses();
  bool isIndependent(scf::ForOp loop) const;

  /// The loops whose iteration is already a thread's own.
  SmallVector<scf::ForOp> fixed;

private:
  bool isInvariant(Value value) const;
  bool separates(scf::ForOp loop, ArrayRef<BufferUse> uses, size_t axis) const;

  Operation *scope;
  llvm::MapVector<Value, SmallVector<BufferUse, 0>> usesOfBuffers;
  SetVector<Value> written;
  SmallVector<Operation *> assertions;
};
} // namespace

void LinearIndex::add(OpFoldResult index, int64_t scale, int depth) {
  isKnown &= llvm::isInt<24>(scale);
  if (!isKnown)
    return;
  if (std::optional<int64_t> known = getSmallConstant(index)) {
    constant += *known * scale;
    return;
  }
  auto value = dyn_cast<Value>(index);
  Operation *op = value && depth > 0 ? value.getDefiningOp() : nullptr;
  if (isa_and_present<CheckedIndexOp>(op)) {
    // If this changes the index, the call fails, and its results mean nothing.
    add(op->getOperand(0), scale, depth - 1);
  } else if (isa_and_present<arith::AddIOp, arith::SubIOp>(op)) {
    add(op->getOperand(0), scale, depth - 1);
    add(op->getOperand(1), isa<arith::SubIOp>(op) ? -scale : scale, depth - 1);
  } else if (std::optional<int64_t> factor =
                 isa_and_present<arith::MulIOp>(op)
                     ? getSmallConstant(op->getOperand(1))
                     : std::nullopt) {
    add(op->getOperand(0), scale * *factor, depth - 1);
  } else if (value) {
    terms[value] += scale;
  } else {
    isKnown = false;
  }
}

/// Returns the indices into the source of `view` that `indices` stand for.
static SmallVector<LinearIndex, 0> lookThrough(memref::SubViewOp view,
                                               ArrayRef<LinearIndex> indices) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  SmallVector<LinearIndex, 0> outer;
  for (auto [axis, offset, stride] :
       llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides())) {
    LinearIndex &index = outer.emplace_back();
    index.add(offset, 1);
    if (dropped.test(axis))
      continue;
    const LinearIndex &inner = indices.consume_front();
    std::optional<int64_t> step = getSmallConstant(stride);
    index.isKnown &= step && inner.isKnown && llvm::isInt<32>(inner.constant);
    if (!index.isKnown)
      continue;
    index.constant += inner.constant * *step;
    for (auto [value, scale] : inner.terms)
      index.add(value, scale * *step, 0);
  }
  return outer;
}

static BufferUse describeUse(Operation *op, Value buffer) {
  BufferUse use{buffer, {}};
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return use;
  for (Value index : op->getOperands().take_back(
           cast<MemRefType>(buffer.getType()).getRank()))
    use.indices.emplace_back().add(index, 1);
  while (isa_and_present<memref::SubViewOp, memref::CastOp>(
      use.base.getDefiningOp())) {
    if (auto view = use.base.getDefiningOp<memref::SubViewOp>())
      use.indices = lookThrough(view, use.indices);
    use.base = use.base.getDefiningOp()->getOperand(0);
  }
  return use;
}

/// Returns the argument or the piece of scratch that `buffer` is a view of, or
/// null if control flow chooses it.
static Value findStorage(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>()) {
    if (isa<memref::ViewOp>(view))
      return buffer;
    buffer = view.getViewSource();
  }
  auto argument = dyn_cast<BlockArgument>(buffer);
  return argument &&
                 isa<FunctionOpInterface>(argument.getOwner()->getParentOp())
             ? buffer
             : Value();
}

LogicalResult IndependenceTest::collectUses() {
  WalkResult walk = scope->walk([&](Operation *op) {
    if (isa<cf::AssertOp>(op))
      assertions.push_back(op);
    if (isa<cf::AssertOp>(op) || op->getNumRegions() != 0)
      return WalkResult::advance();
    std::optional<SmallVector<MemoryEffects::EffectInstance>> effects =
        getEffectsRecursively(op);
    if (!effects)
      return WalkResult::interrupt();
    for (const MemoryEffects::EffectInstance &effect : *effects) {
      Value storage =
          effect.getValue() ? findStorage(effect.getValue()) : nullptr;
      if (!storage)
        return WalkResult::interrupt();
      usesOfBuffers[storage].push_back(describeUse(op, effect.getValue()));
      if (!isa<MemoryEffects::Read>(effect.getEffect()))
        written.insert(storage);
    }
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted() || written.empty());
}

/// Returns whether a thread computes `value` at most once.
bool IndependenceTest::isInvariant(Value value) const {
  for (Operation *parent = value.getParentRegion()->getParentOp();
       scope->isAncestor(parent); parent = parent->getParentOp())
    if (isa<LoopLikeOpInterface>(parent) && !llvm::is_contained(fixed, parent))
      return false;
  return true;
}

/// Returns the least and the greatest value of a loop's induction variable.
static std::optional<std::pair<int64_t, int64_t>> getLoopRange(Value value) {
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  if (!loop)
    return std::nullopt;
  std::optional<int64_t> begin = getSmallConstant(loop.getLowerBound());
  std::optional<int64_t> end = getSmallConstant(loop.getUpperBound());
  // The short last tile of a loop fits where a whole one does.
  if (auto min = loop.getUpperBound().getDefiningOp<arith::MinSIOp>())
    end = getSmallConstant(min.getRhs());
  if (!begin || !end)
    return std::nullopt;
  return std::pair(*begin, std::max(*begin, *end - 1));
}

bool IndependenceTest::separates(scf::ForOp loop, ArrayRef<BufferUse> uses,
                                 size_t axis) const {
  // All uses have the same origin, and stay within `[low, high]` of it.
  std::optional<DenseMap<Value, int64_t>> origin;
  int64_t low = std::numeric_limits<int64_t>::max();
  int64_t high = std::numeric_limits<int64_t>::min();
  for (const BufferUse &use : uses) {
    if (use.base != uses.front().base || use.indices.empty() ||
        !use.indices[axis].isKnown)
      return false;
    DenseMap<Value, int64_t> own;
    int64_t least = use.indices[axis].constant;
    int64_t most = least;
    for (auto [value, scale] : use.indices[axis].terms) {
      if (value == loop.getInductionVar() || isInvariant(value)) {
        own[value] = scale;
        continue;
      }
      std::optional<std::pair<int64_t, int64_t>> range = getLoopRange(value);
      if (!range)
        return false;
      least += std::min(range->first * scale, range->second * scale);
      most += std::max(range->first * scale, range->second * scale);
    }
    if (origin && own != *origin)
      return false;
    origin = own;
    low = std::min(low, least);
    high = std::max(high, most);
  }
  return origin &&
         high - low < std::abs(origin->lookup(loop.getInductionVar())) *
                          getSmallConstant(loop.getStep()).value_or(0);
}

bool IndependenceTest::isIndependent(scf::ForOp loop) const {
  // If the loop has no iteration, nothing around it will run.
  if (!llvm::all_of(assertions,
                    [&](Operation *op) { return loop->isAncestor(op); }))
    return false;
  return llvm::all_of(written, [&](Value storage) {
    ArrayRef<BufferUse> uses = usesOfBuffers.find(storage)->second;
    return isInvariant(uses.front().base) &&
           llvm::any_of(
               llvm::seq(uses.front().indices.size()),
               [&](size_t axis) { return separates(loop, uses, axis); });
  });
}

SmallVector<scf::ForOp>
ingot::findIndependentLoops(Operation *scope,
                            function_ref<bool(Value)> isUsable) {
  IndependenceTest test(scope);
  if (scope->getNumResults() != 0 || failed(test.collectUses()))
    return {};
  auto isGoodBound = [&](Value bound) {
    return bound.getType().isIndex() &&
           !scope->isAncestor(bound.getParentRegion()->getParentOp()) &&
           (!isUsable || isUsable(bound));
  };
  scope->walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (loop.getNumResults() == 0 && !loop.getUnsignedCmp() &&
        llvm::all_of(loop->getOperands(), isGoodBound) &&
        test.isIndependent(loop))
      test.fixed.push_back(loop);
  });
  return test.fixed;
}

bool ingot::writesBuffers(Operation *op) {
  WalkResult walk = op->walk([](Operation *nested) {
    return WalkResult(success(isa<cf::AssertOp>(nested) ||
                              !hasEffect<MemoryEffects::Write>(nested)));
  });
  return walk.wasInterrupted();
}
