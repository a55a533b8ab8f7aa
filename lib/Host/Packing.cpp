//===- Packing.cpp - Offsets for buffers with known lifetimes -------------===//

#include "Packing.h"

#include "llvm/ADT/AddressRanges.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <tuple>
#include <vector>

using namespace mlir;
using namespace mlir::ingot;

/// Real models leave a few gaps at a time. The limit makes the cost of placing
/// a buffer independent of how many others are in use.
static constexpr size_t kMaxRangesInNode = 32;

/// Adds `range` to `ranges`, and gives up their narrowest gap if they are now
/// too many.
static void insertBounded(llvm::AddressRanges &ranges,
                          llvm::AddressRange range) {
  ranges.insert(range);
  if (ranges.size() <= kMaxRangesInNode)
    return;
  auto gaps =
      llvm::map_range(llvm::seq<size_t>(1, ranges.size()), [&](size_t i) {
        return llvm::AddressRange(ranges[i - 1].end(), ranges[i].start());
      });
  ranges.insert(*llvm::min_element(
      gaps, [](auto lhs, auto rhs) { return lhs.size() < rhs.size(); }));
}

namespace {
/// The memory that is taken at each time, as a segment tree over time. Its
/// nodes merge adjacent ranges, so a query stays cheap when thousands of
/// buffers are in use at once.
class Occupancy {
public:
  explicit Occupancy(ArrayRef<LiveBuffer> buffers) {
    for (const LiveBuffer &buffer : buffers)
      starts.push_back(buffer.first);
    llvm::sort(starts);
    starts.erase(llvm::unique(starts), starts.end());
    nodes.resize(2 * llvm::bit_ceil(starts.size()));
  }

  void take(const LiveBuffer &buffer, llvm::AddressRange range) {
    visit(buffer, 1, starts, [&](Node &node, bool isCovered) {
      insertBounded(node.sometimes, range);
      if (isCovered)
        insertBounded(node.always, range);
    });
  }

  /// Returns what is taken at any time of `buffer`'s life, by rising start.
  SmallVector<llvm::AddressRange> getTaken(const LiveBuffer &buffer) {
    SmallVector<llvm::AddressRange> taken;
    visit(buffer, 1, starts, [&](Node &node, bool isCovered) {
      llvm::append_range(taken, isCovered ? node.sometimes : node.always);
    });
    llvm::sort(taken);
    return taken;
  }

private:
  /// The ranges of the buffers that were recorded here for all of this node's
  /// times, and of those that were recorded here or below.
  struct Node {
    llvm::AddressRanges always;
    llvm::AddressRanges sometimes;
  };

  /// Visits the nodes that `buffer`'s life meets, down to those that it covers.
  void visit(const LiveBuffer &buffer, size_t index, ArrayRef<int64_t> times,
             function_ref<void(Node &, bool)> callback) {
    if (buffer.last < times.front() || times.back() < buffer.first)
      return;
    bool isCovered =
        buffer.first <= times.front() && times.back() <= buffer.last;
    callback(nodes[index], isCovered);
    if (isCovered)
      return;
    visit(buffer, 2 * index, times.take_front(times.size() / 2), callback);
    visit(buffer, 2 * index + 1, times.drop_front(times.size() / 2), callback);
  }

  /// The times at which a buffer starts. Two lives that overlap share one.
  SmallVector<int64_t> starts;
  std::vector<Node> nodes;
};
} // namespace

/// Returns the start of the tightest gap for `size`, or else the end of
/// `taken`.
static uint64_t findGap(ArrayRef<llvm::AddressRange> taken, uint64_t size) {
  std::optional<llvm::AddressRange> best;
  uint64_t end = 0;
  for (llvm::AddressRange range : taken) {
    if (range.start() >= end + size &&
        (!best || range.start() - end < best->size()))
      best = llvm::AddressRange(end, range.start());
    end = std::max(end, range.end());
  }
  return best ? best->start() : end;
}

BufferPacking ingot::packBuffers(ArrayRef<LiveBuffer> buffers) {
  auto order = llvm::to_vector(llvm::seq(buffers.size()));
  llvm::sort(order, [&](size_t lhs, size_t rhs) {
    return std::tuple(-buffers[lhs].size, buffers[lhs].first, lhs) <
           std::tuple(-buffers[rhs].size, buffers[rhs].first, rhs);
  });

  BufferPacking packing{SmallVector<int64_t>(buffers.size())};
  Occupancy occupancy(buffers);
  for (size_t index : order) {
    const LiveBuffer &buffer = buffers[index];
    uint64_t offset = findGap(occupancy.getTaken(buffer), buffer.size);
    occupancy.take(buffer, {offset, offset + buffer.size});
    packing.offsets[index] = static_cast<int64_t>(offset);
    packing.size = std::max(packing.size, packing.offsets[index] + buffer.size);
  }
  return packing;
}
