//===- ArenaOverlaps.cpp - Live buffers do not overlap --------------------===//
//
// An address is a sum of multiples of run-time units, none of them negative. So
// one address is at most another if each of its multiples is. A sweep over time
// keeps the live buffers in order, and compares each with its two neighbours.
//
//===----------------------------------------------------------------------===//

#include "ArenaOverlaps.h"

#include "HostModule.h"
#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>
#include <set>

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The multiple of each unit, by its number.
struct Address {
  std::map<size_t, int64_t> multiples;

  int64_t get(size_t unit) const {
    auto found = multiples.find(unit);
    return found == multiples.end() ? 0 : found->second;
  }

  bool isAtMost(const Address &other) const {
    auto holds = [&](auto term) {
      return get(term.first) <= other.get(term.first);
    };
    return llvm::all_of(multiples, holds) &&
           llvm::all_of(other.multiples, holds);
  }

  /// Returns the address when every unit is 1.
  int64_t sample() const {
    return llvm::sum_of(llvm::make_second_range(multiples), int64_t{0});
  }
};

/// Reads addresses from the IR.
class AddressReader {
public:
  /// Learns that `size` is not negative, as every call checks.
  void addSize(const Extent &size) { getUnit(size); }

  void add(Address &address, Value offset);
  void add(Address &address, const Extent &term);

private:
  /// Returns the number of the unit that `term` is a multiple of.
  size_t getUnit(const Extent &term);

  SmallVector<Extent> units = {1};
};

struct ArenaBuffer {
  memref::ViewOp view;
  Address begin;
  Address end;
};
} // namespace

size_t AddressReader::getUnit(const Extent &term) {
  if (term.isStatic())
    return 0;
  Extent unit = *term.divide(std::abs(term.getFactor()));
  auto *found = llvm::find_if(units, [&](const Extent &known) {
    return known == unit || known == unit * -1;
  });
  if (found == units.end())
    found = &units.emplace_back(unit);
  return found - units.begin();
}

/// Returns `x` if `value` is `(x + 63) & -64`.
static Value matchRoundedUp(Value value) {
  auto mask = value.getDefiningOp<arith::AndIOp>();
  auto sum = mask ? mask.getLhs().getDefiningOp<arith::AddIOp>() : nullptr;
  return sum && isConstantIntValue(mask.getRhs(), -kBufferAlignment) &&
                 isConstantIntValue(sum.getRhs(), kBufferAlignment - 1)
             ? sum.getLhs()
             : Value();
}

void AddressReader::add(Address &address, const Extent &term) {
  size_t unit = getUnit(term);
  address.multiples[unit] += term.getFactor() * units[unit].getFactor();
  // The unit of a rounded value is only what the rounding adds.
  if (term.getAtoms().size() == 1)
    if (Value exact = matchRoundedUp(term.getAtoms().front().value))
      add(address, Extent::of(exact) * term.getFactor());
}

void AddressReader::add(Address &address, Value offset) {
  if (auto sum = offset.getDefiningOp<arith::AddIOp>()) {
    add(address, sum.getLhs());
    add(address, sum.getRhs());
  } else {
    add(address, Extent::of(offset));
  }
}

SmallVector<OpOperand *> ingot::collectUses(Value buffer) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : buffer.getUses()) {
    uses.push_back(&use);
    if (isa<RegionBranchOpInterface>(use.getOwner()))
      continue;
    for (Value alias : use.getOwner()->getResults())
      if (isa<BaseMemRefType>(alias.getType()))
        uses.append(collectUses(alias));
  }
  return uses;
}

static Extent getViewBytes(memref::ViewOp view) {
  MemRefType type = view.getType();
  Extent bytes = getElementBytes(type.getElementType());
  for (OpFoldResult size :
       getMixedValues(type.getShape(), view.getSizes(), view.getContext()))
    bytes = bytes * Extent::of(size);
  return bytes;
}

