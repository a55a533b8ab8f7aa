//===- PlanArena.cpp - From allocations to offsets in one arena -----------===//

#include "ArenaOverlaps.h"
#include "HostModule.h"
#include "Packing.h"
#include "Recomputation.h"
#include "SizeBounds.h"
#include "SizeFunction.h"
#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

#include <limits>

namespace mlir::ingot {
#define GEN_PASS_DEF_PLANARENAPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// An offset `factor * unit` is aligned if either term is. From this factor on,
/// rounding it up wastes less than a quarter; a smaller one would waste most of
/// a long vector, so the unit is rounded instead.
static constexpr int64_t kMinRoundedFactor = 4 * kBufferAlignment;

/// Beside a buffer of this factor, rounding a small one's up wastes little.
static constexpr int64_t kDwarfingFactor = 16 * kBufferAlignment;

namespace {
/// Buffers whose sizes are constant multiples of one run-time value.
struct SizeGroup {
  Extent unit;
  bool roundsUnit;
  SmallVector<memref::AllocOp> allocs;
  SmallVector<LiveBuffer> buffers;
};

/// The times at which each op of a function starts and ends.
class Timeline {
public:
  explicit Timeline(func::FuncOp function) {
    int64_t now = 0;
    function->walk([&](Operation *op, const WalkStage &) {
      auto &span = spans.try_emplace(op, now, now).first->second;
      span.second = now++;
    });
  }

  /// Extends `life` over the uses of `buffer` and of its aliases. A use below
  /// `block` lasts for the whole op around it, which may be a loop.
  void addUses(Value buffer, Block *block, LiveBuffer &life) const {
    for (Operation *user : buffer.getUsers()) {
      auto [start, end] = spans.at(block->findAncestorOpInBlock(*user));
      life.first = std::min(life.first, start);
      life.last = std::max(life.last, end);
      for (Value alias : user->getResults())
        if (isa<BaseMemRefType>(alias.getType()))
          addUses(alias, block, life);
    }
  }

private:
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
};
} // namespace

/// Returns whether `buffer`, or an alias of it, is passed to another block.
static bool leavesBlock(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           isa<RegionBranchOpInterface>(user) ||
           !buffer.getParentBlock()->findAncestorOpInBlock(*user) ||
           llvm::any_of(user->getResults(), [](Value alias) {
             return isa<BaseMemRefType>(alias.getType()) && leavesBlock(alias);
           });
  });
}

/// Returns whether the arena can hold `alloc`, and if so gives it the sizes
/// that are computed `atEntry`.
static bool admitToArena(memref::AllocOp alloc, Recomputation &atEntry) {
  SmallVector<Value> sizes = llvm::map_to_vector(
      alloc.getDynamicSizes(), [&](Value size) { return atEntry.get(size); });
  if (llvm::is_contained(sizes, Value()) || leavesBlock(alloc))
    return false;
  alloc.getDynamicSizesMutable().assign(sizes);
  atEntry.map(sizes, sizes);
  return true;
}

/// Adds `alloc` to the one of `groups` that suits it.
static LogicalResult addToGroup(memref::AllocOp alloc, const Timeline &timeline,
                                Recomputation &sizes, bool hasGap,
                                SmallVectorImpl<SizeGroup> &groups) {
  FailureOr<Extent> bytes = sizes.getBytes(alloc);
  if (failed(bytes))
    return failure();
  int64_t factor = std::abs(bytes->getFactor());
  Extent unit = bytes->divide(factor).value_or(1);
  bool roundsUnit = !unit.isStatic() && factor < kMinRoundedFactor &&
                    factor % kBufferAlignment != 0;
  if (!roundsUnit)
    factor = static_cast<int64_t>(llvm::alignTo<kBufferAlignment>(factor));
  // The least step that keeps the next buffer aligned is a whole vector.
  if (hasGap)
    factor += roundsUnit ? 1 : kBufferAlignment;
  LiveBuffer life{factor, std::numeric_limits<int64_t>::max(), 0};
  timeline.addUses(alloc, alloc->getBlock(), life);

  auto *group = llvm::find_if(groups, [&](const SizeGroup &candidate) {
    return candidate.unit == unit && candidate.roundsUnit == roundsUnit;
  });
  if (group == groups.end())
    group = &groups.emplace_back(SizeGroup{unit, roundsUnit});
  group->allocs.push_back(alloc);
  group->buffers.push_back(life);
  return success();
}

