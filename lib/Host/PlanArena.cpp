//===- PlanArena.cpp - From allocations to offsets in one arena -----------===//

#include "HostModule.h"
#include "Packing.h"
#include "Recomputation.h"
#include "SizeFunction.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"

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
  LogicalResult addUses(Value buffer, Block *block, LiveBuffer &life) const {
    for (Operation *user : buffer.getUsers()) {
      Operation *ancestor = block->findAncestorOpInBlock(*user);
      if (!ancestor || user->hasTrait<OpTrait::IsTerminator>())
        return emitError(buffer.getLoc(),
                         "a buffer that leaves its block is not supported");
      auto [start, end] = spans.at(ancestor);
      life.first = std::min(life.first, start);
      life.last = std::max(life.last, end);
      for (Value alias : user->getResults())
        if (isa<BaseMemRefType>(alias.getType()) &&
            failed(addUses(alias, block, life)))
          return failure();
    }
    return success();
  }

private:
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
};
} // namespace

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
  if (failed(timeline.addUses(alloc, alloc->getBlock(), life)))
    return failure();

  auto *group = llvm::find_if(groups, [&](const SizeGroup &candidate) {
    return candidate.unit == unit && candidate.roundsUnit == roundsUnit;
  });
  if (group == groups.end())
    group = &groups.emplace_back(SizeGroup{unit, roundsUnit});
  group->allocs.push_back(alloc);
  group->buffers.push_back(life);
  return success();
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
    Value view =
        memref::ViewOp::create(inPlace, alloc.getLoc(), alloc.getType(), arena,
                               buildOffset(offset), alloc.getDynamicSizes());
    alloc.replaceAllUsesWith(view);
  }
  return buildOffset(packing.size);
}

/// Returns `bytes` for `workers`, with each dimension at its upper bound, or
/// else at its least size above zero.
static int64_t evaluateAtBounds(func::FuncOp host,
                                ArrayRef<DimensionAttr> bounds, Value bytes,
                                int64_t workers) {
  Block block;
  OpBuilder b(host.getContext());
  b.setInsertionPointToEnd(&block);
  Recomputation folded(b);
  for (BlockArgument argument : getSizeArguments(host)) {
    int64_t value = getRole(host, argument) == Role::Workers ? workers : 1;
    if (getRole(host, argument) == Role::Dimension && !bounds.empty()) {
      DimensionAttr dimension = bounds.consume_front();
      value = dimension.getHigh() >= 0 ? dimension.getHigh()
                                       : std::max(dimension.getLow(), value);
    }
    folded.map(argument, Extent(value).buildValue(b, host.getLoc()));
  }
  // A broadcast selects one of two sizes, and which is not the same throughout
  // the bounds.
  for (auto select : host.getOps<arith::SelectOp>()) {
    Value lhs = folded.get(select.getTrueValue());
    Value rhs = folded.get(select.getFalseValue());
    if (lhs && rhs && lhs.getType().isIndex())
      folded.map(select->getResults(),
                 b.createOrFold<arith::MaxSIOp>(select.getLoc(), lhs, rhs));
  }
  return std::max<int64_t>(0,
                           getConstantIntValue(folded.get(bytes)).value_or(0));
}

static void recordArenaSize(ModuleOp module, func::FuncOp host, Value bytes) {
  SmallVector<DimensionAttr> bounds;
  if (InterfaceAttr interface = getIngotDialect(module.getContext())
                                    .getInterfaceAttrHelper()
                                    .getAttr(module))
    llvm::append_range(bounds,
                       interface.getDimensions().getAsRange<DimensionAttr>());
  int64_t fixed = evaluateAtBounds(host, bounds, bytes, 0);
  recordStatistic(module, "arena_fixed_bytes", fixed);
  recordStatistic(module, "arena_worker_bytes",
                  evaluateAtBounds(host, bounds, bytes, 1) - fixed);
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
  // The static group comes first, so that its offsets are constants.
  SmallVector<SizeGroup, 1> groups{SizeGroup{1, false}};
  Timeline timeline(host);
  for (memref::AllocOp alloc : allocs)
    if (failed(addToGroup(alloc, timeline, atEntry, gaps, groups)))
      return failure();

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