/// Returns where each numbered view of `arena` that is not empty lies.
static FailureOr<SmallVector<ArenaBuffer>> locateBuffers(Value arena) {
  SmallVector<ArenaBuffer> buffers;
  AddressReader reader;
  for (Operation *user : arena.getUsers()) {
    auto view = dyn_cast<memref::ViewOp>(user);
    if (!view)
      return user->emitOpError("uses the arena, and is no view of it");
    reader.addSize(getViewBytes(view));
    if (view->hasAttr(kBufferNumber) && getViewBytes(view) != 0 &&
        !view->use_empty())
      buffers.push_back({view});
  }
  for (auto &[view, begin, end] : buffers) {
    reader.add(begin, view.getByteShift());
    end = begin;
    reader.add(end, getViewBytes(view));
  }
  return buffers;
}

/// Returns the times at which each of `buffers` comes into use and goes out of
/// it, in order, each with the buffer's index.
static SmallVector<std::tuple<int64_t, bool, size_t>>
listEvents(func::FuncOp host, ArrayRef<ArenaBuffer> buffers) {
  DenseMap<Operation *, int64_t> starts;
  DenseMap<Operation *, int64_t> ends;
  int64_t now = 0;
  host->walk([&](Operation *op, const WalkStage &) {
    starts.try_emplace(op, now);
    ends[op] = now++;
  });

  SmallVector<std::tuple<int64_t, bool, size_t>> events;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    memref::ViewOp view = buffer.view;
    int64_t first = now;
    int64_t last = 0;
    // A use in a loop may come round again.
    for (OpOperand *use : collectUses(view)) {
      Operation *op = view->getBlock()->findAncestorOpInBlock(*use->getOwner());
      first = std::min(first, starts.at(op));
      last = std::max(last, ends.at(op));
    }
    events.append({{first, false, index}, {last, true, index}});
  }
  llvm::sort(events);
  return events;
}

/// Returns the size of the arena if it is a constant.
static std::optional<int64_t> getConstantArenaBytes(ModuleOp module) {
  auto function = module.lookupSymbol<func::FuncOp>(kArenaBytesName);
  if (!function || !function.getBody().hasOneBlock() ||
      function.getNumResults() != 2)
    return std::nullopt;
  return getConstantIntValue(function.front().back().getOperand(1));
}

LogicalResult ingot::verifyArena(ModuleOp module, func::FuncOp host) {
  Value arena = findArgument(host, Role::Arena);
  if (!arena)
    return success();
  FailureOr<SmallVector<ArenaBuffer>> located = locateBuffers(arena);
  if (failed(located))
    return failure();
  ArrayRef<ArenaBuffer> buffers = *located;
  std::optional<int64_t> bytes = getConstantArenaBytes(module);
  for (const auto &[view, begin, end] : buffers)
    if (!Address().isAtMost(begin) || (bytes && !end.isAtMost({{{0, *bytes}}})))
      return emitError(view->getLoc(), "this buffer is not within the arena");

  auto checkApart = [&](size_t lower, size_t upper) -> LogicalResult {
    if (buffers[lower].end.isAtMost(buffers[upper].begin))
      return success();
    InFlightDiagnostic error = emitError(
        buffers[upper].view->getLoc(),
        "this buffer overlaps another in the arena while both are live");
    error.attachNote(buffers[lower].view->getLoc()) << "the other buffer";
    return error;
  };
  std::set<std::pair<int64_t, size_t>> live;
  for (auto [time, isEnd, index] : listEvents(host, buffers)) {
    std::pair key(buffers[index].begin.sample(), index);
    if (isEnd) {
      live.erase(key);
      continue;
    }
    auto place = live.insert(key).first;
    if ((place != live.begin() &&
         failed(checkApart(std::prev(place)->second, index))) ||
        (std::next(place) != live.end() &&
         failed(checkApart(index, std::next(place)->second))))
      return failure();
  }
  return success();
}
