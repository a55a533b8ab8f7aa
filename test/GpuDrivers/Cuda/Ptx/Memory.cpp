#include "Ptx/Memory.h"

#include "Ptx/Fault.h"

#include <cstring>
#include <new>

namespace ptx {

/// Not canonical on x86-64, so the host faults if it follows a device pointer.
static constexpr uint64_t deviceBase = uint64_t{1} << 62;
/// Each allocation is in the middle of a window of addresses of this size.
static constexpr uint64_t window = 4 * Memory::capacity;
/// What `cuMemAlloc` promises.
static constexpr uint64_t alignment = 256;

Span Memory::allocate(uint64_t bytes, Kind kind) {
  if (bytes > capacity - usedBytes)
    return {};
  std::unique_ptr<uint8_t[]> storage(new (std::nothrow)
                                         uint8_t[bytes + alignment]);
  if (!storage)
    return {};
  uint8_t *data =
      storage.get() + -reinterpret_cast<uint64_t>(storage.get()) % alignment;
  std::memset(data, poison, bytes);
  uint64_t address =
      kind == Pinned ? reinterpret_cast<uint64_t>(data)
                     : deviceBase + windows++ * window + window / 2 + alignment;
  Span span{address, bytes, data};
  allocations.emplace(address, Allocation{span, kind, std::move(storage)});
  usedBytes += bytes;
  return span;
}

bool Memory::release(uint64_t address, Kind kind) {
  auto found = allocations.find(address);
  if (found == allocations.end() || found->second.kind != kind)
    return false;
  usedBytes -= found->second.span.bytes;
  allocations.erase(found);
  return true;
}

Span Memory::find(uint64_t address) const {
  bool isDevice = address >= deviceBase;
  auto after =
      allocations.upper_bound(isDevice ? address | (window - 1) : address);
  if (after == allocations.begin())
    return {};
  const Span &span = std::prev(after)->second.span;
  bool isNear = isDevice ? span.address / window == address / window
                         : span.contains(address, 1);
  return isNear ? span : Span{};
}

std::string describe(uint64_t address, const Span &span) {
  if (!span.address)
    return concat("at 0x", std::hex, address, ", where nothing is allocated");
  return concat("at offset ", static_cast<int64_t>(address - span.address),
                " of ", span.bytes, " bytes");
}

} // namespace ptx