/// Moves buffers of small factors in among much larger ones of the same unit.
/// On their own they would take as much for a unit of 1 as for one of 64.
static void mergeDwarfedGroups(SmallVectorImpl<SizeGroup> &groups,
                               bool hasGaps) {
  for (SizeGroup &small : groups) {
    auto *large = llvm::find_if(groups, [&](const SizeGroup &group) {
      return small.roundsUnit && !group.roundsUnit &&
             group.unit == small.unit &&
             llvm::any_of(group.buffers, [](const LiveBuffer &buffer) {
               return buffer.size >= kDwarfingFactor;
             });
    });
    if (large == groups.end())
      continue;
    for (LiveBuffer buffer : small.buffers) {
      buffer.size =
          static_cast<int64_t>(llvm::alignTo<kBufferAlignment>(buffer.size)) +
          (hasGaps ? kBufferAlignment : 0);
      large->buffers.push_back(buffer);
    }
    large->allocs.append(std::exchange(small.allocs, {}));
  }
  llvm::erase_if(groups,
                 [](const SizeGroup &group) { return group.allocs.empty(); });
}

/// Replaces the uses of `group`'s allocations by views of `arena` from `start`
/// on, and returns where they end.
static Value placeGroup(OpBuilder &b, const SizeGroup &group, Value arena,
                        Value start, SizeFunction &checks) {
  Location loc = start.getLoc();
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, loc, value);
  };
  Value unit = group.unit.buildValue(b, loc);
  checks.requireAtLeast(unit, 0);
  if (group.roundsUnit) {
    Value padded =
        arith::AddIOp::create(b, loc, unit, constant(kBufferAlignment - 1));
    unit = arith::AndIOp::create(b, loc, padded, constant(-kBufferAlignment));
  }
  auto buildOffset = [&](int64_t units) {
    return b.createOrFold<arith::AddIOp>(
        loc, start, b.createOrFold<arith::MulIOp>(loc, unit, constant(units)));
  };

  BufferPacking packing = packBuffers(group.buffers);
  for (auto [index, offset] : llvm::enumerate(packing.offsets)) {
    memref::AllocOp alloc = group.allocs[index];
    OpBuilder inPlace(alloc);
    auto view =
        memref::ViewOp::create(inPlace, alloc.getLoc(), alloc.getType(), arena,
                               buildOffset(offset), alloc.getDynamicSizes());
    view->setDiscardableAttr(kBufferNumber,
                             b.getI64IntegerAttr(static_cast<int64_t>(index)));
    alloc.replaceAllUsesWith(view.getResult());
  }
  return buildOffset(packing.size);
}

static void recordArenaSize(ModuleOp module, func::FuncOp host, Value bytes) {
  SmallVector<DimensionAttr> bounds;
  if (InterfaceAttr interface = getIngotDialect(module.getContext())
                                    .getInterfaceAttrHelper()
                                    .getAttr(module))
    llvm::append_range(bounds,
                       interface.getDimensions().getAsRange<DimensionAttr>());
  for (auto [bound, stored] :
       llvm::zip(bounds, getStoredSizes(module, bounds.size())))
    if (bound.getHigh() < 0)
      bound = DimensionAttr::get(module.getContext(), bound.getName(), stored,
                                 stored);
  std::optional<int64_t> fixed = findUpperBound(host, bounds, bytes, 0);
  std::optional<int64_t> withOne = findUpperBound(host, bounds, bytes, 1);
  if (!fixed || !withOne) {
    recordStatistic(module, kArenaOverflows, 1);
    fixed = withOne = 0;
  }
  recordStatistic(module, "arena_fixed_bytes", *fixed);
  recordStatistic(module, "arena_worker_bytes", *withOne - *fixed);
}

static LogicalResult planArena(ModuleOp module, func::FuncOp host, bool gaps) {
  SmallVector<memref::AllocOp> allocs;
  host.walk([&](memref::AllocOp alloc) {
    if (alloc->use_empty())
      alloc.erase();
    else
      allocs.push_back(alloc);
  });

  auto b = OpBuilder::atBlockBegin(&host.front());
  Recomputation atEntry(b);
  for (BlockArgument argument : getSizeArguments(host))
    atEntry.map(argument, argument);
  llvm::erase_if(allocs, [&](memref::AllocOp alloc) {
    return !admitToArena(alloc, atEntry);
  });
  // The static group comes first, so that its offsets are constants.
  SmallVector<SizeGroup, 1> groups{SizeGroup{1, false}};
  Timeline timeline(host);
  for (memref::AllocOp alloc : allocs)
    if (failed(addToGroup(alloc, timeline, atEntry, gaps, groups)))
      return failure();
  mergeDwarfedGroups(groups, gaps);

  SizeFunction checks(host, kArenaBytesName);
  Value arena = appendArgument(host, Role::Arena, getBytesType(b.getContext()));
  Value bytes = arith::ConstantIndexOp::create(b, host.getLoc(), 0);
  for (const SizeGroup &group : groups)
    bytes = placeGroup(b, group, arena, bytes, checks);
  checks.finish(bytes);
  for (memref::AllocOp alloc : allocs)
    alloc.erase();
  recordArenaSize(module, host, bytes);
  return success();
}

namespace {
struct PlanArena : ingot::impl::PlanArenaPassBase<PlanArena> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host) || failed(planArena(getOperation(), *host, gaps)))
      signalPassFailure();
  }
};
} // namespace
